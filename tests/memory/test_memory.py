import sqlite3
import tempfile
from contextlib import closing
from dataclasses import replace

import pytest

from showtell_common.errors import ShowtellError
from showtell_memory import edits
from showtell_memory.memory import MemoryCore
from showtell_memory.showings.sensory import CAPACITY
from showtell_memory.storage.lock import FolderLock
from showtell_memory.storage.schema import DATABASE
from showtell_proto.commands import Forget, ListLessons, ReadLog, Rename, TeachFootage, Undo
from tests.memory.made_up import SPACES, detection_of, footage_of, sides


def teach(desk, name, thing=None, numbers=range(5)):
    (change,) = desk.do(TeachFootage(name=name, footage=footage_of(thing or name, numbers))).changes
    return change


def test_what_was_taught_is_known_after_a_restart(desk):
    teach(desk, "cup")
    teach(desk, "pen")
    desk.restart()
    assert [desk.recognize(thing).name for thing in ("cup", "pen", "key")] == ["cup", "pen", None]
    assert desk.recognize("key").state == "unknown"


def test_an_object_held_still_adds_one_view(desk):
    assert desk.show("cup", [0] * 50).sensory == 1
    desk.name("cup")
    desk.show("cup", [0] * 50)
    assert desk.objects()["cup"].views == 1


def test_an_object_left_in_view_fills_nothing(desk):
    desk.show("cup")
    desk.name("cup")
    percept = desk.show("cup", range(10, CAPACITY + 50))
    assert (percept.sensory, percept.stored, percept.learning) == (CAPACITY, CAPACITY, False)
    assert percept.name == "cup"


def test_a_lesson_ends_after_two_minutes(desk):
    desk.show("cup", [0] * 5)
    desk.name("cup")
    desk.show("cup", [0] * 1210)
    desk.show("cup", range(1, 20))
    assert desk.stored() == {"cup": sides("cup", [0])}


def test_no_picture_is_erased_to_make_room(desk, monkeypatch):
    monkeypatch.setattr(edits, "MAX_OBJECT_VIEWS", 20)
    teach(desk, "cup")
    mug = teach(desk, "mug", numbers=range(16))
    before = desk.stored()
    too_long = TeachFootage(name="cup", footage=footage_of("pen", range(16)))
    for order in (too_long, Rename(object=mug.object, name="cup")):
        assert desk.do(order).reason == "too_large"
    assert desk.stored() == before
    desk.show("cup", range(10, 20))
    desk.name("cup")
    assert not desk.show("cup", range(20, 40)).learning
    assert desk.stored()["cup"] == before["cup"] | sides("cup", range(10, 25))


def test_footage_that_is_sent_again_is_stored_once(desk):
    first, again = teach(desk, "cup"), teach(desk, "Cup", "cup")
    assert (again.lesson, again.views, again.repeated) == (first.lesson, 5, True)
    assert teach(desk, "mug", "cup").lesson != first.lesson
    assert [lesson.name for lesson in desk.do(ListLessons()).lessons] == ["cup", "mug"]


def test_a_second_name_for_a_showing_says_which_lesson_it_replaced(desk):
    desk.show("cup")
    first, second = desk.name("cap").changes[-1], desk.name("cup").changes[-1]
    assert (second.replaced, second.former) == (first.lesson, "cap")


def test_any_lesson_can_be_undone_and_the_others_stay_whole(desk):
    first = teach(desk, "cup", numbers=range(5))
    second = teach(desk, "cup", numbers=range(3, 8))
    assert desk.objects()["cup"].views == 10
    desk.do(Undo(lesson=first.lesson))
    assert desk.objects()["cup"].views == 5
    desk.do(Undo(lesson=second.lesson))
    assert desk.objects() == {}


def test_renaming_onto_another_name_merges_even_during_a_lesson(desk):
    cup = teach(desk, "cup")
    desk.show("mug")
    (mug,) = desk.name("mug").changes
    (merge,) = desk.do(Rename(object=mug.object, name=" CUP")).changes
    assert (merge.action, merge.object, merge.former) == ("merge", cup.object, "mug")
    assert desk.show("mug", range(10, 20)).name == "cup"
    assert desk.stored()["cup"] > sides("cup", range(5)) | sides("mug", range(12))


def test_a_repeated_command_acts_once_and_an_id_is_never_reused(desk):
    order = TeachFootage(name="cup", footage=footage_of("cup"))
    first = desk.do(order, id="once")
    assert desk.do(order, id="once") == first
    desk.do(Forget(object=first.changes[0].object))
    assert desk.do(order, id="once").changes[0].lesson == first.changes[0].lesson
    teach(desk, "pen")
    assert desk.do(Forget(object=first.changes[0].object)).reason == "missing"
    assert list(desk.objects()) == ["pen"]


def test_every_change_is_logged_with_its_source(desk):
    cup = teach(desk, "cup")
    desk.do(Rename(object=cup.object, name="mug"))
    desk.do(Undo(lesson=teach(desk, "pen").lesson))
    desk.do(Forget(object=cup.object))
    log = desk.do(ReadLog()).changes
    assert [change.action for change in log] == ["forget", "undo", "teach", "rename", "teach"]
    assert {change.source for change in log} == {"test"}


def test_forgotten_pictures_are_in_no_file(desk):
    secret = teach(desk, "diary", numbers=range(40))
    teach(desk, "cup")
    assert b"picture of diary" in desk.on_disk()
    desk.do(Forget(object=secret.object))
    assert b"picture of diary" not in desk.on_disk()
    assert b"picture of cup" in desk.on_disk()


def test_a_forgotten_object_leaves_none_of_its_names(desk, caplog):
    caplog.set_level("INFO")
    desk.teach("pen")
    desk.show("a")
    desk.name("dairy")
    first = desk.name("diary").changes[-1]
    second = teach(desk, "journal", "b")
    desk.do(Rename(object=second.object, name="notebook"))
    desk.do(Rename(object=second.object, name="diary"))
    desk.do(Rename(object=first.object, name="purple logbook"))
    assert desk.do(Forget(object=first.object)).changes[0].name == "purple logbook"
    for name in ("dairy", "diary", "journal", "notebook", "logbook", "purple"):
        assert name.encode() not in desk.on_disk()
        assert name not in caplog.text
    log = desk.do(ReadLog()).changes
    assert [change.name for change in log] == [None] * 8 + ["pen"]
    assert len([line for line in caplog.messages if line.startswith("Changed memory")]) == len(log)


def test_forgetting_sweeps_away_the_scratch_folder_of_a_killed_command(desk, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    leftover = tmp_path / ".showtell-draft-killed"
    leftover.mkdir()
    desk.do(Forget(object=teach(desk, "cup").object))
    assert not leftover.exists()


def test_a_view_of_another_feature_space_is_refused(desk):
    with pytest.raises(ShowtellError, match="space other-1"):
        desk.send(detection_of("cup").model_copy(update={"space": "other-1"}))


def spoil_header(path):
    path.write_bytes(b"not a database" * 100)


def spoil_pages(path):
    whole = path.read_bytes()
    path.write_bytes(whole[:8192] + b"\xff" * (len(whole) - 8192))


def cut_short(path):
    path.write_bytes(path.read_bytes()[:20_000])


def from_the_future(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (spoil_header, "damaged"),
        (spoil_pages, "damaged"),
        (cut_short, "damaged"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (from_the_future, "newer showtell"),
    ],
)
def test_a_database_that_cannot_be_read_is_left_untouched(desk, spoil, cause):
    teach(desk, "cup")
    desk.memory.close()
    path = desk.data / DATABASE
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(ShowtellError, match=cause):
        MemoryCore(desk.data, SPACES)
    assert path.read_bytes() == before


def test_a_folder_has_one_memory(tmp_path):
    first = FolderLock(tmp_path)
    first.take()
    with pytest.raises(ShowtellError, match="in use"):
        FolderLock(tmp_path).take()
    first.release()


def test_features_that_are_gone_are_named_and_can_be_left(new_desk):
    desk = new_desk(space=replace(SPACES["deep"], kind="own"))
    desk.memory.close()
    with pytest.raises(ShowtellError, match="no features called “own”"):
        MemoryCore(desk.data, SPACES)
    desk.memory = MemoryCore(desk.data, SPACES, rescue="deep")
    assert desk.teach("cup").views == 5
