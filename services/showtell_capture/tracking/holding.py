"""Decides which track is held, and which were put down."""

from collections.abc import Sequence

from showtell_capture.attention.prominence import plausibility, prominence
from showtell_capture.parameters import HOLDING, TRACKING
from showtell_capture.tracking.track import TrackedThing
from showtell_common.imaging.regions import Region


class Holding:
    """In a bench zone, what lies there counts as held, and needs no hand."""

    def __init__(self, field: Region, is_zone: bool) -> None:
        self._field, self._is_zone = field, is_zone

    def candidates(self, tracks: Sequence[TrackedThing], time: float) -> list[TrackedThing]:
        """Those that the detector has just seen and that may be shown, the likeliest first."""
        possible = [
            each
            for each in tracks
            if each.state != "held"
            and each.measured_at == time
            and self._is_offered(each)
            and self._evidence(each) >= HOLDING.candidate_evidence
        ]
        return sorted(possible, key=self.prominence, reverse=True)

    def is_shown(self, track: TrackedThing) -> bool:
        return self._evidence(track) * self._plausibility(track) >= HOLDING.start_evidence

    def prominence(self, track: TrackedThing) -> float:
        if track.lost_at is not None:
            return 0
        merit = prominence(track.measured, self._evidence(track), self._field)
        return merit if track.has_moved else merit / HOLDING.switch_ratio

    def settle(self, track: TrackedThing, elapsed: float) -> None:
        """At the end of each frame."""
        if track.state == "held" and track.lost_at is None:
            track.held_for += elapsed
            track.handled_for += elapsed * (track.is_touched or not track.is_still)
        is_furniture = not track.has_moved and track.busy_for >= TRACKING.rest_seconds
        if track.state == "held" and self._evidence(track) < HOLDING.keep_evidence:
            self.release(track)
        elif self._is_zone:
            track.has_moved |= track.is_touched and not track.rests  # even if nobody saw it come
            return
        elif is_furniture:
            track.state = "found"
        elif track.state == "held" and track.rests and not track.is_touched:
            track.state = "found" if track.has_moved and track.was_brushed else "placed"
        if track.rests and track.state != "held":
            track.shown = 0  # or a mere shadow would make it held again

    @staticmethod
    def release(track: TrackedThing) -> None:
        track.state = "placed" if track.has_moved and not track.was_brushed else "found"

    def _is_offered(self, track: TrackedThing) -> bool:
        if self._is_zone:
            return not track.is_touched and (track.has_moved or not track.rests)
        return not track.rests

    def _plausibility(self, track: TrackedThing) -> float:
        return 1 if self._is_zone else plausibility(track.measured, self._field)

    def _evidence(self, track: TrackedThing) -> float:
        return track.score if self._is_zone else track.evidence
