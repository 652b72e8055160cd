"""A browser's or a program's frames, which arrive over the bus, or the simulator in their place."""

import math
import time

import cv2
import numpy as np

from showtell_capture.cameras.feed import Feed
from showtell_capture.gaze.pan_tilt import PanTiltHead
from showtell_capture.stereo.calibration import Calibration
from showtell_common.bus.node import SILENCE
from showtell_common.config.stations import StationSettings
from showtell_common.errors import ShowtellError
from showtell_common.imaging.codecs import decode
from showtell_common.imaging.resampling import Size, size_of
from showtell_common.media.frame import Frame
from showtell_common.media.size import kept_size
from showtell_proto.base import FloatMap, Image
from showtell_proto.media import BrowserFrame
from showtell_proto.requests import new_id

SHAPE_TOLERANCE = 0.03
"""The share by which the aspect ratios of a picture and its depth may differ, through rounding."""


class BrowserFeed:
    """Stands in for a `Feed`. Having no browser yet is no fault."""

    problem = head_problem = None
    has_ended = False

    def __init__(self, calibration: Calibration | None) -> None:
        self.opening = ""
        self.seq: int | None = None
        """The number that the sender gave to the frame that was taken last."""
        self._calibration = calibration
        self._newest: tuple[BrowserFrame, float, float] | None = None
        self._simulator: Feed | None = None
        self._simulator_wanted_at = -math.inf

    @property
    def calibration(self) -> Calibration | None:
        return self._simulator.calibration if self._simulator else self._calibration

    @property
    def head(self) -> PanTiltHead | None:
        return self._simulator.head if self._simulator else None

    def offer(self, frame: BrowserFrame) -> None:
        self.close()
        self._newest = frame, time.monotonic(), time.time()

    def simulate(self) -> None:
        """Plays the simulator until these calls stop or a browser's frame arrives."""
        self._simulator_wanted_at = time.monotonic()
        if self._simulator is None:
            self._simulator = Feed(StationSettings(camera="sim"))
            self.opening, self.seq, self._newest = new_id(), None, None

    def take(self, timeout: float) -> Frame | None:
        if time.monotonic() - self._simulator_wanted_at > SILENCE:
            self.close()
        if self._simulator:
            return self._simulator.take(timeout)
        if self._newest is None:
            return None
        (frame, arrived, captured), self._newest = self._newest, None
        self.opening, self.seq = frame.sender, frame.seq
        image = _decoded(frame.jpeg, "The frame", cv2.IMREAD_COLOR)
        sent = size_of(image)
        if (size := kept_size(*sent, "The frame")) != sent:
            image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        if frame.depth is None or frame.intrinsics is None:
            return Frame(image, arrived, captured=captured)
        fx, fy, cx, cy = np.multiply(frame.intrinsics, size[0] / sent[0])
        matrix = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]], np.float32)
        return Frame(image, arrived, _metres(frame.depth, size), matrix, captured=captured)

    def close(self) -> None:
        if self._simulator:
            self._simulator.close()
            self._simulator = None


def _decoded(data: bytes, what: str, flags: int) -> Image:
    """With OpenCV, since a camera's image has no Pillow. The command line sets its pixel limit."""
    try:
        return decode(data, flags)
    except (ShowtellError, cv2.error):
        raise ShowtellError(f"{what} is not a picture, or is far too large.") from None


def _metres(png: bytes, size: Size) -> FloatMap:
    millimetres = _decoded(png, "The frame's depth", cv2.IMREAD_UNCHANGED)
    if millimetres.dtype != np.uint16 or millimetres.ndim != 2:
        raise ShowtellError("The frame's depth is not a 16-bit grey PNG.")
    width, height = size_of(millimetres)
    if not math.isclose(width / height, size[0] / size[1], rel_tol=SHAPE_TOLERANCE):
        raise ShowtellError("The frame's depth has another shape than its picture.")
    fitted = cv2.resize(millimetres, size, interpolation=cv2.INTER_NEAREST_EXACT)
    return fitted.astype(np.float32) / 1000
