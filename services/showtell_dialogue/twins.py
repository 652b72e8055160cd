"""When to say that a live lesson has not set its object apart from others."""

from dataclasses import dataclass

from showtell_common.language.twins import warning_about
from showtell_dialogue.lexicon import Lexicon
from showtell_dialogue.state import DialogueState
from showtell_proto.knowledge import Change, Twin
from showtell_proto.talk import Say

TURNING_SECONDS = 5.0
"""A lesson has this long to see a side that sets its object apart. If it is higher, there are fewer
needless warnings, but more of them come after the object was put down."""


@dataclass
class _Lesson:
    id: int
    showing: str | None
    object: int
    began: float
    twins: list[Twin]
    is_learning: bool = True
    is_told: bool = False


class TwinWarnings:
    """There is at most one warning for each lesson."""

    def __init__(self, state: DialogueState) -> None:
        self._state = state
        self._lesson: _Lesson | None = None

    def follow(self, now: float) -> None:
        """Takes note of each percept, also while nothing can be said."""
        percept, lesson = self._state.percept, self._lesson
        if lesson and lesson.id == percept.lesson:
            lesson.twins, lesson.is_learning = percept.confused_with, percept.learning
        elif percept.lesson is not None and percept.object is not None and percept.learning:
            twins = percept.confused_with
            self._lesson = _Lesson(percept.lesson, percept.showing, percept.object, now, twins)
        elif lesson and lesson.showing == percept.showing:  # the lesson was undone
            self._lesson = None
        elif lesson:
            lesson.is_learning = False

    def due(self, lexicon: Lexicon, now: float) -> Say | None:
        """The warning, once the object has been turned for a while or was put away."""
        lesson = self._lesson
        if lesson is None or lesson.is_told:
            return None
        if lesson.is_learning and now - lesson.began < TURNING_SECONDS:
            return None
        known = lexicon.object_with(lesson.object)
        twins = [twin for twin in lesson.twins if lexicon.object_with(twin.object)]
        warning = self._warning(known.name, twins, lexicon) if known else None
        lesson.is_told = warning is not None
        return warning

    def in_reply(self, change: Change, lexicon: Lexicon, may_wait: bool) -> Say | None:
        """The warning that goes with "Okay, this is ...", if none can follow later."""
        lesson = self._lesson
        if lesson and lesson.id == change.lesson:
            if lesson.is_told or (may_wait and lesson.is_learning):
                return None
            lesson.is_told = bool(change.confused_with)
        return self._warning(change.name or "", change.confused_with, lexicon)

    def _warning(self, name: str, twins: list[Twin], lexicon: Lexicon) -> Say | None:
        text = warning_about(name, twins, lexicon.language.phrases.say)
        return self._state.reply(text) if text else None
