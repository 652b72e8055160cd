"""Gathers the views of a showing of any length into footage, in bounded memory."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from showtell_common.features.distances import spread_over
from showtell_common.imaging.regions import Region
from showtell_proto.sight import MAX_DETECTIONS, Detection, Footage, Track, View

FORGOTTEN_SECONDS = 5.0
"""A track that is absent this long is over. It must be longer than capture waits for one."""
HINT_SECONDS = 1.5
"""Some hints come only with a scan, so each lasts this long. Raise it, and they linger."""
MISTAKEN_SECONDS = 1.0
"""Furniture may seem to be held and to move for this long. Raise it, and a brief showing that ends
out of range is taken for furniture."""
SAME_PLACE = 0.5
"""A box that overlaps its first one by less has moved. Raise it, and more furniture is shown."""


class LastingHint:
    """Keeps a hint through the frames without one, for as long as the same thing is held."""

    def __init__(self) -> None:
        self.text: str | None = None
        self._given_at = 0.0
        self._held: int | None = None

    def note(self, view: View, time: float) -> None:
        held = view.held.id if view.held else None
        is_over = time - self._given_at >= HINT_SECONDS or held not in (None, self._held)
        if view.hint or view.header.photo or is_over:
            self.text, self._given_at, self._held = view.hint, time, held


@dataclass
class Hold:
    """The seconds in which a track was first and last held, and what has come of it."""

    first: float
    last: float
    seen_at: float
    place: Region
    frames: int = 0
    was_carried: bool = False
    """It was held for long and has left its place, so it is no furniture."""


@dataclass
class _Kept:
    detection: Detection
    track: int
    time: float
    end: float


class Gathering:
    """It takes the thing that is held, or else was held last. Too many views are thinned evenly."""

    def __init__(self) -> None:
        self.holds: dict[int, Hold] = {}
        """Those of the present tracks, without what has proved to be furniture."""
        self._kept: list[_Kept] = []
        self._frames = self._shown = self._described = 0
        self._step = 1
        self._subject: int | None = None
        self._hint, self._hints = LastingHint(), Counter[str]()

    def add(self, view: View) -> bool:
        """Returns whether the frame shows a thing that vision has described."""
        time = view.header.time
        self._frames += 1
        self._hint.note(view, time)
        self._hints.update([self._hint.text] if self._hint.text else [])
        self.holds = {k: e for k, e in self.holds.items() if time - e.seen_at <= FORGOTTEN_SECONDS}
        for each in view.tracks:
            self._note_hold(each, time)
        track = view.held or next((e for e in view.tracks if e.id == self._subject), None)
        if track is None or track.state == "found" or track.id not in self.holds:
            return False
        if track.detection:
            self._keep(_Kept(track.detection, track.id, time, time))
        elif track.id != self._subject or view.header.photo:
            return False
        elif track.state == "held" and self._kept and self._kept[-1].track == track.id:
            self._kept[-1].end = time  # To lie there for long is not to be shown for long.
        self._subject, self._shown = track.id, self._shown + 1
        self.holds[track.id].frames += 1
        return True

    def footage(self, is_video: bool) -> Footage:
        kept = [self._kept[place] for place in spread_over(len(self._kept), MAX_DETECTIONS)]
        timed = kept if is_video else []
        is_usual = 2 * self._hints.total() > self._frames
        return Footage(
            frames=self._frames,
            detections=[each.detection for each in kept],
            passed_over=self._shown - len(kept),
            hint=self._hints.most_common(1)[0][0] if is_usual else None,
            times=[each.time for each in timed],
            ends=[each.end for each in timed],
            tracks=[each.track for each in timed],
        )

    def _note_hold(self, track: Track, time: float) -> None:
        """What seemed to be held, and is `found` again at its place, was furniture all along."""
        if track.state == "held" and track.id not in self.holds:
            self.holds[track.id] = Hold(time, time, time, Region.of(track.box))
        if (hold := self.holds.get(track.id)) is None:
            return
        hold.seen_at = time
        if track.state == "held":
            has_moved = hold.place.overlap(Region.of(track.box)) < SAME_PLACE
            hold.last = time
            hold.was_carried |= has_moved and time - hold.first >= MISTAKEN_SECONDS
        elif track.state == "found" and not hold.was_carried:
            self._shown -= self.holds.pop(track.id).frames
            self._kept = [e for e in self._kept if e.track != track.id or e.time < hold.first]

    def _keep(self, kept: _Kept) -> None:
        if self._described % self._step == 0:
            self._kept.append(kept)
        self._described += 1
        if len(self._kept) == 2 * MAX_DETECTIONS:
            self._kept, self._step = self._kept[::2], 2 * self._step


def footage_of(views: Iterable[View], is_video: bool = False) -> Footage:
    gathering = Gathering()
    for view in views:
        gathering.add(view)
    return gathering.footage(is_video)
