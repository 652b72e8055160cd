"""The command, Python and an upload teach the same from the same files."""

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
