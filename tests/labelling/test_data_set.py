"""Data sets from made-up findings, read back by other people's tools and by `teach`."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import supervision
import yaml
from pillow_heif import from_pillow
from pycocotools.coco import COCO

from showtell.labelling import sampling
from showtell.labelling.data_set import DataSet, draft_for, publish
from showtell.labelling.formats import Coco, Yolo
from showtell_common.errors import ShowtellError
from showtell_common.media.frame import Frame
from showtell_common.media.lessons import open_lessons
from showtell_common.media.showings import read_showing
from tests.labelling.sets import NAMES, USUAL, build, new_image, thing


def stems(folder):
    return sorted(each.stem for each in folder.glob("*.jpg"))


def load(root, kind, split):
    if isinstance(kind, Coco):
        folder = root / kind.folders[split]
        labels = folder / "_annotations.coco.json"
        return supervision.DetectionDataset.from_coco(
            str(folder), str(labels), mask_rasterizer="pycocotools"
        )
    paths = root / "images" / split, root / "labels" / split, root / "data.yaml"
    return supervision.DetectionDataset.from_yolo(*map(str, paths))


@pytest.mark.parametrize("kind", [Yolo(), Yolo(boxes=True), Coco()])
def test_a_moved_set_is_read_by_supervision_and_teach_whatever_the_names(tmp_path, kind):
    photos = ["classes", "labels", "test", "a b#1%20", "v1.2", "ü", "7"]
    files = {f"{stem}.png": [[thing(name)]] for stem, name in zip(photos, NAMES, strict=True)}
    files |= {"held out.png": [[thing()]], "unsure.png": [[thing("no", confidence=0.5)]]}
    build(tmp_path / "first", files, kind)
    root = (tmp_path / "first").rename(tmp_path / "moved")
    train = load(root, kind, "train")
    assert train.classes == NAMES and len(train) == 7 and len(load(root, kind, "val")) == 1
    for path, _, found in train:
        assert found.class_id.tolist() == [photos.index(Path(path).stem)]
        assert found.xyxy == pytest.approx(np.array([[20, 30, 60, 50]]), abs=0.01)
    with open_lessons([root]) as found:
        boxes = {e.name: [frame.box for frame in e.frames(pytest.fail)] for e in found.lessons}
    assert boxes == {name: [(20, 30, 40, 20)] for name in NAMES}


def test_pycocotools_reads_the_outlines_and_the_notice(tmp_path):
    build(tmp_path, {"a.jpg": [[thing(), thing("007", (100, 60, 40, 40))]]}, Coco())
    coco = COCO(tmp_path / "train" / "_annotations.coco.json")
    labels = coco.loadAnns(coco.getAnnIds())
    assert [coco.cats[each["category_id"]]["name"] for each in labels] == ["cup", "007"]
    assert [each["area"] for each in labels] == [400, 800] and 0 not in coco.anns
    assert [coco.annToRLE(each)["size"] for each in labels] == [[120, 160]] * 2
    assert "Model-labelled" in coco.dataset["info"]["description"]
    assert len(load(tmp_path, Coco(), "val")) == 0


def test_each_yolo_row_is_an_outline_within_the_picture(tmp_path):
    things = [thing(box=(140, -10, 40, 40)), thing(box=(0, 60, 16, 30), outline=[(0, 60), (9, 70)])]
    build(tmp_path, {"a.jpg": [things]})
    over, flat = (tmp_path / "labels/train/a.txt").read_text().splitlines()
    assert [*map(float, over.split())] == [0, 0.875, 0, 1, 0, 0.875, 0.25]
    assert [*map(float, flat.split())] == [0, 0, 0.5, 0.1, 0.5, 0.1, 0.75, 0, 0.75]


def test_a_video_is_never_split_and_no_object_is_only_validated(tmp_path):
    cup, other = [thing()], [thing("007")]
    build(tmp_path, {"long.mp4": [cup] * 8, "short.mp4": [cup] * 3, "only.mp4": [other] * 2})
    assert stems(tmp_path / "images/val") == ["short_000000", "short_000001", "short_000002"]
    assert len(stems(tmp_path / "images/train")) == 10


def test_each_object_gives_a_fifth_of_its_photos_to_validation(tmp_path):
    build(tmp_path, {f"{e} {n}.jpg": [[thing(e)]] for e in ("cup", "no") for n in range(10)})
    assert stems(tmp_path / "images/val") == ["cup 8", "cup 9", "no 8", "no 9"]


def test_a_single_video_gives_a_set_that_loads_and_says_that_it_has_no_validation(tmp_path):
    _, notes = build(tmp_path, {"clip.mp4": [[thing()]] * 5})
    stated = yaml.safe_load((tmp_path / "data.yaml").read_bytes())
    assert stated == {"train": "images/train", "val": "images/train", "nc": 7, "names": NAMES}
    assert "Nothing is held out" in notes[-1] and len(load(tmp_path, Yolo(), "val")) == 0
    with open_lessons([tmp_path]) as found:
        assert [len([*each.frames(pytest.fail)]) for each in found.lessons] == [5]


ELSEWHERE = (100, 60, 40, 40)


@pytest.mark.parametrize(
    ("beside", "is_kept"),
    [
        (thing(None, ELSEWHERE, 0.05), True),
        (thing(None, (22, 32, 10, 6), 0.4), True),  # the print on the cup
        (thing("cup", ELSEWHERE), True),
        (thing(None, ELSEWHERE, 0.4), False),
        (thing(None, ELSEWHERE, 0.1, candidates=["no", "007"]), False),
        (thing("no", ELSEWHERE, 0.55), False),
        (thing("cup", (22, 32, 10, 6)), False),
    ],
)
def test_a_picture_with_a_doubtful_thing_is_set_aside_without_labels(tmp_path, beside, is_kept):
    build(tmp_path, {"a.jpg": [[thing(), beside]]})
    written = {each.relative_to(tmp_path).as_posix() for each in tmp_path.rglob("a.*")}
    kept = {"images/train/a.jpg", "labels/train/a.txt"}
    assert written == (kept if is_kept else {"set-aside/a.jpg"})


def test_frames_in_which_an_object_is_missed_or_loses_its_name_are_set_aside(tmp_path):
    lying, cup, turned = thing("no", ELSEWHERE), thing(), thing(None, confidence=0.1)
    files = {
        "missed.mp4": [[lying, cup], [lying], [lying, cup], [lying]],
        "turned.mp4": [[lying, turned], [lying, cup], [lying, turned], [lying, turned], [lying]],
    }
    build(tmp_path, files)
    expected = ["missed_000001", "turned_000000", "turned_000002", "turned_000003"]
    assert stems(tmp_path / "set-aside") == expected


def test_an_empty_picture_is_background_only_on_request(tmp_path):
    build(tmp_path / "usual", {"a.jpg": [[]]})
    build(tmp_path / "kept", {"a.jpg": [[]]}, choices=replace(USUAL, keep_empty=True))
    assert stems(tmp_path / "usual/set-aside") == ["a"]
    assert (tmp_path / "kept/labels/train/a.txt").read_text() == ""


def test_near_duplicates_are_not_searched_but_a_small_change_is(tmp_path):
    scene, random = np.kron(new_image(), np.ones((4, 4, 1), np.uint8)), np.random.default_rng(0)
    changed = scene.copy()
    changed[200:215, 300:315] += 128
    shaken = [scene[n : n - 4, n : n - 4] + random.normal(0, 6, (476, 636, 3)) for n in range(3)]
    images = [*(each.clip(0, 255).astype(np.uint8) for each in shaken), changed, scene]
    data_set, searched = DataSet(tmp_path, [], USUAL), []
    frames = [Frame(image, time) for time, image in enumerate(images)]
    data_set.add(Path("clip.mp4"), frames, lambda frame: searched.append(frame) or [thing()])
    assert [each.stem for each in data_set.pictures] == ["clip_000000", "clip_000003"]
    assert len(searched) == 2 and "3 near-duplicates" in data_set.finish(NAMES, Yolo())[0]


def test_a_video_is_sampled_by_time_and_a_long_one_more_thinly():
    def numbers(seconds):
        frames = (Frame(None, n / 30, length=seconds) for n in range(30 * seconds))
        return [number for number, _ in sampling.sampled(frames, 0.5)]

    assert numbers(2) == [0, 15, 30, 45] and len(numbers(1000)) == sampling.MOST_FRAMES


def test_photos_with_one_stem_are_all_kept_and_take_no_other_photos_name(tmp_path):
    names = ["x/a.jpg", "y/a.png", "A.jpg", "a-2.jpg", ".b.jpg", "é" * 125 + ".png"]
    names += [os.fsdecode(b"caf\xe9.jpg")] * (sys.platform == "linux")
    data_set, _ = build(tmp_path, {name: [[thing()]] for name in names})
    expected = ["a", "a-3", "A-4", "a-2", "b", "é" * 115, "caf_"][: len(names)]
    assert [each.stem for each in data_set.pictures] == expected


@pytest.mark.parametrize(("suffix", "size"), [(".jpg", (3000, 2000)), (".heic", (300, 200))])
def test_a_turned_photo_is_written_upright_and_without_its_metadata(tmp_path, suffix, size):
    stored, exif = PIL.Image.new("RGB", size, "white"), PIL.Image.Exif()
    stored.paste("black", (0, 0, size[0] // 2, size[1] // 4))
    exif[PIL.ExifTags.Base.Orientation], exif[PIL.ExifTags.Base.Artist] = 6, "a secret"
    exif.get_ifd(PIL.ExifTags.IFD.GPSInfo)[PIL.ExifTags.GPS.GPSLatitudeRef] = "N"
    (photo := tmp_path / "a secret" / f"photo{suffix}").parent.mkdir()
    (from_pillow(stored) if suffix == ".heic" else stored).save(photo, exif=exif.tobytes())

    def find(frame):
        rows, columns = (np.flatnonzero((frame.image < 99).any((axis, 2))) for axis in (1, 0))
        box = np.array([columns[0], rows[0], len(columns), len(rows)]) * frame.scale
        return [thing(box=tuple(box.round().astype(int).tolist()))]

    data_set = DataSet(root := tmp_path / "out", [photo], USUAL)
    data_set.add(photo, read_showing(photo, pytest.fail), find)
    data_set.finish(NAMES, Yolo(boxes=True))
    row = np.loadtxt(root / "labels/train/photo.txt")
    assert row == pytest.approx([0, 0.875, 0.25, 0.25, 0.5], abs=0.01)
    with PIL.Image.open(root / "images/train/photo.jpg") as written:
        assert written.height > written.width and not written.getexif()
    assert not any(b"secret" in each.read_bytes() for each in root.rglob("*.*"))


def test_too_many_files_are_refused_before_any_is_read(tmp_path):
    files = [tmp_path / f"{n}.jpg" for n in range(sampling.MOST_FILES + 1)]
    with pytest.raises(ShowtellError, match="limit is 10000"):
        sampling.files_in(files, pytest.fail, pytest.fail)


@pytest.mark.parametrize("kind", [Yolo(), Coco()])
def test_an_earlier_set_is_passed_over_unless_it_is_named(tmp_path, monkeypatch, kind):
    monkeypatch.chdir(tmp_path)
    build(own := Path("sets/first"), {"table.mp4": [[thing()], [thing()], []]}, kind)
    Path("mine").mkdir()
    for name in ("table.mp4", "mine/a.jpg", "mine/data.yaml", "mine/review.html"):
        Path(name).touch()
    for _ in ("with its page", "without"):
        told = []
        files = sampling.files_in([Path()], pytest.fail, told.append)
        assert files == [Path("mine/a.jpg"), Path("table.mp4")]
        assert told == [f"{own}: passed over, since it is a data set that showtell made"]
        (own / "review.html").unlink(missing_ok=True)
    assert len(sampling.files_in([own], pytest.fail, pytest.fail)) == 3


def test_a_folder_in_use_is_refused_and_one_that_fills_meanwhile_is_left_alone(tmp_path):
    (out := tmp_path / "set").mkdir()
    with draft_for(out) as draft:
        build(draft, {"a.jpg": [[thing()]]})
        (out / "data.yaml").write_text("mine")
        assert publish(draft, out) == tmp_path / "set-2"
    for taken in (out, out / "data.yaml"):
        with pytest.raises(ShowtellError, match="exists already"), draft_for(taken):
            pass
    assert stems(tmp_path / "set-2/images/train") == ["a"]
    assert [each.read_text() for each in out.iterdir()] == ["mine"]
