"""What status has heard on the bus, and the health that follows from it."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from showtell_common.node import SILENCE
from showtell_proto.health import Heartbeat
from showtell_proto.knowledge import Percept

NEEDED = ("hub", "capture", "vision", "memory", "dialogue")
LISTED_WHEN_GONE = 600.0

ServiceState = Literal["ok", "problem", "gone"]


class ServiceReport(BaseModel):
    service: str
    state: ServiceState
    problem: str | None
    station: str | None
    host: str
    pid: int
    instance: str
    uptime: float
    silent_for: float
    rate: float
    latency: float | None
    counts: dict[str, int]
    last_error: str | None
    facts: dict[str, str]


@dataclass(frozen=True)
class _Pulse:
    beat: Heartbeat
    heard_at: float

    def state(self, now: float) -> ServiceState:
        if now - self.heard_at > SILENCE:
            return "gone"
        return "problem" if self.beat.problem else "ok"

    def replaces(self, other: "_Pulse", now: float) -> bool:
        """This process is the other one's restart."""
        new, old = self.beat, other.beat
        return (
            (new.service, new.station) == (old.service, old.station)
            and self.heard_at - new.uptime > other.heard_at
            and (old.service != "vision" or other.state(now) == "gone")
        )


class Board:
    """One thread writes and others read, so each write replaces a whole dictionary."""

    def __init__(self) -> None:
        self._pulses: dict[str, _Pulse] = {}
        self._percepts: dict[str, tuple[Percept, float]] = {}

    def note_heartbeat(self, beat: Heartbeat, now: float) -> None:
        pulse = _Pulse(beat, now)
        others = {
            instance: other
            for instance, other in self._pulses.items()
            if instance != beat.instance
            and now - other.heard_at < LISTED_WHEN_GONE
            and not pulse.replaces(other, now)
        }
        self._pulses = others | {beat.instance: pulse}

    def note_percept(self, percept: Percept, now: float) -> None:
        fresh = {name: held for name, held in self._percepts.items() if now - held[1] < SILENCE}
        self._percepts = fresh | {percept.station: (percept, now)}

    def services(self, now: float) -> list[ServiceReport]:
        reports = [
            ServiceReport(
                **dict(pulse.beat), state=pulse.state(now), silent_for=now - pulse.heard_at
            )
            for pulse in self._pulses.values()
        ]
        return sorted(reports, key=lambda each: (each.service, each.station or "", each.instance))

    def missing(self, now: float) -> list[str]:
        """One sentence for each thing that keeps the system from learning."""
        reports = [report for report in self.services(now) if report.state != "gone"]
        sentences = []
        for service in NEEDED:
            running = [report for report in reports if report.service == service]
            if not running and service == "hub":
                return ["The hub does not answer."]
            if not running:
                sentences.append(f"No {service} service is running.")
            elif all(report.problem for report in running):
                sentences.append(f"{service}: {running[0].problem}")
        return sentences

    def stations(self) -> dict[str, Heartbeat]:
        """The last heartbeat of each station's capture."""
        beats = (pulse.beat for pulse in self._pulses.values())
        return {beat.station: beat for beat in beats if beat.service == "capture" and beat.station}

    def percept(self, station: str, now: float) -> Percept | None:
        """None for a station that nobody has heard of."""
        percept, heard_at = self._percepts.get(station, (None, 0.0))
        capture = self.stations().get(station)
        if percept is None or now - heard_at > SILENCE:
            if capture is None:
                return None
            percept = Percept(station=station, state="offline")
        update: dict[str, object] = {}
        if percept.age is not None:
            update["age"] = percept.age + now - heard_at
        if percept.state == "offline":
            own_trouble = capture and (capture.detail or capture.problem)
            update["hint"] = own_trouble or " ".join(self.missing(now)) or None
        return percept.model_copy(update=update)
