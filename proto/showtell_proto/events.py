"""What has just happened to an object. A percept is repeated; an event is sent once."""

from typing import Literal

from pydantic import Field

from showtell_proto.base import Box, Message, Station
from showtell_proto.knowledge import Action
from showtell_proto.percepts import Kit
from showtell_proto.requests import Id, new_id

EventType = Literal["appeared", "recognized", "left", "taught", "forgotten", "missing", "complete"]


class ObjectEvent(Message):
    type: EventType
    id: Id = Field(default_factory=new_id)
    """The same wherever the event is delivered, so that a repeated delivery can be told."""
    time: float
    """Unix seconds on memory's clock."""
    station: Station | None = None
    """None for a change that was not made at a station."""
    track: Id | None = None
    """The same in all events about one thing, from `appeared` to `left`."""
    name: str | None = None
    confidence: float | None = None
    box: Box | None = None
    action: Action | None = None
    """The change to memory that caused a `taught` or `forgotten`."""
    lesson: int | None = None
    kit: Kit | None = None
    """With `missing`, which names one object of which the station's kit lacks more than before,
    and with `complete`, which says that it lacks nothing any more."""
