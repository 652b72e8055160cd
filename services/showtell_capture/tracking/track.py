"""One track: where its thing is between two detections, and whether it moves."""

import math
from collections import deque
from dataclasses import replace
from statistics import median

from showtell_capture.attention.measurement import Measurement
from showtell_capture.parameters import HOLDING, TRACKING, Pace
from showtell_capture.preprocessor import PreparedFrame
from showtell_capture.tracking.matching import Edges, best_match, colour_step
from showtell_common.imaging.regions import Map, Region
from showtell_common.imaging.resampling import size_of
from showtell_proto.sight import TrackState


class TrackedThing:
    """Boxes are in pixels of the frame, and times in seconds on the camera's clock."""

    def __init__(
        self, number: int, first: Measurement, prepared: PreparedFrame, foreground: Map
    ) -> None:
        self.id = number
        self.state: TrackState = "found"
        self.score, self.shown = first.score, first.shown
        self.is_touched = first.is_touched
        self.has_moved = False
        """It was seen to arrive or to move, so it is no furniture."""
        self.rests = False
        self.is_still: bool | None = True
        """In the present frame. None while it is hidden."""
        self.busy_for = 0.0
        """For how long it has been still while something else moved."""
        self.held_for = self.handled_for = 0.0
        """For how long it has been held, and how much of that it was touched or moving."""
        self.lost_at: float | None = None
        self.views = 0
        self.viewed_at, self._viewed = -math.inf, first
        self.born_at = self.changed_at = prepared.time
        """When it was first seen, and when it was taken up, lost or last changed suddenly."""
        self._calm_for = 0.0
        """From then until its last view."""
        self.looked_at = prepared.time
        """When the detector last searched for it."""
        self.cut_at = math.inf
        """Since when the field's edge has cut it off."""
        self._likeness, self._travel, self._unmatched_at = 1.0, 0j, -math.inf
        self._steps: deque[float] = deque(maxlen=8)
        self.move_to(first, prepared, foreground)

    @property
    def evidence(self) -> float:
        return self.score * self.shown

    @property
    def lies(self) -> bool:
        return self.rests and self.state != "held"

    @property
    def is_hidden(self) -> bool:
        return self.lies and (self.lost_at is not None or self.is_still is None)

    @property
    def was_brushed(self) -> bool:
        """It was held too briefly to have been shown."""
        return self.held_for < TRACKING.rest_seconds or 0 < self.handled_for < HOLDING.brush_seconds

    @property
    def is_only_shifted(self) -> bool:
        """As after a nudge to the camera."""
        return self._likeness >= TRACKING.shifted_likeness

    def carried(self) -> Measurement:
        """Its last measurement, moved to where its box is now."""
        shift = self.box.x - self._still_box.x, self.box.y - self._still_box.y
        return replace(self.measured, window=self.measured.window.moved(*shift))

    def move_to(self, measured: Measurement, prepared: PreparedFrame, foreground: Map) -> None:
        """From now on, it is compared with this frame."""
        self.outline_as(measured, prepared)
        self.moved_at, self.busy_for = prepared.time, 0.0
        self.was_viewed_lying = False
        """It has been described at rest and untouched since it moved, which gives its size."""
        self.box = self._still_box = measured.box
        self._edges = Edges(prepared.smooth, self.mask, foreground)

    def resume(self, number: int) -> None:
        """It was lost, and lies where it lay."""
        self.id, self.state, self.box, self.lost_at = number, "found", self._still_box, None
        self.is_touched = self.was_viewed_lying = False

    def outline_as(self, measured: Measurement, prepared: PreparedFrame) -> None:
        self.measured, self.measured_at = measured, prepared.time
        self.mask = measured.relevance_in(prepared.frame, size_of(prepared.grey)) > 63
        self._patch = prepared.grey[measured.box.scaled(prepared.scale).slices]
        self._likeness = 1.0

    def rate(self, measured: Measurement, is_wide: bool) -> None:
        """From close up, only a hand tells whether a thing is shown. What moves in one, is."""
        self.score += TRACKING.smoothing * (measured.score - self.score)
        shown = measured.shown
        is_turned = self.is_still is False and self.state != "found"
        if measured.is_in_hand and (is_turned or abs(self._travel) >= HOLDING.least_travel):
            shown = max(shown, HOLDING.gripped)
        if (is_wide or measured.is_touched) and not (self.rests and self.is_still is not False):
            self.shown += TRACKING.smoothing * (shown - self.shown)
        self.is_touched, self.lost_at = measured.is_touched, None

    def rate_miss(self) -> None:
        self.score *= 1 - TRACKING.smoothing

    def check_stillness(self, prepared: PreparedFrame, people: Map) -> None:
        self.is_still = self._edges.are_in_place(prepared.smooth, people)

    def carry(
        self, before: PreparedFrame, prepared: PreparedFrame, shift: tuple[float, float]
    ) -> None:
        """Moves the box to this frame. `shift` is what a head's turning did, in map pixels."""
        if self.is_still:
            self.box, self._likeness = self._still_box, 1.0
            self._travel *= not self.rests
        elif self.lost_at is not None:
            self.box, self._likeness = self.box.moved(*(e / prepared.scale for e in shift)), 0.0
        else:
            expected = self.box.scaled(prepared.scale).moved(*shift)
            place, self._likeness = best_match(self._patch, prepared.grey, expected)
            self.box = place.scaled(1 / prepared.scale)
            self._travel += complex(place.x - expected.x, place.y - expected.y)
        if self.state == "held":
            if self._likeness < TRACKING.least_likeness:
                self._unmatched_at = prepared.time
            self.moved_at = prepared.time if self.is_still is False else self.moved_at
            step = colour_step(before, prepared, self.box.scaled(prepared.scale))
            usual = median(self._steps or [step])
            if step > max(TRACKING.sudden_levels, TRACKING.sudden_ratio * usual):
                self.changed_at = prepared.time
            self._steps.append(step)

    def note_view(self, time: float) -> None:
        self.views, self.viewed_at, self._viewed = self.views + 1, time, self.measured
        self.was_viewed_lying |= self.rests and not self.is_touched
        self.changed_at = min(self.changed_at, time)
        self._calm_for = time - self.changed_at
        self.box = self._still_box = self.measured.box

    def is_stale(self, time: float) -> bool:
        """Whether the detector has to bear out the box that its pixels have carried."""
        stirs = self.is_still is False and (self.rests or not self.has_moved)
        has_left = self.box.overlap(self.measured.box) < TRACKING.near_overlap
        least = TRACKING.sure_likeness if has_left else TRACKING.least_likeness
        looked_at = max(self.looked_at, self.measured_at)
        trust = 0 if stirs or self._likeness < least else looked_at - self.changed_at
        return time - looked_at >= min(max(trust, TRACKING.doubt_seconds), TRACKING.look_seconds)

    def needs_view(self, time: float, pace: Pace, is_steady: bool) -> bool:
        """A vector costs more than all else."""
        pause = TRACKING.least_view_seconds
        is_unmatched = self._unmatched_at > self.viewed_at
        if pace.alert and (is_unmatched or self.viewed_at - self.changed_at < pace.alert):
            return True
        if self.viewed_at < self.moved_at <= time - TRACKING.rest_seconds / 2:
            return True  # once it rests in the hand, it gets no view any more
        if is_steady and self.changed_at > self.viewed_at:
            pause *= self._calm_for < pause  # what flickers all the time has to wait
        elif is_steady and self.measured.likeness(self._viewed) >= TRACKING.same_side:
            pause = pace.pause(self._calm_for)
        return time - self.viewed_at >= pause


def affinity(track: Region, box: Region) -> float:
    """From 0 to 1.5. A thing that has jumped by its own length still has a little."""
    apart = math.hypot(track.x - box.x, track.y - box.y) / max(track.side, box.side)
    likeness = min(track.side, box.side) / max(track.side, box.side)
    return track.overlap(box) + likeness * math.exp(-(apart**2)) / 2
