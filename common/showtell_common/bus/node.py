"""The loop that every process on the bus runs: receive, work, resend and beat."""

import logging
import math
import os
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from showtell_common.bus.admission import SINGLE, Seniority, describe
from showtell_common.bus.identity import RELEASE, container_name, machine_name
from showtell_common.bus.pending import Pending
from showtell_common.bus.sockets import Bus, Frames, Subscription
from showtell_common.bus.watchdog import Watchdog
from showtell_common.config.settings import Settings
from showtell_common.security.keys import machine_key
from showtell_common.timing import SILENCE, Every, Meter
from showtell_proto.base import Message
from showtell_proto.codec import WireError, decode, encode
from showtell_proto.commands import Answer
from showtell_proto.health import Ability, Heartbeat
from showtell_proto.requests import Request, new_id
from showtell_proto.topics import TOPIC_OF, Lane, period_of
from showtell_proto.work import JobDone

__all__ = ["SILENCE", "Node"]
log = logging.getLogger(__name__)
Expected = TypeVar("Expected", bound=Message)

LOST_BEATS = round(SILENCE / period_of(Heartbeat))
"""Silence is counted in heartbeats, so that a slow step of its own is not blamed on the hub."""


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
        self.host = machine_name(settings)
        self.problem: str | None = None
        self.detail: str | None = None
        self.advice: str | None = None
        self.space: str | None = None
        self.language: str | None = None
        self.abilities: set[Ability] = set()
        self.loading: str | None = None
        self.facts: dict[str, str] = {}
        self.machines: dict[str, str] = {}
        self.counts: Counter[str] = Counter(done=0, dropped=0, malformed=0, errors=0)
        self._hub = settings.hub
        self._container = container_name()
        own: list[Subscription] = [(kind, self.instance) for kind in (Heartbeat, Answer, JobDone)]
        rivals = [Heartbeat] if service in SINGLE else []
        key = machine_key(settings)
        self._bus = Bus(settings.hub, key, self.instance, [*own, *rivals, *subscriptions])
        self._watchdog = Watchdog(settings.hub, key)
        self._seniority = Seniority(service, station)
        self._pulse_file = settings.pulse_file
        self._inbox: deque[Message] = deque(maxlen=1000)
        self._outbox: deque[tuple[Lane, Frames]] = deque(maxlen=1000)
        self._asked: deque[tuple[Request, Future[Message], float]] = deque()
        self._pending = Pending()
        self._meter = Meter()
        self._beat = Every(period_of(Heartbeat))
        self._complaint = Every(60.0)
        self._last_error: str | None = None
        self._logged_problem: str | None = None
        self._started = time.monotonic()
        self._unanswered = 0
        self._echoed = -math.inf
        self._stopping = False
        self._loop: threading.Thread | None = None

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
        if threading.current_thread() is not self._loop:  # it would wake itself for ever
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
        self.note_work(time.monotonic() - start)

    def note_work(self, seconds: float) -> None:
        self._meter.record(time.monotonic(), seconds)
        self.counts["done"] += 1

    def note_malformed(self, error: WireError) -> None:
        self.counts["malformed"] += 1
        self._last_error = f"Dropped {error}."
        if self._complaint.due(time.monotonic()):
            log.warning("%s", self._last_error)

    def run(self) -> None:
        self._loop = threading.current_thread()
        try:
            with self._watchdog.watching():
                while not self._stopping:
                    self._survive(self._keep_in_touch, time.monotonic())
                    for frames in self._bus.receive(self.pace):
                        self._survive(self._take, frames)
                    self._survive(self._act, time.monotonic())
            last = self._heartbeat(time.monotonic()).model_copy(update={"leaving": True})
            self._survive(self.send, last)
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
            self.note_malformed(error)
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
        if isinstance(message, Heartbeat):
            self._note_heartbeat(message, now)
        self._pending.settle(message)
        self._inbox.append(message)
        self._work_off(now)

    def _note_heartbeat(self, beat: Heartbeat, now: float) -> None:
        if beat.instance != self.instance:
            self._seniority.note_other(beat, now - self._started, now)
            return
        if self._echoed == -math.inf or self._unanswered >= LOST_BEATS:
            log.info("Joined the hub at %s.", self._hub)
        self._echoed, self._unanswered = now, 0
        self._seniority.note_joined(now)
        if self._pulse_file:
            self._pulse_file.touch()

    def _act(self, now: float) -> None:
        if self._work_off(now):
            self.tick(now)

    def _work_off(self, now: float) -> bool:
        """Handles what has arrived, if this is the process that has the job."""
        if elder := self._seniority.elder(now):
            self._inbox.clear()
            if self._complaint.due(now):
                log.warning("This one does nothing, since %s has the job.", describe(elder))
        if elder or self._seniority.is_listening(now):
            return False
        while self._inbox:
            self.handle(self._inbox.popleft(), now)
        return True

    def _keep_in_touch(self, now: float) -> None:
        while self._asked:
            request, future, patience = self._asked.popleft()
            self._pending.add(request, future, now, patience)
        for request in self._pending.due(now):
            self.send(request)
        if is_due := self._beat.due(now):
            self._unanswered += 1
            self._log_problem()
            if self._unanswered == LOST_BEATS and self._echoed > -math.inf:
                log.warning("Lost the hub at %s.", self._hub)
            if self._unanswered % LOST_BEATS == 0:
                self._bus.reconnect()
            if self._unanswered > 3 * LOST_BEATS and self._complaint.due(now):
                log.warning("The hub at %s does not answer, or refuses this key.", self._hub)
        if is_due or not self.connected:
            self._watchdog.beat = self._heartbeat(now)
            self.send(self._watchdog.beat)

    def _log_problem(self) -> None:
        if self.problem != self._logged_problem:
            if self.problem:
                log.warning("%s", self.problem)
            else:
                log.info("The problem is over: %s", self._logged_problem)
            self._logged_problem = self.problem

    def _heartbeat(self, now: float) -> Heartbeat:
        rate, latency = self._meter.read(now)
        elder = self._seniority.elder(now)
        return Heartbeat(
            release=RELEASE,
            service=self.service,
            instance=self.instance,
            host=self.host,
            container=self._container,
            pid=os.getpid(),
            station=self.station,
            uptime=now - self._started,
            problem=f"It is refused: {describe(elder)} has the job." if elder else self.problem,
            standing_by=elder is not None,
            detail=self.detail,
            advice=self.advice,
            space=self.space,
            language=self.language,
            abilities=sorted(self.abilities),
            loading=self.loading,
            rate=rate,
            latency=latency,
            counts={**self.counts, "dropped": self.counts["dropped"] + self._bus.dropped},
            durations=self._meter.durations,
            worked_for=self._meter.worked_for,
            machines=self.machines,
            last_error=self._last_error,
            facts=self.facts,
        )
