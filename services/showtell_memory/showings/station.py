"""What memory keeps of one station: the order of its views, its showings and its percept."""

from collections import deque
from collections.abc import Iterator

from showtell_common.errors import ShowtellError
from showtell_common.imaging.regions import Region
from showtell_memory.knowledge import Knowledge
from showtell_memory.recognition.recognizer import UNSHOWN_CONFIDENCE
from showtell_memory.showings.cutter import Cutter
from showtell_memory.showings.lying import LyingShowings
from showtell_memory.showings.showing import Showing
from showtell_proto.knowledge import Sighting
from showtell_proto.percepts import MAX_IN_VIEW, ObjectInView, Percept
from showtell_proto.sight import Carried, Detection, FrameHeader, Lying, View

OFFLINE_SECONDS = 3.0
KEEP_CLOSED_SECONDS = 30.0
KEEP_CLOSED = 8
CARRIED_SECONDS = 3.0
"""A thing that is carried out of view within this time was last seen where it lay."""


class StationMemory:
    """`now` is memory's own clock. Showings go by the camera's, which comes with each view."""

    def __init__(self, name: str, knowledge: Knowledge) -> None:
        self.name = name
        self.heard_at = 0.0
        self._closed: deque[tuple[float, Showing]] = deque(maxlen=KEEP_CLOSED)
        self._cutter = Cutter(knowledge, self._keep)
        self._lying = LyingShowings(knowledge, self._note_taken)
        self._view: View | None = None
        self._capture_time = 0.0
        self._lay_at: dict[int, float] = {}
        self._past_runs: deque[str] = deque(maxlen=16)

    @property
    def showing(self) -> Showing | None:
        """That of the attended object: the one that is held up, or else was just put down."""
        # A name that is said as something comes into view must not go to a thing on the table.
        if self._cutter.has_candidate:
            return self._cutter.showing
        return self._lying.attended(self._capture_time)

    def see(self, view: View, now: float) -> bool:
        """False if the view came too late."""
        self.expire(now)
        header, last = view.header, self._view.header if self._view else None
        if last and not self._is_new(header, last):
            return False
        before, self._view, self.heard_at = self._view, view, now
        if last and header.run != last.run:
            self._past_runs.append(last.run)
            self._end_all()
        elif last:  # the camera's clock may be set while it runs
            self._capture_time += min(max(header.time - last.time, 0), OFFLINE_SECONDS)
        self._lying.note_attention(self._cutter.showing, self._capture_time)
        if view.carried:
            if before and before.detection:
                moved = _moved(before.detection, view.carried)
                self._view = view.model_copy(update={"detection": moved, "hint": before.hint})
                self._cutter.carry(self._capture_time)
            return True
        if view.detection and self._lying.at(view.detection, disturbed=False):
            view = self._view = view.model_copy(update={"detection": None})  # it has its track
        if view.detection and (lifted := self._lying.at(view.detection, disturbed=True)):
            self._cutter.resume(lifted, view.detection, self._capture_time)
        self._cutter.see(view.detection, self._capture_time)
        for showing in self._lying.showings:
            if showing is not self.showing:
                showing.stop_learning()
        return True

    def see_lying(self, lying: Lying) -> None:
        if self._view and self._view.header.run == lying.header.run:
            self._lying.follow(lying.things, self._cutter.showing, self._capture_time)

    def sightings(self) -> Iterator[tuple[Sighting, bytes]]:
        """Of the known objects in the newest view, each with its picture."""
        if self._view is None:
            return
        header, showings = self._view.header, {each.id: each for each in self.showings()}
        since = self._capture_time - CARRIED_SECONDS
        self._lay_at = {known: at for known, at in self._lay_at.items() if at > since}
        for each in self._in_view():
            showing = showings[each.track]
            is_held = showing is self._cutter.showing
            if each.object is None or not each.settled or each.confidence < UNSHOWN_CONFIDENCE:
                continue
            if is_held and each.object in self._lay_at:
                continue
            if not is_held:
                self._lay_at[each.object] = self._capture_time
            where = {"station": self.name, "box": each.box, "frame_size": header.frame_size}
            seen = Sighting.model_validate(where | {"object": each.object, "time": header.time})
            yield seen, showing.latest.picture

    def expire(self, now: float) -> None:
        if self._view and now - self.heard_at > OFFLINE_SECONDS:
            self._view = None
            self._end_all()
        while self._closed and now - self._closed[0][0] > KEEP_CLOSED_SECONDS:
            self._closed.popleft()

    def showings(self) -> list[Showing]:
        """Those in view, and those that are over and can still be named."""
        closed = [showing for _, showing in self._closed]
        held = [self._cutter.showing] if self._cutter.showing else []
        return list(dict.fromkeys([*closed, *self._lying.showings, *held]))

    def find(self, showing_id: str, now: float) -> Showing:
        self.expire(now)
        for showing in self.showings():
            if showing.id == showing_id:
                return showing
        raise ShowtellError("That showing is over; please show me the object again.", "conflict")

    def percept(self, now: float) -> Percept:
        view, showing = self._view, self.showing
        age = now - self.heard_at
        if view is None:
            return Percept(station=self.name, state="offline", age=age)
        header = view.header
        scene = {"station": self.name, "age": age, "frame_size": header.frame_size}
        scene |= {"seq": header.seq, "time": header.time, "objects": self._in_view()}
        if showing is None:
            return Percept.model_validate(scene | {"state": "nothing", "hint": view.hint})
        detection, lesson = self._place_of(showing), showing.lesson
        verdict = showing.verdict()
        return Percept(
            **dict(verdict) | scene | {"box": detection.box, "hint": view.hint or verdict.hint},
            showing=showing.id,
            settled=showing.settled,
            steady=showing is self._cutter.showing
            and view.detection is not None
            and showing.steady,
            lesson=lesson.id if lesson and showing.named else None,
            learning=lesson.learning if lesson else False,
            stored=lesson.stored if lesson else 0,
            sensory=len(showing.sensory.detections),
            outline=detection.outline,
            position=detection.position,
        )

    def _in_view(self) -> list[ObjectInView]:
        attended = self.showing
        first = [attended.in_view(self._place_of(attended))] if attended else []
        return [*first, *self._lying.in_view(attended, self._capture_time)][:MAX_IN_VIEW]

    def _place_of(self, attended: Showing) -> Detection:
        is_held = attended is self._cutter.showing
        return (self._view.detection if self._view and is_held else None) or attended.latest

    def _keep(self, showing: Showing) -> None:
        if showing.is_over:
            self._closed.append((self.heard_at, showing))

    def _note_taken(self, showing: Showing) -> None:
        if showing is not self._cutter.showing:
            showing.close()
            self._keep(showing)

    def _end_all(self) -> None:
        self._cutter.end()
        self._lying.follow([], None, self._capture_time)

    def _is_new(self, header: FrameHeader, last: FrameHeader) -> bool:
        if header.run == last.run:
            return header.seq > last.seq
        return header.run not in self._past_runs


def _moved(detection: Detection, carried: Carried) -> Detection:
    old, new = Region.of(detection.box), Region.of(carried.box)
    right, down = round(new.x - old.x), round(new.y - old.y)
    place = {
        "box": old.moved(right, down).box,
        "outline": [(x + right, y + down) for x, y in detection.outline],
        "position": carried.position,
    }
    return detection.model_copy(update=place)
