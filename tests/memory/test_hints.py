"""Why a thing is unknown, on drawn views of a patterned thing before a patterned wall."""

import cv2
import numpy as np
import pytest

from showtell_common.imaging.codecs import encode_jpeg, encode_mask
from showtell_common.imaging.resampling import cut
from showtell_memory.recognition import hints
from tests.memory.made_up import detection_of

LIKELY, UNLIKELY = 0.3, 0.01


def pattern(seed, colour):
    spots = np.random.default_rng(seed).uniform(0.7, 1.2, (32, 32, 1)) * colour
    return cv2.resize(spots, (256, 256), interpolation=cv2.INTER_NEAREST)


def view(side=0, light=1, paint=(60, 120, 150), change=lambda picture: picture, size=200):
    mask = cv2.circle(np.zeros((256, 256), np.uint8), (128, 128), 110, 255, -1)
    picture = np.where(mask[..., None], pattern(side, paint), pattern(99, (130, 130, 130)))
    picture = change((picture * light).clip(0, 255).astype(np.uint8))
    changed = {
        "picture": encode_jpeg(picture),
        "mask": encode_mask(mask),
        "box": (9, 9, size, size),
    }
    return detection_of("thing").model_copy(update=changed)


def hint(seen, chance=LIKELY, taught=None):
    stored = [(each.picture, each.mask) for each in taught or map(view, (1, 2, 3))]
    return hints.Hints(stored.__getitem__).why_unknown(seen, range(len(stored)), chance)


def blurred(picture):
    return cv2.GaussianBlur(picture, (0, 0), 5)


def grey(picture):
    return cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


def ending_at_the_edge(picture):
    """The frame ends where the mask does."""
    return cut(picture[:, :230], (0, 0, 256, 256), (256, 256))


CAUSES = [
    ({"light": 0.5}, hints.DARKER),
    ({"light": 1.6}, hints.BRIGHTER),
    ({"light": (0.65, 1, 1.25)}, hints.TINTED),
    ({"change": grey}, hints.NO_COLOUR),
    ({"change": blurred}, hints.BLURRED),
    ({"change": blurred, "size": 40}, hints.TOO_SMALL),
    ({"change": ending_at_the_edge}, hints.CUT_OFF),
]


@pytest.mark.parametrize(("how", "cause"), CAUSES)
def test_the_hint_names_what_has_changed_since_the_lesson(how, cause):
    assert hint(view(**how)) == cause


@pytest.mark.parametrize("how", [how for how, _ in CAUSES])
def test_what_was_also_so_in_the_lesson_is_not_blamed(how):
    assert hint(view(**how), taught=[view(1), view(2, **how)]) == hints.UNTAUGHT_SIDE


@pytest.mark.parametrize("paint", [(20, 30, 40), (170, 190, 200), (170, 80, 40)])
def test_the_light_is_not_blamed_for_a_thing_of_another_colour(paint):
    assert hint(view(paint=paint)) == hints.UNTAUGHT_SIDE
    assert hint(view(paint=paint), UNLIKELY) is None


def test_a_washed_out_thing_is_too_bright_whatever_is_around_it():
    assert hint(view(paint=(400, 400, 400))) == hints.BRIGHTER


def test_only_deep_darkness_is_blamed_for_a_thing_that_is_like_nothing_taught():
    assert hint(view(light=0.6), UNLIKELY) is None
    assert hint(view(light=0.2), UNLIKELY) == hints.DARKER


def test_the_edge_is_not_blamed_for_a_thing_that_is_like_nothing_taught():
    assert hint(view(change=ending_at_the_edge), UNLIKELY) is None


def test_pictures_that_cannot_be_read_give_no_hint():
    assert hint(detection_of("thing")) is None
    assert hint(view(light=0.2), taught=[detection_of("thing")]) is None
