"""Where and when each object was last seen at each station. No undo brings a sighting back."""

import math
from collections.abc import Collection
from typing import NamedTuple

from showtell_memory.storage.database import Database
from showtell_proto.knowledge import Sighting

STATIONS_PER_OBJECT = 8
"""An object keeps its sightings at so many stations, the most recent ones."""
SAVE_SECONDS = 30.0
"""The time of a thing that stays in view is saved this often. A kill loses no more of it."""


class Noted(NamedTuple):
    sighting: Sighting
    picture: bytes
    showing: str


class Sightings:
    """Reads include what was noted and is not saved yet."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._unsaved: dict[tuple[int, str], Noted] = {}
        self._saved_from: dict[tuple[int, str], str] = {}
        """The showing that left each saved sighting. No showing outlasts a restart."""
        self._saved_at = -math.inf
        self._last: dict[int, Sighting] | None = None

    def note(self, sighting: Sighting, picture: bytes, showing: str) -> None:
        self._unsaved[sighting.object, sighting.station] = Noted(sighting, picture, showing)

    def withdraw(self, showing: str) -> Noted | None:
        """Removes what the showing has left under any name, and gives the newest of it."""
        left = [each for each in self._unsaved.values() if each.showing == showing]
        self._unsaved = {key: e for key, e in self._unsaved.items() if e.showing != showing}
        for key in (key for key, origin in self._saved_from.items() if origin == showing):
            where = "FROM sightings WHERE object = ? AND station = ?"
            for seen, picture in self._database.run(f"SELECT sighting, picture {where}", *key):
                left.append(Noted(Sighting.model_validate_json(seen), picture, showing))
            self._database.run(f"DELETE {where}", *key)
        self._last = None
        return max(left, key=lambda each: each.sighting.time, default=None)

    def reassign(self, noted: Noted, object_id: int) -> None:
        """Makes a withdrawn sighting that of the object, unless this was seen since."""
        last = self.last().get(object_id)
        if last is None or last.time <= noted.sighting.time:
            seen = noted.sighting.model_copy(update={"object": object_id})
            self.note(seen, noted.picture, noted.showing)

    def last(self) -> dict[int, Sighting]:
        """The most recent one of each object."""
        if self._last is None:
            rows = self._database.run("SELECT sighting FROM sightings ORDER BY time")
            stored = (Sighting.model_validate_json(row) for (row,) in rows)
            self._last = {each.object: each for each in stored}
        noted = sorted((each.sighting for each in self._unsaved.values()), key=lambda s: s.time)
        return self._last | {each.object: each for each in noted}

    def picture(self, object_id: int) -> bytes | None:
        """That of the most recent sighting."""
        if (last := self.last().get(object_id)) is None:
            return None
        if noted := self._unsaved.get((object_id, last.station)):
            return noted.picture
        query = "SELECT picture FROM sightings WHERE object = ? AND station = ?"
        picture: bytes | None = self._database.value(query, object_id, last.station)
        return picture

    def save_if_due(self, now: float) -> None:
        if now - self._saved_at >= SAVE_SECONDS:
            self._saved_at = now
            self.save()

    def save(self) -> None:
        if not self._unsaved:
            return
        with self._database.transaction():
            for noted in self._unsaved.values():
                self._write(noted)
        self._saved_from |= {key: each.showing for key, each in self._unsaved.items()}
        self._unsaved, self._last = {}, None

    def follow_edit(self, objects: Collection[int], doubted: Collection[int]) -> None:
        """`objects` are those that exist. The `doubted` were perhaps seen under a wrong name."""
        for object_id in doubted:
            self._database.run("DELETE FROM sightings WHERE object = ?", object_id)
        kept = set(objects) - set(doubted)
        self._unsaved = {key: each for key, each in self._unsaved.items() if key[0] in kept}
        self._saved_from = {key: e for key, e in self._saved_from.items() if key[0] in objects}
        self._last = None

    def erase_all(self) -> None:
        if self.last():
            with self._database.transaction():
                self._database.run("DELETE FROM sightings")
            self._unsaved, self._last = {}, None

    def _write(self, noted: Noted) -> None:
        seen = noted.sighting
        self._database.run(
            "INSERT OR REPLACE INTO sightings SELECT id, ?, ?, ?, ? FROM objects WHERE id = ?",
            *(seen.station, seen.time, seen.model_dump_json(), noted.picture, seen.object),
        )
        self._database.run(
            """DELETE FROM sightings WHERE rowid IN (SELECT rowid FROM sightings WHERE object = ?
               ORDER BY time DESC LIMIT -1 OFFSET ?)""",
            seen.object,
            STATIONS_PER_OBJECT,
        )
