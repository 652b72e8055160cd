import cv2
import numpy as np
import pytest

from showtell.runtime.pipeline import Watcher
from showtell_common.config.stations import StationSettings
from showtell_common.imaging.regions import Region
from showtell_common.media.folders import find_showings
from showtell_common.media.frame import Frame
from showtell_common.media.showings import read_showing
from showtell_vision.detection.detector import whole_photo
from showtell_vision.segmentation import detector
from tests import scenes
from tests.vision.watching import figures_of, views_of


def photo(image, **fields):
    return whole_photo(image).model_copy(update=fields)


def overlap(first, second):
    return Region.of(first).overlap(Region.of(second))


def on_a_table(*placed, size=(640, 480)):
    """Each is a name, the object's left and top, and its length. Also gives their boxes."""
    picture, boxes = np.full((*size[::-1], 3), (150, 170, 185), np.uint8), []
    for name, left, top, length in placed:
        shot = scenes.shots(f"bench {name}", count=2)[1]
        zoom, area = length / max(shot.box[2:]), Region.of(shot.box).slices
        thing, mask = (
            cv2.resize(each[area], None, fx=zoom, fy=zoom)
            for each in (shot.image, shot.object_mask)
        )
        boxes.append((left, top, *mask.shape[::-1]))
        np.copyto(picture[Region.of(boxes[-1]).slices], thing, where=mask[..., None] > 127)
    return picture, boxes


@pytest.mark.parametrize("length", [70, 200, 440])
def test_a_thing_is_found_in_a_photo_at_any_size(vision, length):
    picture, (box,) = on_a_table(("red cup", 150, 20, length))
    found = vision.detector()(photo(picture))
    assert overlap(found.segment.box, box) > 0.7 and found.hint is None
    assert found.segment.picture.shape == (256, 256, 3) and found.segment.mask.shape == (256, 256)


def test_two_things_give_a_hint(vision):
    picture, _ = on_a_table(("red cup", 90, 170, 150), ("blue box", 390, 160, 150))
    assert vision.detector()(photo(picture)).hint == detector.TWO_OBJECTS


def test_a_given_box_chooses_among_several_things(vision):
    picture, boxes = on_a_table(("red cup", 90, 100, 260), ("blue box", 450, 300, 90))
    for box in boxes:
        (found,) = figures_of(vision, [Frame(picture, 0, box=box)])
        assert overlap(found.box, box) > 0.75


def test_a_pattern_that_fills_the_photo_is_an_object_only_for_a_teacher(vision):
    cloth = cv2.GaussianBlur(
        np.random.default_rng(0).integers(256, size=(240, 320, 3), dtype=np.uint8), (3, 3), 0
    )
    assert vision.detector()(photo(cloth)).segment is None
    taught = vision.detector()(photo(cloth, teaching=True)).segment
    assert overlap(taught.box, (0, 0, 320, 240)) > 0.9


def test_a_teachers_photo_of_an_empty_hand_is_dropped_with_the_reason(vision):
    hand = Frame(scenes.images(scenes.EMPTY_HAND, count=1)[0], 0, source="hand.jpg")
    cup = Frame(on_a_table(("red cup", 150, 100, 200))[0], 0.1, source="cup.jpg", scale=2)
    dropped = []
    footage = Watcher(StationSettings(), None, vision.see).lesson(
        [hand, cup], "cup", dropped.append
    )
    assert dropped == [f"hand.jpg: {detector.ONLY_PERSON}"]
    (found,) = footage.detections
    assert found.box[:2] == pytest.approx((300, 200), abs=30)


def test_an_empty_room_in_a_teachers_film_is_nothing(vision):
    watcher = Watcher(StationSettings(), None, vision.see)
    assert not watcher.lesson(scenes.frames(scenes.ROOM, count=3), "room", pytest.fail).detections


def test_it_says_when_a_picture_is_too_dark_or_too_small(vision):
    room = scenes.images(scenes.ROOM, count=1)[0]
    assert views_of(vision, [Frame(room // 6, 0)])[0].hint == detector.TOO_DARK
    assert vision.detector()(photo(room[:12, :12].copy())).hint == detector.TOO_SMALL


@pytest.mark.slow
@pytest.mark.parametrize("name", ["fruit", "desk", "dim", "rubbish"])
def test_objects_are_found_in_footage_that_was_left_out_of_training(footage, vision, name):
    takes = [paths[0] for paths in find_showings(footage / "sets" / name / "test").values()]
    views = [view for take in takes for view in views_of(vision, read_showing(take, pytest.fail))]
    assert np.mean([view.detection is not None for view in views]) >= 0.85
