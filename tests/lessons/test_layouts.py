"""Which names and frames come out of folders, zips and uploads."""

import tempfile
import zipfile

import numpy as np
import pytest

from showtell_common.errors import ShowtellError
from showtell_common.media.lessons import open_lessons, tree
from tests import scenes

PICTURE = scenes.jpeg(np.full((16, 16, 3), 90, np.uint8))


def as_folder(root, entries):
    for entry in entries:
        (root / "in" / entry).parent.mkdir(parents=True, exist_ok=True)
        (root / "in" / entry).write_bytes(PICTURE)
    return {"paths": [root / "in"]}


def as_zip(root, entries, name="in.zip"):
    with zipfile.ZipFile(root / name, "w", zipfile.ZIP_DEFLATED) as packed:
        for entry in entries:
            packed.writestr(entry, PICTURE)
    return {"paths": [root / name]}


def as_zipped_folder(root, entries):
    return as_zip(root, [f"my things/{entry}" for entry in entries])


def as_upload(root, entries):
    sent_as = {root / f"{number}": f"my things/{entry}" for number, entry in enumerate(entries)}
    for path in sent_as:
        path.write_bytes(PICTURE)
    return {"paths": list(sent_as), "sent_as": sent_as}


def found(source, name=None):
    """The number of frames under each name, and the notes."""
    counts = {}
    with open_lessons(**source, name=name) as result:
        for lesson in result.lessons:
            counts[lesson.name] = counts.get(lesson.name, 0) + len(list(lesson.frames(pytest.fail)))
    return counts, " ".join(result.notes)


each_form = pytest.mark.parametrize("form", [as_folder, as_zipped_folder, as_upload])


@each_form
@pytest.mark.parametrize(
    ("entries", "counts", "note"),
    [
        ("cup/1.jpg cup/2.JPG cup/more/1.jpg pen.mp4", {"cup": 3, "pen": 1}, ""),
        ("Mu\u0308sli/1.jpg 3001/1.jpg $5/1.jpg", {"Müsli": 1, "3001": 1, "$5": 1}, ""),
        ("kiwi/2026/march/1.jpg kiwi/2026/april/1.jpg fig/1.jpg", {"kiwi": 2, "fig": 1}, ""),
        ("cup/1.jpg pen/1.jpg $RECYCLE.BIN/1.jpg __MACOSX/cup/._1.jpg", {"cup": 1, "pen": 1}, ""),
        ("train/fig/1.jpg valid/fig/1.jpg test/pear/1.jpg", {"fig": 1, "pear": 1}, "for testing"),
        ("fruit/Training/fig/1.jpg fruit/Test/fig/2.jpg", {"fig": 1}, "for testing"),
        ("train_set/fig/1.jpg val/fig/1.jpg extra/fig/1.jpg", {"fig": 1}, "extra"),
        ("train/fig/1.jpg test/1.jpg", {"fig": 1}, "test/1.jpg"),
        ("fig/train/1.jpg fig/test/1.jpg pear/train/1.jpg", {"fig": 2, "pear": 1}, ""),
        ("train/1.jpg train/take-2/1.jpg car/1.jpg", {"train": 2, "car": 1}, ""),
        ("fig/1.jpg test/1.jpg DCIM/100APPLE/1.jpg", {"fig": 1}, "not an object's name"),
        ("clip/1.jpg clip.mp4 pen/1.jpg", {"clip": 1, "pen": 1}, "clip.mp4"),
        ("images/fig/1.jpg images/pear/1.jpg", {"fig": 1, "pear": 1}, ""),
        ("cup.MOV ESP8266.MOV IMG_0001.MOV", {"cup": 1, "ESP8266": 1}, "IMG_0001.MOV"),
        ("top/1.jpg car/1.jpg", {"top": 1, "car": 1}, ""),
        ("cup/1.jpg _nothing/1.jpg", {"cup": 1}, "_nothing"),
        ("manifest.json Cup-!-0.jpg Cup-!-1.jpg Background-!-0.jpg", {"Cup": 2}, "Background"),
        ("cup-samples/0.jpg pen-samples/0.jpg", {"cup": 1, "pen": 1}, ""),
    ],
)
def test_the_names_in_a_layout(tmp_path, form, entries, counts, note):
    result, notes = found(form(tmp_path, entries.split()))
    assert result == counts
    assert note in notes if note else not notes


@each_form
@pytest.mark.parametrize(
    "entries",
    [
        ["IMG_0001.jpg", "IMG_0002.jpg"],
        ["IMG_0001.MOV", "IMG_E0002.MOV", "GX010034.MP4", "00003.MTS", "C0004.MP4", "2.mp4"],
        [
            "PXL_20260301_101500123.mp4",
            "WhatsApp Video 2026-03-01 at 10.15.00.mp4",
            "video (2).mp4",
        ],
        ["train/1.jpg", "valid/1.jpg", "test/1.jpg"],
        ["train/1.jpg"],
        ["front.mp4", "back.mp4", "left_side.mp4", "Top view/1.jpg"],
        ["2026/march/1.jpg", "2026-04-01/1.jpg", "New folder (2)/1.jpg", "take 1/1.jpg"],
    ],
)
def test_what_names_no_object_is_refused_until_a_name_is_given(tmp_path, form, entries):
    source = form(tmp_path, entries)
    with pytest.raises(ShowtellError, match="--name") as raised:
        found(source)
    assert raised.value.reason == "doubt"
    assert found(source, "mug")[0] == {"mug": len(entries)}


def test_a_train_that_may_be_a_part_of_a_data_set_is_refused(tmp_path):
    with pytest.raises(ShowtellError, match="an object or a data set's training part"):
        found(as_folder(tmp_path, ["train/fig/1.jpg", "other/fig/1.jpg"]))


def test_a_name_picks_one_class_of_a_data_set_and_never_mixes_them(tmp_path):
    source = as_folder(tmp_path, ["train/fig/1.jpg", "train/pear/1.jpg", "train/pear/2.jpg"])
    assert found(source, "Pear")[0] == {"Pear": 2}
    with pytest.raises(ShowtellError, match="fig, pear"):
        found(source, "plum")


@pytest.mark.parametrize(
    ("entries", "names"),
    [
        (["cup\\1.jpg", "pen\\2.jpg"], {"cup", "pen"}),
        (['3" nail.mp4', "why?/1.jpg"], {'3" nail', "why?"}),
        (["manifest.json", "AC/DC mug-!-0.jpg"], {"AC/DC mug"}),
        (["../1.jpg", "/cup.mp4", "pen/../../2.jpg"], {"cup"}),
    ],
)
def test_the_names_in_a_zip(tmp_path, entries, names):
    assert found(as_zip(tmp_path, entries))[0].keys() == names


def test_teachable_machines_zips_of_one_class(tmp_path):
    apple = as_zip(tmp_path, ["0.jpg", "1.jpg"], "apple-samples.zip")
    assert found(apple)[0] == {"apple": 2}
    assert found(apple, "Cox")[0] == {"Cox": 2}
    as_zip(tmp_path, ["0.jpg"], "red cup-samples (1).zip")
    as_zip(tmp_path, ["0.jpg"], "backup.zip")
    counts, notes = found({"paths": [tmp_path]})
    assert counts == {"apple": 2, "red cup": 1}
    assert "backup.zip" in notes


def test_a_zip_is_read_without_a_file_that_a_kill_could_leave(tmp_path, monkeypatch):
    video = scenes.encode_video(tmp_path / "a.mp4", [np.zeros((16, 16, 3), np.uint8)] * 3)
    with zipfile.ZipFile(tmp_path / "in.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.write(video, "cup.mp4")
        packed.writestr("pen/1.jpg", PICTURE)
        packed.writestr("pen/2.jpg", b"junk")
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    monkeypatch.setattr(tree, "IN_MEMORY_BYTES", 1)
    sent_as, broken, sources = {tmp_path / "in.zip": "mine.zip"}, [], []
    with open_lessons(list(sent_as), sent_as=sent_as) as result:
        for lesson in result.lessons:
            for frame in lesson.frames(broken.append):
                sources.append(frame.source)
                assert not list((tmp_path / "scratch").iterdir())
    assert sources == ["mine.zip/pen/1.jpg", None, None, None]
    assert [str(error) for error in broken] == ["mine.zip/pen/2.jpg is not a picture."]


@pytest.mark.parametrize("encoding", ["utf-8", "shift_jis"])
def test_unmarked_names_in_a_zip_are_utf_8_or_refused(tmp_path, encoding):
    name = "りんご".encode(encoding)
    source = as_zip(tmp_path, ["x" * len(name) + "/1.jpg", "cup/1.jpg"])
    (path,) = source["paths"]
    path.write_bytes(path.read_bytes().replace(b"x" * len(name) + b"/", name + b"/"))
    if encoding == "utf-8":
        assert found(source)[0].keys() == {"りんご", "cup"}
    else:
        with pytest.raises(ShowtellError, match="not UTF-8"):
            found(source)


def test_what_is_bad_or_past_a_limit_is_refused(tmp_path, monkeypatch):
    with pytest.raises(ShowtellError, match="no picture"):
        found(as_zip(tmp_path, ["notes.txt"]))
    with pytest.raises(ShowtellError, match="one object or several"):
        found(as_zip(tmp_path, ["all/cover.jpg", "all/cup/1.jpg"]))
    with pytest.raises(ShowtellError, match="longer than"):
        found(as_zip(tmp_path, ["a" * 300 + "/1.jpg", "b/1.jpg"]))
    with pytest.raises(ShowtellError, match="folders deep"):
        found(as_zip(tmp_path, ["a/" * 2000 + "1.jpg"]))
    with pytest.raises(ShowtellError, match="does not exist"):
        found({"paths": [tmp_path / "gone"]})
    monkeypatch.setattr(tree, "MAX_FILES", 1)
    for form in (as_zip, as_folder):
        with pytest.raises(ShowtellError, match="more than 1 files"):
            found(form(tmp_path, ["a/1.jpg", "b/1.jpg"]))
    (tmp_path / "in.zip").write_text("no zip")
    with pytest.raises(ShowtellError, match="damaged"):
        found({"paths": [tmp_path / "in.zip"]})


def test_loose_pictures_are_one_lesson_and_each_video_is_one(tmp_path):
    video = scenes.encode_video(tmp_path / "a.mp4", [np.zeros((16, 16, 3), np.uint8)] * 3)
    for name in ("a.jpg", "b"):
        (tmp_path / name).write_bytes(PICTURE)
    with open_lessons([tmp_path / "a.jpg", video, tmp_path / "b"], "mug") as result:
        counts = [(each.source, len(list(each.frames(pytest.fail)))) for each in result.lessons]
    assert counts == [("the pictures", 2), (str(video), 3)]
