"""The capture service.

Takes `done`, `feedback`, `tap` and what the console sends; sends `live`, `view`, `preview` and
`tapped`.
"""

import math
import time
from dataclasses import replace

from showtell_capture.cameras import check_station
from showtell_capture.cameras.address import is_on_disk
from showtell_capture.cameras.browser import BrowserFeed
from showtell_capture.cameras.device import is_device
from showtell_capture.cameras.feed import Feed
from showtell_capture.live import LiveLoop
from showtell_capture.previews import LeftEye, insights, preview
from showtell_capture.stereo.calibration import Calibration
from showtell_common.bus.node import SILENCE, Node
from showtell_common.config.settings import Settings
from showtell_common.config.stations import StationSettings
from showtell_common.errors import ShowtellError
from showtell_common.media.frame import Frame
from showtell_proto.base import Box, Message
from showtell_proto.health import Heartbeat
from showtell_proto.media import BrowserFrame, Inspect, Preview, Simulate, Tap, Watch
from showtell_proto.sight import DrawnBox, Feedback

IDLE_RATE = 4
"""Frames a second while nothing happens."""
POLL_SECONDS = 0.015
REPLAY_ADVICE = "Start it again, with --loop to play it over and over."


class CaptureService(Node):
    def __init__(self, settings: Settings, station: StationSettings) -> None:
        check_station(station)
        self._calibration = Calibration.load(station.calibration) if station.calibration else None
        kinds = (BrowserFrame, Simulate, Feedback, Watch, Inspect, DrawnBox, Tap)
        own = [(kind, station.name) for kind in kinds]
        super().__init__("capture", settings, [*own, Heartbeat], station.name)
        self._station = station
        self._feed: Feed | BrowserFeed | None = None
        self._live: LiveLoop | None = None
        self._frame: Frame | None = None
        """The newest one, until the loop is free for it."""
        self._seq = self._shown = 0
        self._eye = LeftEye(None)
        self._taps: dict[str, float] = {}
        """When each was last heard."""
        self._drawn: Box | None = None
        self._opening: object = None
        self._frame_fault: str | None = None
        self._look_at = self._watched_at = self._inspected_at = -math.inf
        # A recording would be over before anyone could see it.
        is_recording = is_on_disk(station.camera) and not is_device(station.camera)
        self._awaited = {"vision", "memory"} if is_recording else set()
        if station.camera == "browser":
            self._feed, self._awaited = BrowserFeed(self._calibration), set()
            self._calibration = None  # the feed's to give, since the simulator has its own
            self.facts["camera"] = "browser"
            self.abilities.add("browser_camera")

    def handle(self, message: Message, now: float) -> None:
        if isinstance(message, Feedback) and self._live:
            self._live.note(message)
        elif isinstance(message, Tap):
            if message.id not in self._taps:
                self._live = None
            self._taps[message.id] = now
        elif isinstance(message, DrawnBox):
            self._drawn = message.box
        elif isinstance(message, BrowserFrame) and isinstance(self._feed, BrowserFeed):
            self._feed.offer(message)
        elif isinstance(message, Simulate) and isinstance(self._feed, BrowserFeed):
            self._feed.simulate()
        elif isinstance(message, Watch):
            self._watched_at = now
        elif isinstance(message, Inspect):
            self._watched_at = self._inspected_at = now
        elif isinstance(message, Heartbeat):
            self._awaited.discard(message.service)

    def tick(self, now: float) -> None:
        self._taps = {tap: at for tap, at in self._taps.items() if now - at < SILENCE}
        if self._awaited:
            return
        feed = self._feed = self._feed or Feed(self._station)
        try:
            if self._live:
                self._live.advance()
                if self._taps and self._live.has_given_up:  # a replay would finish that frame
                    self._live = None
            if now >= self._look_at and (frame := feed.take(0)):
                self._take_frame(feed, frame, now)
            if self._frame and self._live and not self._live.is_busy:
                self._look(self._live, self._frame, now)
        except ShowtellError as error:
            self._frame_fault = str(error)
        wait = self._look_at - time.monotonic()
        self.pace = min(wait + 0.001, Node.pace) if wait > 0 else POLL_SECONDS
        self._report(feed)

    def close(self) -> None:
        super().close()
        if self._feed:
            self._feed.close()

    def _take_frame(self, feed: Feed | BrowserFeed, frame: Frame, now: float) -> None:
        opening = feed.opening, frame.image.shape  # at another size, tracks are numbered anew
        if self._live is None or opening != self._opening:
            calibration = self._calibration or feed.calibration
            self._live = LiveLoop(self, self._station, calibration, feed.head)
            self._opening, self._eye = opening, LeftEye(calibration)
        period = 1 / self._station.rate
        self._look_at = max(self._look_at + period, now + period / 2)
        self.counts["dropped"] += self._frame is not None
        given = feed.seq if isinstance(feed, BrowserFeed) else None
        self._frame, self._seq = frame, self._seq + 1 if given is None else given
        if self._live.is_busy:  # the preview does not wait for vision
            self._show(self._live, frame, now)

    def _look(self, live: LiveLoop, frame: Frame, now: float) -> None:
        drawn, self._frame, self._drawn = self._drawn, None, None
        live.look(replace(frame, box=drawn) if drawn else frame, self._seq, bool(self._taps))
        self._frame_fault = None
        if live.loop.is_idle:
            self._look_at = max(self._look_at, now + 1 / IDLE_RATE)
        has_depth = bool(live.loop.prepared and live.loop.prepared.depth)
        self.facts["depth"] = "yes" if has_depth else "no"
        (self.abilities.add if has_depth else self.abilities.discard)("depth")
        self._show(live, None, now)

    def _show(self, live: LiveLoop, waiting: Frame | None, now: float) -> None:
        """Sends the preview of the frame that waits, or else of the loop's own."""
        if now - self._watched_at >= SILENCE or self._shown == self._seq:
            return
        station, self._shown = self._station, self._seq
        picture = self._eye.of(waiting.image) if waiting else live.loop.picture
        more = insights(live.loop, station.far) if now - self._inspected_at < SILENCE else {}
        self.send(
            Preview(station=station.name, seq=self._seq, jpeg=preview(picture), insights=more)
        )

    def _report(self, feed: Feed | BrowserFeed) -> None:
        """Only the detail may name a file or an address."""
        self.advice = REPLAY_ADVICE if feed.has_ended else None
        if feed.has_ended:
            self.problem, self.detail = "The recording has ended.", feed.problem
        elif feed.problem:
            self.problem, self.detail = "The camera gives no pictures.", feed.problem
        elif self._frame_fault:
            self.problem, self.detail = "The camera's pictures cannot be used.", self._frame_fault
        else:
            self.problem, self.detail = None, None
        if feed.head:
            self.facts["head"] = "does not answer" if feed.head_problem else "ok"
        else:
            self.facts.pop("head", None)
