"""Teaching the same files again stores nothing, and takes no step in the undo history."""

import hashlib
import sqlite3
from contextlib import closing

import pytest

from showtell_memory.storage import log, undo
from showtell_memory.storage.schema import DATABASE
from showtell_proto.commands import AddCategory, RemoveView, Rename, Undo, UndoLast
from tests.memory.made_up import footage_of


@pytest.mark.parametrize("again", ["cup", "mug"])
@pytest.mark.parametrize("is_merge", [False, True])
def test_a_repeat_is_known_after_a_renaming_and_the_removal_of_a_view(desk, again, is_merge):
    cup = desk.teach("cup")
    desk.do(RemoveView(view=1))
    if is_merge:
        desk.teach("mug")
    desk.do(Rename(object=cup.object, name="mug"))
    before = desk.tables("objects", "lessons", "views", "steps")
    repeat = desk.teach(again, footage_of("cup"))
    assert (repeat.repeated, repeat.lesson, repeat.name, repeat.views) == (True, 1, "mug", 4)
    assert desk.tables("objects", "lessons", "views", "steps") == before


def test_a_lesson_that_was_erased_can_be_taught_again(desk):
    desk.do(Undo(lesson=desk.teach("cup").lesson))
    assert not desk.teach("cup").repeated


def test_a_lesson_from_the_release_before_is_known_too(desk):
    desk.teach("cup")
    views = b"".join(each.picture + each.mask for each in footage_of("cup").detections)
    showing = hashlib.blake2b(b"cup" + views, digest_size=16).hexdigest()
    with closing(sqlite3.connect(desk.data / DATABASE)) as database, database:
        database.execute("UPDATE lessons SET showing = ?", [showing])
    assert desk.teach("cup").repeated


def test_what_changes_nothing_pushes_nothing_out_of_the_undo_history(desk, monkeypatch):
    monkeypatch.setattr(undo, "MAX_STEPS", 1)
    category = AddCategory(facet="shape", category="blob")
    desk.do(category)
    desk.show("pen")
    desk.name("pen")
    cup = desk.teach("cup").object
    desk.do(Rename(object=desk.teach("mug").object, name="cup"))
    idle = [desk.teach("cup"), desk.teach("mug"), *desk.name("pen").changes]
    idle += desk.do(category).changes + desk.do(Rename(object=cup, name="cup")).changes
    assert [each.step for each in idle] == [None] * 5
    assert desk.do(UndoLast()).changes[0].undone == "merge"


def test_a_step_goes_with_its_entry_in_the_log(desk, monkeypatch):
    monkeypatch.setattr(log, "MAX_LOG", 2)
    for _ in range(3):
        desk.teach("cup")
    assert desk.do(UndoLast()).sentence == "There is nothing to undo."
