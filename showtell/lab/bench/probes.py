"""Stand-ins for capture, which load a running system and time its answers."""

import time
from collections.abc import Sequence
from itertools import count

from showtell_capture.roi_selector import RoiSelector

from showtell_common.bus.node import Node
from showtell_common.config.settings import Settings
from showtell_common.config.stations import StationSettings
from showtell_common.imaging.codecs import compressed
from showtell_common.media.frame import Frame
from showtell_common.timing import Every
from showtell_proto.base import Message
from showtell_proto.percepts import Percept
from showtell_proto.sight import Roi, Track

STATIONS = ("load-1", "load-2", "load-3", "load-4")


class Load(Node):
    """Keeps more ROIs waiting than there are workers, and counts the answers."""

    def __init__(self, settings: Settings, rois: Sequence[Roi]) -> None:
        super().__init__("bench", settings, [(Track, station) for station in STATIONS])
        self.answers = 0
        self._rois = rois
        self._numbers = {station: count() for station in STATIONS}
        self._in_case_of_loss = Every(1.0)

    def handle(self, message: Message, now: float) -> None:
        if isinstance(message, Track):
            self.answers += 1
            self._offer(message.header.station)

    def tick(self, now: float) -> None:
        if self._in_case_of_loss.due(now):
            for station in STATIONS:
                self._offer(station)

    def _offer(self, station: str) -> None:
        seq = next(self._numbers[station])
        roi = self._rois[seq % len(self._rois)]
        header = roi.header.model_copy(update={"station": station, "seq": seq, "time": time.time()})
        self.send(roi.model_copy(update={"header": header}))


class FastCamera(Node):
    """A station with a frame every `period`, which times each from its arrival to its percept."""

    pace = 0.002

    def __init__(self, settings: Settings, frames: Sequence[Frame], period: float) -> None:
        super().__init__("bench", settings, [(Track, "fast"), (Percept, "fast")])
        self.latencies: list[float] = []
        self._selector = RoiSelector(StationSettings(name="fast"), "bench")
        self._frames = frames
        self._shutter = Every(period)
        self._taken_at: dict[int, float] = {}

    def handle(self, message: Message, now: float) -> None:
        if isinstance(message, Track):
            self._selector.follow(message)
        elif isinstance(message, Percept) and message.seq in self._taken_at:
            self.latencies.append(now - self._taken_at.pop(message.seq))

    def tick(self, now: float) -> None:
        if self._shutter.due(now):
            step = self._frames[1].time
            image = self._frames[int(now / step) % len(self._frames)].image
            roi = self._selector.look(Frame(image, now))
            self._taken_at[roi.header.seq] = now
            self.send(compressed(roi))
