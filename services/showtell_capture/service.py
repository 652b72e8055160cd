"""The capture service: takes `frame`, `track` and `watch`; sends `roi` and `preview`."""

import math
from pathlib import Path

import cv2

from showtell_capture.calibration import Calibration
from showtell_capture.cameras import check_source
from showtell_capture.cameras.browser import BrowserFeed
from showtell_capture.cameras.feed import Feed
from showtell_capture.eye import Eye
from showtell_capture.frame import Frame
from showtell_capture.regions import fitted, size_of
from showtell_common.errors import ShowtellError
from showtell_common.node import SILENCE, Node
from showtell_common.settings import Settings, StationSettings
from showtell_proto.base import Image, Message
from showtell_proto.health import Heartbeat
from showtell_proto.media import BrowserFrame, Preview, Watch
from showtell_proto.requests import new_id
from showtell_proto.sight import Track

PREVIEW_SIDE = 640


class CaptureService(Node):
    pace = 0.015

    def __init__(self, settings: Settings, station: StationSettings) -> None:
        check_source(station)
        self._calibration = Calibration.load(station.calibration) if station.calibration else None
        own = [(kind, station.name) for kind in (BrowserFrame, Track, Watch)]
        super().__init__("capture", settings, [*own, Heartbeat], station.name)
        self._station = station
        self._feed: Feed | BrowserFeed | None = None
        self._eye: Eye | None = None
        self._opening: object = None
        self._frame_fault: str | None = None
        self._look_at = self._watched_at = -math.inf
        # A recording would be over before anyone could see it.
        source = Path(station.camera).expanduser()
        self._awaited = {"vision", "memory"} if source.is_file() or source.is_dir() else set()
        if station.camera == "browser":
            self._feed, self._awaited = BrowserFeed(), set()
            self.facts["camera"] = "browser"

    def handle(self, message: Message, now: float) -> None:
        if isinstance(message, Track) and self._eye:
            self._eye.follow(message)
        elif isinstance(message, BrowserFrame) and isinstance(self._feed, BrowserFeed):
            self._feed.offer(message)
        elif isinstance(message, Watch):
            self._watched_at = now
        elif isinstance(message, Heartbeat):
            self._awaited.discard(message.service)

    def tick(self, now: float) -> None:
        if self._awaited:
            return
        feed = self._feed = self._feed or Feed(self._station)
        try:
            if now >= self._look_at and (frame := feed.take(0)):
                period = 1 / self._station.rate
                self._look_at = max(self._look_at + period, now + period / 2)
                self._look(feed, frame, now)
                self._frame_fault = None
        except ShowtellError as error:
            self._frame_fault = str(error)
        self._report(feed)

    def close(self) -> None:
        super().close()
        if self._feed:
            self._feed.close()

    def _look(self, feed: Feed | BrowserFeed, frame: Frame, now: float) -> None:
        if self._eye is None or feed.opening != self._opening:
            self._opening = feed.opening
            self._eye = Eye(
                self._station, new_id(), self._calibration or feed.calibration, feed.head
            )
        with self.working():
            self.send(self._eye.look(frame))
        if now - self._watched_at < SILENCE and self._eye.picture is not None:
            self.send(Preview(station=self._station.name, jpeg=_preview(self._eye.picture)))

    def _report(self, feed: Feed | BrowserFeed) -> None:
        """Only the detail may name a file or an address."""
        if feed.problem:
            self.problem, self.detail = "The camera gives no pictures.", feed.problem
        elif self._frame_fault:
            self.problem, self.detail = "The camera's pictures cannot be used.", self._frame_fault
        else:
            self.problem, self.detail = None, None
        if feed.head:
            self.facts["head"] = "does not answer" if feed.head_problem else "ok"


def _preview(picture: Image) -> bytes:
    size = size_of(picture)
    small = cv2.resize(picture, fitted(size, min(PREVIEW_SIDE, max(size))))
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
