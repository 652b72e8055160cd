"""The command, Python and an upload teach the same from the same files."""

import json

import cv2
import pytest

import showtell
from showtell import ShowtellError
from tests import running, scenes
from tests.lessons.sets import voc, write

pytestmark = pytest.mark.slow
CUP, BOX = scenes.NAMES[:2]


def labelled(what, name, more=()):
    (shot,) = scenes.shots(what, count=1)
    box = cv2.boundingRect((shot.object_mask > 0).astype("uint8"))
    labels = voc({name: [box, *more]}, shot.image.shape[1::-1])
    return {f"{name}/1.jpg": scenes.jpeg(shot.image), f"{name}/1.xml": labels}


@pytest.fixture(params=["local", "client"])
def memory(request, tmp_path):
    if request.param == "local":
        with showtell.open(tmp_path / "data") as opened:
            yield opened
    else:
        with running.up(tmp_path / "data") as system:
            system.wait_until_ready()
            with showtell.Client(str(system.http.base_url), system.token) as client:
                yield client


def test_python_and_uploads_teach_only_what_the_labels_say(memory, tmp_path):
    folder = write(tmp_path / "set", labelled(CUP, "apple") | labelled(BOX, "banana"))
    with pytest.raises(ShowtellError, match="label files"):
        memory.teach("fruit", folder / "apple/1.jpg", folder / "apple/1.xml")
    (folder / "banana/1.jpg").unlink()
    with pytest.raises(ShowtellError, match="fit no picture"):
        memory.teach("banana", folder)
    with pytest.warns(UserWarning) as warned:
        memory.teach_all(folder)
    assert "banana/1.xml" in str(warned[0].message)
    assert [(each.name, each.views) for each in memory.lessons()] == [("apple", 1)]


def twins_in(folder):
    """The same pictures under two names, and another object."""
    for name, what in (("left", CUP), ("other", BOX), ("right", CUP)):
        scenes.write_showing(folder / name, what, count=2)
    return folder


def test_python_and_uploads_warn_of_twins_once_at_the_end(memory, tmp_path):
    folder = twins_in(tmp_path / "shelf")
    with pytest.warns(UserWarning, match="can't tell “right” from “left”") as warned:
        lessons = memory.teach_all(folder)
    assert len(warned) == 1
    twins = {each.name: [twin.name for twin in each.confused_with] for each in lessons}
    assert twins == {"left": ["right"], "other": [], "right": ["left"]}
    with pytest.warns(UserWarning, match="“spare” from “left” or “right”"):
        memory.teach("spare", *(folder / "left").iterdir())


def test_the_commands_tell_of_twins(tmp_path):
    folder, data = twins_in(tmp_path / "shelf"), ("--data", tmp_path / "data")
    assert running.showtell("teach", folder, *data).stderr.count("I can't tell") == 1
    lines = running.showtell("teach", folder, "--json", *data).stdout.splitlines()
    assert [len(json.loads(line)["confused_with"]) for line in lines] == [1, 0, 1]
    told = running.showtell("recognize", folder / "left", *data).stdout
    assert told.endswith(("unknown (left or right)\n", "unknown (right or left)\n"))


def test_the_command_fails_for_a_lost_class_and_not_for_a_lost_box(tmp_path):
    files = labelled(CUP, "apple", more=[(0, 0, 2, 2)]) | labelled(BOX, "banana")
    folder, data = write(tmp_path / "set", files), ("--data", tmp_path / "data")
    assert "too small" in running.showtell("teach", folder, *data).stderr
    loose = sorted((folder / "apple").iterdir())
    assert "label files" in running.one_sentence("teach", "--name", "x", *loose, *data)
    (folder / "banana/1.jpg").unlink()
    done = running.showtell("teach", folder, *data, ok=False)
    assert (done.returncode, done.stdout.split(":")[0]) == (1, "apple")
    assert "labels of banana" in done.stderr
