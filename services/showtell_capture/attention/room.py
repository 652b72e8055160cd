"""What a station has learned of its room, and where a frame differs from it."""

import cv2
import numpy as np

from showtell_capture.parameters import GATE
from showtell_capture.preprocessor import PreparedFrame
from showtell_common.imaging.light import CHANGED, relit, strongest
from showtell_common.imaging.masks import dilated
from showtell_common.imaging.regions import Map


class Room:
    """Each pixel keeps the colour and depth that it had when it was still and showed no thing."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._colour: Map = np.zeros((*shape, 3), np.float32)
        self._depth: Map = np.zeros(shape, np.float32)
        self._known: Map = np.zeros(shape, bool)
        self._differs: Map = np.zeros(shape, bool)
        self._occupied: Map = np.zeros(shape, bool)
        self._still_for: Map = np.zeros(shape, np.float32)

    def forget(self) -> None:
        self._known[:] = False
        self._still_for[:] = 0

    def foreground(self, prepared: PreparedFrame, people: Map) -> Map:
        """1 where the frame differs from the room, -1 where it does not, and 0 where unknown."""
        in_view = self._known & ~(self._occupied | people)
        self._colour = relit(self._colour, prepared.smooth, in_view)
        self._differs = strongest(cv2.absdiff(self._colour, prepared.smooth)) > CHANGED
        if prepared.depth:
            metres = prepared.depth.small
            is_nearer = (metres > 0) & (metres < (1 - GATE.nearer_share) * self._depth)
            self._differs |= ~dilated(~is_nearer, 3)  # stereo spills over a thing's edge
        differing = np.count_nonzero(self._differs & in_view)
        if differing > GATE.moved_share * max(int(in_view.sum()), in_view.size // 2):
            self.forget()
        return np.asarray(self._known * (2 * self._differs.astype(np.float32) - 1))

    def learn(self, prepared: PreparedFrame, moving: Map, occupied: Map, elapsed: float) -> None:
        """After `foreground`. What is `occupied` is never learned."""
        self._occupied = occupied
        self._still_for = (self._still_for + elapsed) * ~dilated(moving | occupied, 2)
        is_new = self._known & self._differs
        learned = self._still_for >= np.where(
            is_new, GATE.takeover_seconds, GATE.first_sight_seconds
        )
        first = learned & (is_new | ~self._known)
        cv2.copyTo(prepared.smooth, first.astype(np.uint8), self._colour)
        drift = min(elapsed / GATE.takeover_seconds, 1)
        cv2.accumulateWeighted(prepared.smooth, self._colour, drift, learned.astype(np.uint8))
        if prepared.depth:
            self._depth[first] = prepared.depth.small[first]
        self._known |= learned
