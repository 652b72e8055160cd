"""Which worker gets which piece of work."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from showtell_common.bus.sockets import Frames

STALE_WORKER = 2.0
STALE_JOB = 5.0
"""Its sender repeats a job for as long as it is wanted."""
IN_HAND, LIVE_IN_HAND = 3.0, 0.7
"""For this long, a job that is sent again is left to the worker that is busy with it."""
MAX_WAITING = 64


class _Work(NamedTuple):
    frames: Frames
    expires: float


class Dispatcher:
    """Stations have one live job at a time, and so take turns. All other jobs share one turn."""

    def __init__(self, admits: Callable[[bytes], bool]) -> None:
        self.dropped = 0
        self._admits = admits
        # Dictionaries keep their order, and a replaced value keeps its place in the line.
        self._free: dict[bytes, float] = {}
        self._live: dict[bytes, _Work] = {}
        self._jobs: dict[bytes, _Work] = {}
        self._in_hand: dict[bytes, _Work] = {}
        self._live_before_job = 0

    def add_worker(self, worker: bytes, now: float) -> None:
        self._free[worker] = now + STALE_WORKER
        if done := self._in_hand.pop(worker, None):  # a copy of it may have come meanwhile
            for line in (self._live, self._jobs):
                line.pop(done.frames[0], None)

    def add_job(self, frames: Frames, now: float, *, live: bool = False) -> None:
        line, topic = self._live if live else self._jobs, frames[0]
        if any(job.frames[0] == topic and job.expires > now for job in self._in_hand.values()):
            return
        if topic in line or len(line) < MAX_WAITING:
            self.dropped += live and topic in line  # a station's job is still waiting for a worker
            line[topic] = _Work(frames, now + STALE_JOB)
        else:
            self.dropped += 1

    def assignments(self, now: float) -> Iterator[tuple[bytes, Frames]]:
        self._free = {worker: until for worker, until in self._free.items() if until > now}
        self._in_hand = {
            worker: job for worker, job in self._in_hand.items() if job.expires + STALE_JOB > now
        }
        for line in (self._live, self._jobs):
            for topic in [topic for topic, work in line.items() if work.expires <= now]:
                del line[topic]
                self.dropped += 1
        for worker in list(filter(self._admits, self._free)):
            if not (self._live or self._jobs):
                return
            if self._jobs and (self._live_before_job <= 0 or not self._live):
                line, self._live_before_job = self._jobs, max(1, len(self._live))
            else:
                line, self._live_before_job = self._live, self._live_before_job - 1
            del self._free[worker]
            frames = line.pop(next(iter(line))).frames
            patience = LIVE_IN_HAND if line is self._live else IN_HAND
            self._in_hand[worker] = _Work(frames[:1], now + patience)
            yield worker, frames
