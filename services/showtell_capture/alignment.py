"""Checks now and then that the two eyes show what the calibration says they should."""

import math

import cv2
import numpy as np

from showtell_capture import hints
from showtell_capture.regions import Map, fitted, resized
from showtell_capture.stereo import Stereo
from showtell_proto.base import Image

CHECK_SIDE = 400
ROW_TOLERANCE = 2.0
"""Pixels at CHECK_SIDE. Beyond this the coarse depth falls apart."""
LEAST_MATCHES = 20
RICH_IN_CORNERS = 150
SECONDS_WHEN_SOUND = 3.0
SECONDS_IN_DOUBT = 0.5
DOUBTS_TO_OVERTURN = 3


class Alignment:
    """A corner seen by both eyes must lie on one row, and further left in the right eye."""

    def __init__(self, stereo: Stereo) -> None:
        self._stereo = stereo
        self._size = fitted(stereo.size, min(CHECK_SIDE, max(stereo.size)))
        self._pixel = max(stereo.size) / max(self._size)
        self._corners = cv2.ORB.create(400, nlevels=1, edgeThreshold=16, fastThreshold=12)
        self._due = -math.inf
        self._proven = False
        self._doubts = 0
        self._hint: str | None = None

    def hint(self, left: Image, right: Image, time: float) -> str | None:
        if time >= self._due:
            self._check(left, right)
            self._due = time + (SECONDS_IN_DOUBT if self._doubts else SECONDS_WHEN_SOUND)
        return self._hint

    def _check(self, left: Image, right: Image) -> None:
        in_left, in_right, corners = self._match(left, right)
        if len(in_left) < LEAST_MATCHES:
            # Two rich pictures with nothing in common are the halves of one plain picture,
            # unless the pair has worked: then something is right in front of the lenses.
            if corners >= RICH_IN_CORNERS and not self._proven:
                self._doubt(hints.MISFIT)
            return
        as_given, exchanged = self._agreement(in_left, in_right), self._agreement(in_right, in_left)
        if exchanged > max(0.5, 1.5 * as_given):
            self._doubt(hints.SWAPPED)
        elif as_given < 0.35:
            self._doubt(hints.MISFIT)
        else:
            self._proven, self._doubts, self._hint = True, 0, None

    def _doubt(self, hint: str) -> None:
        self._doubts += 1
        if not self._proven or self._doubts >= DOUBTS_TO_OVERTURN:
            self._hint = hint

    def _agreement(self, in_left: Map, in_right: Map) -> float:
        offset = self._stereo.rectify_points(in_left, 0) - self._stereo.rectify_points(in_right, 1)
        disparity, rise = offset.T / self._pixel
        return float(np.mean((np.abs(rise) <= ROW_TOLERANCE) & (disparity > -1.5)))

    def _match(self, left: Image, right: Image) -> tuple[Map, Map, int]:
        """The unmistakable corners in each eye, and how many corners the poorer eye has."""
        (points_l, codes_l), (points_r, codes_r) = (
            self._corners.detectAndCompute(
                cv2.cvtColor(resized(eye, self._size), cv2.COLOR_BGR2GRAY), None
            )
            for eye in (left, right)
        )
        corners = min(len(points_l), len(points_r))
        rivals = (
            cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(codes_l, codes_r, 2) if corners > 1 else []
        )
        sure = [best for best, second in rivals if best.distance < min(0.7 * second.distance, 50)]
        in_left = np.array([points_l[match.queryIdx].pt for match in sure])
        in_right = np.array([points_r[match.trainIdx].pt for match in sure])
        return (in_left + 0.5) * self._pixel - 0.5, (in_right + 0.5) * self._pixel - 0.5, corners
