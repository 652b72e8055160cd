"""When the things that nobody holds are described."""

import math
from collections.abc import Callable, Collection, Sequence

from showtell_capture.parameters import GATE, TRACKING, Pace
from showtell_capture.tracking.track import TrackedThing
from showtell_common.imaging.regions import Region

PER_FRAME = 2
"""So many are described in one frame, so that a showing hardly waits."""


class Unheld:
    """Each is described as it passes, and once it has come to rest."""

    def __init__(
        self, field: Region, pace: Pace, objection: Callable[[Region], str | None]
    ) -> None:
        self._field, self._pace, self._objection = field, pace, objection
        self._clutter_at = -math.inf

    def due(
        self, tracks: Sequence[TrackedThing], time: float, lacking: Collection[int], calm_for: float
    ) -> list[TrackedThing]:
        """While someone is busy, the clutter that has always lain there takes turns.

        A search is not kept waiting, so `calm_for` is infinite while one is open.
        """
        is_holding = any(each.state == "held" for each in tracks)
        due = [each for each in tracks if self._needs_view(each, time, each.id in lacking)]
        due.sort(key=lambda each: (each.viewed_at, -each.score))
        pause = self._pace.beside_held if is_holding else self._pace.clutter
        if not pause or calm_for >= (GATE.idle_seconds if is_holding else TRACKING.rest_seconds):
            return due[:PER_FRAME]
        news = [each for each in due if each.id in lacking or _is_news(each, is_holding)]
        if news or not due or time - self._clutter_at < pause:
            return news[:PER_FRAME]
        self._clutter_at = time
        return due[:1]

    def awaits_view(self, track: TrackedThing) -> bool:
        is_free = track.state != "held" and bool(track.is_still) and not track.is_touched
        return is_free and not track.was_viewed_lying and self.is_worth_a_view(track)

    def is_worth_a_view(self, track: TrackedThing) -> bool:
        is_clear = track.score >= TRACKING.least_described_score and not self._objection(track.box)
        return is_clear or track.state == "placed" or track.views > 0

    def _needs_view(self, track: TrackedThing, time: float, is_lacking: bool) -> bool:
        if track.state == "held" or time - track.viewed_at < GATE.scan_seconds:
            return False
        if is_lacking:
            return time - track.viewed_at >= TRACKING.lacking_seconds
        if track.is_touched or track.lost_at is not None or not self.is_worth_a_view(track):
            return False
        if track.rests:
            return bool(track.is_still) and not track.was_viewed_lying
        is_whole = not track.measured.reaches(self._field)[1].any()
        is_passing = track.born_at < track.moved_at == time
        return is_passing and is_whole and track.views < TRACKING.passing_views


def _is_news(track: TrackedThing, is_holding: bool) -> bool:
    """A hand's shadow makes the things beside it seem to move again and again."""
    is_panned_over = not track.rests and track.is_still is False and not track.has_moved
    is_moving = track.has_moved or is_panned_over
    return track.state == "placed" or (is_moving and not (is_holding and track.views))
