"""The status service's side of the bus: it listens to everything that people want to see."""

import time

from showtell_common.bus.node import Node
from showtell_common.bus.remote import Remote
from showtell_common.config.settings import Settings
from showtell_proto.base import Message
from showtell_proto.events import ObjectEvent
from showtell_proto.health import Heartbeat
from showtell_proto.knowledge import Vocabulary
from showtell_proto.media import Looked, Preview, Transferred
from showtell_proto.percepts import Percept
from showtell_proto.talk import Heard, Say, Speaking, Transcript
from showtell_status.conversation import RecentSentences
from showtell_status.health.registry import HealthRegistry, no_station
from showtell_status.health.roster import Roster
from showtell_status.listeners import Listeners


class StatusService(Node):
    def __init__(self, settings: Settings) -> None:
        super().__init__(
            "status",
            settings,
            [
                Heartbeat,
                Percept,
                Vocabulary,
                ObjectEvent,
                Heard,
                Say,
                Speaking,
                Preview,
                Looked,
                Transcript,
                Transferred,
            ],
        )
        self.registry = HealthRegistry(
            Roster(settings.key_folder / "stations.json"), time.monotonic()
        )
        self.listeners = Listeners()
        self.remote = Remote(self, "http")
        self.station_for_files = settings.station_for_files
        self.conversation = RecentSentences()

    def handle(self, message: Message, now: float) -> None:
        if isinstance(message, Heartbeat):
            self.registry.note_heartbeat(message, now)
        elif isinstance(message, Percept):
            self.registry.note_percept(message, now)
        elif isinstance(message, ObjectEvent):
            self.registry.outcomes.note(message, self.registry.stations())
        elif isinstance(message, Vocabulary):
            self.conversation.follow(message, now)
        elif isinstance(message, Heard | Say) and not self.conversation.note(message):
            return
        self.listeners.tell(message)

    def percept(self, station: str) -> Percept:
        percept = self.registry.percept(station, time.monotonic())
        if percept is None:
            raise no_station(station)
        return percept
