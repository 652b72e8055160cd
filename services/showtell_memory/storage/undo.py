"""The undo history: the user's last actions, each with the values that it overwrote.

While an action runs, triggers copy each value that it changes or deletes into the table `former`.
So no edit needs an inverse of its own, and rows that go by a cascade come back too.
"""

import json
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from showtell_memory.storage.database import Database

MAX_STEPS = 100
"""So many actions can be undone, one after the other."""
KEEP_PICTURES_SECONDS = 3600.0
"""Pictures that an action removed stay this long for its undo. Then the action is final."""

_WATCHED = {
    "categories": ("INSERT",),
    "objects": ("INSERT", "UPDATE", "DELETE"),
    "kit_things": ("INSERT", "UPDATE", "DELETE"),
    "lessons": ("INSERT", "UPDATE", "DELETE"),
    "views": ("UPDATE", "DELETE"),
    "vectors": ("DELETE",),
    "sizes": ("DELETE",),
    "merged": ("INSERT",),
    "dismissed": ("INSERT",),
}
"""Parents come first. New views need no record, as they go with their lesson."""


class Step(NamedTuple):
    id: int
    station: str | None
    """None for the gallery, the command line and uploads."""
    entry: int
    """Of the log."""
    subjects: list[int | str]
    """The objects and showings whose views it changed."""
    is_final: bool


class UndoHistory:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._run = database.run

    def watch(self) -> None:
        """Once, on the connection that edits."""
        self._run("CREATE TEMP TABLE recording (step INTEGER)")
        for table, events in _WATCHED.items():
            columns = [row[1] for row in self._run(f"PRAGMA table_info({table})")]
            for event in events:
                self._run(_trigger(table, event, columns))

    @contextmanager
    def recording(self) -> Iterator[int]:
        """Gives the id of the step that the caller will `add` in the same transaction."""
        step = self._database.last_id("steps") + 1
        self._run("INSERT INTO recording VALUES (?)", step)
        yield step
        self._run("DELETE FROM recording")

    def add(
        self, station: str | None, entry: int, subjects: Collection[int | str], is_final: bool
    ) -> None:
        row = {"station": station, "entry": entry, "subjects": json.dumps(list(subjects))}
        step = self._database.insert("steps", **row, is_final=is_final)
        self._run(
            """UPDATE steps SET holds_pictures_since = ? WHERE id = ? AND EXISTS
               (SELECT 1 FROM former WHERE step = id AND tab = 'views' AND field = 'picture')""",
            time.time(),
            step,
        )
        older = "SELECT id FROM steps ORDER BY id DESC LIMIT -1 OFFSET ?"
        self._run(f"DELETE FROM steps WHERE id IN ({older})", MAX_STEPS)

    def steps(self) -> list[Step]:
        """Newest first."""
        query = "SELECT id, station, entry, subjects, is_final FROM steps ORDER BY id DESC"
        return [
            Step(step, station, entry, json.loads(subjects), bool(is_final))
            for step, station, entry, subjects, is_final in self._run(query)
        ]

    def has_recorded(self, step: int) -> bool:
        return bool(self._run("SELECT 1 FROM former WHERE step = ? LIMIT 1", step))

    def has_lessons(self, step: int) -> bool:
        """Whether any of the lessons that the step gave or changed is still there."""
        query = "SELECT 1 FROM former JOIN lessons ON id = row WHERE step = ? AND tab = 'lessons'"
        return bool(self._run(query, step))

    def was_overwritten(self, step: int) -> bool:
        """A later step changed a row that this one had changed."""
        query = """SELECT tab, row FROM former WHERE step = ?1 AND tab <> 'vectors'
                   INTERSECT SELECT tab, row FROM former WHERE step > ?1"""
        return bool(self._run(query, step))

    def reverse(self, step: int) -> None:
        """An object that it added is left to the caller, since others may have taught it too."""
        rows: dict[str, dict[int, dict[str, Any]]] = {table: {} for table in _WATCHED}
        query = "SELECT tab, row, field, value FROM former WHERE step = ?"
        for table, row, field, value in self._run(query, step):
            rows[table].setdefault(row, {})[field] = value
        added = []
        for table in rows:
            for row, values in rows[table].items():
                match values.pop("", "UPDATE"):
                    case "INSERT" if table != "objects":
                        added.append((table, row))
                    case "DELETE":
                        self._database.insert(table, **values)
                    case "UPDATE":
                        fields = ", ".join(f"{field} = ?" for field in values)
                        update = f"UPDATE {table} SET {fields} WHERE rowid = ?"
                        self._run(update, *values.values(), row)
        for table, row in added:
            self._run(f"DELETE FROM {table} WHERE rowid = ?", row)
        self.drop(step)

    def drop(self, step: int) -> None:
        self._run("DELETE FROM steps WHERE id = ?", step)

    def clear(self) -> None:
        self._run("DELETE FROM steps")

    def erase_pictures(self, older_than: float = KEEP_PICTURES_SECONDS) -> None:
        """The steps that held them become final."""
        query = "SELECT id FROM steps WHERE NOT is_final AND holds_pictures_since <= ?"
        for (step,) in self._run(query, time.time() - older_than):
            with self._database.transaction():
                self._run("UPDATE steps SET is_final = 1 WHERE id = ?", step)
                self._run("DELETE FROM former WHERE step = ?", step)

    def erase_some(self, values: int) -> bool:
        """A small part of `clear`, for a full disk. False if there was nothing left."""
        self._run("UPDATE steps SET is_final = 1")
        some = self._run("SELECT rowid FROM former LIMIT ?", values)
        for (row,) in some:
            self._run("DELETE FROM former WHERE rowid = ?", row)
        return bool(some)


def _trigger(table: str, event: str, columns: list[str]) -> str:
    """A row's field "" holds the event, unless that is an update. The oldest value is kept."""
    row = "NEW.rowid" if event == "INSERT" else "OLD.rowid"
    cells = [] if event == "UPDATE" else [("", f"'{event}'", "1")]
    if event != "INSERT":
        changed = "OLD.{0} IS NOT NEW.{0}" if event == "UPDATE" else "1"
        cells += [(column, f"OLD.{column}", changed.format(column)) for column in columns]
    copies = " ".join(
        f"""INSERT INTO former SELECT step, '{table}', {row}, '{field}', {value} FROM recording
            WHERE {condition} AND NOT EXISTS (SELECT 1 FROM former WHERE
                (former.step, tab, row, field) = (recording.step, '{table}', {row}, '{field}'));"""
        for field, value, condition in cells
    )
    return f"""CREATE TEMP TRIGGER {table}_{event} AFTER {event} ON {table}
               WHEN EXISTS (SELECT 1 FROM recording) BEGIN {copies} END"""
