import cv2
import numpy as np
import pytest

from showtell_capture.cameras.browser import BrowserFeed
from showtell_common.errors import ShowtellError
from showtell_common.media.size import is_shrunk
from showtell_proto.media import BrowserFrame


def frame_of(data, **more):
    feed = BrowserFeed(None)
    feed.offer(BrowserFrame(station="main", sender="tab", jpeg=data, **more))
    return feed.take(0)


def taken(data):
    return frame_of(data).image


def blue(width, height):
    return cv2.imencode(".jpg", np.full((height, width, 3), (200, 0, 0), np.uint8))[1].tobytes()


def test_a_frame_keeps_its_size_unless_it_is_large():
    assert taken(blue(640, 480)).shape == (480, 640, 3)
    large = taken(blue(3000, 2000))
    assert is_shrunk(*large.shape[1::-1])
    assert large[0, 0].argmax() == 0


def test_what_is_no_picture_or_claims_gigapixels_is_refused():
    small = blue(16, 16)
    size_at = small.index(b"\xff\xc0") + 5
    huge = small[:size_at] + b"\xf0\x00\xf0\x00" + small[size_at + 4 :]
    for data in (b"", b"no picture", huge):
        with pytest.raises(ShowtellError, match="The frame is not a picture"):
            taken(data)


def png(width, height, dtype=np.uint16):
    return cv2.imencode(".png", np.full((height, width), 250, dtype))[1].tobytes()


@pytest.mark.parametrize("size", [(640, 480), (2800, 2100)])
def test_depth_and_intrinsics_are_brought_to_the_size_of_the_frame(size):
    intrinsics = (size[0], size[0], size[0] / 2, size[1] / 2)
    frame = frame_of(blue(*size), depth=png(320, 240), intrinsics=intrinsics)
    height, width = frame.image.shape[:2]
    assert frame.depth.shape == (height, width)
    assert (frame.depth == 0.25).all()
    wanted = [[width, 0, width / 2], [0, width, height / 2], [0, 0, 1]]
    assert np.allclose(frame.camera_matrix, wanted, atol=1)


@pytest.mark.parametrize(
    ("depth", "cause"),
    [(b"no", "not a picture"), (png(64, 48, np.uint8), "16-bit"), (png(64, 36), "another shape")],
    ids=["damaged", "8 bits", "shape"],
)
def test_depth_that_cannot_be_used_is_refused(depth, cause):
    with pytest.raises(ShowtellError, match=cause):
        frame_of(blue(64, 48), depth=depth, intrinsics=(50, 50, 32, 24))
