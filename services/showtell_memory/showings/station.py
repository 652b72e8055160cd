"""What memory keeps of one station: the order of its views, its showings and its percept."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from showtell_common.errors import ShowtellError
from showtell_common.footage.gathering import LastingHint
from showtell_memory.knowledge import Knowledge
from showtell_memory.recognition.recognizer import UNSHOWN_CONFIDENCE
from showtell_memory.showings.followed import Followed
from showtell_memory.showings.kit import StationKit
from showtell_memory.showings.showing import Showing
from showtell_memory.storage.history import Location
from showtell_memory.storage.kits import KitStore
from showtell_proto.percepts import MAX_IN_VIEW, ObjectInView, Percept, Verdict
from showtell_proto.sight import Feedback, FrameHeader, View

OFFLINE_SECONDS = 3.0
"""A station without views is offline after this long. Raise it, and showings outlast a stall."""
KEEP_CLOSED, KEEP_CLOSED_SECONDS = 8, 30.0
"""So many past showings can be named for so long. Raise them, and more views are kept in memory."""
CARRIED_SECONDS = 3.0
"""A thing that is carried out of view within this time was last seen where it lay. Raise it, and
a thing that is taken up and shown keeps its old place for longer."""
RELEASED_SECONDS = 10.0
"""A thing that was put down is "this" for so long. If it is higher, the name of a held thing that
the detector has missed goes to it more often."""


class Seen(NamedTuple):
    showing: Showing
    verdict: Verdict
    object: int | None
    """The one that the percept names."""
    location: Location
    seconds: float
    """For how long it has been shown."""
    is_held: bool
    is_carried_off: bool
    """It lay here a moment ago, which is the better answer to where it was last seen."""


class StationMemory:
    """`now` is memory's own clock. Showings go by the camera's, which comes with each view."""

    def __init__(self, name: str, knowledge: Knowledge, kits: KitStore | None = None) -> None:
        self.name = name
        self.kit = StationKit(name, knowledge, kits)
        self.heard_at = 0.0
        self._knowledge = knowledge
        self._closed: deque[tuple[float, Showing]] = deque(maxlen=KEEP_CLOSED)
        self._followed: dict[int, Followed] = {}
        self._view: View | None = None
        self._hint = LastingHint()
        self._capture_time = 0.0
        self._lay_at: dict[int, float] = {}
        self._past_runs: deque[str] = deque(maxlen=16)

    @property
    def showing(self) -> Showing | None:
        """That of the attended object: the one that is held up, or else was just put down."""
        return attended.showing if (attended := self._attended()) else None

    def see(self, view: View, now: float) -> bool:
        """False if the view came too late."""
        self.expire(now)
        header, before = view.header, self._view
        if before and not self._is_new(header, before.header):
            return False
        self._view, self.heard_at = view, now
        if before and header.run != before.header.run:
            self._past_runs.append(before.header.run)
            self._end_all()
            before = None
        elif before:  # the camera's clock may be set while it runs
            self._capture_time += min(max(header.time - before.header.time, 0), OFFLINE_SECONDS)
        self._hint.note(view, self._capture_time)
        self._follow(view, before)
        attended = self._attended()
        for followed in self._followed.values():
            if followed.showing and followed is not attended:
                followed.showing.stop_learning()
        answers = [
            (each.track, answer)
            for each in self._followed.values()
            if (answer := each.answer(self._capture_time, each is attended))
        ]
        self.kit.see(view, answers, self._capture_time)
        return True

    def feedback(self) -> Feedback:
        """A thing that lies is described only on request, so that is asked for in doubt too."""
        clear = {number for number, followed in self._followed.items() if followed.is_clear}
        tracks = self._view.tracks if self._view else []
        lacking = [each.id for each in tracks if each.state != "held" and each.id not in clear]
        run = self._view.header.run if self._view else None
        lesson = self.showing.lesson if self.showing else None
        return Feedback(
            station=self.name,
            run=run,
            steady=self._is_steady(),
            learning=bool(lesson and lesson.learning),
            lacking=lacking,
            counting=self.kit.needs_searches,
        )

    def seen(self) -> Iterator[Seen]:
        """The settled showings in the newest view."""
        if self._view is None:
            return
        header, since = self._view.header, self._capture_time - CARRIED_SECONDS
        self._lay_at = {known: at for known, at in self._lay_at.items() if at > since}
        for followed, each in self._in_view():
            if not (each.settled and (showing := followed.showing)):
                continue
            is_held = followed.track.state == "held"
            if each.object and not is_held and each.confidence >= UNSHOWN_CONFIDENCE:
                self._lay_at[each.object] = self._capture_time
            yield Seen(
                showing,
                followed.verdict,
                each.object,
                Location(header.time, each.box, header.frame_size),
                seconds=self._capture_time - showing.start,
                is_held=is_held,
                is_carried_off=is_held and each.object in self._lay_at,
            )

    def expire(self, now: float) -> None:
        if self._view and now - self.heard_at > OFFLINE_SECONDS:
            self._view = None
            self._end_all()
        while self._closed and now - self._closed[0][0] > KEEP_CLOSED_SECONDS:
            self._closed.popleft()

    def showings(self) -> list[Showing]:
        """Those in view, and those that are over and can still be named."""
        present = [each.showing for each in self._followed.values() if each.showing]
        return [*(showing for _, showing in self._closed), *present]

    def find(self, showing_id: str, now: float) -> Showing:
        self.expire(now)
        for showing in self.showings():
            if showing.id == showing_id:
                return showing
        raise ShowtellError("That showing is over; please show me the object again.", "conflict")

    def percept(self, now: float) -> Percept:
        view, attended, age = self._view, self._attended(), now - self.heard_at
        if view is None:
            offline = {"station": self.name, "state": "offline", "age": age}
            return Percept.model_validate(offline | self.kit.in_percept())
        header = view.header
        scene = {"station": self.name, "age": age, "frame_size": header.frame_size}
        scene |= {"seq": header.seq, "time": header.time} | self.kit.in_percept()
        scene |= {"objects": [each for _, each in self._in_view()]}
        if attended is None or (showing := attended.showing) is None:
            return Percept.model_validate(scene | {"state": "nothing", "hint": self._hint.text})
        place, lesson, verdict = attended.place, showing.lesson, showing.verdict()
        return Percept(
            **dict(verdict) | scene | {"box": place.box, "hint": self._hint.text or verdict.hint},
            showing=showing.id,
            settled=showing.settled,
            steady=self._is_steady(),
            lesson=lesson.id if lesson and showing.named else None,
            learning=lesson.learning if lesson else False,
            stored=lesson.stored if lesson else 0,
            confused_with=showing.twins(),
            sensory=len(showing.sensory.detections),
            outline=place.outline,
            position=attended.track.position,
        )

    def _follow(self, view: View, before: View | None) -> None:
        for track in view.tracks:
            if track.detection and track.id not in self._followed:
                followed = self._followed[track.id] = Followed(track, self._knowledge, self._keep)
                # Only a drawn box is placed from its first frame. What memory gets back after a
                # restart may have been put down long ago.
                is_new = before and all(each.id != track.id for each in before.tracks)
                if is_new and track.state == "placed":
                    followed.attended_at = self._capture_time
        tracks = {each.id: each for each in view.tracks}
        for number, followed in list(self._followed.items()):
            if not followed.see(tracks.get(number), self._capture_time):
                del self._followed[number]

    def _attended(self) -> Followed | None:
        """A name that is said as something comes into view must not go to a thing on the table."""
        if self._view and (held := self._view.held):
            return self._followed.get(held.id)
        since = self._capture_time - RELEASED_SECONDS
        recent = [each for each in self._followed.values() if each.attended_at > since]
        return max(recent, key=lambda e: (e.track.state == "held", e.attended_at), default=None)

    def _is_steady(self) -> bool:
        return bool(self._view and self._view.held and self.showing and self.showing.steady)

    def _in_view(self) -> list[tuple[Followed, ObjectInView]]:
        """The attended one, and then the newest. What was only found counts once it is known."""
        attended, listed = self._attended(), []
        for followed in sorted(
            self._followed.values(), key=lambda e: (e is not attended, -e.track.id)
        ):
            answer = followed.answer(self._capture_time, followed is attended)
            if answer and (answer.name or followed.track.state != "found" or followed is attended):
                listed.append((followed, answer))
        return listed[:MAX_IN_VIEW]

    def _keep(self, showing: Showing) -> None:
        self._closed.append((self.heard_at, showing))

    def _end_all(self) -> None:
        for followed in self._followed.values():
            followed.end()
        self._followed.clear()
        self.kit.go_blind()
        self._hint = LastingHint()

    def _is_new(self, header: FrameHeader, last: FrameHeader) -> bool:
        if header.run == last.run:
            return header.seq > last.seq
        return header.run not in self._past_runs
