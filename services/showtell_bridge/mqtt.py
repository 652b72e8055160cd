"""What is published under which topic. A name is only ever a JSON string in a payload."""

import json
import re
from dataclasses import dataclass

from paho.mqtt.client import MQTTMessage

from showtell_bridge.connection import Connection, trust_for
from showtell_bridge.discovery import announcements, event_topic
from showtell_bridge.waiting_room import WaitingRoom
from showtell_common.config.bridge import MqttSettings
from showtell_common.events import things_in_view
from showtell_common.timing import SILENCE
from showtell_proto.base import STATION_PATTERN
from showtell_proto.events import ObjectEvent
from showtell_proto.percepts import Kit, Percept

ABANDONED_SECONDS = 600.0
"""A station that is silent for this long loses its connection. It stays `offline` at the broker."""


def _state(state: str, name: str | None = None, names: list[str] | None = None) -> str:
    return json.dumps({"state": state, "name": name, "names": names or []}, ensure_ascii=False)


OFFLINE = _state("offline")


def state_of(percept: Percept) -> str:
    """It holds nothing that changes with each view, so it is published only now and then."""
    if percept.state == "offline":
        return OFFLINE
    things = things_in_view(percept)
    names = sorted({thing.name for thing in things if thing.name})
    if not things:
        return _state("nothing")
    return _state(percept.state, percept.name, names)


def counts_of(percept: Percept | None) -> str:
    """The total is null unless it is whole, and so is all of the kit if there is none."""
    counting, counts = (percept.counting, percept.counts) if percept else ("blind", {})
    total = sum(counts.values()) if counting == "ready" else None
    kit = percept.kit.model_dump() if percept and percept.kit else dict.fromkeys(Kit.model_fields)
    fields = {"counting": counting, "total": total, "counts": counts}
    return json.dumps(fields | kit, ensure_ascii=False)


@dataclass
class _Device:
    """A station, or the system. Each has its own connection, since that has only one last will."""

    station: str | None
    root: str
    connection: Connection
    announcements: dict[str, str]
    heard_at: float
    percept: Percept | None = None
    percept_at: float = 0.0
    picture: bytes | None = None

    def retained(self, now: float, is_running: bool = True) -> dict[str, str]:
        topics = dict(self.announcements)
        is_online = is_running
        if self.station:
            is_fresh = is_running and now - self.percept_at <= SILENCE
            state = state_of(self.percept) if self.percept and is_fresh else OFFLINE
            topics[f"{self.root}/state"], is_online = state, state != OFFLINE
            topics[f"{self.root}/counts"] = counts_of(self.percept if is_online else None)
        return topics | {f"{self.root}/availability": "online" if is_online else "offline"}


class MqttPublisher:
    """No method waits for the broker, and the first `tick` connects."""

    def __init__(self, settings: MqttSettings) -> None:
        self._settings = settings
        self._trust = trust_for(settings)
        self._devices: dict[str | None, _Device] = {}
        self._dropped_by_closed = 0
        self._waiting = WaitingRoom()
        self._outages = 0

    @property
    def problem(self) -> str | None:
        problems = (device.connection.problem for device in self._devices.values())
        return next(filter(None, problems), None)

    @property
    def is_connected(self) -> bool:
        return bool(self._devices) and all(each.connection.is_up for each in self._devices.values())

    @property
    def dropped(self) -> int:
        return self._dropped_by_closed + sum(e.connection.dropped for e in self._devices.values())

    def note_station(self, station: str, now: float) -> None:
        self._device(station, now)

    def note_percept(self, percept: Percept, now: float) -> None:
        device = self._device(percept.station, now)
        device.percept, device.percept_at = percept, now

    def note_picture(self, station: str, jpeg: bytes, now: float) -> None:
        """Of the attended object."""
        self._device(station, now).picture = jpeg

    def send(self, event: ObjectEvent, now: float) -> None:
        device = self._device(event.station, now)
        is_attended = device.percept and device.percept.showing == event.track
        if event.type == "appeared" and is_attended and device.picture:
            # Not retained: forgetting the object could not be sure to reach it there.
            device.connection.send_or_drop(f"{device.root}/picture", device.picture)
        # Home Assistant's event entity reads the type under this key.
        fields = event.model_dump(mode="json") | {"event_type": event.type}
        payload = json.dumps(fields, ensure_ascii=False)
        device.connection.send(f"{device.root}/event", payload, now)
        if self._settings.discovery:  # On a topic of its own, so that no other program waits.
            self._waiting.add(event_topic(self._settings, event.station), payload, now)

    def tick(self, now: float) -> None:
        link = self._device(None, now).connection
        if (link.outages and not link.is_up) or link.outages != self._outages:
            self._outages = link.outages
            self._waiting.note_outage(now)
        while link.found:
            self._hear(link.found.popleft(), now)
        if link.is_up:
            for topic, payload in self._waiting.due(now):
                link.send(topic, payload, now)
        for device in list(self._devices.values()):
            device.connection.flush(device.retained(now), now)
            if now - device.heard_at > ABANDONED_SECONDS:
                self._close(device, now)

    def close(self, now: float) -> None:
        for device in list(self._devices.values()):
            self._close(device, now)

    def _hear(self, message: MQTTMessage, now: float) -> None:
        if message.topic != self._settings.birth_topic:
            # A bridge that was killed left states behind, perhaps with a name that is forgotten.
            station = message.topic.split("/")[-2]
            is_stale = message.retain and message.payload != OFFLINE.encode()
            if is_stale and re.fullmatch(STATION_PATTERN, station):
                self._device(station, now)
        elif message.retain:  # It may be of any age.
            return
        elif message.payload == b"offline":
            self._waiting.note_will(now)
        else:
            self._waiting.note_birth()
            for device in self._devices.values():
                device.connection.repeat_retained()

    def _device(self, station: str | None, now: float) -> _Device:
        if station not in self._devices:
            settings = self._settings
            root = f"{settings.prefix}/{station}" if station else settings.prefix
            listen = [] if station else [f"{root}/+/state"]
            if settings.discovery and not station:
                listen.insert(0, settings.birth_topic)
            connection = Connection(settings, self._trust, f"{root}/availability", listen)
            announced = announcements(settings, station, root)
            self._devices[station] = _Device(station, root, connection, announced, now)
        self._devices[station].heard_at = now
        return self._devices[station]

    def _close(self, device: _Device, now: float) -> None:
        del self._devices[device.station]
        self._dropped_by_closed += device.connection.dropped
        device.connection.close(device.retained(now, is_running=False))
