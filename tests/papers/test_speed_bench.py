"""What the bench is run on. Its times are not tested."""

import numpy as np
import pytest

from showtell.lab.bench import film
from showtell_common.errors import ShowtellError
from showtell_common.media.frame import Frame


def video_of(seconds, path):
    """Each frame's brightness is its number."""
    count = round(seconds * film.RATE)
    frames = [Frame(np.full((90, 160, 3), 2 * at, np.uint8), at / film.RATE) for at in range(count)]
    return film.write_video(frames, path)


def test_no_timed_frame_of_a_video_has_been_taught(tmp_path):
    _, taught, timed = film.footage(video_of(4, tmp_path / "video.avi"))
    assert (len(taught), len(timed)) == (40, 80)
    assert max(each.image.mean() for each in taught) < min(each.image.mean() for each in timed)
    assert timed[0].image.shape == (360, 640, 3)


def test_a_short_video_is_refused_by_name(tmp_path):
    with pytest.raises(ShowtellError, match=r"short\.avi is too short"):
        film.footage(video_of(1, tmp_path / "short.avi"))
