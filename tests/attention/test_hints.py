import dataclasses

import cv2
import numpy as np
import pytest

from showtell_capture import hints
from showtell_capture.cameras import sim
from showtell_capture.cameras.sim import Act, Scene, render
from showtell_common.errors import ShowtellError
from tests.attention.scenes import Station, room_with, texture


def noisy(colour, deviation=3):
    noise = np.random.default_rng(0).normal(0, deviation, (240, 320, 3))
    return (noise + colour).clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="module")
def eyes():
    return np.hsplit(render(Scene(), [Act("show", sim.NAMES[0])], 2).image, 2)


GLOW = np.exp(-(np.linspace(-1, 1.5, 320) ** 2))[:, None] * (15, 25, 170)


@pytest.mark.parametrize(
    ("picture", "hint"),
    [
        (noisy(0, 0), hints.COVERED),
        (noisy(6), hints.COVERED),
        (noisy(50), hints.COVERED),
        (noisy(200), hints.COVERED),
        (noisy(GLOW), hints.COVERED),
        (noisy(room_with() * 0.1, 2), hints.DARK),
        (noisy(room_with() * 0.25), hints.TOO_DARK),
        (noisy(room_with() * 0.5), None),
    ],
)
def test_a_camera_that_cannot_see_says_why_and_sends_no_image(picture, hint):
    station = Station()
    station.watch(0.5, room_with())
    step = station.see(picture)
    assert (step.view.hint, bool(step.asked)) == (hint, False)
    after = station.see(room_with())
    assert after.view.hint is None and bool(after.asked) == (hint in (hints.COVERED, hints.DARK))


def hint_of(left, right, calibration=None):
    step = Station(calibration or sim.calibration()).see(np.hstack([left, right]))
    assert (not step.asked) == (step.view.hint is not None)
    return step.view.hint


def test_a_sound_pair_gets_no_hint(eyes):
    assert hint_of(*eyes) is None


def test_swapped_eyes(eyes):
    assert hint_of(*eyes[::-1]) == hints.SWAPPED


def test_one_covered_eye(eyes):
    assert hint_of(eyes[0], eyes[1] * 0) == hints.COVERED


def test_another_cameras_calibration(eyes):
    tilted = dataclasses.replace(sim.calibration(), R=cv2.Rodrigues(np.array([0.03, 0, 0.01]))[0])
    assert hint_of(*eyes, tilted) == hints.MISFIT


def test_a_plain_picture_of_a_pairs_size():
    assert hint_of(*np.hsplit(texture(0, 960, 360, 5), 2)) == hints.MISFIT


def test_a_knocked_camera_is_noticed_and_so_is_its_repair(eyes):
    station = Station(sim.calibration())
    station.see(np.hstack(eyes))
    knocked = np.hstack([eyes[0], np.roll(eyes[1], 9, axis=0)])
    assert station.watch(4.5, knocked)[-1].view.hint == hints.MISFIT
    assert station.watch(0.7, np.hstack(eyes))[-1].view.hint is None


@pytest.mark.parametrize("size", [(480, 360), (1920, 720), (961, 360)])
@pytest.mark.parametrize("known", [True, False])
def test_frames_of_another_size_are_refused(size, known):
    calibration = dataclasses.replace(sim.calibration(), **{} if known else {"size": None})
    with pytest.raises(ShowtellError, match=f"does not fit.*480x360.*{size[0]}x{size[1]}"):
        Station(calibration).see(texture(0, *size))
