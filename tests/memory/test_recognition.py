"""Naming through real vision, on the simulator's objects."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from showtell_common.imaging.codecs import decode_view, encode_jpeg, encode_mask
from showtell_common.media.frame import Frame
from showtell_memory.recognition import hints
from showtell_proto.sight import Footage
from showtell_proto.work import Pictures
from showtell_vision.features.deep import DEEP
from tests import scenes
from tests.memory.made_up import footage_of

pytestmark = pytest.mark.slow
TAUGHT = scenes.NAMES[:3]


@pytest.fixture
def taught(desk, filmed):
    for name in TAUGHT:
        desk.teach(name, filmed(name))
    return desk


@pytest.fixture
def altered(watcher):
    """Footage whose stored pictures and masks went through a function."""

    def alter(footage, change):
        views = [change(*decode_view(each.picture, each.mask)) for each in footage.detections]
        pictures = [Pictures(picture=encode_jpeg(p), mask=encode_mask(m)) for p, m in views]
        vectors = watcher.workers.embed_all(DEEP.name, pictures)
        detections = [
            each.model_copy(update={**dict(new), "vector": vector})
            for each, new, vector in zip(footage.detections, pictures, vectors, strict=True)
        ]
        return Footage(frames=len(detections), detections=detections)

    return alter


def grey(picture, mask):
    return cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR), mask


def test_objects_are_known_in_another_hand_and_others_are_not(taught, filmed):
    names = [taught.verdict(filmed(name, take=1)).name for name in (*scenes.NAMES[:5], "red box")]
    assert names == [*TAUGHT, None, None, None]


def test_every_answer_has_its_confidence_guesses_and_box(taught, filmed):
    known, unknown = (taught.verdict(filmed(name, 1)) for name in (TAUGHT[0], scenes.NAMES[4]))
    assert known.confidence > 0.5 > unknown.confidence
    for verdict in (known, unknown):
        chances = [guess.confidence for guess in verdict.guesses]
        assert len(chances) == 3 and chances == sorted(chances, reverse=True)
        assert chances[0] == verdict.confidence and sum(chances) <= 1.001
        assert min(verdict.box[2:]) > 20


def test_with_no_least_confidence_it_always_chooses(taught, filmed):
    taught.memory.knowledge.min_confidence = 0
    verdict = taught.verdict(filmed(scenes.NAMES[4]))
    assert verdict.name == verdict.guesses[0].name


def test_one_picture_of_one_object_is_enough(desk, filmed):
    desk.teach("it", Footage(frames=1, detections=filmed(TAUGHT[0]).detections[2:3]))
    assert desk.verdict(filmed(TAUGHT[0], take=1)).name == "it"
    assert desk.verdict(filmed(TAUGHT[1], take=1)).state == "unknown"


def test_an_object_is_known_upside_down(taught, filmed, altered):
    def turned(*both):
        return [cv2.rotate(each, cv2.ROTATE_180) for each in both]

    assert [taught.verdict(altered(filmed(n, 1), turned)).name for n in TAUGHT] == [*TAUGHT]


def test_a_grey_camera_learns_and_names(desk, filmed, altered):
    for name in TAUGHT:
        desk.teach(name, altered(filmed(name), grey))
    assert [desk.verdict(altered(filmed(name, 1), grey)).name for name in TAUGHT] == [*TAUGHT]


def test_taught_in_colour_and_shown_in_grey_is_named_or_explained(taught, filmed, altered):
    for name in TAUGHT:
        verdict = taught.verdict(altered(filmed(name, 1), grey))
        assert verdict.name == name or (verdict.name, verdict.hint) == (None, hints.NO_COLOUR)


def test_an_unknown_thing_in_the_dark_is_explained(taught, filmed, altered):
    dark = altered(filmed(scenes.NAMES[4]), lambda picture, mask: (picture // 7, mask))
    assert taught.verdict(dark).hint == hints.DARKER


def test_pictures_of_160_pixels_keep_working(desk, filmed, altered):
    def small(picture, mask):
        return cv2.resize(picture, (160, 160)), (cv2.resize(mask, (160, 160)) > 127) * np.uint8(255)

    for name in TAUGHT:
        desk.teach(name, altered(filmed(name), small))
    assert [desk.verdict(filmed(name, 1)).name for name in TAUGHT] == [*TAUGHT]


@pytest.fixture(scope="module")
def in_turn():
    """A video of three objects, for 1.2, 2 and 1.2 seconds, with no pause between them."""
    parts = (
        scenes.images(n, room=0, count=20)[:c] for n, c in zip(TAUGHT, (12, 20, 12), strict=True)
    )
    images = [image for part in parts for image in part]
    return [Frame(each, at / 10) for at, each in enumerate(images)]


def test_a_video_of_several_objects_has_their_times_and_no_name(taught, watcher, in_turn):
    verdict = watcher.recognize(in_turn, "video", SimpleNamespace(ask=taught.do))
    assert (verdict.name, verdict.candidates) == (None, [*TAUGHT])
    spans = [(each.start, each.end) for each in verdict.showings]
    np.testing.assert_allclose(spans, [(0, 1.1), (1.2, 3.1), (3.2, 4.3)], atol=0.35)


def test_a_taught_video_gives_its_name_to_one_object_and_says_so(desk, filmed, watcher, in_turn):
    change = desk.teach("it", watcher.lesson(in_turn, "video", print))
    np.testing.assert_allclose(change.left_out, [(0, 1.1), (3.2, 4.3)], atol=0.35)
    assert [desk.verdict(filmed(name, 1)).name for name in TAUGHT] == [None, "it", None]


def test_every_lesson_of_a_very_large_object_counts(desk):
    photos = [f"photo {number}" for number in range(16)]
    for number, photo in enumerate(photos):
        desk.teach("toy", footage_of(f"toy {number}", range(150)))
        desk.teach("toy", footage_of(photo, [0]))
    assert desk.objects()["toy"].views > 2400
    for step in (lambda: None, desk.memory.consolidate, desk.restart):
        step()
        assert [desk.verdict(footage_of(photo, [0])).name for photo in photos] == ["toy"] * 16
        assert desk.recognize("stranger").state == "unknown"
    assert desk.memory.objects.long_term < 600
