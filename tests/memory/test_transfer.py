"""Export and import beside a memory that is in use, with made-up views."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from showtell_common.bus.remote import ask_through
from showtell_common.errors import ShowtellError
from showtell_memory.backup import exporting, salvage
from showtell_memory.backup.archive import open_archive
from showtell_memory.backup.manifest import ViewEntry
from showtell_memory.backup.staging import import_archive
from showtell_memory.storage.schema import DATABASE
from showtell_proto.commands import AddCategory, DescribeObject, Forget, Label, Rename, UndoLast
from showtell_proto.requests import new_id
from showtell_proto.work import Pictures
from showtell_vision.features.deep import DEEP
from tests.memory.made_up import detection_of


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "backup.zip"


def take_over(desk, exported, progress=iter):
    """Every picture is a cup's."""
    cup = detection_of("cup")
    pictures = Pictures(picture=cup.picture, mask=cup.mask)
    archive = SimpleNamespace(manifest=exported.manifest, pictures=lambda view: pictures)

    def embed(space, batch):
        return [cup.vector] * len(batch)

    memory = SimpleNamespace(ask=lambda order: ask_through(desk.do, order))
    import_archive(archive, desk.data, memory, DEEP.name, embed, progress)


def view_ids(desk, taught):
    return [view.id for view in desk.do(DescribeObject(object=taught.object)).details.stored]


def test_a_backslash_in_a_name_spoils_no_backup(desk, backup):
    desk.teach(r"caf\u00e9")
    exporting.export(desk.data, backup)
    with open_archive(backup) as archive:
        assert archive.manifest.log[0].name == r"caf\u00e9"


def test_a_station_does_not_undo_an_import(new_desk, backup):
    source, desk = new_desk(), new_desk()
    for each, name in ((source, "cup"), (desk, "pen")):
        each.show(name)
        each.name(name)
    take_over(desk, exporting.export(source.data, backup))
    assert "an import" in desk.do(UndoLast(station="main")).sentence
    assert list(desk.objects()) == ["pen", "cup"]


def test_an_import_is_undone_and_so_is_what_came_before(new_desk, backup):
    source, desk = new_desk(), new_desk()
    source.teach("cup")
    source.teach("key")
    source.do(AddCategory(facet="feel", category="soft"))
    source.do(Label(station="main", showing=source.show("mug").showing, categories=["soft"]))
    desk.do(Rename(object=desk.teach("pen").object, name="cup"))
    tables = "objects", "lessons", "views", "vectors", "categories"
    before = desk.tables(*tables), desk.objects(), desk.memory.vocabulary().facets
    take_over(desk, exporting.export(source.data, backup))
    assert list(desk.objects()) == ["cup", "key"]
    assert desk.do(UndoLast()).changes[0].undone == "import"
    assert (desk.tables(*tables), desk.objects(), desk.memory.vocabulary().facets) == before
    desk.do(UndoLast())
    assert list(desk.objects()) == ["pen"]


def test_a_merge_can_be_undone_after_an_earlier_backup_has_failed_to_part_it(desk, backup):
    desk.teach("cup")
    mug = desk.teach("mug")
    earlier, before = exporting.export(desk.data, backup), desk.objects()
    desk.do(Rename(object=mug.object, name="cup"))
    take_over(desk, earlier)
    assert desk.do(UndoLast()).changes[0].undone == "merge"
    assert desk.objects() == before


def test_a_restore_does_not_reuse_the_ids_of_erased_views(new_desk, backup):
    source, restored = new_desk(), new_desk()
    source.teach("cup")
    gone = source.teach("gone")
    erased = view_ids(source, gone)
    source.do(Forget(object=gone.object))
    take_over(restored, exporting.export(source.data, backup))
    assert min(view_ids(restored, restored.teach("pen"))) > max(erased)


def test_memory_can_write_while_the_manifest_is_built(desk, backup, monkeypatch):
    def entry_beside_a_writer(**fields):
        with closing(sqlite3.connect(desk.data / DATABASE, timeout=0)) as writer:
            writer.execute("BEGIN EXCLUSIVE")
        return ViewEntry(**fields)

    desk.teach("cup")
    monkeypatch.setattr(salvage, "ViewEntry", entry_beside_a_writer)
    assert len(exporting.export(desk.data, backup).manifest.views) == 5


def test_forgetting_interrupts_an_import_under_way(desk, backup):
    cup = desk.teach("cup")

    def forget_meanwhile(batches):
        desk.do(Forget(object=cup.object))
        return batches

    with pytest.raises(ShowtellError, match="was interrupted"):
        take_over(desk, exporting.export(desk.data, backup), forget_meanwhile)
    assert b"picture of cup" not in desk.on_disk()


def test_an_import_file_that_windows_holds_open_does_not_stop_forgetting(desk, monkeypatch):
    def refuse(path, missing_ok=False):
        raise PermissionError(path)

    cup = desk.teach("cup")
    shutil.copyfile(desk.data / DATABASE, desk.data / f"import-{new_id()}.sqlite")
    monkeypatch.setattr(Path, "unlink", refuse)
    assert desk.do(Forget(object=cup.object)).changes[0].action == "forget"
