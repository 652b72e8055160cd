"""The loop that every process on the bus runs: receive, work, resend and beat."""

import logging
import math
import os
import socket
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from showtell_common.bus import Bus, Frames, Subscription
from showtell_common.keys import machine_key
from showtell_common.pending import Pending
from showtell_common.settings import Settings
from showtell_common.timing import Every, Meter
from showtell_proto.base import Message
from showtell_proto.codec import WireError, decode, encode
from showtell_proto.commands import Answer
from showtell_proto.health import Heartbeat
from showtell_proto.requests import Request, new_id
from showtell_proto.topics import TOPIC_OF, Lane, period_of
from showtell_proto.work import JobDone

log = logging.getLogger(__name__)
Expected = TypeVar("Expected", bound=Message)

SILENCE = 3.0
"""A peer whose repeated messages have stopped for this many seconds is gone."""


class Node:
    """A service overrides `handle` and `tick`. Any thread may call `send`, `request` and `stop`."""

    pace = 0.1
    """Seconds between ticks when nothing arrives."""

    def __init__(
        self,
        service: str,
        settings: Settings,
        subscriptions: Iterable[Subscription] = (),
        station: str | None = None,
    ) -> None:
        self.service = service
        self.station = station
        self.instance = new_id()
        self.problem: str | None = None
        self.detail: str | None = None
        self.facts: dict[str, str] = {}
        self.counts: Counter[str] = Counter(done=0, dropped=0, malformed=0, errors=0)
        self._hub = settings.hub
        own: list[Subscription] = [(kind, self.instance) for kind in (Heartbeat, Answer, JobDone)]
        self._bus = Bus(settings.hub, machine_key(settings), [*own, *subscriptions])
        self._outbox: deque[tuple[Lane, Frames]] = deque(maxlen=1000)
        self._asked: deque[tuple[Request, Future[Message], float]] = deque()
        self._pending = Pending()
        self._meter = Meter()
        self._beat = Every(period_of(Heartbeat))
        self._complaint = Every(60.0)
        self._last_error: str | None = None
        self._started = self._rebuilt = time.monotonic()
        self._echoed = -math.inf
        self._stopping = False

    def handle(self, message: Message, now: float) -> None:
        """Takes each message that arrives."""

    def tick(self, now: float) -> None:
        """Runs after each batch of messages, and at least every `pace` seconds."""

    def close(self) -> None:
        self._bus.close()

    @property
    def connected(self) -> bool:
        """Its own heartbeat comes back through the hub."""
        return time.monotonic() - self._echoed < SILENCE

    def send(self, message: Message) -> None:
        self._outbox.append((TOPIC_OF[type(message)].lane, encode(message)))
        self._bus.wake()

    def request(self, request: Request, reply: type[Expected], patience: float) -> Future[Expected]:
        """Resends until the reply comes; the future fails after `patience` seconds without."""
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()  # what was sent cannot be called back
        self._asked.append((request, future, patience))
        self._bus.wake()
        return cast(Future[Expected], future)

    @contextmanager
    def working(self) -> Iterator[None]:
        """Counts and times one piece of the service's own work."""
        start = time.monotonic()
        yield
        end = time.monotonic()
        self._meter.record(end, end - start)
        self.counts["done"] += 1

    def run(self) -> None:
        try:
            while not self._stopping:
                for frames in self._bus.receive(self.pace):
                    self._survive(self._take, frames)
                self._survive(self.tick, time.monotonic())
                self._survive(self._keep_in_touch, time.monotonic())
        finally:
            self.close()

    def stop(self) -> None:
        self._stopping = True
        self._bus.wake()

    @contextmanager
    def in_background(self) -> Iterator[None]:
        thread = threading.Thread(target=self.run, name=self.service, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self.stop()
            thread.join()

    def _survive(self, step: Callable[[Any], None], argument: object) -> None:
        """One bad message or frame must not end the service."""
        try:
            step(argument)
        except WireError as error:
            self.counts["malformed"] += 1
            self._last_error = f"Dropped {error}."
        except Exception as error:
            self.counts["errors"] += 1
            summary = f"{type(error).__name__}; the service's log has the details."
            if summary != self._last_error or self._complaint.due(time.monotonic()):
                log.exception("%s goes on after an error", self.service)
            self._last_error = summary
        while self._outbox:
            self._bus.send(*self._outbox.popleft())

    def _take(self, frames: Frames) -> None:
        message = decode(frames)
        now = time.monotonic()
        if isinstance(message, Heartbeat) and message.instance == self.instance:
            self._echoed = now
        self._pending.settle(message)
        self.handle(message, now)

    def _keep_in_touch(self, now: float) -> None:
        while self._asked:
            request, future, patience = self._asked.popleft()
            self._pending.add(request, future, now, patience)
        for request in self._pending.due(now):
            self.send(request)
        if self._beat.due(now) or not self.connected:
            self.send(self._heartbeat(now))
        if now - max(self._echoed, self._rebuilt) > SILENCE:
            if now - max(self._echoed, self._started) > 3 * SILENCE and self._complaint.due(now):
                log.warning("The hub at %s does not answer, or refuses this key.", self._hub)
            self._bus.reconnect()
            self._rebuilt = now

    def _heartbeat(self, now: float) -> Heartbeat:
        rate, latency = self._meter.read(now)
        return Heartbeat(
            service=self.service,
            instance=self.instance,
            host=socket.gethostname(),
            pid=os.getpid(),
            station=self.station,
            uptime=now - self._started,
            problem=self.problem,
            detail=self.detail,
            rate=rate,
            latency=latency,
            counts={**self.counts, "dropped": self.counts["dropped"] + self._bus.dropped},
            last_error=self._last_error,
            facts=self.facts,
        )
