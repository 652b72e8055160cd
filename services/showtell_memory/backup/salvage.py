"""Reads a memory into a manifest. Of a damaged database, it takes every row that can be read."""

import json
import sqlite3
from collections.abc import Callable, Container
from contextlib import suppress
from typing import Any, TypeVar

from showtell_common.errors import ShowtellError
from showtell_common.features.spaces import features_of
from showtell_common.language.names import clean_name, distinct_names
from showtell_memory.backup.manifest import LessonEntry, Manifest, ObjectEntry, ViewEntry
from showtell_memory.storage.database import Database
from showtell_proto.knowledge import Change
from showtell_proto.sight import ObjectSize

Row = dict[str, Any]
Entry = TypeVar("Entry")
_COLUMNS = {
    "features": ("space",),
    "categories": ("facet", "category"),
    "objects": ("id", "name"),
    "lessons": tuple(LessonEntry.model_fields),
    "views": ("id", "lesson", "time"),
    "sizes": ("id", "size"),
    "log": ("change",),
}
_SINCE_FORMAT = {"sizes": 3}
_IDS_TO_TRY = 10_000
"""In a damaged table whose highest id is not known."""


class Salvage:
    def __init__(self, database: Database) -> None:
        self.losses: list[str] = []
        """A sentence for each."""
        self._database = database
        with database.snapshot():  # memory cannot write meanwhile, so nothing is parsed here
            self._rows = {table: self._read(table) for table in _COLUMNS}
            self._last_view = self._last_id("views")

    def manifest(self) -> Manifest:
        """The views have no paths yet."""
        names = dict(self._parsed("objects", lambda row: (row["id"], clean_name(row["name"]))))
        lessons = self._parsed("lessons", lambda row: _lesson(row, names))
        for lost in sorted({each.object for each in lessons if each.object} - names.keys()):
            names[lost] = "unnamed"
            self.losses.append(f"The name of object {lost} is lost, so it is called unnamed.")
        sizes = dict(self._parsed("sizes", _size))
        views = self._parsed(
            "views", lambda row: ViewEntry(**row, picture="", mask="", size=sizes.get(row["id"]))
        )
        known = {each.id for each in lessons}
        for lost in sorted({view.lesson for view in views} - known):
            self.losses.append(f"Lesson {lost} is lost, and its pictures were left out.")
        spaces = self._parsed("features", lambda row: features_of(row["space"]))
        return Manifest(
            showtell=3,
            features=spaces[0] if spaces else "deep",
            categories=self._parsed("categories", lambda row: (row["facet"], row["category"])),
            objects=[ObjectEntry(id=n, name=name) for n, name in distinct_names(names).items()],
            lessons=lessons,
            views=[view for view in views if view.lesson in known],
            last_view=self._last_view,
            log=self._parsed("log", lambda row: Change.model_validate_json(row["change"])),
        )

    def _read(self, table: str) -> list[Row]:
        columns = _COLUMNS[table]
        try:
            if self._database.value("PRAGMA user_version") < _SINCE_FORMAT.get(table, 0):
                return []
            return self._database.table(table, *columns)
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise ShowtellError("Memory is busy; try again.", "unavailable") from error
        self.losses.append(f"The database's table of {table} is damaged; some may be missing.")
        rows: list[Row] = []
        for number in range(1, 1 + (self._last_id(table) or _IDS_TO_TRY)):
            with suppress(sqlite3.DatabaseError):
                query = f"SELECT {', '.join(columns)} FROM {table} WHERE id = ?"
                found = self._database.run(query, number)
                rows += [dict(zip(columns, row, strict=True)) for row in found]
        return rows

    def _last_id(self, table: str) -> int:
        with suppress(sqlite3.DatabaseError):
            return self._database.last_id(table)
        return 0

    def _parsed(self, table: str, parse: Callable[[Row], Entry]) -> list[Entry]:
        entries = []
        for row in self._rows[table]:
            with suppress(ValueError, TypeError, AttributeError, ShowtellError):
                entries.append(parse(row))
        if lost := len(self._rows[table]) - len(entries):
            self.losses.append(f"In the table of {table}, {lost} of the rows cannot be read.")
        return entries


def _size(row: Row) -> tuple[int, ObjectSize]:
    return row["id"], ObjectSize.model_validate_json(row["size"])


def _lesson(row: Row, objects: Container[int]) -> LessonEntry:
    categories = json.loads(row["categories"] or "null")
    recognised = row["recognised"] if row["recognised"] in objects else None
    return LessonEntry(**row | {"categories": categories, "recognised": recognised})
