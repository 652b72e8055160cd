"""The showings of the things that lie still at a station. Capture owns their tracks."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from showtell_common.imaging.regions import SAME_PLACE, Region
from showtell_memory.knowledge import Knowledge
from showtell_memory.recognition.recognizer import UNSHOWN_CONFIDENCE
from showtell_memory.showings.showing import Showing
from showtell_proto.percepts import ObjectInView
from showtell_proto.sight import Detection, LyingThing

REVIEW_SECONDS = 2.0
"""A lesson changes what is known with each view, so answers follow it only this often."""
RELEASED_SECONDS = 10.0
"""A thing that was put down is "this" for so long. If it is higher, the name of a held thing that
the detector has missed goes to it more often."""


@dataclass
class _Entry:
    thing: LyingThing
    showing: Showing
    attended_at: float
    """When it was last held, put down or named."""
    lesson: int | None = None
    answer: ObjectInView | None = None


class LyingShowings:
    def __init__(self, knowledge: Knowledge, on_end: Callable[[Showing], None]) -> None:
        self._knowledge, self._on_end = knowledge, on_end
        self._entries: dict[str, _Entry] = {}
        self._names: object = None
        self._reviewed_at = -math.inf

    @property
    def showings(self) -> list[Showing]:
        return [entry.showing for entry in self._entries.values()]

    def attended(self, time: float) -> Showing | None:
        """That of the thing which was put down or named last, if that was only moments ago."""
        placed = (each for each in reversed(self._entries.values()) if each.thing.placed)
        last = max(placed, key=lambda each: each.attended_at, default=None)
        return last.showing if last and time - last.attended_at < RELEASED_SECONDS else None

    def note_attention(self, held: Showing | None, time: float) -> None:
        """A thing can be handled, or be named where it lies, without losing its track."""
        for entry in self._entries.values():
            lesson = entry.showing.lesson
            if lesson and lesson.learning and lesson.id != entry.lesson:
                entry.attended_at, entry.lesson = time, lesson.id
            elif entry.showing is held:
                entry.attended_at = time

    def follow(self, things: Sequence[LyingThing], held: Showing | None, time: float) -> None:
        """A new thing goes on with the showing `held`, if that is where it was put down."""
        before, self._entries = self._entries, {}
        for thing in things:
            if entry := before.pop(thing.track, None):
                entry.thing = thing
                self._entries[thing.track] = entry
        for entry in before.values():
            entry.showing.is_lying = False
            self._on_end(entry.showing)
        for thing in things:
            if thing.track not in self._entries:
                showing = self._showing_for(thing, held, time)
                self._entries[thing.track] = _Entry(thing, showing, attended_at=time)

    def at(self, detection: Detection, *, disturbed: bool) -> Showing | None:
        """That of the thing which was put down at the detection's place."""
        for entry in self._entries.values():
            thing = entry.thing
            if thing.placed and thing.disturbed == disturbed and _meet(thing.detection, detection):
                return entry.showing
        return None

    def in_view(self, attended: Showing | None, time: float) -> list[ObjectInView]:
        """All but the attended one, newest first. What was not put down counts only if known."""
        names = self._knowledge.names  # each edit makes them anew
        is_due = names is not self._names or time - self._reviewed_at >= REVIEW_SECONDS
        if is_due:
            self._names, self._reviewed_at = names, time
        listed = []
        for entry in reversed(self._entries.values()):
            if is_due or entry.answer is None:
                entry.answer = _unshown(entry.showing.in_view(entry.thing.detection))
            is_attended = attended is not None and (
                entry.showing is attended
                or (not entry.thing.placed and _meet(entry.thing.detection, attended.latest))
            )
            if not is_attended and (entry.thing.placed or entry.answer.name):
                listed.append(entry.answer)
        return listed

    def _showing_for(self, thing: LyingThing, held: Showing | None, time: float) -> Showing:
        view = thing.detection
        if (
            held
            and thing.placed
            and not (held.is_lying or held.is_over or held.doubt)
            and _meet(held.latest, view)
            and held.continuity.log_odds(view, time) > 0
        ):
            showing = held
            showing.see(view, time)
        else:
            showing = Showing(self._knowledge, view, time)
        showing.lay_down()
        return showing


def _unshown(answer: ObjectInView) -> ObjectInView:
    if answer.confidence >= UNSHOWN_CONFIDENCE:
        return answer
    return answer.model_copy(update={"name": None, "object": None})


def _meet(one: Detection, other: Detection) -> bool:
    return Region.of(one.box).overlap(Region.of(other.box)) > SAME_PLACE
