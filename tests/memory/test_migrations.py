"""What users stored with an earlier release opens whole."""

import json
import shutil
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

import showtell
from showtell.cli.backup import export, import_
from showtell_memory.storage.migrations import FORMAT
from showtell_memory.storage.schema import DATABASE, open_database
from showtell_proto.commands import DescribeObject, ReadLog, ReadSighting, Rename, UndoLast
from tests.memory.made_up import Desk, footage_of, tables

KEPT = "lessons", "views", "categories", "log"
KILLED = """
import os, sys
from pathlib import Path
from showtell_memory.storage.database import Database
from showtell_memory.storage.schema import open_database

def run(self, statement, *values, run=Database.run):
    run(self, "PRAGMA cache_size = 1")  # so that half-done work reaches the file
    rows = run(self, statement, *values)
    if statement.strip().startswith(sys.argv[2]):
        os._exit(9)
    return rows

Database.run = run
open_database(Path(sys.argv[1]))
"""


@pytest.fixture
def old(tmp_path):
    """Made by showtell 0.1 from simulator pictures. Never make it again: it stands for users'."""
    (tmp_path / "old").mkdir()
    return shutil.copyfile(Path(__file__).with_name("format-1.sqlite"), tmp_path / "old" / DATABASE)


def run(path, statement, *values):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement, values).fetchall()


def rename_in_format_1(path, *names):
    for number, name in enumerate(names, 1):
        key = name.casefold().replace(" ", "")
        run(path, "UPDATE objects SET name = ?, key = ? WHERE id = ?", name, key, number)


def test_every_lesson_picture_and_log_entry_stays(old, desk):
    before = tables(old, *KEPT, "vectors")
    open_database(old).close()
    assert tables(old, *KEPT, "vectors") == before
    assert run(old, "PRAGMA user_version") == [(FORMAT,)]
    schema = "SELECT sql FROM sqlite_master ORDER BY name"
    assert run(old, schema) == run(desk.data / DATABASE, schema)


def test_a_command_from_before_the_upgrade_still_acts_once(old):
    sent = run(old, "SELECT command, outcome FROM commands")
    desk = Desk(old.parent)
    with closing(desk.memory):
        answers = [desk.do(UndoLast(), id=command).changes for command, _ in sent]
    dumped = [[each.model_dump(exclude_defaults=True) for each in changes] for changes in answers]
    assert sent and dumped == [json.loads(outcome)["changes"] for _, outcome in sent]


def test_names_that_became_equal_stay_two_objects_until_they_are_merged(old):
    rename_in_format_1(old, "Sam\u2019s mug", "Sam's \u202emug")
    before = tables(old, "lessons", "views")
    desk = Desk(old.parent)
    with closing(desk.memory):
        assert list(desk.objects()) == ["Sam\u2019s mug", "Sam's mug (2)"]
        assert desk.do(ReadLog()).changes[0].source == "upgrade"
        assert tables(old, "lessons", "views") == before
        assert desk.do(Rename(object=2, name="sam's mug")).changes[0].action == "merge"


def test_a_name_is_found_by_its_new_key(old):
    run(old, "UPDATE objects SET name = 'A pillar', key = 'pillar' WHERE id = 1")
    desk = Desk(old.parent)
    with closing(desk.memory):
        taught = [desk.teach(name, footage_of(name)).object for name in ("a Pillar", "pillar")]
    assert taught == [1, 3]


@pytest.mark.slow
@pytest.mark.parametrize("after", ["ALTER TABLE", "UPDATE objects", "PRAGMA user_version ="])
def test_a_kill_during_the_migration_loses_nothing(old, after):
    before = tables(old, *KEPT, "objects", "commands")
    assert subprocess.run([sys.executable, "-c", KILLED, old, after]).returncode == 9
    assert old.with_name(f"{DATABASE}-journal").exists()
    assert tables(old, *KEPT, "objects", "commands") == before
    assert run(old, "PRAGMA user_version") == [(1,)]
    open_database(old).close()
    assert tables(old, *KEPT) == before[: len(KEPT)]


@pytest.mark.slow
def test_an_upgrade_that_was_killed_before_its_vacuum_ended_is_finished_at_the_next_start(old):
    before = tables(old, *KEPT)
    assert subprocess.run([sys.executable, "-c", KILLED, old, "PRAGMA auto_vacuum ="]).returncode
    assert (run(old, "PRAGMA user_version"), run(old, "PRAGMA auto_vacuum")) == (
        [(FORMAT,)],
        [(0,)],
    )
    open_database(old).close()
    assert run(old, "PRAGMA auto_vacuum") == [(1,)] and tables(old, *KEPT) == before


def format_1_backup(path, file):
    """Laid out as the first release wrote it."""
    objects, lessons, views, categories, log = tables(path, "objects", *KEPT)
    fields = "id", "object", "time", "station", "showing", "categories", "also", "recognised"
    manifest = {
        "showtell": 1,
        "features": "deep",
        "categories": [row[1:] for row in categories],
        "objects": [{"id": number, "name": name} for number, name, _ in objects],
        "lessons": [
            dict(zip(fields, row, strict=True)) | {"categories": json.loads(row[5] or "null")}
            for row in lessons
        ],
        "views": [
            {"id": n, "lesson": lesson, "time": time, "picture": f"{n}.jpg", "mask": f"{n}.png"}
            for n, lesson, time, _, _ in views
        ],
        "log": [json.loads(change) for _, change in log],
    }
    with ZipFile(file, "w") as packed:
        packed.writestr("manifest.json", json.dumps(manifest))
        for number, _, _, picture, mask in views:
            packed.writestr(f"{number}.jpg", picture)
            packed.writestr(f"{number}.png", mask)


@pytest.mark.slow
@pytest.mark.parametrize(
    "write", [format_1_backup, lambda old, file: export(file, data=old.parent)]
)
def test_a_backup_of_format_1_is_restored_whole(old, tmp_path, write):
    rename_in_format_1(old, "Sam\u2019s mug", "Sam's mug")
    write(old, tmp_path / "backup.zip")
    import_(tmp_path / "backup.zip", data=tmp_path / "new")
    assert tables(tmp_path / "new" / DATABASE, *KEPT) == tables(old, *KEPT)
    names = run(tmp_path / "new" / DATABASE, "SELECT name FROM objects ORDER BY id")
    assert names == [("Sam\u2019s mug",), ("Sam's mug (2)",)]


@pytest.mark.parametrize("number", [1, 2])
def test_a_memory_and_a_backup_of_real_footage_open_whole(footage, tmp_path, number):
    stored = footage / f"format-{number}"
    before = tables(copy_of(stored, tmp_path / "opened"), *KEPT)
    import_(stored / "backup.zip", data=tmp_path / "restored")
    sizes = json.loads((stored / "lessons.json").read_bytes())
    for data in (tmp_path / "opened", tmp_path / "restored"):
        with showtell.open(data) as memory:
            lessons, objects = memory.lessons(), memory.objects()
        assert Counter((each.name, each.views) for each in lessons) == Counter(map(tuple, sizes))
        assert tables(data / DATABASE, *KEPT) == before
        if number == 2:
            assert [each.categories for each in lessons if not each.name] == [["red"]]
            assert "red" in next(each for each in objects if each.name == "apple").categories


def test_format_2_keeps_its_sighting_and_its_undo_history(footage, tmp_path):
    (((apple, station, time, _, picture),),) = tables(
        copy_of(footage / "format-2", tmp_path / "data"), "sightings"
    )
    with showtell.open(tmp_path / "data") as memory:
        assert memory.undo().undone == "merge"
        sizes = {each.name: each.views for each in memory.objects()}
    assert sizes == {"apple": 44, "yellow banana": 41, "orange": 44, "ornage": 3}
    desk = Desk(tmp_path / "data")
    with closing(desk.memory):
        seen = desk.do(DescribeObject(object=apple)).details.last_seen
        assert (seen.station, seen.time, seen.box) == (station, time, (76, 79, 65, 71))
        assert desk.do(ReadSighting(object=apple)).picture == picture
        (row,) = desk.history()
        assert (row.name, row.station, row.end) == ("apple", station, time) and row.picture


def copy_of(stored, data):
    data.mkdir()
    return shutil.copyfile(stored / DATABASE, data / DATABASE)
