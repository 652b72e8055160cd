import json
import shutil
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import cv2
import numpy as np
import pytest

from showtell.cli.backup import export, import_
from showtell.runtime.session import Local, open_session, settle_features
from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.imaging.codecs import decode_view, encode_jpeg, encode_mask
from showtell_memory.storage.schema import DATABASE
from showtell_proto import commands
from showtell_proto.sight import Footage, ObjectSize, Place
from showtell_proto.work import Pictures
from showtell_vision.features.deep import DEEP
from tests import scenes
from tests.memory.made_up import Desk, tables
from tests.memory.services import running, wait_until_consolidated
from tests.running import one_sentence, showtell

pytestmark = pytest.mark.slow
CUP, BOX, OTHER = scenes.NAMES[:3]
ODD = "../<Müsli> 茶碗."
QUERIES = (commands.ListObjects, commands.ListLessons, commands.ReadLog, commands.ListCategories)


@pytest.fixture(scope="module")
def source(tmp_path_factory, filmed):
    desk = Desk(tmp_path_factory.mktemp("source"))
    desk.teach(CUP, filmed(CUP))
    desk.do(commands.AddCategory(facet="feel", category="soft"))
    for detection in filmed(BOX).detections:
        desk.send(detection)
    desk.do(commands.Label(station="main", showing=desk.percept().showing, categories=["soft"]))
    desk.name(ODD)
    desk.do(commands.Forget(object=desk.teach("gone", filmed(CUP, take=1)).object))
    desk.memory.close()
    return desk.data


@pytest.fixture(scope="module")
def backup(source, tmp_path_factory):
    file = tmp_path_factory.mktemp("backup") / "backup.zip"
    export(file, data=source)
    return file


@pytest.fixture
def everything(filmed):
    def read(data):
        orders = [kind() for kind in QUERIES]
        orders += [commands.Recognize(footage=filmed(name)) for name in (CUP, BOX, OTHER)]
        with open_session(Settings(data=data)) as session:
            return [session.ask(order) for order in orders]

    return read


def test_the_round_trip_gives_the_same_memory(source, backup, tmp_path, everything, filmed):
    showtell("import", backup, "--data", tmp_path)
    assert everything(tmp_path) == everything(source)
    with open_session(Settings(data=tmp_path)) as session:
        (new,) = session.ask(commands.TeachFootage(name="new", footage=filmed(OTHER))).changes
    assert (new.object, new.lesson) == (4, 5)  # not the ids of what was forgotten


def test_sizes_are_kept_and_only_a_restore_keeps_their_station(new_desk, filmed, tmp_path):
    place = Place(aspect=1.5, colours="80" * 48, row=0.5, is_fixed=True, station="main")
    size = ObjectSize(length=0.2, root_area=0.1, place=place)
    views = [filmed(CUP).detections[0].model_copy(update={"size": size})]
    first, empty, used = new_desk(), new_desk(), new_desk()
    first.teach(CUP, Footage(frames=1, detections=views))
    used.teach("pen")
    export(tmp_path / "backup.zip", data=first.data)
    for desk, station in ((empty, "main"), (used, None)):
        desk.memory.close()
        import_(tmp_path / "backup.zip", data=desk.data)
        (((_, stored),),) = desk.tables("sizes")
        kept = ObjectSize.model_validate_json(stored)
        assert (kept.length, kept.place) == (0.2, place.model_copy(update={"station": station}))


def test_both_work_while_the_system_runs(source, tmp_path, everything, models):
    file, first, second = tmp_path / "backup.zip", tmp_path / "first", tmp_path / "second"
    shutil.copytree(source, first)
    with running(Settings(data=first, models=models)):
        export(file, data=first)
    with running(Settings(data=second, models=models)):
        import_(file, data=second)
        with open_session(Settings(data=second)) as session:
            wait_until_consolidated(session)
        assert everything(second) == everything(source)
    assert not list(second.glob("import*"))


def test_the_zip_has_ordinary_pictures_in_named_folders(backup):
    with ZipFile(backup) as packed:
        pictures = [name for name in packed.namelist() if name.startswith("objects/")]
        assert {name.split("/")[1] for name in pictures} == {CUP, "-.--Müsli- 茶碗-"}
        assert cv2.imdecode(np.frombuffer(packed.read(pictures[0]), np.uint8), 1) is not None


def test_an_import_adds_to_a_memory_once(backup, desk, filmed, monkeypatch):
    desk.teach(OTHER, filmed(OTHER))
    desk.teach(CUP.upper(), filmed(CUP, take=1))
    desk.memory.close()
    import_(backup, data=desk.data)
    monkeypatch.setattr(Local, "embed", lambda *_: pytest.fail("It has all these pictures."))
    import_(backup, data=desk.data)
    desk.restart()
    lessons = desk.do(commands.ListLessons()).lessons
    assert [each.name for each in lessons] == [OTHER, CUP.upper(), CUP.upper(), None, ODD]
    verdict = desk.verdict(filmed(BOX))
    assert (verdict.name, verdict.categories[-1]) == (ODD, "soft")


def test_an_import_restores_a_name_that_was_undone_beside_its_label(source, backup, tmp_path):
    desk = Desk(shutil.copytree(source, tmp_path / "data"))
    (named,) = [each for each in desk.do(commands.ListLessons()).lessons if each.name == ODD]
    desk.do(commands.Undo(lesson=named.id))
    desk.memory.close()
    import_(backup, data=desk.data)
    assert ODD in showtell("objects", "--data", desk.data).stdout


def test_an_export_overwrites_nothing_unasked(source, backup):
    assert "exists already" in one_sentence("export", backup, "--data", source)


def edited(change):
    def spoil(files):
        manifest = json.loads(files["manifest.json"])
        change(manifest)
        files["manifest.json"] = json.dumps(manifest).encode()

    return spoil


def replaced(ending, content):
    return lambda files: files.update({max(n for n in files if n.endswith(ending)): content})


def spoiled(backup, spoil, tmp_path):
    with ZipFile(backup) as packed:
        files = {name: packed.read(name) for name in packed.namelist()}
    spoil(files)
    with ZipFile(tmp_path / "bad.zip", "w", ZIP_DEFLATED, compresslevel=1) as packed:
        for name, content in files.items():
            packed.writestr(f"zipped again/{name}", content)
    return tmp_path / "bad.zip"


def encoded(kind, side):
    return cv2.imencode(kind, np.zeros((side, side), np.uint8))[1].tobytes()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda files: files.pop("manifest.json"), "no manifest"),
        (replaced(".json", b"[" * 100_000), "not valid"),
        (edited(lambda m: m.update(showtell=4)), "newer showtell"),
        (edited(lambda m: m["objects"][0].update(name="")), "name is empty"),
        (edited(lambda m: m["objects"][0].update(name=ODD)), "one name"),
        (edited(lambda m: m["objects"][0].update(id=2**63)), "not valid at objects.0.id"),
        (edited(lambda m: m["lessons"][0].update(object=99)), "object that is listed"),
        (edited(lambda m: m["views"][0].update(lesson=99)), "no lesson"),
        (lambda files: [files.pop(n) for n in list(files) if n.endswith(".png")], "No picture"),
        (edited(lambda m: m["log"][0].update(name="\x1b[2J")), "impossible entry"),
        (replaced(".jpg", bytes(50_000_000)), "unpacks to far more"),
    ],
)
def test_a_bad_zip_changes_nothing(backup, desk, tmp_path, spoil, cause):
    desk.teach("pen")
    desk.memory.consolidate()
    desk.memory.close()
    before = desk.on_disk()
    with pytest.raises(ShowtellError, match=cause):
        import_(spoiled(backup, spoil, tmp_path), data=desk.data)
    assert desk.on_disk() == before


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (edited(lambda m: m["views"][0].update(picture="../../x.jpg")), "x.jpg' is missing"),
        (replaced(".jpg", b"no picture"), "jpg' is no JPEG"),
        (replaced(".png", encoded(".png", 5000)), "png' is no PNG of at most"),
        (replaced(".png", encoded(".png", 10)), "does not fit its mask"),
    ],
)
def test_one_bad_picture_is_named_and_the_rest_imported(
    source, backup, tmp_path, capsys, spoil, cause
):
    import_(spoiled(backup, spoil, tmp_path), data=tmp_path / "data")
    assert cause in capsys.readouterr().err
    assert len(pictures_in(tmp_path / "data")) == len(pictures_in(source)) - 1


def pictures_in(data):
    (views,) = tables(data / DATABASE, "views")
    return [view[3:] for view in views]


def test_pictures_of_both_sizes_make_the_round_trip(desk, tmp_path, filmed):
    first = filmed(CUP).detections[0]
    for side in (160, 256):
        picture, mask = (
            cv2.resize(e, (side, side)) for e in decode_view(first.picture, first.mask)
        )
        view = first.model_copy(update={"picture": encode_jpeg(picture), "mask": encode_mask(mask)})
        desk.teach(f"cup {side}", Footage(frames=1, detections=[view]))
    export(tmp_path / "backup.zip", data=desk.data)
    import_(tmp_path / "backup.zip", data=tmp_path / "new")
    assert pictures_in(tmp_path / "new") == pictures_in(desk.data)


def overwrite_a_picture(content):
    at = content.index(b"JFIF") - 6
    return content[:at] + bytes(100) + content[at + 100 :]


def overwrite_a_page(content):
    at = content.index(b"JFIF", len(content) // 2) // 4096 * 4096
    return content[:at] + b"\xff" * 4096 + content[at + 4096 :]


@pytest.mark.parametrize(
    "damage", [overwrite_a_picture, overwrite_a_page, lambda whole: whole[: len(whole) * 2 // 3]]
)
def test_what_can_be_read_of_a_damaged_database_is_saved(source, tmp_path, capsys, damage):
    (tmp_path / DATABASE).write_bytes(damage((source / DATABASE).read_bytes()))
    export(tmp_path / "saved.zip", data=tmp_path)
    assert "damaged" in capsys.readouterr().err
    import_(tmp_path / "saved.zip", data=tmp_path / "new")
    saved, whole = pictures_in(tmp_path / "new"), pictures_in(source)
    assert set(saved) <= set(whole) and len(whole) / 3 < len(saved) < len(whole)


@pytest.mark.parametrize("content", [b"", b"not a database" * 100])
def test_an_import_sets_a_damaged_database_aside(source, backup, tmp_path, capsys, content):
    (tmp_path / DATABASE).write_bytes(content)
    with pytest.raises(ShowtellError, match="damaged"):
        export(tmp_path / "saved.zip", data=tmp_path)
    import_(backup, data=tmp_path)
    (kept,) = tmp_path.glob(f"damaged-*/{DATABASE}")
    assert kept.read_bytes() == content and str(kept.parent) in capsys.readouterr().err
    assert pictures_in(tmp_path) == pictures_in(source)


def test_an_export_writes_nothing_to_the_data_folder(source, tmp_path):
    data = tmp_path / "data"
    data.mkdir()
    Path(shutil.copy(source / DATABASE, data)).chmod(0o400)
    data.chmod(0o500)
    before = data.stat().st_mtime_ns
    export(tmp_path / "backup.zip", data=data)
    assert data.stat().st_mtime_ns == before and (tmp_path / "backup.zip").exists()
    data.chmod(0o700)


def test_a_zip_that_was_cut_short_is_refused(backup, tmp_path):
    (tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:5000])
    with pytest.raises(ShowtellError, match="damaged"):
        import_(tmp_path / "cut.zip", data=tmp_path / "data")
    assert not (tmp_path / "data").exists()


def test_a_database_of_format_1_opens(tmp_path, filmed):
    shutil.copy(Path(__file__).with_name("format-1.sqlite"), tmp_path / DATABASE)
    with open_session(Settings(data=tmp_path)) as session:
        settle_features(session, None)
        known, lessons, log, facets = (session.ask(kind()) for kind in QUERIES)
        cover = session.ask(commands.ReadView(view=known.objects[0].cover))
        (vector,) = session.embed(DEEP.name, [Pictures(picture=cover.picture, mask=cover.mask)])
        detection = filmed(CUP).detections[0].model_copy(update={"vector": vector})
        footage = commands.Footage(frames=1, detections=[detection])
        assert session.ask(commands.Recognize(footage=footage)).verdict.name == "red cup"
    assert [each.categories for each in known.objects] == [["red", "cup"], ["soft"]]
    assert [each.name for each in lessons.lessons] == ["red cup", "Müsli", None]
    assert [each.action for each in log.changes] == ["label", "add_category", "teach", "teach"]
    assert facets.facets["feel"] == ["soft"]
