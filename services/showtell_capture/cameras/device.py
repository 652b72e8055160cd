"""A webcam, by its number or its path under /dev."""

import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import cv2

from showtell_capture.cameras.camera import Backend
from showtell_capture.stereo.calibration import Calibration
from showtell_common.config.stations import StationSettings
from showtell_common.errors import ShowtellError
from showtell_common.media.frame import Frame

DRIVERS = {"linux": cv2.CAP_V4L2, "darwin": cv2.CAP_AVFOUNDATION}
"""On Windows OpenCV tries Media Foundation, and then DirectShow, which has the virtual cameras."""
SILENT = 0
"""Among the log levels of OpenCV."""
VIDEO_NODES = Path("/sys/class/video4linux")
PI_RECEIVERS = ("unicam", "rp1-cfe")
"""How Linux names a Raspberry Pi's camera port, which gives raw data that only libcamera reads."""
PI_ADVICE = (
    "it is a Raspberry Pi camera module, which needs libcamera; run `rpicam-vid -t 0 -n --codec "
    "mjpeg --listen -o tcp://127.0.0.1:8888`, and give that address as the camera"
)


def is_device(source: str) -> bool:
    return re.fullmatch(r"[0-9]{1,3}|/dev/(?!shm/).+", source) is not None


def list_cameras() -> list[tuple[int, str]]:
    """Each device's number for `--camera`, and its name. No camera is started."""
    from cv2_enumerate_cameras import enumerate_cameras  # On a Mac it loads AVFoundation.

    found = enumerate_cameras(DRIVERS.get(sys.platform, cv2.CAP_MSMF))
    return sorted((camera.index, camera.name) for camera in found)


def calibrated_size(station: StationSettings) -> tuple[int, int] | None:
    return Calibration.load(station.calibration).size if station.calibration else None


@contextmanager
def _quiet() -> Iterator[None]:
    """OpenCV warns at each try to open a missing camera. Its level is the whole program's."""
    logging: Any = getattr(cv2.utils, "logging", cv2)  # OpenCV 4.10 has it at the top.
    level = logging.getLogLevel()
    logging.setLogLevel(SILENT)
    try:
        yield
    finally:
        if level != SILENT:  # Else another camera may be opening just now.
            logging.setLogLevel(level)


class Device:
    def __init__(self, source: str, size: tuple[int, int] | None = None) -> None:
        """`size` is asked for. A driver that lacks it gives its nearest."""
        self._source = source
        driver = DRIVERS.get(sys.platform, cv2.CAP_ANY)
        with _quiet():
            self._capture = cv2.VideoCapture(int(source) if source.isdigit() else source, driver)
        if not self._capture.isOpened():
            raise self._failure(
                "cannot be opened: it is missing, in use, or not allowed for this user"
            )
        # Two uncompressed streams do not fit on one USB 2 bus.
        coding = [(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))]
        sides = list(
            zip((cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT), size or (), strict=False)
        )
        # DirectShow forgets the coding when the size is set, and V4L2 picks the size by the coding.
        for setting in sides + coding if sys.platform == "win32" else coding + sides:
            self._capture.set(*setting)

    def grab(self) -> None:
        """Take a frame and leave it undecoded, so that a second eye can take its own at once."""
        if not self._capture.grab():
            raise self._failure()

    def retrieve(self) -> Frame:
        decoded, image = self._capture.retrieve()
        if not decoded:
            raise self._failure()
        return Frame(image, time.monotonic())

    def read(self) -> Frame:
        self.grab()
        return self.retrieve()

    def close(self) -> None:
        self._capture.release()

    def _failure(self, cause: str = "has stopped sending frames") -> ShowtellError:
        node = (
            f"video{self._source}" if self._source.isdigit() else Path(self._source).resolve().name
        )
        with suppress(OSError):
            if (VIDEO_NODES / node / "name").read_text(errors="replace").startswith(PI_RECEIVERS):
                cause = f"cannot be read: {PI_ADVICE}"
        return ShowtellError(f"Camera {self._source} {cause}.", "unavailable")


def _open(station: StationSettings) -> Device:
    eye = calibrated_size(station)
    return Device(station.camera, (2 * eye[0], eye[1]) if eye else None)


BACKEND = Backend(
    takes=lambda station: is_device(station.camera), open=lambda station, _: _open(station)
)
