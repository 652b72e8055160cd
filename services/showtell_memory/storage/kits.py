"""The stations' kits, with one row for each thing that belongs to one."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from showtell_memory.storage.database import Database
from showtell_proto.base import Box


class KitThing(NamedTuple):
    """Its place and its absence are stored so that a restart neither finds nor loses it."""

    id: int
    object: int
    box: Box
    is_missing: bool


class KitStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def things_at(self, station: str) -> list[KitThing]:
        query = "SELECT id, object, box, is_missing FROM kit_things WHERE station = ? ORDER BY id"
        return [
            KitThing(row, object_id, tuple(json.loads(box)), bool(is_missing))
            for row, object_id, box, is_missing in self._database.run(query, station)
        ]

    def replace(self, station: str, things: Iterable[tuple[int, Box]]) -> None:
        """Takes each thing's object and place. The caller holds the transaction."""
        self._database.run("DELETE FROM kit_things WHERE station = ?", station)
        for object_id, box in things:
            self._database.insert(
                "kit_things", station=station, object=object_id, box=json.dumps(box)
            )

    def update(self, things: Iterable[KitThing]) -> None:
        update = "UPDATE kit_things SET box = ?, is_missing = ? WHERE id = ?"
        with self._database.transaction():
            for each in things:
                self._database.run(update, json.dumps(each.box), each.is_missing, each.id)

    def move(self, source: int, target: int) -> None:
        """One object has turned out to be another."""
        self._database.run("UPDATE kit_things SET object = ? WHERE object = ?", target, source)
