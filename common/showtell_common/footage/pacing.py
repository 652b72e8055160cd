"""Which frames of a file are looked at, and what is done side by side."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

from showtell_common.imaging.regions import MAP_SIDE
from showtell_common.imaging.resampling import fitted, resized, size_of
from showtell_common.media.frame import Frame

FRAMES_AHEAD = 4
"""Raise it for smoother decoding, and more frames in memory."""
LINGER_SECONDS = 7.0
"""In this time, the loop searches a still scene for small things and describes all of them."""
Result = TypeVar("Result")


class Lingering:
    """A video, and then its last frame again, as the loop describes only a few things a frame."""

    def __init__(self, frames: Iterable[Frame], rate: float) -> None:
        self._frames, self._rate = frames, rate
        self.end = 0.0
        """The time of the last frame that was read."""

    def __iter__(self) -> Iterator[Frame]:
        for frame in self._frames:
            self.end = frame.time
            yield frame
        for count in range(1, math.ceil(LINGER_SECONDS * self._rate) + 1):
            yield replace(frame, time=self.end + count / self._rate)


def at_rate(frames: Iterable[tuple[Frame, bool]], rate: float) -> Iterator[tuple[Frame, bool]]:
    """Each photo, and those frames of a film that a live station would look at."""
    period, due = 1 / rate, -math.inf
    for frame, photo in frames:
        if frame.time >= due - period / 4 or photo or frame.box:
            start = frame.time if due == -math.inf else max(due, frame.time - period / 4)
            due = -math.inf if photo else start + period
            yield frame, photo


def read_ahead(frames: Iterator[tuple[Frame, bool]]) -> Iterator[tuple[Frame, bool]]:
    """Another thread decodes and shrinks a video's next frames while this one is seen."""

    def prepared() -> tuple[Frame, bool] | None:
        if (flagged := next(frames, None)) is None:
            return None
        frame, photo = flagged
        thumbnail = resized(frame.image, fitted(size_of(frame.image), MAP_SIDE))
        return replace(frame, thumbnail=thumbnail), photo

    pool = ThreadPoolExecutor(1, "frames")
    try:
        ahead = deque(pool.submit(prepared) for _ in range(FRAMES_AHEAD))
        while flagged := ahead.popleft().result():
            ahead.append(pool.submit(prepared))
            yield flagged
    finally:
        pool.shutdown(cancel_futures=True)


def side_by_side(tasks: Iterable[Callable[[], Result]], at_once: int) -> Iterator[Result]:
    """Their results, in order."""
    if at_once == 1:
        yield from (task() for task in tasks)
        return
    waiting: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(at_once, "views")
    try:
        for task in tasks:
            waiting.append(pool.submit(task))
            while waiting and (waiting[0].done() or len(waiting) >= at_once):
                yield waiting.popleft().result()
        yield from (each.result() for each in waiting)
    finally:
        pool.shutdown(wait=False)
