"""A teacher who shows the simulator's objects to a running system, and then tests it."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from showtell.client import Client
from showtell_capture.cameras.sim.table import MOVE_SECONDS
from showtell_common.errors import ShowtellError
from showtell_proto.percepts import Percept

TURN_SECONDS = 3.5
ENOUGH_VIEWS = 8
EMPTY_HAND_SECONDS = 3.0
EMPTY_TABLE_SECONDS = 5.0
"""The hand leaves, the camera turns to the table, and the station learns it."""
LOWERING_SECONDS = 1.0
"""Until the thing is out of view. Before that, `nothing` may be the gap between two showings."""
PATIENCE = 60.0


class Teacher:
    def __init__(self, client: Client, cue: Path, tell: Callable[[str, str], None]) -> None:
        self._client = client
        self._cue = cue
        self._tell = tell
        self._on_table: set[str] = set()

    def teach(self, thing: str) -> None:
        self._hold_up(thing)
        self._say("What is this?")
        if self._say(f"This is a {thing}.").endswith("?"):  # it was sure of another name
            self._say("Yes.")
        turned = time.monotonic() + TURN_SECONDS
        # The first percepts may be older than the lesson, so none ends the turn early.
        percept = self._wait(
            lambda now: (
                time.monotonic() > turned and (now.stored >= ENOUGH_VIEWS or not now.learning)
            )
        )
        self._tell("", f"(turned round: {percept.stored} views stored)")
        self._lower()

    def test(self, thing: str, expected: str | None) -> bool:
        percept = self._hold_up(thing)
        self._say("What is this?")
        self._lower()
        return percept.name == expected

    def test_empty_hand(self) -> bool:
        self._tell("", "(holds up an empty hand)")
        self._cue.write_text("empty hand")
        time.sleep(EMPTY_HAND_SECONDS)
        self._say("What is this?")
        return self._client.percept().state == "nothing"

    def test_table(self, things: Sequence[str]) -> bool:
        """Puts the things down in turn, takes the first away again, and asks where it is."""
        first, *others = things
        self._tell("", f"(puts a {' and a '.join(things)} on a table)")
        self._cue.write_text("table")
        time.sleep(EMPTY_TABLE_SECONDS)
        self._lay([first, "", *others])
        self._say("What's on the table?")
        self._tell("", f"(takes the {first} away)")
        self._lay(["", "", *others])
        self._say(f"Where is my {first}?")
        return {each.name for each in self._client.percept().objects} == set(others)

    def _lay(self, layout: Sequence[str]) -> None:
        """Waits until the hand has gone, and the station has had a look."""
        moves = len(set(layout) - {""} ^ self._on_table)
        self._on_table = set(layout) - {""}
        self._cue.write_text(f"table {'/'.join(layout)}")
        time.sleep(moves * MOVE_SECONDS)
        self._wait(lambda percept: len(percept.objects) == len(self._on_table))

    def _hold_up(self, thing: str) -> Percept:
        self._tell("", f"(holds up a {thing})")
        self._cue.write_text(thing)
        return self._wait(lambda percept: percept.settled)

    def _lower(self) -> None:
        self._cue.write_text("nothing")
        time.sleep(LOWERING_SECONDS)
        self._wait(lambda percept: percept.state == "nothing")

    def _say(self, text: str) -> str:
        self._tell("teacher", text)
        reply = self._client.say(text)
        self._tell("showtell", reply)
        return reply

    def _wait(self, condition: Callable[[Percept], bool]) -> Percept:
        deadline = time.monotonic() + PATIENCE
        while not condition(percept := self._client.percept()):
            if time.monotonic() > deadline:
                raise ShowtellError(f"The demo is stuck: the percept stays {percept.state}.")
            time.sleep(0.1)
        return percept
