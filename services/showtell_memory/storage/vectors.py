"""What can be computed again from the pictures, in SQLite: vectors and prototypes."""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from showtell_common.features.distances import spread_over
from showtell_common.features.spaces import FeatureSpace
from showtell_memory.storage.database import Database
from showtell_memory.storage.prototypes import Prototypes
from showtell_memory.storage.sparse import pack, unpack
from showtell_proto.base import FloatMap, Vector


class Summary(NamedTuple):
    """Of one object's views."""

    representatives: int
    centre: Vector
    mark: int
    """Changes when the views do."""
    basis: str = ""
    """The marks of the object and of the rivals that its prototypes were made from."""


class VectorStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._run = database.run

    def begin_with(self, space: str) -> None:
        """Only a new database has no space yet."""
        if not self._run("SELECT 1 FROM features"):
            self.set_spaces(space, space)

    def spaces(self) -> tuple[str, str]:
        """The space in use, and the one that is wanted."""
        ((space, wanted),) = self._run("SELECT space, wanted FROM features")
        return space, wanted

    def set_spaces(self, space: str, wanted: str) -> None:
        with self._database.transaction():
            self._run("REPLACE INTO features VALUES (1, ?, ?)", space, wanted)

    def keep_only(self, spaces: Collection[str]) -> None:
        marks = ", ".join("?" * len(spaces))
        self._run(f"DELETE FROM vectors WHERE space NOT IN ({marks})", *spaces)

    def add(self, view: int, space: str, vector: Vector | None) -> None:
        """None marks a picture that cannot be read. A view that is gone gets nothing."""
        self._run(
            "INSERT OR IGNORE INTO vectors SELECT id, ?, ? FROM views WHERE id = ?",
            space,
            None if vector is None else pack(vector),
            view,
        )

    def lacking(self, space: str) -> set[int]:
        """The views that have no vector in this space yet."""
        query = """SELECT id FROM views INDEXED BY views_of_lesson WHERE NOT EXISTS
                   (SELECT 1 FROM vectors WHERE view = id AND space = ?)"""
        return {view for (view,) in self._run(query, space)}

    def views_by_subject(self) -> list[list[list[int]]]:
        """For each object, and each showing that has labels alone, the views of each lesson."""
        subjects: dict[int | str, dict[int, list[int]]] = {}
        for subject, lesson, view in self._run(
            """SELECT coalesce(object, showing), lesson, views.id
               FROM lessons JOIN views ON lesson = lessons.id ORDER BY lesson, views.id"""
        ):
            subjects.setdefault(subject, {}).setdefault(lesson, []).append(view)
        return [list(lessons.values()) for lessons in subjects.values()]

    def of_view(self, view: int, space: FeatureSpace) -> Vector | None:
        query = "SELECT vector FROM vectors WHERE view = ? AND space = ?"
        packed = self._database.value(query, view, space.name)
        return None if packed is None else unpack(packed, space.size)

    def of_object(
        self, object_id: int, space: FeatureSpace, most: int | None = None
    ) -> tuple[list[int], FloatMap]:
        """The ids of its views, oldest first, and their vectors. `most` takes an even sample."""
        stored = self._run(
            """SELECT view FROM lessons
               JOIN views ON lesson = lessons.id JOIN vectors ON view = views.id
               WHERE object = ? AND space = ? AND typeof(vector) = 'blob' ORDER BY view""",
            object_id,
            space.name,
        )
        sample = [stored[row][0] for row in spread_over(len(stored), most or len(stored))]
        return self.of_views(sample, space)

    def of_views(self, views: Sequence[int], space: FeatureSpace) -> tuple[list[int], FloatMap]:
        """Those of the views that have a vector, oldest first, and their vectors."""
        found = self._run(
            """SELECT view, vector FROM vectors WHERE view IN (SELECT value FROM json_each(?))
               AND space = ? AND typeof(vector) = 'blob' ORDER BY view""",
            json.dumps(views),
            space.name,
        )
        return _stacked(found, space)

    def prototypes(
        self, object_id: int, space: FeatureSpace, recipe: str
    ) -> tuple[Summary, Prototypes] | None:
        for count, centre, mark, basis in self._run(
            """SELECT representatives, centre, mark, basis FROM consolidated
               WHERE object = ? AND recipe = ?""",
            object_id,
            recipe,
        ):
            query = "SELECT view, vector, slack FROM prototypes WHERE object = ? ORDER BY id"
            found = self._run(query, object_id)
            slack = np.array([row[2] for row in found], np.float32)
            summary = Summary(count, unpack(centre, space.size), mark, basis)
            return summary, Prototypes(*_stacked(found, space), slack)
        return None

    def save_prototypes(
        self,
        object_id: int,
        recipe: str,
        summary: Summary,
        views: Sequence[int],
        rows: FloatMap,
        slack: Vector,
    ) -> None:
        columns = summary._asdict() | {"centre": pack(summary.centre)}
        with self._database.transaction():
            self.delete_prototypes(object_id)
            self._database.insert("consolidated", object=object_id, recipe=recipe, **columns)
            for view, row, own in zip(views, rows, slack.tolist(), strict=True):
                self._database.insert(
                    "prototypes", object=object_id, view=view, vector=pack(row), slack=own
                )

    def delete_prototypes(self, object_id: int) -> None:
        self._run("DELETE FROM consolidated WHERE object = ?", object_id)


def _stacked(found: Sequence[tuple[int, bytes]], space: FeatureSpace) -> tuple[list[int], FloatMap]:
    rows = np.array([unpack(row[1], space.size) for row in found], np.float32)
    return [row[0] for row in found], rows.reshape(-1, space.size)
