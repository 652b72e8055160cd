"""Stations that load a running system and time its answers."""

import time
from collections.abc import Iterator, Sequence
from itertools import cycle

from showtell.lab.bench.film import RATE
from showtell_capture.live import LiveLoop
from showtell_capture.loop import Loop
from showtell_common.bus.node import Node
from showtell_common.config.settings import Settings
from showtell_common.config.stations import StationSettings
from showtell_common.footage.stepping import Step
from showtell_common.media.frame import Frame
from showtell_common.timing import Every
from showtell_proto.base import Image, Message
from showtell_proto.media import Tracked
from showtell_proto.percepts import Percept
from showtell_proto.sight import Feedback, Instances

STATIONS = ("load-1", "load-2", "load-3", "load-4")


class _RecordedLoop(Loop):
    """It repeats a loop's steps, so that capture takes no core from the workers."""

    def __init__(self, station: str, steps: Sequence[Sequence[Step]], frame: Frame) -> None:
        self._name, self._image = station, frame.image
        self._recorded: Iterator[Sequence[Step]] = cycle(steps)

    @property
    def picture(self) -> Image:
        return self._image

    def look(self, frame: Frame, feedback: Feedback | None = None, seq: int | None = None) -> Step:
        *first, last = next(self._recorded)
        assert isinstance(last, Tracked)
        stamp = {"station": self._name, "seq": seq, "time": time.time()}
        view = last.view.model_copy(update={"header": last.view.header.model_copy(update=stamp)})
        self._rest = iter([*first, last.model_copy(update={"view": view})])
        return next(self._rest)

    def take(self, found: list[Instances]) -> Step:
        return next(self._rest)


class Load(Node):
    """Keeps more stations waiting than there are workers, and counts their views."""

    def __init__(self, settings: Settings, steps: Sequence[Sequence[Step]], frame: Frame) -> None:
        super().__init__("bench", settings)
        self.views, self._frame = 0, frame
        self._loops = [LiveLoop(self, StationSettings(name=name), None, None) for name in STATIONS]
        for name, live in zip(STATIONS, self._loops, strict=True):
            live.loop = _RecordedLoop(name, steps, frame)

    def tick(self, now: float) -> None:
        for live in self._loops:
            live.advance()
            if not live.is_busy:
                self.views += 1
                live.look(self._frame, self.views)


class FastCamera(Node):
    """A station with a frame every `period`. Those that need vision are timed to their percept."""

    pace = 0.002

    def __init__(self, settings: Settings, frames: Sequence[Frame], period: float) -> None:
        super().__init__("bench", settings, [(Percept, "fast")])
        self.latencies: list[float] = []
        self._live = LiveLoop(self, StationSettings(name="fast"), None, None)
        self._frames, self._shutter = frames, Every(period)
        self._newest: Frame | None = None
        self._taken_at: dict[int, float] = {}
        self._seq = 0

    def handle(self, message: Message, now: float) -> None:
        if isinstance(message, Percept) and message.seq in self._taken_at:
            self.latencies.append(now - self._taken_at.pop(message.seq))

    def tick(self, now: float) -> None:
        self._live.advance()
        if self._shutter.due(now):
            place = int(now * RATE) % len(self._frames)
            self._newest = Frame(self._frames[place].image, now)
        if (frame := self._newest) and not self._live.is_busy:
            self._newest, self._seq = None, self._seq + 1
            self._live.look(frame, self._seq)
            if self._live.is_busy:
                self._taken_at[self._seq] = frame.time
