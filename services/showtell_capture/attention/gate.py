"""Whether a frame needs a scan by the detector, and where."""

import math
from typing import NamedTuple

from showtell_capture.parameters import GATE, WINDOWS
from showtell_capture.preprocessor import PreparedFrame
from showtell_common.imaging.light import CHANGED, difference
from showtell_common.imaging.masks import opened
from showtell_common.imaging.regions import Map, Region


class Expected(NamedTuple):
    """Changes that can wait longer."""

    where: Map
    pause: float


class Gate:
    """It compares with what the detector last saw, so that the slowest movement adds up."""

    def __init__(self, field: Region) -> None:
        self._field = field
        self._seen: Map | None = None
        self._scanned_at = -math.inf
        self.changed_at = -math.inf

    def window(
        self, prepared: PreparedFrame, pause: float, expected: Expected | None
    ) -> Region | None:
        """None if nothing has changed, or if the last scan is less than `pause` seconds old."""
        time, field, shape = prepared.time, self._field, prepared.grey.shape
        waited = time - self._scanned_at
        if self._seen is None:
            self.changed_at = time
            return field
        if 0 <= waited < pause:
            return None
        changed = opened(difference(self._seen, prepared.smooth) > CHANGED, 2)
        changed &= field.scaled(prepared.scale).mask(shape)
        if changed.mean() < GATE.changed_share:
            return None
        self.changed_at = time
        is_expected = expected and (changed & ~expected.where).mean() < GATE.changed_share
        if expected and is_expected and 0 <= waited < expected.pause:
            return None
        box = Region.around(changed).scaled(1 / prepared.scale)
        least = GATE.smallest_scan * min(field.width, field.height)
        return box.square_within(max(WINDOWS.close_margin * box.side, least), field).cut_to(field)

    def note_scan(self, prepared: PreparedFrame) -> None:
        self._seen, self._scanned_at = prepared.smooth, prepared.time

    def reset(self) -> None:
        self._seen = None
