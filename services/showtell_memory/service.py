"""The memory service: takes `view` and `command`; sends `percept`, `vocabulary` and `answer`."""

from showtell_common.errors import ShowtellError
from showtell_common.node import SILENCE, Node
from showtell_common.settings import Settings
from showtell_common.timing import Every
from showtell_memory.lock import FolderLock, Running
from showtell_memory.memory import Memory
from showtell_proto.base import Message
from showtell_proto.commands import Answer, Command
from showtell_proto.knowledge import Percept, Vocabulary
from showtell_proto.sight import View
from showtell_proto.topics import period_of


class MemoryService(Node):
    def __init__(self, settings: Settings) -> None:
        self._lock = FolderLock(settings.data)
        self._lock.take()
        self._memory = Memory(settings.data)
        super().__init__("memory", settings, [View, Command])
        self._lock.announce(Running(hub=settings.hub, keys=settings.key_folder))
        self.facts["space"] = self._memory.objects.space.name
        self._percepts = Every(period_of(Percept))
        self._vocabulary = Every(period_of(Vocabulary))
        self._troubled_at = 0.0

    def handle(self, message: Message, now: float) -> None:
        if isinstance(message, View):
            self._see(message, now)
        elif isinstance(message, Command):
            outcome = self._memory.execute(message, now)
            if outcome.changes:  # whoever gets the answer has seen its effect already
                self._send_vocabulary()
                self._send_percepts(now)
            self.send(Answer(id=message.id, to=message.sender, outcome=outcome))

    def tick(self, now: float) -> None:
        if self._percepts.due(now):
            self._memory.expire(now)
            self._send_percepts(now)
        if self._vocabulary.due(now):
            self._send_vocabulary()
        if now - self._troubled_at > SILENCE:
            self.problem = None

    def close(self) -> None:
        super().close()
        self._memory.close()
        self._lock.release()

    def _see(self, view: View, now: float) -> None:
        try:
            with self.working():
                counted = self._memory.see(view, now)
        except ShowtellError as error:
            counted, self.problem, self._troubled_at = False, str(error), now
        if counted:
            self.send(self._memory.stations[view.glance.station].percept(now))
        else:
            self.counts["dropped"] += 1

    def _send_percepts(self, now: float) -> None:
        for station in self._memory.stations.values():
            self.send(station.percept(now))

    def _send_vocabulary(self) -> None:
        self.send(Vocabulary(objects=self._memory.objects.listing()))
