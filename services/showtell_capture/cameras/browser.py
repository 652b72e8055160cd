"""The browser's camera, whose frames arrive over the bus."""

import time

from showtell_capture.frame import Frame
from showtell_capture.media import decode_picture
from showtell_proto.media import BrowserFrame


class BrowserFeed:
    """Stands in for a `Feed`. Having no browser yet is no fault."""

    calibration = head = problem = head_problem = None

    def __init__(self) -> None:
        self.opening = ""
        self._newest: tuple[BrowserFrame, float] | None = None

    def offer(self, frame: BrowserFrame) -> None:
        self._newest = frame, time.monotonic()

    def take(self, timeout: float) -> Frame | None:
        if self._newest is None:
            return None
        (frame, arrived), self._newest = self._newest, None
        self.opening = frame.sender
        return Frame(decode_picture(frame.jpeg), arrived)

    def close(self) -> None:
        pass
