"""The search, from taught pictures to `find` and `evaluate`, on scenes of simulated things."""

import json

import cv2
import pytest

from showtell.runtime.pipeline import Watcher
from showtell.runtime.session import open_session
from showtell_capture import loop
from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.imaging.regions import Region
from showtell_common.media.file import File
from showtell_common.media.frame import Frame
from showtell_proto.commands import ListLessons
from tests import scenes
from tests.running import showtell
from tests.search.table import on_a_table, overlap

CUP, BOX = "red cup", "blue box"
TOUCHING = (CUP, 140, 150, 190), (BOX, 270, 170, 190)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, models):
    root = tmp_path_factory.mktemp("search")
    for name in (CUP, BOX):
        scenes.write_showing(root / "teach" / name, f"bench {name}", count=4)
    showtell("teach", root / "teach", "--data", root / "data")
    return root


@pytest.fixture
def session(folder):
    with open_session(Settings(data=folder / "data")) as opened:
        yield opened


def find_objects(picture, session):
    return Watcher.of(Settings(), None, session).find(Frame(picture, 0), session)


def named(found):
    return [each for each in found if each.name]


def test_things_that_touch_are_each_found_once_and_nothing_is_stored(session):
    picture, boxes = on_a_table(*TOUCHING)
    before = session.ask(ListLessons())
    found = named(find_objects(picture, session))
    assert sorted(each.name for each in found) == [BOX, CUP]
    for each in found:
        assert overlap(each.box, boxes[each.name == BOX]) > 0.6
    assert session.ask(ListLessons()) == before


def test_a_thing_that_a_bar_cuts_in_two_is_one_answer(session):
    picture, (box,) = on_a_table((BOX, 180, 120, 280))
    middle = round(Region.of(box).x)
    picture[:, middle - 25 : middle + 25] = (40, 160, 40)
    (found,) = named(find_objects(picture, session))
    assert found.name == BOX and overlap(found.box, box) > 0.7


def test_forty_small_things_in_a_large_picture_are_each_found_once(session):
    places = [(x, y) for x in range(90, 1900, 230) for y in range(80, 1000, 205)]
    placed = [((CUP, BOX)[n % 3 > 0], x, y, 60 + n % 4 * 20) for n, (x, y) in enumerate(places)]
    picture, boxes = on_a_table(*placed, size=(1920, 1080))
    found = find_objects(picture, session)
    hits = [sum(overlap(each.box, box) > 0.5 for each in found) for box in boxes]
    assert len(boxes) == 40 and hits.count(1) >= 38 and len(found) <= 41


def test_more_things_than_the_limit_are_refused_and_not_undercounted(session, monkeypatch):
    monkeypatch.setattr(loop, "MOST_THINGS", 1)
    with pytest.raises(ShowtellError, match="more than 1 things"):
        find_objects(on_a_table(*TOUCHING)[0], session)


@pytest.mark.parametrize("size", [(640, 480), (1, 1), (3000, 20), (16, 16)])
def test_an_empty_picture_of_any_shape_holds_nothing(session, size):
    assert find_objects(on_a_table(size=size)[0], session) == []


def test_find_gives_boxes_in_the_users_pixels_and_goes_on_after_a_bad_file(folder, tmp_path):
    picture, (box,) = on_a_table(TOUCHING[0])
    large, missing = tmp_path / "large.jpg", tmp_path / "missing.jpg"
    large.write_bytes(original := scenes.jpeg(cv2.resize(picture, None, fx=5, fy=5)))
    options = "--json", "--annotate", tmp_path, "--data", folder / "data"
    done = showtell("find", missing, large, *options, ok=False)
    first, second = map(json.loads, done.stdout.splitlines())
    assert first["objects"] == [] and "missing.jpg" in first["error"]
    (found,) = second["objects"]
    assert second["source"] == str(large) and found.keys() == {"name", "confidence", "box"}
    assert found["name"] == CUP and overlap(found["box"], [5 * each for each in box]) > 0.7
    assert large.read_bytes() == original and (tmp_path / "large-2.jpg").is_file()


def test_find_compares_photos_and_videos_with_what_is_expected(folder, tmp_path):
    shelf, _ = on_a_table(
        (CUP, 150, 60, 110), (BOX, 330, 150, 110), (CUP, 520, 60, 110), size=(800, 300)
    )
    there = [shelf[:, left : left + 400] for left in range(0, 401, 40)]
    (files := tmp_path / "files").mkdir()
    (files / "a.jpg").write_bytes(scenes.jpeg(shelf))
    scenes.encode_video(files / "b.mp4", there + there[::-1])
    options = "--expect", "Red Cup=3", "--data", folder / "data"
    done = showtell("find", files, "--json", "--annotate", tmp_path, *options, ok=False)
    photo, video = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 3 and (tmp_path / "b.mp4").is_file()
    for each in (photo, video):
        assert each["counts"] == {CUP: 2, BOX: 1}
        assert (each["missing"], each["extra"]) == ({CUP: 1}, {BOX: 1})
    assert all(0 <= each["start"] < each["end"] <= 2.1 for each in video["objects"])

    options = "--expect", f"{CUP}=2", "--expect", BOX, "--data", folder / "data"
    rows = showtell("find", files / "a.jpg", "--csv", *options).stdout.splitlines()
    assert rows[1:] == [f"{files / 'a.jpg'},{each},0,0," for each in (f"{BOX},1", f"{CUP},2")]


def test_a_brief_video_of_a_full_table_is_counted_whole(session, tmp_path):
    placed = [(CUP, 20 + 160 * x, 30 + 220 * y, 100) for x in range(4) for y in range(2)]
    video = scenes.encode_video(tmp_path / "table.mp4", [on_a_table(*placed)[0]] * 3)
    search = Watcher.of(Settings(), None, session).search(File.at(video), session)
    assert [(each.name, each.end) for each in search.things] == [(CUP, 0.2)] * 8


def test_evaluate_scores_a_set_that_has_only_scenes(folder):
    picture, boxes = on_a_table(*TOUCHING)
    (folder / "scenes").mkdir()
    (folder / "scenes" / "a.jpg").write_bytes(scenes.jpeg(picture))
    labels = [{"name": CUP, "box": boxes[0]}, {"name": BOX, "box": [0, 0, 50, 50]}]
    labels.append({"name": "never taught", "box": [500, 0, 50, 50]})
    (folder / "scenes" / "boxes.json").write_text(json.dumps({"a.jpg": labels}))
    scored = json.loads(showtell("evaluate", folder, "--json").stdout)["scenes"]
    half = {"count": 1, "of": 2, "share": 0.5}
    assert scored["search"] == {"found": half, "right": half}
    assert scored["baseline"]["found"]["of"] == 2


def test_no_box_reaches_past_the_picture(session):
    picture, (box,) = on_a_table((BOX, 180, 120, 280))
    left, top = (round(box[axis] + 0.2 * box[axis + 2]) for axis in (0, 1))
    (found,) = named(find_objects(picture[top:, left:].copy(), session))
    assert min(found.box[:2]) == 0 and min(map(min, found.outline)) >= 0
