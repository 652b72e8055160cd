"""What a station has counted, and how that compares with its kit."""

from typing import Literal

from showtell_proto.base import Box, Message

CountState = Literal["ready", "searching", "blind", "crowded"]


class HiddenThing(Message):
    """A thing that still counts, although it cannot be seen now."""

    object: int
    name: str
    box: Box
    """Where it last lay."""


class Kit(Message):
    """The things that belong at a station. Each field but `complete` maps a name to a number."""

    expected: dict[str, int]
    missing: dict[str, int]
    extra: dict[str, int]
    complete: bool
    """Nothing is missing. There may be extra things."""
