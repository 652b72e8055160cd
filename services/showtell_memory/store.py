"""Objects, lessons, views and the log, in SQLite. All the SQL is here."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from showtell_common.errors import ShowtellError
from showtell_common.names import name_key
from showtell_memory.schema import open_database
from showtell_proto.base import Vector
from showtell_proto.commands import Outcome
from showtell_proto.knowledge import Change, Lesson
from showtell_proto.sight import Figure

MAX_LOG = 100_000
MAX_COMMANDS = 10_000

_LESSONS = """
SELECT lessons.id, object, name, time, station,
       (SELECT count(*) FROM views WHERE lesson = lessons.id)
FROM lessons JOIN objects ON objects.id = object
"""


class Store:
    def __init__(self, path: Path) -> None:
        self._database = open_database(path)
        self._run = self._database.execute

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of it is on disk afterwards, or none of it."""
        try:
            with self._database:
                self._run("BEGIN IMMEDIATE")
                yield
        except sqlite3.DatabaseError as error:
            raise ShowtellError(f"Nothing was stored: {error}.", "unavailable") from error

    def names(self) -> dict[int, str]:
        return dict(self._run("SELECT id, name FROM objects ORDER BY id"))

    def name_of(self, object_id: int) -> str | None:
        row = self._run("SELECT name FROM objects WHERE id = ?", [object_id]).fetchone()
        return row[0] if row else None

    def object_named(self, name: str) -> int | None:
        row = self._run("SELECT id FROM objects WHERE key = ?", [name_key(name)]).fetchone()
        return row[0] if row else None

    def add_object(self, name: str) -> int:
        return self._insert("objects", name=name, key=name_key(name))

    def rename_object(self, object_id: int, name: str) -> None:
        update = "UPDATE objects SET name = ?, key = ? WHERE id = ?"
        self._run(update, [name, name_key(name), object_id])

    def move_lessons(self, source: int, target: int) -> None:
        self._run("UPDATE lessons SET object = ? WHERE object = ?", [target, source])

    def delete_object(self, object_id: int) -> None:
        self._run("DELETE FROM objects WHERE id = ?", [object_id])

    def lessons(self) -> list[Lesson]:
        return self._lessons("ORDER BY lessons.id")

    def lessons_of(self, object_id: int) -> list[Lesson]:
        return self._lessons("WHERE object = ?", object_id)

    def lesson(self, lesson_id: int) -> Lesson | None:
        return next(iter(self._lessons("WHERE lessons.id = ?", lesson_id)), None)

    def last_lesson(self, station: str) -> Lesson | None:
        newest = self._lessons("WHERE station = ? ORDER BY lessons.id DESC LIMIT 1", station)
        return next(iter(newest), None)

    def add_lesson(self, object_id: int, station: str | None) -> int:
        return self._insert("lessons", object=object_id, time=time.time(), station=station)

    def delete_lesson(self, lesson_id: int) -> None:
        self._run("DELETE FROM lessons WHERE id = ?", [lesson_id])

    def add_views(self, lesson_id: int, figures: Iterable[Figure]) -> None:
        for figure in figures:
            view = self._insert(
                "views",
                lesson=lesson_id,
                time=time.time(),
                picture=figure.picture,
                mask=figure.mask,
            )
            self._insert("vectors", view=view, space=figure.space, vector=figure.vector.tobytes())

    def delete_views(self, views: Iterable[int]) -> None:
        self._database.executemany("DELETE FROM views WHERE id = ?", [[view] for view in views])

    def vectors(self, object_id: int, space: str) -> dict[int, Vector]:
        """By the id of the view, oldest first."""
        rows = self._run(
            """SELECT view, vector FROM lessons
               JOIN views ON lesson = lessons.id JOIN vectors ON view = views.id
               WHERE object = ? AND space = ? ORDER BY view""",
            [object_id, space],
        )
        return {view: np.frombuffer(vector, np.float32) for view, vector in rows}

    def record(self, command_id: str, outcome: Outcome) -> None:
        """Logs what a command did, and keeps its outcome for when it is sent again."""
        for change in outcome.changes:
            self._append("log", MAX_LOG, change=change.model_dump_json())
        encoded = outcome.model_dump_json(exclude_defaults=True)
        self._append("commands", MAX_COMMANDS, command=command_id, outcome=encoded)

    def outcome_of(self, command_id: str) -> Outcome | None:
        row = self._run("SELECT outcome FROM commands WHERE command = ?", [command_id]).fetchone()
        return Outcome.model_validate_json(row[0]) if row else None

    def log(self, limit: int) -> list[Change]:
        rows = self._run("SELECT change FROM log ORDER BY id DESC LIMIT ?", [limit])
        return [Change.model_validate_json(change) for (change,) in rows]

    def _lessons(self, clause: str, *values: object) -> list[Lesson]:
        rows = self._run(_LESSONS + clause, values)
        return [Lesson(**dict(zip(Lesson.model_fields, row, strict=True))) for row in rows]

    def _insert(self, table: str, **row: object) -> int:
        marks = ", ".join("?" * len(row))
        insert = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})"
        row_id = self._run(insert, list(row.values())).lastrowid
        assert row_id is not None
        return row_id

    def _append(self, table: str, most: int, **row: object) -> None:
        newest = self._insert(table, **row)
        self._run(f"DELETE FROM {table} WHERE id <= ?", [newest - most])
