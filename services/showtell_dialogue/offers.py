"""What the system says about the object before it: once for each showing, or when asked."""

import math
from collections import deque

from showtell_common.language.twins import any_of
from showtell_dialogue.lexicon import Lexicon
from showtell_dialogue.state import DialogueState, Kind, Question, is_sure, joined
from showtell_proto.commands import Confirm, Label, Teach
from showtell_proto.percepts import MAX_IN_VIEW, Percept
from showtell_proto.talk import Say

FLICKER_SECONDS = 3.0
"""An object that is back within this time is not announced again."""
PAUSE_SECONDS = 1.0
"""An offer waits until the teacher has been silent for this long..."""
LONGEST_WAIT = 6.0
"""...but in a room that is never silent it is made after this time."""


class Offers:
    def __init__(self, state: DialogueState) -> None:
        self.spoken_for: str | None = None
        """The last showing about which something was said."""
        self.is_quiet = False
        """It speaks only when spoken to."""
        self.teacher_spoke = -math.inf
        self._state = state
        self._showing: str | None = None
        self._announced: deque[str | None] = deque(maxlen=4 * MAX_IN_VIEW)
        self._last_subject: object = None
        self._last_seen = -math.inf
        self._unsettled_at = -math.inf

    def perceive(self, lexicon: Lexicon, now: float) -> Say | None:
        percept, question = self._state.percept, self._state.question
        if not percept.settled or percept.showing != self._showing:
            self._unsettled_at = now
        self._showing = percept.showing
        if self.spoken_for not in self._announced:
            self._announced.append(self.spoken_for)
        if percept.showing is None or self.is_quiet:
            return None
        if percept.lesson is not None:
            self.spoken_for, self._last_subject = percept.showing, _subject(percept)
        if percept.showing in (self.spoken_for, *self._announced):  # a lying thing comes back
            self._last_seen = now
            return None
        # An offer would take away the yes that a request is waiting for.
        if not percept.settled or (question and question.kind == "request"):
            return None
        if now - self.teacher_spoke < PAUSE_SECONDS and now - self._unsettled_at < LONGEST_WAIT:
            return None
        is_back = now - self._last_seen < FLICKER_SECONDS
        is_same = _subject(percept) == self._last_subject
        offer = self.offer(lexicon, now)
        if not (is_back and is_same):
            return offer
        if (unspoken := self._state.question) and unspoken.takes_yes_or_no:
            unspoken.overheard_until = now  # nobody heard it asked
        return None

    def offer(self, lexicon: Lexicon, now: float) -> Say:
        state, percept = self._state, self._state.percept
        showing = percept.showing
        if showing is None:
            return state.say(percept.state)
        if percept.lesson is not None and percept.name:
            return state.say("named", name=percept.name)
        if percept.object is not None:
            key = "named" if is_sure(percept) else "guess"
            offer = state.ask(self._guess(showing, percept.object), now, key, name=percept.name)
        elif percept.candidates:
            offer = self._ask_which(percept.candidates, lexicon, now)
        elif percept.categories:
            offer = self._guess_categories(percept.categories, lexicon, now, "looks")
        elif word := self._suggestion(lexicon):
            teach = Teach(
                station=state.station, showing=showing, name=word, if_alike=True, replace=False
            )
            guess = Question("guess", showing, teach, "what_then")
            offer = state.ask(guess, now, "suggestion", thing=lexicon.with_article(word))
        else:
            offer = state.ask(Question("name", showing), now, "unknown")
        self.spoken_for, self._last_subject, self._last_seen = showing, _subject(percept), now
        return offer

    def _ask_which(self, names: list[str], lexicon: Lexicon, now: float) -> Say:
        question = Question("name", self._state.percept.showing)
        if len(names) == 2:
            return self._state.ask(question, now, "either", first=names[0], second=names[1])
        listed = any_of(names, lexicon.language.phrases.say)
        return self._state.ask(question, now, "any_of", names=listed)

    def _suggestion(self, lexicon: Lexicon) -> str | None:
        """Memory's words are English. One that got a no is not offered again."""
        percept = self._state.percept
        is_english = lexicon.language.phrases.language.code == "en"
        return (
            percept.suggestion if is_english and self._state.rejected != percept.showing else None
        )

    def may_speak(self, now: float) -> bool:
        """Whether a remark would neither cut in on the teacher nor take a yes from a question."""
        question = self._state.question
        if self.is_quiet or (question and question.takes_yes_or_no):
            return False
        return now - self.teacher_spoke >= PAUSE_SECONDS

    def justify(self, with_reason: bool, lexicon: Lexicon, now: float) -> Say:
        """How sure it is, or why. If an answer would teach it something, it asks again."""
        state, percept = self._state, self._state.percept
        if percept.showing is None:
            return state.say(percept.state)
        self.spoken_for = percept.showing
        if percept.lesson is not None and percept.name:
            return state.say("reason_taught", name=percept.name)
        if percept.candidates:
            return self._ask_which(percept.candidates, lexicon, now)
        if percept.object is None:
            what = state.ask(Question("name", percept.showing), now, "what_is_it")
            return joined(state.say("reason_unknown"), what)
        parts = [state.say("certainty", name=percept.name, percent=_percent(percept.confidence))]
        if with_reason:
            parts.insert(0, state.say("reason", name=percept.name))
            for other in [each for each in percept.guesses if each.name != percept.name][:1]:
                if percent := _percent(other.confidence):
                    parts.append(state.say("runner_up", name=other.name, percent=percent))
        check = state.ask(self._guess(percept.showing, percept.object), now, "is_that_right")
        return joined(*parts, check) if check.yes_or_no else joined(*parts)

    def _guess(self, showing: str, guessed: int) -> Question:
        confirm = Confirm(station=self._state.station, showing=showing, object=guessed)
        kind: Kind = "statement" if is_sure(self._state.percept) else "guess"
        return Question(kind, showing, confirm, "what_then")

    def categorize(self, facet: str, lexicon: Lexicon, now: float) -> Say:
        """The categories of one facet, or of all."""
        percept = self._state.percept
        if percept.showing is None:
            return self._state.say(percept.state)
        self.spoken_for = percept.showing
        found = [each for each in percept.categories if not facet or each in lexicon.facets[facet]]
        if not found:
            return self._state.say("unknown_category")
        return self._guess_categories(found, lexicon, now, "described")

    def _guess_categories(self, found: list[str], lexicon: Lexicon, now: float, key: str) -> Say:
        showing = self._state.percept.showing
        label = Label(station=self._state.station, showing=showing, categories=found)
        guess = Question("guess", showing, label, "what_then")
        return self._state.ask(guess, now, key, description=lexicon.liken(found))


def _subject(percept: Percept) -> object:
    return percept.object or (percept.candidates, percept.categories, percept.suggestion)


def _percent(confidence: float) -> int:
    """It never claims certainty."""
    return min(99, round(100 * confidence))
