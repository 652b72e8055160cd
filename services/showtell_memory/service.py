"""The memory service.

Takes `view`, `command`, `transfer` and `done`; sends `percept`, `feedback`, `event`, `memory`,
`vocabulary`, `answer`, `transferred` and `job`.
"""

import logging
import time
from collections.abc import Iterable

from showtell_common.bus.node import SILENCE, Node
from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.events import EventSource
from showtell_common.features.spaces import Spaces
from showtell_common.timing import Every
from showtell_memory.backup.transfers import Transfers
from showtell_memory.embedding_jobs import EmbeddingJobs
from showtell_memory.memory import MemoryCore
from showtell_memory.storage.lock import FolderLock, Running
from showtell_proto.base import Message
from showtell_proto.commands import Answer, ChangeFeatures, Command, Perceive, Query, Recognize
from showtell_proto.knowledge import MemoryState, Vocabulary
from showtell_proto.media import Transfer
from showtell_proto.outcomes import Changes
from showtell_proto.percepts import Percept
from showtell_proto.sight import View
from showtell_proto.topics import period_of

log = logging.getLogger(__name__)
WORK_SLICE = 0.003
"""Seconds of background work between two looks at the bus."""
SETTLE_SECONDS = 5.0
"""Files wait this long for consolidation, so that they get the answer that they always get."""
DISK_FULL = "The disk that holds the data folder is full."


class MemoryService(Node):
    def __init__(self, settings: Settings, spaces: Spaces) -> None:
        self._lock = FolderLock(settings.data)
        self._lock.take()
        self._memory = MemoryCore.of(settings, spaces, is_service=True)
        self._spaces = spaces
        if settings.features:
            order = ChangeFeatures(features=settings.features)
            self._memory.execute(Command(sender="local", source="settings", order=order), 0)
        self._memory.knowledge.categories.consolidate()  # its weights are not saved
        super().__init__("memory", settings, [View, Command, Transfer])
        running = Running(hub=settings.hub, keys=settings.key_folder, key_file=settings.key_file)
        try:
            self._lock.announce(running)
        except OSError:  # it must start on a full disk too, to say so and to forget
            self._memory.disk.spend_reserve()
            self._lock.announce(running)
        self._jobs = EmbeddingJobs(self)
        self._transfers = Transfers(self, settings.data)
        self._events = EventSource(self._memory.vocabulary())
        self._percepts = Every(period_of(Percept))
        self._vocabulary = Every(period_of(Vocabulary))
        self._state = Every(period_of(MemoryState))
        self._upkeep = Every(1.0)
        self._trouble: str | None = None
        self._troubled_at = 0.0
        self._was_embedding = False
        self._waiting: dict[str, tuple[Command, float]] = {}
        self._announce_space(time.monotonic())

    def handle(self, message: Message, now: float) -> None:
        if isinstance(message, View):
            self._see(message, now)
        elif isinstance(message, Command) and isinstance(message.order, Recognize):
            self._waiting.setdefault(message.id, (message, now))
        elif isinstance(message, Command):
            self._execute(message, now)
        elif isinstance(message, Transfer):
            self.send(self._transfers.take(message, now))

    def tick(self, now: float) -> None:
        self.pace = Node.pace
        if self._percepts.due(now):
            self._memory.expire(now)
            self._send_percepts(now)
        if self._vocabulary.due(now):
            self.send(self._memory.vocabulary())
        if self._state.due(now):
            self.send(self._memory.state())
        if self._upkeep.due(now):
            self._memory.tidy()
            self._transfers.tidy(now)
            self._report_problem(now)
        self._log_embedding()
        if embedding := self._memory.embedding:
            self._jobs.advance(embedding, now, self._is_teacher_waiting())
        while (is_busy := self._memory.work()) and time.monotonic() - now < WORK_SLICE:
            pass
        if is_busy:
            self.pace = 0
        if self.space != self._memory.knowledge.space.name:
            self._announce_space(now)
        for command, since in list(self._waiting.values()):
            if not (is_busy or self._memory.knowledge.is_blind) or now - since > SETTLE_SECONDS:
                self._execute(self._waiting.pop(command.id)[0], now)

    def close(self) -> None:
        super().close()
        self._memory.close()
        self._lock.release()

    def _execute(self, command: Command, now: float) -> None:
        outcome = self._memory.execute(command, now)
        if not isinstance(command.order, Query | Perceive):
            # Whoever gets the answer has seen its effect already.
            self._report_problem(now)
            self.send(vocabulary := self._memory.vocabulary())
            if isinstance(outcome, Changes):
                for event in self._events.note_changes(command, outcome.changes, vocabulary):
                    is_private = event.station in self._memory.private
                    self.send(event.model_copy(update={"station": None}) if is_private else event)
            self._send_percepts(now)
        self.send(Answer(id=command.id, to=command.sender, outcome=outcome))

    def _see(self, view: View, now: float) -> None:
        try:
            with self.working():
                counted = self._memory.see(view, now)
        except ShowtellError as error:
            counted = False
            if not self._is_from_before_switch(view, now):
                self._trouble, self._troubled_at = str(error), now
                self._report_problem(now)
        if counted:
            station = self._memory.stations[view.header.station]
            self.send(station.feedback())
            self._send_percept(station.percept(now))
        else:
            self.counts["dropped"] += 1

    def _log_embedding(self) -> None:
        is_embedding = self._memory.embedding is not None
        if is_embedding and not self._was_embedding:
            log.info("Stored pictures get new vectors; `showtell features` shows the progress.")
        elif self._was_embedding and not is_embedding:
            log.info("Every stored picture has its vector.")
        self._was_embedding = is_embedding

    def _is_teacher_waiting(self) -> bool:
        """For live views, that is. While memory is blind, it is the embedding that they need."""
        showings = (station.showing for station in self._memory.stations.values())
        return not self._memory.knowledge.is_blind and any(e and not e.steady for e in showings)

    def _report_problem(self, now: float) -> None:
        if self._memory.disk.is_full():
            self.problem, self.advice = DISK_FULL, "Make room on it, or forget an object."
        else:
            self.problem = self._trouble if now - self._troubled_at <= SILENCE else None
            self.advice = None

    def _is_from_before_switch(self, view: View, now: float) -> bool:
        others = {space.name for space in self._spaces.values()} - {self.space}
        is_other = any(each.detection and each.detection.space in others for each in view.tracks)
        return is_other and now - self._since < SILENCE

    def _announce_space(self, now: float) -> None:
        self.space = self.facts["space"] = self._memory.knowledge.space.name
        self._since = now
        self.send(self._memory.state())

    def _send_percepts(self, now: float) -> None:
        for station in self._memory.stations.values():
            if station.name not in self._memory.private:
                self._send_percept(station.percept(now))
        self._send_all(self._events.keep_stations(self._memory.stations, time.time()))

    def _send_percept(self, percept: Percept) -> None:
        self._send_all([percept, *self._events.note_percept(percept, time.time())])

    def _send_all(self, messages: Iterable[Message]) -> None:
        for message in messages:
            self.send(message)
