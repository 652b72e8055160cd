"""Records one station of the running system.

All events pass through one proxy in the hub, so they come here in the order in which the dialogue
got them. Memory sends a percept for each view and an answer for each edit, so they also tell the
order in which memory worked.
"""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from queue import Empty, SimpleQueue

from showtell.replay.file import MAX_BYTES, Event, Manifest, Writer, writing
from showtell_common.bus.node import Node
from showtell_common.bus.sockets import Subscription
from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.files import scratch_folder
from showtell_common.timing import Every
from showtell_memory.storage.history import History
from showtell_memory.storage.lock import FolderLock
from showtell_memory.storage.schema import DATABASE, open_database, reading
from showtell_proto.base import Message
from showtell_proto.commands import Answer, Command, Edit, SetMinConfidence
from showtell_proto.knowledge import MemoryState, Vocabulary
from showtell_proto.media import Tap, Tapped
from showtell_proto.outcomes import Changes, Refusal, State
from showtell_proto.percepts import Percept
from showtell_proto.requests import new_id
from showtell_proto.talk import Heard, Say, Speaking
from showtell_proto.topics import period_of

PATIENCE = 10.0
"""Seconds for the station's first frame to come."""
MAX_WAITING = 512
"""Messages that are not yet written. Beyond so many, frames are lost."""


class _Listener(Node):
    def __init__(self, settings: Settings, station: str) -> None:
        own: list[Subscription] = [
            (kind, station) for kind in (Tapped, Percept, Heard, Speaking, Say)
        ]
        super().__init__("client", settings, [*own, MemoryState, Vocabulary, Command, Answer])
        self.arrived: SimpleQueue[Event | None] = SimpleQueue()
        """None ends the recording."""
        self.min_confidence = settings.min_confidence
        self._has_heard_memory = False
        self._tap = Tap(station=station, id=new_id())
        self._has_begun = False
        self._tapping = Every(period_of(Tap))

    def handle(self, message: Message, now: float) -> None:
        if isinstance(message, MemoryState):
            self.min_confidence, self._has_heard_memory = message.min_confidence, True
        elif isinstance(message, Tapped):
            self._has_begun |= message.begins_run
            if not self._has_begun:  # the run's first frame was lost, so it needs another run
                self._tap = self._tap.model_copy(update={"id": new_id()})
            elif self.arrived.qsize() < MAX_WAITING:
                self.arrived.put(Event(now, message))
        elif _bears_on_replay(message):
            self.arrived.put(Event(now, message))

    def tick(self, now: float) -> None:
        if self._has_heard_memory and self._tapping.due(now):
            self.send(self._tap)


def record(settings: Settings, path: Path, seconds: float, begun: Callable[[], None]) -> float:
    """Gives the recording's length, which Ctrl-C or the limit of its size may cut short."""
    station = settings.chosen_stations[0].name
    listener = _Listener(_of_running_system(settings), station)
    with listener.in_background(), writing(path) as writer:
        first = _first_frame(listener, station)
        manifest = Manifest(
            release=version("showtell"),
            station=station,
            started=time.time() - (time.monotonic() - first.time),
            min_confidence=listener.min_confidence,
            categories=settings.categories,
        )
        writer.add_manifest(manifest)
        # An edit that is both in this copy and among the events acts once, by its command's id.
        with scratch_folder() as scratch:
            with reading(settings.data / DATABASE) as database:
                database.copy_to(scratch / DATABASE)
            with closing(open_database(scratch / DATABASE)) as copy:
                History(copy).erase()  # a recording is for passing on
            writer.add_memory(scratch / DATABASE)
        _write(first, first.time, writer)
        end = time.monotonic() + seconds
        with _on_interrupt(lambda: listener.arrived.put(None)):
            begun()
            while writer.size < MAX_BYTES and (event := _next(listener, end)):
                _write(event, first.time, writer)
        return min(time.monotonic(), end) - first.time


@contextmanager
def _on_interrupt(action: Callable[[], None]) -> Iterator[None]:
    """A KeyboardInterrupt could come in the middle of an entry, and spoil the zip."""
    before = signal.signal(signal.SIGINT, lambda *_: action())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _of_running_system(settings: Settings) -> Settings:
    if (settings.data / DATABASE).exists():
        lock = FolderLock(settings.data)
        if lock.try_to_take():
            lock.release()
        elif running := lock.running():
            return settings.model_copy(update=running.model_dump())
    raise ShowtellError(
        f"No system is running on the data folder {settings.data}; start `showtell up` first.",
        "unavailable",
    )


def _first_frame(listener: _Listener, station: str) -> Event:
    end = time.monotonic() + PATIENCE
    while event := _next(listener, end):
        if isinstance(event.message, Tapped):
            return event
    raise ShowtellError(
        f"The station {station} gives no pictures; check its name and `showtell status`.",
        "unavailable",
    )


def _next(listener: _Listener, end: float) -> Event | None:
    """None once all that arrived before `end` has been taken."""
    with suppress(Empty):
        event = listener.arrived.get(timeout=max(end - time.monotonic(), 0))
        return event if event and event.time <= end else None
    return None


def _write(event: Event, start: float, writer: Writer) -> None:
    if isinstance(event.message, Tapped):
        writer.add_frame(event.message)
    else:
        writer.add_event(Event(event.time - start, event.message))


def _bears_on_replay(message: Message) -> bool:
    """Queries change nothing, and may hold pictures that are no part of this."""
    if isinstance(message, Command):
        return isinstance(message.order, Edit | SetMinConfidence)
    if isinstance(message, Answer):
        return isinstance(message.outcome, Changes | Refusal | State)
    return isinstance(message, Percept | Heard | Speaking | Say | Vocabulary)
