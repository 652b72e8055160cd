"""Keeps the camera's newest image, and finds the depth that goes with it."""

import threading
import time
from collections import deque

from sensor_msgs.msg import CameraInfo, CompressedImage, Image

SAME_MOMENT = 0.005
"""Seconds between two stamps within which no better depth is waited for."""
LARGEST_GAP = 0.05
"""Seconds between the stamps of an image and of depth that may still go with it."""
DEPTH_WAIT = 0.2
"""Seconds by which depth may arrive after its image."""
DEPTH_SILENCE = 2.0
"""After this many seconds without depth, no image waits for any."""


class Frames:
    """ROS's thread puts messages in, and the sender's thread takes them."""

    def __init__(self) -> None:
        self.info: CameraInfo | None = None
        self._image: Image | CompressedImage | None = None
        self._depths: deque[Image] = deque(maxlen=8)
        self._image_at = self._depth_at = float("-inf")
        self._changed = threading.Condition()

    @property
    def has_depth(self) -> bool:
        return time.monotonic() - self._depth_at < DEPTH_SILENCE

    def put_image(self, image: Image | CompressedImage) -> None:
        with self._changed:
            self._image, self._image_at = image, time.monotonic()
            self._changed.notify_all()

    def put_depth(self, depth: Image) -> None:
        with self._changed:
            self._depths.append(depth)
            self._depth_at = time.monotonic()
            self._changed.notify_all()

    def put_info(self, info: CameraInfo) -> None:
        self.info = info

    def wait(self, seconds: float) -> bool:
        """Whether an image is there within that time. One that is older than that is not."""
        with self._changed:
            if time.monotonic() - self._image_at > seconds:
                self._image = None
            return self._changed.wait_for(lambda: self._image is not None, seconds)

    def take(self) -> tuple[Image | CompressedImage, Image | None]:
        """The image that `wait` has found, or a newer one, with its depth if there is any."""
        with self._changed:
            image, self._image = self._image, None
            assert image is not None
            if not self.has_depth:
                return image, None
            taken = _seconds(image)
            self._changed.wait_for(
                lambda: _seconds(self._depths[-1]) > taken - SAME_MOMENT, DEPTH_WAIT
            )
            depth = min(reversed(self._depths), key=lambda each: abs(_seconds(each) - taken))
            return image, depth if abs(_seconds(depth) - taken) <= LARGEST_GAP else None


def _seconds(message: Image | CompressedImage) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nanosec / 1e9)
