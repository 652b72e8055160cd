import cv2
import numpy as np
import pytest

from showtell_capture import hints
from showtell_common.imaging.codecs import decode_view
from showtell_common.media.folders import find_showings
from showtell_common.media.frame import Frame
from showtell_common.media.showings import read_showing
from tests import scenes
from tests.search.table import on_a_table, overlap
from tests.vision.watching import figures_of, photo_view, views_of, watcher_of


@pytest.mark.parametrize("length", [70, 200, 440])
def test_a_thing_is_found_in_a_photo_at_any_size(vision, length):
    picture, (box,) = on_a_table(("red cup", 150, 20, length))
    view = photo_view(vision, picture)
    assert overlap(view.detection.box, box) > 0.7 and view.hint is None
    colours, mask = decode_view(view.detection.picture, view.detection.mask)
    assert colours.shape == (256, 256, 3) and mask.shape == (256, 256)


def test_two_things_give_a_hint(vision):
    picture, _ = on_a_table(("red cup", 90, 170, 150), ("blue box", 390, 160, 150))
    assert photo_view(vision, picture).hint == hints.TWO_OBJECTS


def test_a_given_box_chooses_among_several_things(vision):
    picture, boxes = on_a_table(("red cup", 90, 100, 260), ("blue box", 450, 300, 90))
    for box in boxes:
        (found,) = figures_of(vision, [Frame(picture, 0, box=box)])
        assert overlap(found.box, box) > 0.75


def test_a_pattern_that_fills_the_photo_is_an_object_only_for_a_teacher(vision):
    cloth = cv2.GaussianBlur(
        np.random.default_rng(0).integers(256, size=(240, 320, 3), dtype=np.uint8), (3, 3), 0
    )
    assert photo_view(vision, cloth).detection is None
    taught = photo_view(vision, cloth, "lesson photo").detection
    assert overlap(taught.box, (0, 0, 320, 240)) > 0.9


def test_a_teachers_photo_of_an_empty_hand_is_dropped_with_the_reason(vision):
    hand = Frame(scenes.images(scenes.EMPTY_HAND, count=1)[0], 0, source="hand.jpg")
    cup = Frame(on_a_table(("red cup", 150, 100, 200))[0], 0.1, source="cup.jpg", scale=2)
    dropped = []
    footage = watcher_of(vision).lesson([hand, cup], "cup", dropped.append)
    assert dropped == [f"hand.jpg: {hints.ONLY_PERSON}"]
    (found,) = footage.detections
    assert found.box[:2] == pytest.approx((300, 200), abs=30)


def test_an_empty_room_in_a_teachers_film_is_nothing(vision):
    watcher = watcher_of(vision)
    assert not watcher.lesson(scenes.frames(scenes.ROOM, count=3), "room", pytest.fail).detections


def test_it_says_when_a_picture_is_too_dark_or_too_small(vision):
    room = scenes.images(scenes.ROOM, count=1)[0]
    assert views_of(vision, [Frame(room // 6, 0)])[0].hint == hints.TOO_DARK
    assert photo_view(vision, room[:12, :12].copy()).hint == hints.TOO_SMALL


@pytest.mark.slow
@pytest.mark.parametrize("name", ["fruit", "desk", "dim", "rubbish"])
def test_objects_are_found_in_footage_that_was_left_out_of_training(footage, vision, name):
    takes = [paths[0] for paths in find_showings(footage / "sets" / name / "test").values()]
    views = [view for take in takes for view in views_of(vision, read_showing(take, pytest.fail))]
    assert np.mean([view.detection is not None for view in views]) >= 0.85
