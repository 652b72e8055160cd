"""Where to look when nothing is held up, and how the crop or the head gets there."""

import math

import cv2
import numpy as np

from showtell_capture.gaze.pan_tilt import PanTiltHead, Pose
from showtell_common.imaging.light import strongest
from showtell_common.imaging.regions import Map, Region
from showtell_common.imaging.resampling import size_of

MOTION_WEIGHT = 4.0
"""Against 1 for the strongest contrast of colour or intensity."""
NEARNESS_WEIGHT = 0.5
STAYING_WEIGHT = 0.3
STIRRING = 0.1
PURSUIT_SECONDS = 0.25
TOP_SPEED = 1.5
"""Radians a second."""
START_OFF_CENTRE, STOP_OFF_CENTRE = 0.12, 0.03
"""Shares of the frame. The head rests when it can, since only then is the room learned."""
SETTLE_SECONDS = 0.5
DWELL_SECONDS = 3.0
"""How long the gaze stays where something moved before colour may draw it away."""


class Gaze:
    """A point of the frame, in map pixels. A head, if there is one, turns smoothly to centre it."""

    def __init__(self, field: Region, head: PanTiltHead | None) -> None:
        self._field = field
        self._head = head
        self._pose = head.pose() if head else Pose()
        self._goal = self._pose
        self._pursuing = False
        self._turned_at = -math.inf
        self._drawn_at = -math.inf
        self._target = (field.x, field.y)
        self.focal = field.width / 2 / math.tan(head.field_of_view / 2) if head else field.width
        """In map pixels."""

    @property
    def has_head(self) -> bool:
        return self._head is not None

    def turn(self, time: float) -> tuple[float, float] | None:
        """The pan and tilt since the last frame, or None if the head is surely at rest."""
        if self._head is None:
            return None
        before, self._pose = self._pose, self._head.pose()
        turn = (self._pose.pan - before.pan, self._pose.tilt - before.tilt)
        if math.hypot(*turn) * self.focal > 0.05:
            self._turned_at = time
        return turn if time - self._turned_at < SETTLE_SECONDS else None

    def carry(self, shift: tuple[float, float]) -> None:
        """Keeps the gaze on the same thing while the head turns."""
        self._target = (self._target[0] + shift[0], self._target[1] + shift[1])

    def hold(self, place: Region, time: float, elapsed: float) -> None:
        """Follows a held object, which wins over every other cue."""
        self._target, self._drawn_at = (place.x, place.y), time
        self._pursue(time, elapsed)

    def wander(
        self, smooth: Map, motion: Map, depth: Map | None, time: float, elapsed: float
    ) -> None:
        """Goes to the peak of the summed maps."""
        stir = _spread(cv2.pyrDown(motion).astype(np.float32) / 255)
        if stir.max() > STIRRING:
            self._drawn_at = time
        if stir.max() > STIRRING or time - self._drawn_at > DWELL_SECONDS:
            salience = MOTION_WEIGHT * stir / max(float(stir.max()), 2 * STIRRING)
            salience += _contrast(cv2.pyrDown(smooth))
            if depth is not None:
                nearness = np.where(depth > 0, 1 / np.maximum(depth, 1), 0).astype(np.float32)
                salience += NEARNESS_WEIGHT * _spread(cv2.pyrDown(nearness))
            rows, columns = np.indices(salience.shape) * 2
            away = np.hypot(columns - self._target[0], rows - self._target[1])
            salience += STAYING_WEIGHT * np.exp(-((8 * away / self._field.side) ** 2))
            _, _, _, (x, y) = cv2.minMaxLoc(salience)
            self._target = (2 * x + 0.5, 2 * y + 0.5)
        self._pursue(time, elapsed)

    def _pursue(self, time: float, elapsed: float) -> None:
        step = 1 - math.exp(-elapsed / PURSUIT_SECONDS)
        to_x, to_y = self._target
        # A turn that is asked for counts as one, and would have the room forgotten in vain.
        if self._head is None or self._head.problem:
            self._pursuing = False
            return
        right, down = to_x - self._field.x, to_y - self._field.y
        off_centre = max(abs(right) / self._field.width, abs(down) / self._field.height)
        if not self._pursuing:
            self._goal = self._pose
        self._pursuing = off_centre > (STOP_OFF_CENTRE if self._pursuing else START_OFF_CENTRE)
        if not self._pursuing:
            return
        low, high = self._head.limits

        def towards(goal: float, now: float, offset: float, least: float, most: float) -> float:
            wanted = min(max(now + math.atan(offset / self.focal), least), most)
            stride = TOP_SPEED * elapsed
            return min(max(goal + min(max(step * (wanted - goal), -stride), stride), least), most)

        goal = Pose(
            towards(self._goal.pan, self._pose.pan, right, low.pan, high.pan),
            towards(self._goal.tilt, self._pose.tilt, down, low.tilt, high.tilt),
        )
        if math.hypot(goal.pan - self._goal.pan, goal.tilt - self._goal.tilt) > 1e-4:
            self._goal, self._turned_at = goal, time
            self._head.turn_to(goal)


def _spread(values: Map) -> Map:
    return cv2.GaussianBlur(values, (0, 0), max(size_of(values)) / 30)


def _contrast(colour: Map) -> Map:
    """How far each place stands out from its surround in intensity or colour, up to 1."""
    lab = cv2.cvtColor(colour / 255, cv2.COLOR_BGR2Lab)
    surround = max(size_of(colour)) // 3 | 1
    contrast = _spread(strongest(cv2.absdiff(lab, cv2.blur(lab, (surround, surround)))))
    return contrast / max(float(contrast.max()), 10.0)
