"""Keeps events for Home Assistant while it is away, since the broker keeps none for it."""

import math
from collections.abc import Iterator

from showtell_bridge.backlog import KEEP_SECONDS, Backlog

RECONNECT_SECONDS = 30.0
"""Home Assistant tries the broker every 10 seconds, and says `online` about 5 seconds later."""


class WaitingRoom:
    """Each wait has an end, because the birth message can be switched off."""

    def __init__(self) -> None:
        self._events: Backlog[tuple[str, str]] = Backlog()
        self._away_until = -math.inf

    def add(self, topic: str, payload: str, now: float) -> None:
        self._events.add((topic, payload), now)

    def note_outage(self, now: float) -> None:
        """Home Assistant has probably lost the broker too."""
        self._away_until = max(self._away_until, now + RECONNECT_SECONDS)

    def note_will(self, now: float) -> None:
        self._away_until = now + KEEP_SECONDS

    def note_birth(self) -> None:
        self._away_until = -math.inf

    def due(self, now: float) -> Iterator[tuple[str, str]]:
        while now >= self._away_until and (taken := self._events.take(now)):
            yield taken[0]
