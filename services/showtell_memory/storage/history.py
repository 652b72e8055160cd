"""The history in SQLite: one row for each showing at a station, with a few of its views.

A row holds ids and no names, and says what memory answered at the time. A lesson about the showing
overrides that, and the table `merged` leads from a former object to its heir. So renaming, merging,
teaching and their undoing change no row.
"""

import json
import time
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from showtell_common.config.history import HistorySettings
from showtell_common.config.perception import DEFAULT_MIN_CONFIDENCE
from showtell_common.errors import ShowtellError
from showtell_memory.storage.database import Database, DiskFull
from showtell_proto.base import Box, FloatMap, Vector
from showtell_proto.commands import ListHistory
from showtell_proto.knowledge import Sighting
from showtell_proto.outcomes import PastShowing
from showtell_proto.percepts import Guess
from showtell_proto.sight import Detection, ObjectSize

ROW_BYTES, VIEW_OVERHEAD_BYTES = 400, 1200
"""What a row takes on disk with its indexes, and what a view wastes of its pages."""
ROWS_SHARE = 0.25
"""Rows without pictures may fill this share of the history's room."""
AT_ONCE = 32
"""Rows that one step of pruning erases. If it is higher, memory pauses for longer."""

_LESSON = "FROM lessons WHERE lessons.showing = showings.showing AND lessons.object NOT NULL"
_TAUGHT = f"(SELECT lessons.object {_LESSON})"
_AMONG = "IN (SELECT value FROM json_each(?))"
_OF_OBJECTS = f"coalesce({_TAUGHT}, object) {_AMONG}"


class Location(NamedTuple):
    time: float
    box: Box
    frame_size: tuple[int, int]

    def sighting(self, object_id: int, station: str) -> Sighting:
        return Sighting(object=object_id, station=station, **self._asdict())


@dataclass
class Row:
    showing: str
    station: str
    start: float
    end: float
    object: int | None = None
    confidence: float = 0.0
    guesses: list[tuple[int | None, float]] = field(default_factory=list)
    location: Location | None = None
    """None if the showing must not count as a sighting."""


class History:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._run, self._value = database.run, database.value

    def limits(self) -> HistorySettings:
        stored = self._value("SELECT limits FROM history_limits")
        return HistorySettings.model_validate_json(stored or "{}")

    def set_limits(self, limits: HistorySettings) -> None:
        with self._database.transaction():
            self._run("REPLACE INTO history_limits VALUES (1, ?)", limits.model_dump_json())

    def write(self, row: Row, views: Sequence[Detection] | None) -> None:
        """Adds or updates the row. Without `views`, those that it has stay."""
        seen, *place = row.location or [None]
        values = vars(row) | {"guesses": json.dumps(row.guesses), "location": json.dumps(place)}
        values |= {"seen": seen, "saved": time.time()}
        if number := self._value("SELECT id FROM showings WHERE showing = ?", row.showing):
            columns = ", ".join(f"{column} = ?" for column in values)
            self._run(f"UPDATE showings SET {columns} WHERE id = ?", *values.values(), number)
        else:
            number = self._database.insert("showings", **values)
        if views is not None:
            self._replace_views(number, views)

    def hand_over(self, former: str, showing: str) -> None:
        """The former showing's row goes on as that of the other, and replaces any that it had."""
        self._run("UPDATE OR REPLACE showings SET showing = ? WHERE showing = ?", showing, former)

    def listing(self, order: ListHistory, object_id: int | None) -> list[PastShowing]:
        """Newest first. `object_id` is that of the order's name."""
        filters = {
            "station = ?": order.station,
            "end >= ?": order.since,
            "start < ?": order.until,
            # The row may have been erased since it was listed, so the next lower id stands in.
            """(start, id) < (SELECT start, id + (id < last) FROM showings, (SELECT ? AS last)
                              WHERE id <= last ORDER BY id DESC LIMIT 1)""": order.before,
            _OF_OBJECTS: None if object_id is None else self._with_merged(object_id),
        }
        given = {test: value for test, value in filters.items() if value is not None}
        clause = f"WHERE {' AND '.join(given) or 1} ORDER BY start DESC, id DESC LIMIT ?"
        return self._read(clause, *given.values(), order.limit)

    def rows(self, numbers: Sequence[int]) -> list[PastShowing]:
        return self._read(f"WHERE id {_AMONG} ORDER BY start DESC", json.dumps(numbers))

    def waiting(self, sure: float) -> list[int]:
        """The rows that can be taught, and have no name or one below `sure`. Newest first."""
        query = f"""SELECT id FROM showings WHERE bytes > 0 AND NOT EXISTS (SELECT 1 {_LESSON})
                    AND (object IS NULL OR confidence < ? OR NOT object {_AMONG})
                    AND id NOT IN dismissed ORDER BY saved DESC"""
        return [number for (number,) in self._run(query, sure, json.dumps(list(self.heirs())))]

    def dismiss(self, number: int) -> None:
        self._run("INSERT OR IGNORE INTO dismissed SELECT id FROM showings WHERE id = ?", number)

    def origin(self, number: int) -> tuple[str, str]:
        """The row's station, and the id that its showing had there."""
        for station, showing in self._run(
            "SELECT station, showing FROM showings WHERE id = ?", number
        ):
            return station, showing
        raise ShowtellError(f"Showing {number} is not in the history.", "missing")

    def picture(self, number: int) -> bytes | None:
        query = "SELECT picture FROM cutouts WHERE showing = ? ORDER BY id LIMIT 1"
        picture: bytes | None = self._value(query, number)
        return picture

    def views(self, number: int) -> list[Detection]:
        """Those that a lesson can be made of. Their vectors may be of earlier features."""
        nowhere: dict[str, Any] = {"box": (0, 0, 0, 0), "outline": []}
        query = """SELECT space, vector, size, mask, picture FROM cutouts
                   WHERE showing = ? AND vector NOT NULL ORDER BY id"""
        return [
            Detection(
                **nowhere | {"picture": picture, "mask": mask, "space": space},
                vector=_unpacked(vector),
                size=size and ObjectSize.model_validate_json(size),
            )
            for space, vector, size, mask, picture in self._run(query, number)
        ]

    def vectors(self, number: int, space: str) -> FloatMap:
        query = "SELECT vector FROM cutouts WHERE showing = ? AND space = ?"
        return np.array([_unpacked(vector) for (vector,) in self._run(query, number, space)])

    def heirs(self) -> dict[int, int]:
        """For each object and each former object that lives on in one, the present object."""
        heirs = {number: number for (number,) in self._run("SELECT id FROM objects")}
        merged = dict(self._run("SELECT id, heir FROM merged"))
        while found := {each: heirs[merged[each]] for each in merged if merged[each] in heirs}:
            heirs |= found
            merged = {each: heir for each, heir in merged.items() if each not in found}
        return heirs

    def last_sightings(self) -> dict[int, tuple[int, Sighting]]:
        """For each object, the row of its most recent sighting, and that sighting."""
        heirs = self.heirs()
        query = f"""
            SELECT value, showings.id, station, seen, location FROM json_each(?) JOIN showings
            ON showings.id = (SELECT id FROM showings WHERE object = value AND seen NOT NULL
                AND coalesce(confidence, 1) >= ? AND {_TAUGHT} IS NULL ORDER BY seen DESC LIMIT 1)
            UNION ALL SELECT lessons.object, showings.id, showings.station, seen, location
            FROM lessons CROSS JOIN showings USING (showing)
            WHERE lessons.object NOT NULL AND seen NOT NULL ORDER BY seen"""
        rows = self._run(query, json.dumps(list(heirs)), DEFAULT_MIN_CONFIDENCE)
        newest = {heirs[object_id]: row for object_id, *row in rows}
        return {
            each: (number, Location(seen, *json.loads(place)).sighting(each, station))
            for each, (number, station, seen, place) in newest.items()
        }

    def doubt(self, object_id: int, since: float) -> None:
        """What was recognised as the object since then no longer counts as a sighting of it."""
        update = f"""UPDATE showings SET seen = NULL
                     WHERE object {_AMONG} AND seen NOT NULL AND saved >= ? AND {_TAUGHT} IS NULL"""
        self._run(update, self._with_merged(object_id), since)

    def erase_views(self, showing: str) -> None:
        for (number,) in self._run("SELECT id FROM showings WHERE showing = ?", showing):
            self._replace_views(number, [])

    def erase(self, object_id: int | None = None) -> None:
        """Erases an object's rows, or all. A full disk has room for the journal of only a few."""
        query, values = "SELECT id FROM showings", []
        if object_id is not None:
            query += f" WHERE {_OF_OBJECTS}"
            values.append(self._with_merged(object_id))
        numbers, step = [number for (number,) in self._run(query, *values)], 4096
        while numbers:
            try:
                self._delete(numbers[:step])
                del numbers[:step]
            except DiskFull:
                if not (step := min(step, len(numbers)) // 4):
                    raise

    def prune(self, limits: HistorySettings, spared: Collection[int]) -> bool:
        """One step towards the limits, at the cost of the oldest. False if there was none to do."""
        room, count = limits.megabytes * 1e6, self._value("SELECT count(*) FROM showings")
        others, kept = f"FROM showings WHERE NOT id {_AMONG}", json.dumps(list(spared))
        oldest = self._run(f"SELECT id, saved {others} ORDER BY saved LIMIT {AT_ONCE}", kept)
        surplus, expired = count - ROWS_SHARE * room / ROW_BYTES, time.time() - limits.days * 86400
        if old := [n for at, (n, saved) in enumerate(oldest) if at < surplus or saved < expired]:
            self._delete(old)
            return True
        excess = self._value("SELECT total(bytes) FROM showings WHERE bytes > 0")
        excess += count * ROW_BYTES - room
        query = f"SELECT id, bytes {others} AND bytes > 0 ORDER BY saved LIMIT {AT_ONCE}"
        if excess <= 0 or not (oldest := self._run(query, kept)):
            return False
        with self._database.transaction():
            for number, size in oldest:
                if excess > 0:
                    self._replace_views(number, [])
                excess -= size
        return True

    def _delete(self, numbers: list[int]) -> None:
        with self._database.transaction():
            self._run(f"DELETE FROM showings WHERE id {_AMONG}", json.dumps(numbers))

    def _replace_views(self, number: int, views: Sequence[Detection]) -> None:
        self._run("DELETE FROM cutouts WHERE showing = ?", number)
        total = 0
        for view in views:
            vector = zlib.compress(view.vector.astype("<f2").tobytes(), 1)
            blobs = {"vector": vector, "mask": view.mask, "picture": view.picture}
            size = view.size and view.size.model_dump_json(exclude_defaults=True)
            self._database.insert("cutouts", showing=number, space=view.space, size=size, **blobs)
            total += sum(map(len, blobs.values())) + VIEW_OVERHEAD_BYTES
        self._run("UPDATE showings SET bytes = ? WHERE id = ?", total, number)

    def _with_merged(self, object_id: int) -> str:
        return json.dumps([each for each, heir in self.heirs().items() if heir == object_id])

    def _read(self, clause: str, *values: object) -> list[PastShowing]:
        heirs, names = self.heirs(), dict(self._run("SELECT id, name FROM objects"))
        query = f"""SELECT id, station, start, end, object, confidence, guesses, {_TAUGHT},
                    (SELECT id {_LESSON}), (SELECT 1 FROM cutouts WHERE showing = showings.id)
                    FROM showings {clause}"""
        found = []
        for row in self._run(query, *values):
            number, station, start, end, known, confidence, guessed, taught, lesson, shows = row
            chances: dict[str, float] = {}
            for each, chance in json.loads(guessed):
                if each in heirs:
                    chances.setdefault(names[heirs[each]], chance)
            if (known := taught or heirs.get(known)) is None:
                confidence = max(chances.values(), default=0.0)
            found.append(
                PastShowing(
                    id=number,
                    station=station,
                    start=start,
                    end=end,
                    name=names.get(known),
                    confidence=1.0 if taught else confidence,
                    guesses=[Guess(name=name, confidence=p) for name, p in chances.items()],
                    picture=f"/api/history/{number}/picture" if shows else None,
                    object=known,
                    lesson=lesson,
                )
            )
        return found


def _unpacked(vector: bytes) -> Vector:
    return np.frombuffer(zlib.decompress(vector), "<f2").astype(np.float32)
