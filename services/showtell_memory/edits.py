"""Each change to what is stored. The caller holds the transaction."""

import hashlib
import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from showtell_common.errors import ShowtellError
from showtell_common.features.spaces import FeatureSpace
from showtell_common.language.names import clean_name, name_key
from showtell_memory.categories.facets import Facets, plain
from showtell_memory.categories.memory import Subject
from showtell_memory.storage.store import Store
from showtell_proto.commands import Label
from showtell_proto.knowledge import Action, Change, Lesson
from showtell_proto.requests import new_id
from showtell_proto.sight import Detection

MAX_OBJECT_VIEWS = 5000
"""More are refused. No stored picture is ever erased to make room."""
_ANNOUNCED = {"object", "lesson", "replaced", "repeated", "undone", "views", "features"}
_log = logging.getLogger(__name__)


@dataclass
class Edits:
    """The changes of one transaction."""

    store: Store
    space: FeatureSpace
    facets: Facets
    source: str
    changes: list[Change] = field(default_factory=list)
    changed: set[Subject] = field(default_factory=set)
    """Those whose views must be read again."""
    removed_picture: bytes | None = None
    erased_before: int = 0
    """Views that a forget on a full disk had to erase ahead of this transaction."""
    doubted: set[int] = field(default_factory=set)
    """The objects under whose names other things may have been seen."""

    def object_for(self, name: str) -> int:
        name = clean_name(name)
        return self.store.object_named(name) or self.store.add_object(name)

    def give_lesson(
        self,
        action: Action,
        object_id: int,
        station: str | None,
        showing: str,
        detections: Sequence[Detection],
        replaced: Lesson | None = None,
    ) -> int:
        """`replaced` gave the showing another name. One showing never has two."""
        name, details = self.name_of(object_id), {}
        if replaced:
            self.erase_lesson(replaced, corrected_to=object_id)
            details = {"replaced": replaced.id, "former": replaced.name}
        lesson = self.store.add_lesson(object_id, station, showing)
        self.extend_lesson(object_id, lesson, detections)
        self.touch(object_id)
        self.log(action, object_id, name, lesson=lesson, views=len(detections), **details)
        return lesson

    def teach_footage(
        self, name: str, detections: Sequence[Detection], left_out: list[tuple[float, float]]
    ) -> None:
        """The showing's id follows from the pictures and the name, so a repeat is recognised.

        The same pictures are a repeat under the name that they were taught with, and under the
        one that their object has now.
        """
        contents = [each.picture + each.mask for each in detections]
        pictures, key = _digest(*contents), name_key(clean_name(name)).encode()
        showing, object_id = pictures + _digest(key), self.store.object_named(name)
        taught = self.store.lessons_by_prefix(pictures)
        earlier = [each for each in taught if each.object == object_id]
        earlier += self.store.lessons_in(showing)
        earlier += self.store.lessons_in(_digest(key, *contents))  # the id that 0.2.0 gave it
        if earlier:
            self.repeat_lesson("teach", earlier[0])
        else:
            self.give_lesson("teach", self.object_for(name), None, showing, detections)
        self.changes[-1] = self.changes[-1].model_copy(update={"left_out": left_out})

    def teach_history(self, number: int, name: str) -> None:
        """If the showing has a lesson, that is moved, since it has more views than the history."""
        station, showing = self.store.history.origin(number)
        earlier = next((each for each in self.store.lessons_in(showing) if each.object), None)
        if earlier and earlier.object == self.store.object_named(clean_name(name)):
            self.repeat_lesson("teach", earlier)
        elif earlier:
            self.move_lesson(earlier.id, name)
        elif views := self.store.history.views(number):
            self.give_lesson("teach", self.object_for(name), station, showing, views)
        else:
            sentence = f"Showing {number} has no views to learn from; show the object again."
            raise ShowtellError(sentence, "conflict")

    def move_lesson(self, lesson_id: int, name: str) -> None:
        lesson, source, target = self._moving(lesson_id, name)
        self.store.move_lesson(lesson.id, target)
        self._moved("move", lesson, source, target, lesson=lesson.id, views=lesson.views)

    def move_view(self, view: int, name: str) -> None:
        stored, pictures = self.store.view(view), self.store.pictures(view)
        if not stored or not pictures:
            raise no_such_view(view)
        lesson, source, target = self._moving(stored.lesson, name)
        if lesson.views == 1:
            return self.move_lesson(lesson.id, name)
        own = self.store.add_lesson(target, lesson.station, new_id())
        self.store.move_view(view, own)
        self.removed_picture = pictures[0]
        return self._moved("move_view", lesson, source, target, lesson=own, views=1)

    def label(
        self, order: Label, showing: str, detections: Sequence[Detection], seen: int | None
    ) -> int:
        """`seen` is the object that memory takes the unnamed showing for."""
        categories = self.facets.checked(order.categories)
        lesson = self.store.add_labelling(order.station, showing, categories, order.also, seen)
        self.store.add_views(lesson, detections)
        self.touch(showing)
        self.log("label", lesson=lesson, views=len(detections), categories=categories)
        return lesson

    def add_category(self, facet: str, category: str) -> None:
        facet, category = plain(facet), plain(category)
        if (taken := self.facets.facet_of(category) or facet) != facet:
            raise ShowtellError(f"“{category}” is a category of {taken} already.", "conflict")
        self.keep_category(facet, category)
        self.log("add_category", facet=facet, categories=[category])

    def keep_category(self, facet: str, category: str) -> None:
        self.facets = self.facets.including(facet, category)
        self.store.add_category(facet, category)

    def repeat_lesson(self, action: Action, lesson: Lesson) -> None:
        """The teacher gave a showing the name that it has already."""
        details = {"lesson": lesson.id, "views": lesson.views, "repeated": True}
        self.log(action, lesson.object, lesson.name, **details)

    def extend_lesson(
        self, object_id: int | None, lesson: int, detections: Sequence[Detection]
    ) -> list[int]:
        views = self.store.add_views(lesson, detections)
        if object_id is not None:
            self.store.vectors.delete_prototypes(object_id)
            self.check_size(object_id)
        return views

    def erase_lesson(self, lesson: Lesson, corrected_to: int | None = None) -> None:
        """`corrected_to` is the object that the lesson's showing has turned out to be."""
        self._touch_lesson(lesson.id)
        _, showing = self.store.subject_of(lesson.id)
        erased = 0 if self._hand_on_views(lesson, showing) else lesson.views
        self.store.delete_lesson(lesson.id)
        if lesson.object is not None and not self.store.views_of(lesson.object):
            if corrected_to is not None:
                # It was recognised by these views alone, and they now have the right name.
                self.store.move_recognitions(lesson.object, corrected_to)
            self._erase_object(lesson.object, spared_showing=showing)
        self.doubt(lesson.object, lesson.time)
        details = {"lesson": lesson.id, "views": erased, "categories": lesson.categories}
        undone = "teach" if lesson.object else "label"
        self.log("undo", lesson.object, lesson.name, undone=undone, **details)

    def remove_view(self, view: int) -> None:
        stored, pictures = self.store.view(view), self.store.pictures(view)
        lesson = stored and self.store.lesson(stored.lesson)
        if not lesson or not pictures:
            raise no_such_view(view)
        copies = self.store.copies_of(view)
        self.store.history.erase_views(self.store.subject_of(lesson.id)[1])
        objects = [self._touch_lesson(copy.lesson) for copy in copies]
        self.store.delete_views(copy.id for copy in copies)
        for object_id in objects:
            if object_id is not None and not self.store.views_of(object_id):
                self._erase_object(object_id)
        self.removed_picture = pictures[0]
        self.doubt(lesson.object, lesson.time)
        self.log("remove_view", lesson.object, lesson.name, lesson=lesson.id, views=1)

    def forget(self, object_id: int) -> None:
        name, views = self.name_of(object_id), len(self.store.views_of(object_id))
        self._erase_object(object_id)
        self.log("forget", object_id, name, views=views + self.erased_before)

    def rename(self, object_id: int, name: str, may_merge: bool) -> None:
        name, former = clean_name(name), self.name_of(object_id)
        target = self.store.object_named(name)
        if target is None or target == object_id:
            self.store.rename_object(object_id, name)
            self.log("rename", object_id, name, former=former)
        elif not may_merge:
            raise ShowtellError(f"This would merge “{former}” into “{name}”.", "doubt")
        else:
            moved = len(self.store.views_of(object_id))
            self.store.move_lessons(object_id, target)
            self.store.delete_object(object_id)
            self.touch(object_id, target)
            self.check_size(target)
            self.log("merge", target, self.name_of(target), former=former, views=moved)

    def room_in(self, object_id: int) -> int:
        return MAX_OBJECT_VIEWS - len(self.store.views_of(object_id))

    def check_size(self, object_id: int) -> None:
        if self.room_in(object_id) < 0:
            raise ShowtellError(
                f"“{self.name_of(object_id)}” would have more than {MAX_OBJECT_VIEWS:,} views; "
                "remove one of its lessons first.",
                "too_large",
            )

    def touch(self, *subjects: Subject) -> None:
        self.changed.update(subjects)
        for subject in subjects:
            if isinstance(subject, int):
                self.store.vectors.delete_prototypes(subject)

    def doubt(self, object_id: int | None, since: float) -> None:
        """Views that the object has had since then were perhaps of another."""
        if object_id is not None:
            self.doubted.add(object_id)
            self.store.history.doubt(object_id, since)

    def name_of(self, object_id: int) -> str:
        name = self.store.name_of(object_id)
        if name is None:
            raise no_such_object(object_id)
        return name

    def log(
        self, action: Action, object_id: int | None = None, name: str | None = None, **details: Any
    ) -> None:
        if name is not None:
            details["categories"] = self.facets.listed(self.facets.in_name(name))
        details |= {"time": time.time(), "source": self.source}
        self.changes.append(Change(action=action, object=object_id, name=name, **details))

    def announce(self) -> None:
        """In the process's log, and without names, since forgetting could not reach them there."""
        for change in self.changes:
            facts = change.model_dump(include=_ANNOUNCED, exclude_defaults=True)
            details = "".join(f", {key} {value}" for key, value in facts.items())
            _log.info("Changed memory: %s from %s%s.", change.action, change.source, details)

    def _moving(self, lesson_id: int, name: str) -> tuple[Lesson, int, int]:
        """The lesson, its object, and the object of that name."""
        if not (lesson := self.store.lesson(lesson_id)):
            raise no_such_lesson(lesson_id)
        if lesson.object is None:
            raise ShowtellError(f"Lesson {lesson_id} gives no name that could change.", "conflict")
        if (target := self.object_for(name)) == lesson.object:
            raise ShowtellError(f"It belongs to “{lesson.name}” already.", "conflict")
        return lesson, lesson.object, target

    def _moved(self, action: Action, old: Lesson, source: int, target: int, **facts: int) -> None:
        self.touch(source, target)
        self.check_size(target)
        if not self.store.views_of(source):
            self.store.move_recognitions(source, target)
            self.store.delete_object(source)
        self.doubt(source, old.time)
        self.log(action, target, self.name_of(target), former=old.name, **facts)

    def _touch_lesson(self, lesson_id: int) -> int | None:
        object_id, showing = self.store.subject_of(lesson_id)
        self.touch(object_id or showing)
        return object_id

    def _hand_on_views(self, lesson: Lesson, showing: str) -> bool:
        """A showing's later labels store no views, since they rely on those of the first."""
        if lesson.object is None:
            for later in self.store.lessons_in(showing):
                if later.id > lesson.id and later.object is None and not later.views:
                    self.store.move_views(lesson.id, later.id)
                    return True
        return False

    def _erase_object(self, object_id: int, spared_showing: str | None = None) -> None:
        """With the labels given while it was shown, whose pictures no forgetting could reach."""
        labellings = self.store.labellings()
        showings = {each.showing for each in labellings if each.about == object_id}
        for each in labellings:
            if each.showing in showings and each.showing != spared_showing:
                self.store.delete_lesson(each.id)
        self.store.delete_object(object_id)
        self.touch(object_id)


def _digest(*parts: bytes) -> str:
    return hashlib.blake2b(b"".join(parts), digest_size=16).hexdigest()


def no_such_object(object_id: int) -> ShowtellError:
    return ShowtellError(f"There is no object with the id {object_id}.", "missing")


def no_such_lesson(lesson: int) -> ShowtellError:
    return ShowtellError(f"There is no lesson {lesson}.", "missing")


def no_such_view(view: int) -> ShowtellError:
    return ShowtellError(f"There is no view with the id {view}.", "missing")
