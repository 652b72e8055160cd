"""`recognize` on a recording: its timeline, and the copies with outlines and names."""

import re
import shutil

import numpy as np
import pytest

from showtell_common.media.showings import read_showing
from tests import scenes
from tests.running import showtell
from tests.system.conftest import BOX, CUP

pytestmark = pytest.mark.slow


def drawn_on(original, copy):
    """For each frame, whether more differs than compression explains."""
    pairs = zip(read_showing(original, pytest.fail), read_showing(copy, pytest.fail), strict=True)
    return [(np.abs(a.image.astype(int) - b.image).max(axis=2) > 80).sum() > 200 for a, b in pairs]


def test_a_video_gets_a_timeline_and_no_file_is_overwritten(taught, tmp_path):
    images = scenes.images(CUP, count=12) + scenes.images(scenes.ROOM, count=8)
    video = scenes.encode_video(tmp_path / "desk.mp4", images + scenes.images(BOX, count=12))
    (photo := tmp_path / "photo.jpg").write_bytes(scenes.jpeg(images[5]))
    data = shutil.copytree(taught, tmp_path / "data")
    done = showtell("recognize", video, photo, "--annotate", tmp_path, "--data", data)
    assert done.stdout.startswith(f"{video}: {CUP}, {BOX}\n")
    assert showtell("recognize", video, photo, "--data", data).stdout == done.stdout
    entries = re.findall(r"  0:(\S+) to 0:(\S+)  (.*) \(", done.stdout)
    assert [name for _, _, name in entries] == [CUP, BOX]
    times = [float(each) for entry in entries for each in entry[:2]]
    assert times == pytest.approx([0, 1.1, 2.0, 3.1], abs=0.5)
    drawn = drawn_on(video, tmp_path / "desk-2.mp4")
    assert (drawn[5], drawn[16], drawn[26]) == (True, False, True)
    assert drawn_on(photo, tmp_path / "photo-2.jpg") == [True]
