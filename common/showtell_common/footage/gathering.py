"""Gathers the views of a showing of any length into footage, in bounded memory."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from showtell_common.features.distances import spread_over
from showtell_proto.sight import MAX_DETECTIONS, Detection, Footage, Track, View


@dataclass
class _Found:
    detection: Detection
    track: int
    time: float
    end: float


class Gathering:
    """It takes the thing that is held, or else was held last. Too many views are thinned evenly."""

    def __init__(self) -> None:
        self._found: list[_Found] = []
        self._count = self._frames = 0
        self._step = 1
        self._subject: int | None = None
        self._shown_in: Counter[int] = Counter()
        self._furniture: set[int] = set()
        self._hints: Counter[str] = Counter()

    def add(self, view: View) -> Track | None:
        """Gives the track that it has taken."""
        self._frames += 1
        self._hints.update([view.hint] if view.hint else [])
        placed = (e for e in view.tracks if e.id == self._subject and e.state == "placed")
        track = view.held or next(placed, None)
        for each in view.tracks:
            if each.state == "found" and each.id in self._shown_in:
                self._furniture.add(each.id)
        if track is None:
            return None
        self._subject = track.id
        self._furniture.discard(track.id)
        self._shown_in[track.id] += 1
        if track.detection:
            self._keep(_Found(track.detection, track.id, view.header.time, view.header.time))
        elif self._found and self._found[-1].track == track.id:
            self._found[-1].end = view.header.time
        return track

    def footage(self, is_video: bool) -> Footage:
        """What seemed to be shown at first, and then proved to be furniture, is left out."""
        found = [each for each in self._found if each.track not in self._furniture]
        found = [found[place] for place in spread_over(len(found), MAX_DETECTIONS)]
        timed = found if is_video else []
        shown = sum(count for each, count in self._shown_in.items() if each not in self._furniture)
        is_usual = 2 * self._hints.total() > self._frames
        return Footage(
            frames=self._frames,
            detections=[each.detection for each in found],
            passed_over=shown - len(found),
            hint=self._hints.most_common(1)[0][0] if is_usual else None,
            times=[each.time for each in timed],
            ends=[each.end for each in timed],
            tracks=[each.track for each in timed],
        )

    def _keep(self, found: _Found) -> None:
        if self._count % self._step == 0:
            self._found.append(found)
        self._count += 1
        if len(self._found) == 2 * MAX_DETECTIONS:
            self._found, self._step = self._found[::2], 2 * self._step


def footage_of(views: Iterable[View], is_video: bool = False) -> Footage:
    gathering = Gathering()
    for view in views:
        gathering.add(view)
    return gathering.footage(is_video)
