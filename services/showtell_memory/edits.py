"""Each change to what is stored. The caller holds the transaction."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from showtell_common.errors import ShowtellError
from showtell_common.names import clean_name
from showtell_common.spaces import FeatureSpace
from showtell_memory.distances import most_redundant
from showtell_memory.store import Store
from showtell_proto.knowledge import Action, Change, Lesson
from showtell_proto.sight import Figure

MAX_OBJECT_VIEWS = 1000


@dataclass
class Edits:
    """The changes of one transaction."""

    store: Store
    space: FeatureSpace
    source: str
    changes: list[Change] = field(default_factory=list)
    touched: set[int] = field(default_factory=set)
    """The objects that must be read again."""

    def object_for(self, name: str) -> int:
        name = clean_name(name)
        return self.store.object_named(name) or self.store.add_object(name)

    def give_lesson(
        self, action: Action, object_id: int, station: str | None, figures: Sequence[Figure]
    ) -> int:
        name = self._name(object_id)
        lesson = self.store.add_lesson(object_id, station)
        self.extend_lesson(object_id, lesson, figures)
        self._log(action, object_id, name, lesson=lesson, views=len(figures))
        return lesson

    def repeat_lesson(self, lesson: Lesson) -> None:
        """The teacher gave a showing the name that it has already."""
        self._log("confirm", lesson.object, lesson.name, lesson=lesson.id, views=lesson.views)

    def extend_lesson(self, object_id: int, lesson: int, figures: Sequence[Figure]) -> None:
        self.store.add_views(lesson, figures)
        self._keep_within_bounds(object_id)

    def undo(self, lesson: Lesson) -> None:
        self.store.delete_lesson(lesson.id)
        if not self._views(lesson.object):
            self.store.delete_object(lesson.object)
        self._log("undo", lesson.object, lesson.name, lesson=lesson.id, views=lesson.views)

    def forget(self, object_id: int) -> None:
        self._log("forget", object_id, self._name(object_id), views=self._views(object_id))
        self.store.delete_object(object_id)

    def rename(self, object_id: int, name: str) -> None:
        name, former = clean_name(name), self._name(object_id)
        target = self.store.object_named(name)
        if target is None or target == object_id:
            self.store.rename_object(object_id, name)
            self._log("rename", object_id, name, former=former)
        else:
            moved = self._views(object_id)
            self.store.move_lessons(object_id, target)
            self.store.delete_object(object_id)
            self._keep_within_bounds(target)
            self.touched.add(object_id)
            self._log("merge", target, self._name(target), former=former, views=moved)

    def _keep_within_bounds(self, object_id: int) -> None:
        self.touched.add(object_id)
        surplus = self._views(object_id) - MAX_OBJECT_VIEWS
        if surplus > 0:
            vectors = self.store.vectors(object_id, self.space.name)
            views = list(vectors)
            rows = most_redundant(np.stack(list(vectors.values())), surplus)
            self.store.delete_views(views[row] for row in rows)

    def _views(self, object_id: int) -> int:
        return sum(lesson.views for lesson in self.store.lessons_of(object_id))

    def _name(self, object_id: int) -> str:
        name = self.store.name_of(object_id)
        if name is None:
            raise ShowtellError(f"There is no object with the id {object_id}.", "missing")
        return name

    def _log(self, action: Action, object_id: int, name: str, **details: Any) -> None:
        self.touched.add(object_id)
        self.changes.append(
            Change(
                action=action,
                time=time.time(),
                source=self.source,
                object=object_id,
                name=name,
                **details,
            )
        )
