"""What each station sees now, and memory's record of where each object was last seen."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from showtell_proto.base import Box
from showtell_proto.knowledge import Sighting
from showtell_proto.percepts import Percept

FRESH_SECONDS = 2.0
"""A percept tells what is in view for this long."""
GONE_SECONDS = 5.0
"""An object is gone once it has been out of view this long. Less mistakes handling it for that."""
RECOVERY_SECONDS = 30.0
"""The same after the station was offline, since it must then find its things anew."""
Side = Literal["left", "middle", "right"]
SIDES: tuple[Side, ...] = ("left", "middle", "right")


@dataclass(frozen=True)
class Whereabouts:
    station: str
    side: Side
    """The third of the camera's picture."""
    seconds_ago: float | None = None
    """None while it is in view."""


class Sightings:
    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        """`clock` gives Unix time, which stored sightings are in."""
        self._clock = clock
        self._stored: dict[int, Sighting] = {}
        self._percepts: dict[str, tuple[Percept, float]] = {}

    def note(self, percept: Percept, now: float) -> None:
        self._percepts[percept.station] = percept, now

    def remember(self, stored: Iterable[Sighting]) -> None:
        self._stored = {each.object: each for each in stored}

    def is_online(self, station: str, now: float) -> bool:
        percept, noted = self._percepts.get(station, (None, 0.0))
        return percept is not None and percept.state != "offline" and now - noted < FRESH_SECONDS

    def station_of(self, object_id: int, now: float) -> str | None:
        """A station that sees the object now."""
        seen = self.find(object_id, now)
        return seen.station if seen and seen.seconds_ago is None else None

    def hidden_at(self, object_id: int, now: float) -> str | None:
        """A station at which the object still counts, although it cannot be seen now."""
        for percept, noted in self._percepts.values():
            if now - noted < FRESH_SECONDS and any(e.object == object_id for e in percept.hidden):
                return percept.station
        return None

    def find(self, object_id: int, now: float) -> Whereabouts | None:
        for percept, noted in self._percepts.values():
            for each in percept.objects if now - noted < FRESH_SECONDS else ():
                if each.object == object_id and each.settled and percept.frame_size:
                    return Whereabouts(percept.station, _side(each.box, percept.frame_size))
        if last := self._stored.get(object_id):
            ago = max(self._clock() - last.time, 0)
            return Whereabouts(last.station, _side(last.box, last.frame_size), ago)
        return None


class Departure:
    """Waits for one object to go. A station that cannot see says nothing about that."""

    def __init__(self, object_id: int, sightings: Sightings) -> None:
        self.station: str | None = None
        """Where it was last in view since the wait began."""
        self._object, self._sightings = object_id, sightings
        self._gone_at = math.inf
        self._followed_at = math.inf

    def follow(self, now: float) -> None:
        was_cut_off, self._followed_at = now - self._followed_at >= FRESH_SECONDS, now
        if station := self._sightings.station_of(self._object, now):
            self.station, self._gone_at = station, now + GONE_SECONDS
        elif station := self._sightings.hidden_at(self._object, now):
            earliest = self._gone_at if self.station else now
            self.station, self._gone_at = station, max(earliest, now + FRESH_SECONDS / 2)
        elif self.station and (was_cut_off or not self._sightings.is_online(self.station, now)):
            self._gone_at = now + RECOVERY_SECONDS

    def has_happened(self, now: float) -> bool:
        return now >= self._gone_at


def _side(box: Box, frame_size: tuple[int, int]) -> Side:
    share = (box[0] + box[2] / 2) / max(frame_size[0], 1)
    return SIDES[min(max(int(3 * share), 0), 2)]
