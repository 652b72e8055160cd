"""The history of showings, and the review of those that were not recognised."""

import os
import sqlite3
import time
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import patch
from zipfile import ZipFile

import numpy as np
import pytest

from showtell_common.config.settings import Settings
from showtell_common.history import history_csv, read_history
from showtell_common.imaging.codecs import decode
from showtell_memory.backup.exporting import export
from showtell_memory.memory import MemoryCore
from showtell_memory.storage.history import Row
from showtell_memory.storage.schema import DATABASE
from showtell_proto import commands as do
from tests.memory.made_up import SPACES, is_picture_of, pictured, track_of, views_of

DAY = 86400


def names(desk, **filters):
    return [each.name for each in desk.history(**filters)]


def groups(desk):
    return [[each.id for each in group.showings] for group in desk.do(do.ListReview()).groups]


def reopen(desk, **settings):
    desk.memory.close()
    desk.memory = MemoryCore.of(Settings(data=desk.data, **settings), SPACES)


def later(days):
    return patch("time.time", return_value=time.time() + days * DAY)


def test_each_showing_leaves_one_row_with_a_cut_out(desk):
    desk.teach("cup")
    desk.pass_by("cup")
    desk.pass_by("box", station="door")
    desk.restart()
    box, cup = desk.history()
    assert (cup.name, cup.station, cup.guesses[0].name) == ("cup", "main", "cup")
    assert (cup.start, cup.end) == pytest.approx((0.1, 1.2), abs=0.6) and cup.confidence > 0.8
    assert (box.name, box.station) == (None, "door") and box.confidence < 0.5
    assert names(desk, name="CUP") == names(desk, station="main") == ["cup"]
    assert names(desk, since=2) == [None] and names(desk, until=2) == ["cup"]
    assert names(desk, name="never taught") == []

    jpeg = desk.do(do.ReadCutout(showing=box.id)).picture
    room = decode(jpeg)[np.hypot(*np.indices((64, 64)) - 32) > 30]
    assert is_picture_of("box", jpeg) and room.std(axis=0).max() < 3
    assert pictured("box", 100).picture[-300:] not in desk.on_disk()
    export(desk.data, backup := desk.data.parent / "backup.zip")
    assert jpeg not in backup.read_bytes() and len(ZipFile(backup).namelist()) == 1 + 2 * 5


def test_files_and_a_programs_own_camera_leave_no_history(desk):
    desk.teach("cup")
    assert desk.recognize("cup").name == "cup"
    for view in views_of((2, (1, "held", "cup"))):
        percept = desk.do(do.Perceive(view=view)).percept
    assert percept.name == "cup" and desk.history() == []


def test_a_thing_that_stays_keeps_one_row_however_often_it_is_hidden(desk):
    desk.teach("mug")
    for number in range(1, 6):
        desk.lay(track_of(number, "found", "mug"), track_of(-number, "found", "mug", box=(7,) * 4))
        desk.memory.tidy()
        desk.lay()
    assert [(e.name, e.end - e.start > 8) for e in desk.history()] == [("mug", True)] * 2


def resumed(desk):
    """Gives the showing of a lying mug that someone has walked past."""
    desk.teach("mug")
    for number in (1, 2):
        desk.history()
        desk.lay()
        found = track_of(number, "found").model_copy(update={"detection": pictured("mug", number)})
        percept = desk.lay(found)
    return percept.objects[0].track


@pytest.mark.parametrize("name", ["mug", "cup"])
@pytest.mark.parametrize("how", ["clear", "forget"])
def test_a_resumed_row_that_was_named_stays_erased(desk, name, how):
    known = desk.name(name, resumed(desk)).changes[-1].object
    desk.lower()
    desk.lay()
    desk.do(do.ClearHistory() if how == "clear" else do.Forget(object=known))
    assert desk.history() == [] and desk.tables("cutouts") == [[]]


def test_a_resumed_row_follows_a_correction(desk):
    cup = desk.name("cup", resumed(desk)).changes[-1].object
    desk.lower()
    assert names(desk) == ["cup"]
    assert [each.object for each in desk.memory.vocabulary().sightings] == [cup]


def test_a_resumed_row_and_its_live_thing_share_one_lesson(desk):
    showing = resumed(desk)
    desk.do(do.TeachHistory(showings=[1], name="cup"))
    assert desk.name("bowl", showing).changes[-1].replaced
    assert list(desk.objects()) == ["mug", "bowl"] and names(desk) == ["bowl"]


def test_a_row_with_a_lesson_is_not_resumed(desk):
    lesson = desk.name("mug", resumed(desk)).changes[-1].lesson
    desk.lay()
    desk.lay(track_of(3, "found", "mug"))
    assert [each.lesson for each in desk.history()] == [None, lesson]


@pytest.mark.parametrize("is_saved", [False, True])
def test_an_erased_lesson_takes_its_views_along_and_the_last_one_all_rows(desk, is_saved):
    first = desk.teach("diary").lesson
    desk.pass_by("diary")
    second = desk.name("diary", desk.pass_by("diary", range(200, 212))).changes[-1].lesson
    if is_saved:
        desk.history()
    desk.do(do.Undo(lesson=second))
    assert sum(bool(each.picture) for each in desk.history()) == 1
    desk.pass_by("diary")
    desk.do(do.Undo(lesson=first))
    assert desk.history() == [] and desk.tables("cutouts") == [[]]


def test_no_part_of_a_name_becomes_a_formula(desk):
    desk.pass_by("box")
    desk.do(do.TeachHistory(showings=[desk.history()[0].id], name="=x;=1+1; @a-b;c"))
    assert ",'=x;'=1+1; '@a-b;c," in history_csv(desk.history())


def test_rows_follow_rename_merge_undo_and_forget(desk):
    cup, mug = desk.teach("cup").object, desk.teach("mug").object
    for thing in ("cup", "mug", "box"):
        desk.pass_by(thing)
    desk.do(do.Rename(object=mug, name="beaker"))
    assert names(desk) == [None, "beaker", "cup"]
    desk.do(do.Rename(object=mug, name="cup"))
    assert names(desk, name="cup") == ["cup", "cup"]
    desk.do(do.UndoLast())
    assert names(desk) == [None, "beaker", "cup"]
    desk.do(do.Forget(object=cup))
    assert names(desk) == [None, "beaker"]
    assert {guess.name for each in desk.history() for guess in each.guesses} == {"beaker"}
    desk.teach("cup")
    desk.do(do.Rename(object=mug, name="cup"))
    desk.do(do.Forget(object=desk.objects()["cup"].id))
    assert names(desk) == [None] and b"beaker" not in desk.on_disk()


def test_a_forgotten_thing_that_is_still_in_view_is_not_noted_again(desk):
    desk.show("diary")
    diary = desk.name("diary").changes[-1].object
    assert names(desk) == ["diary"]
    desk.do(do.Forget(object=diary))
    desk.show("diary")
    assert desk.history() == []
    desk.name("book")
    desk.show("diary")
    assert names(desk) == ["book"]


@pytest.mark.parametrize("how", ["clear", "turn off"])
def test_it_is_erased_whole_and_the_lessons_stay(desk, how):
    desk.teach("cup")
    desk.pass_by("cup")
    jpeg = desk.do(do.ReadCutout(showing=desk.history()[0].id)).picture
    desk.pass_by("box")
    if how == "clear":
        desk.do(do.ClearHistory())
    else:
        reopen(desk, sightings=False)
        desk.pass_by("cup")
    assert desk.memory.vocabulary().sightings == [] and list(desk.objects()) == ["cup"]
    desk.restart()
    assert desk.history() == [] and jpeg[-300:] not in desk.on_disk()


def test_old_rows_go_but_for_each_last_sighting(desk):
    cup = desk.teach("cup").object
    for thing in ("cup", "cup", "box"):
        desk.pass_by(thing)
    last = desk.history()[1]
    reopen(desk, history={"days": 30})
    with later(days=29):
        reopen(desk)  # a command that was not given the system's settings
        assert len(desk.history()) == 3
    with later(days=31):
        desk.memory.tidy()
    assert desk.history() == [last]
    assert is_picture_of("cup", desk.do(do.ReadSighting(object=cup)).picture)


def test_the_oldest_pictures_and_then_rows_make_room(desk):
    desk.teach("cup")
    desk.pass_by("cup")
    desk.history()
    store, before = desk.memory._store, (desk.data / DATABASE).stat().st_size
    with store.database.transaction():
        for number in range(1200):
            view = pictured("box").model_copy(update={"picture": os.urandom(9000)})
            views = [view] * (number > 1000)
            store.history.write(Row(f"{number:032}", "main", 10 + number // 2, 9999), views)
    reopen(desk, history={"megabytes": 1})
    assert (desk.data / DATABASE).stat().st_size - before <= 1e6
    with patch("showtell_common.history.MAX_PAGE", 99):
        rows = list(read_history(SimpleNamespace(ask=desk.do), do.ListHistory(), None))
    assert len({each.id for each in rows}) == len(rows) == 625
    assert [bool(rows[at].picture) for at in (0, 300, -1)] == [True, False, True]
    assert "no views" in desk.do(do.TeachHistory(showings=[rows[300].id], name="box")).sentence


def test_what_a_full_disk_refuses_is_saved_later(desk):
    cup = desk.teach("cup").object
    database = desk.memory._store.database
    database.run(f"PRAGMA max_page_count = {database.value('PRAGMA page_count')}")
    desk.pass_by("cup")
    desk.memory.tidy()
    assert desk.history() == [] and desk.memory.vocabulary().sightings[0].object == cup
    assert desk.show("cup").name == "cup"
    database.run("PRAGMA max_page_count = 100000")
    desk.teach("box")
    assert names(desk) == ["cup", "cup"]


def test_one_action_names_a_group_and_one_undo_reverses_it(desk):
    desk.teach("cup")
    for take, thing in enumerate(["box", "pen", "cup", "box"]):
        desk.pass_by(thing, range(20 * take, 20 * take + 12))
    boxes, pens = before = groups(desk)
    assert (len(boxes), len(pens)) == (2, 1) and desk.recognize("box").name is None
    changes = desk.do(do.TeachHistory(showings=boxes, name="box")).changes
    assert [each.views for each in changes] == [8, 8] and desk.recognize("box").name == "box"
    assert names(desk) == ["box", "cup", None, "box"] and groups(desk) == [pens]
    assert len(desk.memory.vocabulary().sightings) == 2
    assert desk.do(do.TeachHistory(showings=boxes[:1], name="box")).changes[0].repeated
    desk.do(do.Dismiss(showings=pens))
    assert groups(desk) == [] and len(desk.history()) == 4
    desk.do(do.UndoLast())
    assert groups(desk) == [pens] and "box" in desk.objects()
    desk.do(do.UndoLast())
    assert groups(desk) == before and list(desk.objects()) == ["cup"]


def test_a_group_is_guessed_by_todays_lessons(desk):
    desk.pass_by("box")
    desk.teach("box")
    (group,) = desk.do(do.ListReview()).groups
    assert group.showings[0].guesses == [] and group.guesses[0].name == "box"


def test_a_showing_never_gets_two_names_and_a_bad_request_stores_nothing(desk):
    showing = desk.pass_by("box")
    (row,) = desk.history()
    assert desk.do(do.TeachHistory(showings=[row.id, 99], name="box")).reason == "missing"
    assert desk.do(do.TeachHistory(showings=[row.id], name=" ")).reason == "invalid"
    assert desk.objects() == {}
    desk.do(do.TeachHistory(showings=[row.id], name="bx"))
    desk.do(do.TeachHistory(showings=[row.id], name="crate"))
    assert names(desk) == list(desk.objects()) == ["crate"]
    desk.name("box", showing)
    assert names(desk) == list(desk.objects()) == ["box"]


def test_a_showing_from_before_new_features_gets_new_vectors(desk):
    desk.pass_by("box")
    desk.memory.close()
    with closing(sqlite3.connect(desk.data / DATABASE)) as database, database:
        database.execute("UPDATE cutouts SET space = 'deep-0'")
    desk.restart()
    (group,) = groups(desk)
    desk.do(do.TeachHistory(showings=group, name="box"))
    views = desk.memory.embedding.batch(32)
    assert len(views) == 8 and all(is_picture_of("box", e.picture) for e in views.values())
    desk.memory.embedding.take({view: pictured("box", view).vector for view in views})
    desk.memory.consolidate()
    assert desk.recognize("box").name == "box" and desk.memory.embedding is None
