"""`showtell label`, on pictures of simulated things."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests import scenes
from tests.running import COMMAND, environment, one_sentence, showtell
from tests.search.table import on_a_table, overlap
from tests.waiting import wait_for

EXAMPLE = Path(__file__).parents[2] / "examples" / "labelling.py"
CUP, BOX = "red cup", "blue box"
TABLE = (CUP, 60, 150, 190), (BOX, 370, 170, 190)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, models):
    root = tmp_path_factory.mktemp("label")
    for name in (CUP, BOX):
        scenes.write_showing(root / "teach" / name, name, count=4)
    showtell("teach", root / "teach", "--data", root / "data")
    (root / "table.jpg").write_bytes(scenes.jpeg(on_a_table(*TABLE)[0]))
    return root


def test_held_and_lying_things_are_labelled_and_a_broken_file_is_passed_over(folder, tmp_path):
    shots = scenes.shots(CUP, take=1, count=2)
    clip = scenes.encode_video(tmp_path / "clip.mp4", [e.image for e in shots for _ in "123"], 2)
    (broken := tmp_path / "broken.jpg").write_bytes((folder / "table.jpg").read_bytes()[:900])
    options = "--format", "coco", "--out", tmp_path / "new" / "set", "--data", folder / "data"
    done = showtell("label", broken, clip, folder / "table.jpg", *options, ok=False)
    assert done.stderr == f"{broken} is a damaged picture.\n"
    assert "model-labelled" in done.stdout and "4 near-duplicates" in done.stdout
    truth = {
        ("table.jpg", CUP): on_a_table(*TABLE)[1][0],
        ("table.jpg", BOX): on_a_table(*TABLE)[1][1],
        ("clip_000000.jpg", CUP): shots[0].box,
        ("clip_000003.jpg", CUP): shots[1].box,
    }
    coco = json.loads((tmp_path / "new/set/train/_annotations.coco.json").read_text())
    files = {each["id"]: each["file_name"] for each in coco["images"]}
    names = {each["id"]: each["name"] for each in coco["categories"]}
    found = {
        (files[e["image_id"]], names[e["category_id"]]): e["bbox"] for e in coco["annotations"]
    }
    assert found.keys() == truth.keys() and len(coco["annotations"]) == 4
    assert all(overlap(found[each], truth[each]) > 0.7 for each in truth)


def test_the_example_fills_an_empty_folder_which_is_then_refused(folder, tmp_path):
    command = sys.executable, EXAMPLE, ".", folder / "table.jpg"
    variables = environment(SHOWTELL_DATA=str(folder / "data"))
    printed = subprocess.check_output(command, cwd=tmp_path, env=variables, text=True)
    assert printed.endswith("train {'blue box': 1, 'red cup': 1}\nval {}\n")
    assert {e.name for e in tmp_path.iterdir()} == {"data.yaml", "images", "labels", "review.html"}
    assert "exists already" in one_sentence("label", folder / "table.jpg", "--out", tmp_path)


def test_an_interrupted_run_leaves_nothing(folder, tmp_path):
    command = *COMMAND, "label", folder, "--out", tmp_path / "set", "--data", folder / "data"
    with subprocess.Popen(command, env=environment(), stdout=subprocess.DEVNULL) as process:
        wait_for(lambda: any(tmp_path.rglob("*.jpg")), "the first picture")
        assert not (tmp_path / "set").exists()
        process.terminate()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs a folder that not even root can write")
def test_an_unwritable_folder_is_named(tmp_path):
    told = one_sentence("label", "a.jpg", "--out", "/proc/a", "--data", tmp_path)
    assert told.startswith("/proc cannot be used: ")


@pytest.mark.slow
def test_nothing_is_written_before_something_is_taught(tmp_path):
    options = "--out", tmp_path / "set", "--data", tmp_path / "data"
    assert "No object has been taught" in one_sentence("label", "a.jpg", *options)
    assert [each.name for each in tmp_path.iterdir()] == ["data"]
