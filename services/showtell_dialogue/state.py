"""The system's side of a conversation: what it has said last, and the question that is open."""

import math
import re
from collections import deque
from dataclasses import dataclass
from typing import Literal, NamedTuple

from showtell_dialogue.language import Language
from showtell_proto.commands import Edit, Label, Teach, UndoLast
from showtell_proto.percepts import MAX_IN_VIEW, Percept
from showtell_proto.talk import Say

QUESTION_SECONDS = 25.0
"""A question lapses this long after it was asked, unless its object is still in view."""
LOWERED_SECONDS = 10.0
"""The time to answer after putting the object down. The next object ends it at once."""
SPOKEN_YES_SECONDS = 10.0
"""An open microphone's yes counts for this long. More lets in more that were meant for others."""
ECHO_SECONDS = 10.0
"""For this long, its own last words are taken for an echo."""
SURE = 0.9
"""From this confidence on it states the name and asks nothing. Higher asks more often."""
SHOWINGS_KEPT, QUESTIONS_KEPT = 4 * MAX_IN_VIEW, 8

Kind = Literal["name", "guess", "statement", "request"]
"""It asks for a name, offers a guess, states a sure one, or checks what the teacher asked for."""


class Belief(NamedTuple):
    """What a showing was last taken for."""

    object: int | None = None
    is_sure: bool = False


def is_sure(percept: Percept) -> bool:
    return percept.object is not None and (percept.lesson is not None or percept.confidence >= SURE)


@dataclass
class Question:
    kind: Kind
    showing: str | None = None
    on_yes: Edit | None = None
    on_no: str | None = None
    """The phrase that asks for a name after a no."""
    instead: Teach | None = None
    """What to offer after a no."""
    and_forget: tuple[int, ...] = ()
    """Further objects that a yes erases."""
    in_view: str | None = None
    """The showing when it was asked, which may already be the one after `showing`."""
    asked: float = 0.0
    lapses: float = 0.0
    overheard_until: float = 0.0
    repeats: int = 0

    @property
    def takes_yes_or_no(self) -> bool:
        return self.kind in ("guess", "request")

    def takes_name_for(self, showing: str | None) -> bool:
        """A guess at the categories or at a word invites a name just as "What is it?" does."""
        is_unnamed = self.kind == "guess" and isinstance(self.on_yes, Label | Teach)
        return (self.kind == "name" or is_unnamed) and showing in (None, self.showing)

    def is_outlived_by(self, showing: str | None) -> bool:
        return self.showing is not None and showing not in (None, self.showing, self.in_view)


class DialogueState:
    def __init__(self, station: str, language: Language) -> None:
        self.station = station
        self.percept = Percept(station=station, state="offline")
        self.question: Question | None = None
        self.rejected: str | None = None
        """The last showing whose guess or name got a no."""
        self._language = language
        self._beliefs: dict[str, Belief] = {}
        self._unanswered: deque[Question] = deque(maxlen=QUESTIONS_KEPT)
        """Those that have ended while an answer may have been with the recogniser."""
        self._said, self._said_at = "", -math.inf
        self._shows_buttons = False

    def perceive(self, percept: Percept, now: float) -> None:
        is_new_lesson = percept.lesson not in (None, self.percept.lesson)
        self.percept = percept
        self._note_beliefs(percept)
        question = self.open_question(now, percept.showing)
        if is_new_lesson:
            self._unanswered.clear()
        if not question:
            return
        is_about_it = question.showing is not None and question.showing == percept.showing
        if is_new_lesson and (is_about_it or isinstance(question.on_yes, UndoLast)):
            self.question = None  # a yes would replace the new name, or undo the wrong lesson
        elif is_about_it and question.kind != "request":
            question.lapses = now + LOWERED_SECONDS

    def open_question(self, now: float, showing: str | None = None) -> Question | None:
        if self.question and (now >= self.question.lapses or self.question.is_outlived_by(showing)):
            self._set_aside(now)
        return self.question

    def ended_question(self, spoken_at: float) -> Question | None:
        """The one that was open when a sentence was begun, if it has ended unanswered since."""
        return next((e for e in self._unanswered if e.asked <= spoken_at < e.lapses), None)

    def close_question(self) -> None:
        """The teacher has answered or moved on, so no earlier question can be answered either."""
        self.question = None
        self._unanswered.clear()

    def belief_about(self, showing: str | None) -> Belief:
        return self._beliefs.get(showing or "", Belief())

    def ask(self, question: Question, now: float, key: str, **values: object) -> Say:
        self._set_aside(now)
        question.asked = now
        question.in_view, question.lapses = self.percept.showing, now + QUESTION_SECONDS
        patience = QUESTION_SECONDS if question.kind == "name" else SPOKEN_YES_SECONDS
        question.overheard_until = now + patience
        self.question = question
        return self.say(key, **values).model_copy(update={"yes_or_no": question.takes_yes_or_no})

    def say(self, key: str, **values: object) -> Say:
        return self.reply(self._language.say(key, **values))

    def reply(self, text: str) -> Say:
        return Say(station=self.station, text=text)

    def ask_again(self) -> Say:
        return self.say("yes_or_no").model_copy(update={"yes_or_no": True, "repeated": True})

    def keep_silent(self) -> Say:
        return Say(station=self.station, text="", aloud=False)

    def note(self, say: Say, now: float) -> Say:
        """All that is said passes here. It takes the place of the question on the screen."""
        if say.text:
            self._said, self._said_at, self._shows_buttons = say.text, now, say.yes_or_no
            if self.question and self.question.takes_yes_or_no and not say.yes_or_no:
                self._set_aside(now)
        return say

    def update_buttons(self) -> Say | None:
        """Tells the screen of a question that has closed or opened without a word."""
        is_open = self.question is not None and self.question.takes_yes_or_no
        if is_open == self._shows_buttons:
            return None
        self._shows_buttons = is_open
        return self.keep_silent().model_copy(update={"yes_or_no": is_open})

    def is_echo(self, text: str, now: float) -> bool:
        """Its own last words, from a speaker that the microphone's side knows nothing of."""
        words = self._language.words_of
        own = [self._said, *re.split(r"(?<=[.?!]) ", self._said)]
        return now - self._said_at < ECHO_SECONDS and words(text) in map(words, own)

    def _set_aside(self, now: float) -> None:
        if self.question:
            self.question.lapses = min(self.question.lapses, now)
            self._unanswered.append(self.question)
        self.question = None

    def _note_beliefs(self, percept: Percept) -> None:
        """They outlast the showing, which can be named while it lies and after it has gone."""
        new = {e.track: Belief(e.object, e.confidence >= SURE) for e in percept.objects}
        if percept.showing:
            new[percept.showing] = Belief(percept.object, is_sure(percept))
        older = [each for each in self._beliefs.items() if each[0] not in new]
        self._beliefs = dict(older[-SHOWINGS_KEPT:]) | new


def joined(*parts: Say) -> Say:
    """Several sentences as one reply, which asks what the last of them asks."""
    return parts[-1].model_copy(update={"text": " ".join(part.text for part in parts)})
