"""Follows a camera that pans, so that a place can be known again when it comes back into view."""

import cv2
import numpy as np

from showtell_common.imaging.regions import Map, Region
from showtell_common.imaging.resampling import fitted, resized, size_of
from showtell_proto.base import Image

SIDE = 320
"""Frames are compared at this size, in whose pixels the following are given."""
CORNERS, LEAST_CORNERS = 150, 6
ROUND_TRIP = 0.5
"""A corner that is followed there and back must end this near to where it began."""
STILL, STILL_SHARE = 0.3, 1 / 3
"""The camera stands still if this share of the corners has moved less. Raise the share, and a belt
or a person is more often taken for a pan."""


class Panning:
    """Scene coordinates are the pixels of the first frame, continued past its edges."""

    def __init__(self) -> None:
        self._reference: Map | None = None
        self._corners: Map | None = None
        self._to_first = np.eye(3)
        self._scale = 1.0

    def see(self, picture: Image) -> None:
        """A still camera keeps its reference, so that the slowest pan adds up."""
        small = resized(picture, fitted(size_of(picture), SIDE))
        grey, self._scale = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY), SIDE / max(size_of(picture))
        if matches := self._matches(grey):
            before, now = matches
            if (np.linalg.norm(now - before, axis=-1) < STILL).mean() >= STILL_SHARE:
                return
            step, _ = cv2.estimateAffinePartial2D(now, before, ransacReprojThreshold=1)
            if step is not None:
                self._to_first = self._to_first @ np.vstack([step, (0, 0, 1)])
        self._reference, self._corners = grey, cv2.goodFeaturesToTrack(grey, CORNERS, 0.02, 5)

    def in_scene(self, box: Region) -> Region:
        """Takes a box of the present frame."""
        turn, shift = self._to_first[:2, :2], self._to_first[:2, 2]
        x, y = (turn @ (box.x, box.y) + shift / self._scale).tolist()
        return Region(x, y, box.width, box.height).grown(float(np.hypot(*turn[0])))

    def _matches(self, grey: Map) -> tuple[Map, Map] | None:
        """The corners of the reference that are found again, and where they are now."""
        reference, corners = self._reference, self._corners
        if reference is None or corners is None or reference.shape != grey.shape:
            return None
        now, there, _ = cv2.calcOpticalFlowPyrLK(reference, grey, corners, corners.copy())
        again, back, _ = cv2.calcOpticalFlowPyrLK(grey, reference, now, now.copy())
        error = np.linalg.norm(again - corners, axis=-1).ravel()
        is_found = (there & back).ravel().astype(bool) & (error < ROUND_TRIP)
        return (corners[is_found], now[is_found]) if is_found.sum() >= LEAST_CORNERS else None
