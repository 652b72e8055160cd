"""The conversation at one station: a state machine that knows no sockets and no clock."""

import math
from dataclasses import dataclass

from showtell_common.names import name_key
from showtell_dialogue.language import Language, Meaning
from showtell_proto.commands import Confirm, Edit, Forget, Outcome, Teach, UndoLast
from showtell_proto.knowledge import KnownObject, Percept
from showtell_proto.talk import Heard, Say

QUESTION_SECONDS = 25.0
"""A question lapses this long after it was asked, or after its object was last seen."""
FLICKER_SECONDS = 3.0
"""An object that is back within this time is not announced again."""
NAMES_LISTED = 12


@dataclass
class Question:
    on_yes: Edit | None
    """None if the question asks for a name."""
    showing: str | None
    lapses: float
    is_guess: bool = False


class Conversation:
    def __init__(self, station: str, language: Language) -> None:
        self.objects: list[KnownObject] = []
        self._station = station
        self._language = language
        self._percept = Percept(station=station, state="offline")
        self._question: Question | None = None
        self._spoken_for: str | None = None
        """The last showing about which something was said."""
        self._last_offer: str | None = None
        self._last_seen = -math.inf
        self._just_forgot = False

    def perceive(self, percept: Percept, now: float) -> Say | None:
        """Offers a guess, or says that it has none, once for each showing."""
        self._percept = percept
        if percept.showing is None:
            return None
        question = self._open_question(now)
        if question and question.showing == percept.showing and not self._is_request(question):
            question.lapses = now + QUESTION_SECONDS
        if percept.lesson is not None:
            self._spoken_for = percept.showing
            if question and question.showing == percept.showing and question.is_guess:
                self._question = None  # it was named in another way
        if percept.showing == self._spoken_for:
            self._last_seen = now
            return None
        if not percept.settled or (question and self._is_request(question)):
            return None
        before, is_back = self._last_offer, now - self._last_seen < FLICKER_SECONDS
        offer = self._offer(now)
        return None if is_back and offer.text == before else offer

    def hear(self, heard: Heard, now: float) -> Say | Edit:
        """Something to say, or an edit whose outcome goes to `report`."""
        meaning = self._language.understand(heard.text)
        question, self._question = self._open_question(now), None
        match meaning.intent:
            case "yes" | "no":
                return self._answer(meaning.intent == "yes", question, heard, now)
            case "name" | "other_name" | "bare":
                return self._name(meaning, question, heard, now)
            case "no_name":
                return self._ask(None, heard.showing, now, "no_name")
            case "what":
                return self._offer(now)
            case "forget" | "forget_shown":
                return self._forget(meaning, now)
            case "undo" if self._just_forgot:
                return self._say("forget_is_final")
            case "undo":
                return UndoLast(station=self._station)
            case "cancel":
                return self._say("okay")
        self._question = question
        match meaning.intent:
            case "list":
                return self._list()
            case "help":
                return self._say("help")
            case "thanks" if not (question and question.on_yes):
                return self._say("okay")
        if question and question.on_yes:
            return self._say("yes_or_no", yes_or_no=True)
        return self._say("not_understood")

    def report(self, outcome: Outcome) -> Say:
        """ "Okay" is only ever said here, when memory has answered."""
        if outcome.refusal:
            return Say(station=self._station, text=outcome.refusal.sentence)
        first, last = outcome.changes[0], outcome.changes[-1]
        self._just_forgot = last.action == "forget"
        if last.action in ("forget", "undo"):
            return self._say("forgotten" if self._just_forgot else "undone", name=last.name)
        # If it slips out of sight for a moment, the object just named needs no announcement.
        self._last_offer = self._language.say("guess", name=last.name)
        key = "corrected" if first.action == "undo" else "learned"
        return self._say(key, name=last.name, former=first.name)

    def _offer(self, now: float) -> Say:
        percept = self._percept
        if percept.showing is None:
            return self._say(percept.state)
        if percept.lesson is not None:
            return self._say("named", name=percept.name)
        if percept.object is not None:
            confirm = Confirm(station=self._station, showing=percept.showing, object=percept.object)
            offer = self._ask(confirm, percept.showing, now, "guess", name=percept.name)
        elif percept.candidates:
            first, second = percept.candidates
            offer = self._ask(None, percept.showing, now, "either", first=first, second=second)
        else:
            offer = self._ask(None, percept.showing, now, "unknown")
        self._spoken_for, self._last_offer, self._last_seen = percept.showing, offer.text, now
        return offer

    def _answer(self, yes: bool, question: Question | None, heard: Heard, now: float) -> Say | Edit:
        if question is None or question.on_yes is None:
            self._question = question
            if question:
                return self._say("what_then")
            just_named = not yes and self._percept.lesson is not None
            return self._say("wrong_lesson" if just_named else "no_question")
        if question.is_guess and heard.showing not in (None, question.showing):
            return self._offer(now)  # the teacher is looking at another object
        if yes:
            return question.on_yes
        if question.is_guess:
            return self._ask(None, question.showing, now, "what_then")
        return self._say("okay")

    def _name(
        self, meaning: Meaning, question: Question | None, heard: Heard, now: float
    ) -> Say | Edit:
        teach = Teach(station=self._station, showing=heard.showing, name=meaning.name)
        if heard.showing is None:
            return self._say("offline" if self._percept.state == "offline" else "nothing")
        self._spoken_for = heard.showing
        asked = question and question.on_yes is None and question.showing == heard.showing
        if meaning.intent == "name" or (meaning.intent == "bare" and asked):
            return teach
        return self._ask(teach, heard.showing, now, "really_name", name=meaning.name)

    def _forget(self, meaning: Meaning, now: float) -> Say:
        name = meaning.name or self._percept.name
        if name is None:
            return self._say("forget_which")
        for known in self.objects:
            if name_key(known.name) == name_key(name):
                forget = Forget(object=known.id)
                return self._ask(forget, None, now, "really_forget", name=known.name)
        return self._say("no_such_object", name=name)

    def _list(self) -> Say:
        names = ", ".join(f"“{known.name}”" for known in self.objects[:NAMES_LISTED])
        more = len(self.objects) - NAMES_LISTED
        key = "more_objects" if more > 0 else "known_objects" if names else "no_objects"
        return self._say(key, names=names, count=more)

    def _ask(
        self, on_yes: Edit | None, showing: str | None, now: float, key: str, **values: object
    ) -> Say:
        is_guess = isinstance(on_yes, Confirm)
        self._question = Question(on_yes, showing, now + QUESTION_SECONDS, is_guess)
        return self._say(key, yes_or_no=on_yes is not None, **values)

    def _open_question(self, now: float) -> Question | None:
        return self._question if self._question and now < self._question.lapses else None

    @staticmethod
    def _is_request(question: Question) -> bool:
        """It checks what the teacher asked for, and no offer may take its yes away."""
        return question.on_yes is not None and not question.is_guess

    def _say(self, key: str, yes_or_no: object = False, **values: object) -> Say:
        text = self._language.say(key, **values)
        return Say(station=self._station, text=text, yes_or_no=bool(yes_or_no))
