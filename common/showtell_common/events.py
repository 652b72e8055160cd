"""Derives events from the stream of percepts, and from the changes to memory."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from showtell_proto.base import Box
from showtell_proto.commands import Command, Confirm, Teach, UndoLast
from showtell_proto.events import EventType, ObjectEvent
from showtell_proto.knowledge import Change, Vocabulary
from showtell_proto.percepts import Percept

REMEMBERED_COMMANDS = 1000
"""A command that is resent after this many later ones would be announced again."""


@dataclass(frozen=True)
class Thing:
    track: str
    name: str | None
    confidence: float
    box: Box | None


def things_in_view(percept: Percept) -> list[Thing]:
    """A showing counts once it has settled, so that a passing shadow is no event."""
    settled = (each for each in percept.objects if each.settled)
    return [Thing(each.track, each.name, each.confidence, each.box) for each in settled]


@dataclass
class _Followed:
    box: Box | None = None
    name: str | None = None
    """The latest name that it had, which a moment of doubt does not take away."""
    announced: set[str] = field(default_factory=set)


class EventSource:
    """Memory has the only one, so that every receiver gets the same events."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._names = _names_in(vocabulary)
        self._in_view: dict[str, dict[str, _Followed]] = {}
        self._missing: dict[str, dict[int | str, int]] = {}
        """What each station's kit lacks, by the objects' ids, which a rename does not change."""
        self._commands: deque[str] = deque(maxlen=REMEMBERED_COMMANDS)

    def note_percept(self, percept: Percept, time: float) -> list[ObjectEvent]:
        station, things = percept.station, things_in_view(percept)
        before = self._in_view.pop(station, {})
        followed = {thing.track: before.get(thing.track, _Followed()) for thing in things}
        events = [
            ObjectEvent(
                type="left", time=time, station=station, track=track, name=gone.name, box=gone.box
            )
            for track, gone in before.items()
            if track not in followed
        ]
        for thing in things:
            own = followed[thing.track]
            own.name, own.box = thing.name or own.name, thing.box
            types: list[EventType] = [] if thing.track in before else ["appeared"]
            if thing.name and thing.name not in own.announced:
                own.announced.add(thing.name)
                types.append("recognized")
            events += [
                ObjectEvent(type=each, time=time, station=station, **vars(thing)) for each in types
            ]
        if followed:
            self._in_view[station] = followed
        return events + self._of_kit(percept, time)

    def keep_stations(self, stations: Iterable[str], time: float) -> list[ObjectEvent]:
        """Whatever was in view at any other station has left."""
        gone = [Percept(station=name, state="offline") for name in self._in_view.keys() - stations]
        return [event for percept in gone for event in self.note_percept(percept, time)]

    def note_changes(
        self, command: Command, changes: Sequence[Change], vocabulary: Vocabulary
    ) -> list[ObjectEvent]:
        """Each lesson is `taught`. For all else, the names before and after are compared.

        That covers undo, corrections, renames, merges and imports without a rule for each.
        """
        if not changes or command.id in self._commands:
            return []
        self._commands.append(command.id)
        order, last = command.order, changes[-1]
        station = order.station if isinstance(order, Teach | Confirm | UndoLast) else None
        track = order.showing if isinstance(order, Teach | Confirm) else None
        before, self._names = self._names, _names_in(vocabulary)
        lessons = {
            change.name: change.lesson
            for change in changes
            if change.action in ("teach", "confirm") and change.name and not change.repeated
        }
        forgotten, taught = before.keys() - self._names, self._names.keys() - before
        taught |= lessons.keys()
        self._forget(forgotten)
        event = partial(ObjectEvent, time=last.time, station=station, action=last.action)
        return [
            *(event(type="forgotten", name=name) for name in sorted(forgotten)),
            *(
                event(type="taught", name=name, track=track, lesson=lessons.get(name))
                for name in sorted(taught)
            ),
        ]

    def _of_kit(self, percept: Percept, time: float) -> list[ObjectEvent]:
        """A kit's first percept is no news, as it has just been set or read from the disk."""
        before, kit = self._missing.pop(percept.station, None), percept.kit
        if kit is None:
            return []
        ids = {name: self._names.get(name, name) for name in kit.missing}
        self._missing[percept.station] = {ids[name]: kit.missing[name] for name in ids}
        if before is None:
            return []
        event = partial(ObjectEvent, time=time, station=percept.station, kit=kit)
        if before and kit.complete:
            return [event(type="complete")]
        fewer = [name for name in ids if kit.missing[name] > before.get(ids[name], 0)]
        return [event(type="missing", name=name) for name in fewer]

    def _forget(self, names: set[str]) -> None:
        """No later event holds a forgotten name, unless it is taught again."""
        for followed in self._in_view.values():
            for each in followed.values():
                each.announced -= names
                if each.name in names:
                    each.name = None


def _names_in(vocabulary: Vocabulary) -> dict[str, int]:
    return {known.name: known.id for known in vocabulary.objects}
