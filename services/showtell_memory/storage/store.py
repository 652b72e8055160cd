"""The truth, in SQLite: objects, lessons, views with their sizes, and added categories."""

import json
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from showtell_common.language.names import name_key
from showtell_memory.storage.database import Database
from showtell_memory.storage.history import History
from showtell_memory.storage.kits import KitStore
from showtell_memory.storage.log import ChangeLog
from showtell_memory.storage.undo import UndoHistory
from showtell_memory.storage.vectors import VectorStore
from showtell_proto.knowledge import Lesson, StoredView
from showtell_proto.sight import Detection, ObjectSize

_LESSONS = """
SELECT lessons.id, object, name, time, station,
       (SELECT count(*) FROM views WHERE lesson = lessons.id), categories
FROM lessons LEFT JOIN objects ON objects.id = object
"""


class Labelling(NamedTuple):
    """A lesson that gave categories and no name."""

    id: int
    showing: str
    categories: list[str]
    also: bool
    recognised: int | None
    """The object that the showing was taken for at the time."""
    named: int | None
    """The object that another lesson says the showing is."""
    before_name: bool

    @property
    def about(self) -> int | None:
        return self.named or self.recognised


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.vectors = VectorStore(database)
        self.kits = KitStore(database)
        self.log = ChangeLog(database)
        self.undo = UndoHistory(database)
        self.history = History(database)
        self._run, self._value, self._insert = database.run, database.value, database.insert

    def is_unused(self) -> bool:
        """It has never had a lesson."""
        return not self.database.last_id("lessons")

    def names(self) -> dict[int, str]:
        return dict(self._run("SELECT id, name FROM objects ORDER BY id"))

    def name_of(self, object_id: int) -> str | None:
        name: str | None = self._value("SELECT name FROM objects WHERE id = ?", object_id)
        return name

    def object_named(self, name: str) -> int | None:
        found: int | None = self._value("SELECT id FROM objects WHERE key = ?", name_key(name))
        return found

    def add_object(self, name: str) -> int:
        return self._insert("objects", name=name, key=name_key(name))

    def rename_object(self, object_id: int, name: str) -> None:
        update = "UPDATE objects SET name = ?, key = ? WHERE id = ?"
        self._run(update, name, name_key(name), object_id)

    def move_lessons(self, source: int, target: int) -> None:
        self._run("UPDATE lessons SET object = ? WHERE object = ?", target, source)
        self.move_recognitions(source, target)

    def move_lesson(self, lesson_id: int, target: int) -> None:
        self._run("UPDATE lessons SET object = ? WHERE id = ?", target, lesson_id)

    def move_recognitions(self, source: int, target: int) -> None:
        """What was recognised as the source, which is about to go, now counts for the target."""
        self._insert("merged", id=source, heir=target)
        self._run("UPDATE lessons SET recognised = ? WHERE recognised = ?", target, source)
        self.kits.move(source, target)

    def delete_object(self, object_id: int) -> None:
        self._run("DELETE FROM objects WHERE id = ?", object_id)

    def lessons(self) -> list[Lesson]:
        """Here and below, the categories in a lesson's name are not filled in."""
        return self._lessons("ORDER BY lessons.id")

    def lessons_in(self, showing: str) -> list[Lesson]:
        return self._lessons("WHERE showing = ? ORDER BY lessons.id", showing)

    def lessons_by_prefix(self, prefix: str) -> list[Lesson]:
        """The lessons of all showings whose id starts with the prefix."""
        return self._lessons("WHERE showing BETWEEN ?1 AND ?1 || '~' ORDER BY lessons.id", prefix)

    def same_pictures(self, lesson_id: int) -> list[Lesson]:
        """The lessons from the same files. Their showings' ids begin with the pictures' digest."""
        _, showing = self.subject_of(lesson_id)
        return self.lessons_by_prefix(showing[:32]) if len(showing) == 64 else []

    def is_last_lesson(self, lesson: Lesson) -> bool:
        query = "SELECT max(id) FROM lessons WHERE object = ?"
        return bool(self._value(query, lesson.object) == lesson.id)

    def lesson(self, lesson_id: int) -> Lesson | None:
        return next(iter(self._lessons("WHERE lessons.id = ?", lesson_id)), None)

    def first_lessons(self) -> dict[int | str, int]:
        """Of each object, and among the labels of each showing."""
        return dict(self._run("SELECT coalesce(object, showing), min(id) FROM lessons GROUP BY 1"))

    def subject_of(self, lesson_id: int) -> tuple[int | None, str]:
        """The lesson's object and showing."""
        ((object_id, showing),) = self._run(
            "SELECT object, showing FROM lessons WHERE id = ?", lesson_id
        )
        return object_id, showing

    def labellings(self) -> list[Labelling]:
        rows = self._run(
            """SELECT own.id, own.showing, own.categories, own.also, own.recognised,
                      naming.object, naming.id > own.id
               FROM lessons AS own LEFT JOIN lessons AS naming
                   ON naming.showing = own.showing AND naming.object NOT NULL
               WHERE own.object IS NULL ORDER BY own.id"""
        )
        return [
            Labelling(lesson, showing, json.loads(given), bool(also), seen, named, bool(before))
            for lesson, showing, given, also, seen, named, before in rows
        ]

    def add_lesson(self, object_id: int, station: str | None, showing: str) -> int:
        now = time.time()
        return self._insert("lessons", object=object_id, time=now, station=station, showing=showing)

    def add_labelling(
        self, station: str, showing: str, categories: Sequence[str], also: bool, seen: int | None
    ) -> int:
        return self._insert(
            "lessons",
            time=time.time(),
            station=station,
            showing=showing,
            categories=json.dumps(categories),
            also=also,
            recognised=seen,
        )

    def delete_lesson(self, lesson_id: int) -> None:
        self._run("DELETE FROM lessons WHERE id = ?", lesson_id)

    def add_views(self, lesson_id: int, detections: Iterable[Detection]) -> list[int]:
        views = []
        for detection in detections:
            pictures = {"picture": detection.picture, "mask": detection.mask}
            views.append(self._insert("views", lesson=lesson_id, time=time.time(), **pictures))
            self.vectors.add(views[-1], detection.space, detection.vector)
            self.add_size(views[-1], detection.size)
        return views

    def add_size(self, view: int, size: ObjectSize | None) -> None:
        if size:
            self._insert("sizes", id=view, size=size.model_dump_json(exclude_defaults=True))

    def size(self, view: int) -> ObjectSize | None:
        return next(iter(self._sizes("WHERE id = ?", view)), None)

    def sizes_of(self, object_id: int) -> list[ObjectSize]:
        """Gives the sizes of those of its views that have one, oldest first."""
        views = "SELECT views.id FROM lessons JOIN views ON lesson = lessons.id WHERE object = ?"
        return self._sizes(f"WHERE id IN ({views}) ORDER BY id", object_id)

    def move_views(self, source_lesson: int, target_lesson: int) -> None:
        self._run("UPDATE views SET lesson = ? WHERE lesson = ?", target_lesson, source_lesson)

    def move_view(self, view: int, target_lesson: int) -> None:
        self._run("UPDATE views SET lesson = ? WHERE id = ?", target_lesson, view)

    def count_views(self) -> int:
        return int(self._value("SELECT count(*) FROM views"))

    def views_of(self, object_id: int) -> list[int]:
        query = "SELECT views.id FROM lessons JOIN views ON lesson = lessons.id WHERE object = ?"
        return sorted(view for (view,) in self._run(query, object_id))

    def views_of_lesson(self, lesson_id: int) -> list[int]:
        query = "SELECT id FROM views WHERE lesson = ? ORDER BY id"
        return [view for (view,) in self._run(query, lesson_id)]

    def views_in(self, showing: str) -> list[int]:
        query = "SELECT views.id FROM lessons JOIN views ON lesson = lessons.id WHERE showing = ?"
        return sorted(view for (view,) in self._run(query, showing))

    def view(self, view: int) -> StoredView | None:
        rows = self._run("SELECT lesson, time FROM views WHERE id = ?", view)
        return StoredView(id=view, lesson=rows[0][0], time=rows[0][1]) if rows else None

    def pictures(self, view: int) -> tuple[bytes, bytes] | None:
        """The picture and the mask."""
        return next(iter(self._run("SELECT picture, mask FROM views WHERE id = ?", view)), None)

    def copies_of(self, view: int) -> list[StoredView]:
        """The view, and the same picture in other lessons of its showing."""
        rows = self._run(
            """SELECT copy.id, copy.lesson, copy.time FROM views AS own
               JOIN lessons AS first ON first.id = own.lesson
               JOIN lessons AS second ON second.showing = first.showing
               JOIN views AS copy ON copy.lesson = second.id AND copy.picture = own.picture
               WHERE own.id = ?""",
            view,
        )
        return [StoredView(id=copy, lesson=lesson, time=at) for copy, lesson, at in rows]

    def delete_views(self, views: Iterable[int]) -> None:
        for view in views:
            self._run("DELETE FROM views WHERE id = ?", view)

    def categories(self) -> Sequence[tuple[str, str]]:
        """Those added to the settings' own, each after its facet."""
        return self._run("SELECT facet, category FROM categories ORDER BY id")

    def add_category(self, facet: str, category: str) -> None:
        self._run("INSERT OR IGNORE INTO categories VALUES (NULL, ?, ?)", facet, category)

    def _sizes(self, clause: str, *values: object) -> list[ObjectSize]:
        """A damaged size is passed over, since its view is still of use."""
        sizes = []
        for (text,) in self._run(f"SELECT size FROM sizes {clause}", *values):
            with suppress(ValueError):
                sizes.append(ObjectSize.model_validate_json(text))
        return sizes

    def _lessons(self, clause: str, *values: object) -> list[Lesson]:
        return [
            Lesson(**dict(zip(Lesson.model_fields, [*row, json.loads(given or "[]")], strict=True)))
            for *row, given in self._run(_LESSONS + clause, *values)
        ]
