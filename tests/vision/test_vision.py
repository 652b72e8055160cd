import cv2
import numpy as np
import pytest

from showtell_capture.parameters import HOLDING
from showtell_common.errors import ShowtellError
from showtell_common.imaging.codecs import encode_jpeg
from showtell_common.media.frame import Frame
from showtell_proto.sight import Roi
from showtell_vision.features.deep import DEEP
from tests import scenes
from tests.vision.watching import figures_of, photo_view, views_of


def cup():
    return scenes.images("red cup", count=1)[0]


def test_the_vector_comes_from_the_stored_picture_and_mask_alone(vision):
    detection, again = photo_view(vision, cup()).detection, photo_view(vision, cup())
    assert (detection.space, detection.vector.shape) == (DEEP.name, (DEEP.size,))
    assert np.linalg.norm(detection.vector) == pytest.approx(1, abs=1e-5)
    assert np.array_equal(vision.embed(detection.picture, detection.mask), detection.vector)
    assert np.array_equal(again.detection.vector, detection.vector)


def test_a_damaged_view_is_refused(vision):
    detection = photo_view(vision, cup()).detection
    blank = cv2.imencode(".png", np.zeros((160, 160), np.uint8))[1].tobytes()
    for picture, mask in (
        (b"", detection.mask),
        (detection.picture, b"mask"),
        (detection.picture, blank),
    ):
        with pytest.raises(ShowtellError, match="A view's"):
            vision.embed(picture, mask)


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (300, 2), (45, 448)])
def test_noise_of_any_shape_is_nothing(vision, shape):
    image = np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)
    roi = Roi(box=(0, 0, *shape[::-1]), size=shape[::-1], picture=encode_jpeg(image))
    (found,) = vision.detect([roi])
    assert all(each.score * each.shown < HOLDING.start_evidence for each in found.things)


def test_what_the_station_knows_as_its_room_is_not_shown(vision):
    shot = scenes.shots("bench red cup", count=2)[1]
    size = shot.image.shape[1::-1]
    roi = Roi(box=(0, 0, *size), size=size, picture=encode_jpeg(shot.image), patches=192)
    new, known = (
        vision.detect([roi.model_copy(update={"relevance": relevance})])[0].things
        for relevance in (shot.object_mask, 0 * shot.object_mask)
    )
    assert max(each.shown for each in known) < 0.5 < max(each.shown for each in new)


@pytest.mark.parametrize("stereo", [False, True])
@pytest.mark.parametrize("take", range(4))
def test_the_outline_is_the_objects_in_any_room_and_hand(vision, take, stereo):
    options = {"take": take, "stereo": stereo, "count": 4}
    name = scenes.NAMES[take]
    views = views_of(
        vision, scenes.frames(name, **options), scenes.calibration() if stereo else None
    )
    overlaps = []
    for view, shot in zip(views, scenes.shots(name, **options), strict=True):
        truth, found = shot.object_mask > 0, np.zeros(shot.object_mask.shape, np.uint8)
        if view.detection:
            cv2.fillPoly(found, [np.array(view.detection.outline)], 1)
        overlaps.append((truth & found).sum() / (truth | found).sum())
    assert np.median(overlaps) > 0.7


@pytest.mark.parametrize("what", [scenes.EMPTY_HAND, scenes.ROOM, scenes.PERSON, scenes.WAVING])
@pytest.mark.parametrize("take", range(3))
def test_hands_people_and_rooms_are_nothing(vision, what, take):
    assert not figures_of(vision, scenes.frames(what, take=take, count=4))


def test_a_photo_of_a_thing_on_a_table_is_a_showing(vision):
    shot = scenes.shots("bench red cup", count=2)[1]
    left, top, width, height = shot.box
    photo = shot.image[max(top - 60, 0) : top + height + 60, max(left - 90, 0) : left + width + 90]
    assert len(figures_of(vision, [Frame(photo.copy(), 0)])) == 1
