"""When the detector is asked, and what it is told about the room."""

import cv2
import numpy as np
import pytest

from showtell_common.errors import ShowtellError
from showtell_proto.sight import UNKNOWN
from tests.attention.scenes import Station, holds, room_with, texture, under

THING = (130, 90, 60, 50)
ASIDE = (10, 10, 60, 60)


def test_it_is_idle_in_a_still_room_and_not_while_a_thing_is_held():
    station = Station()
    station.watch(4, room_with())
    assert station.loop.is_idle
    station.hold(0.1, THING)
    assert not station.loop.is_idle
    station.watch(6, room_with(THING), THING, hand=(130, 140, 60, 100))
    assert not station.loop.is_idle


def test_a_still_room_is_never_sent_and_the_first_frame_of_a_showing_is():
    station, noise = Station(), np.random.default_rng(0)
    noisy = [(room_with() + noise.normal(0, 5, (240, 320, 3))).clip(0, 255) for _ in range(7)]
    steps = [station.see(noisy[frame % 7].astype(np.uint8)) for frame in range(120)]
    assert not any(step.asked for step in steps[40:])
    small = (200, 200, 16, 16)
    (scan,) = station.see(room_with(small)).asked
    assert holds(scan.box, small) and scan.box[2] < 200


def test_a_change_too_slow_to_show_between_frames_adds_up():
    station, steps = Station(), []
    station.watch(4, room_with())
    for share in np.linspace(0, 1, 60):
        steps.append(
            station.see(cv2.addWeighted(room_with(THING), share, room_with(), 1 - share, 0))
        )
    assert any(step.asked for step in steps)


def test_a_thing_held_for_long_stays_new():
    station = Station()
    station.watch(1, room_with())
    roi = station.watch(20.5, room_with(THING), THING, hand=(130, 140, 60, 100))[-1].asked[-1]
    assert under(roi, THING).mean() > 200 and roi.relevance[:4].max() == 0


def test_a_thing_shown_from_the_first_frame_is_never_taken_for_the_room():
    *_, roi = (each for step in Station().hold(5, THING) for each in step.asked)
    assert under(roi, (140, 100, 40, 30)).min() >= UNKNOWN


def test_what_is_no_thing_becomes_room():
    station = Station()
    station.watch(1, room_with())
    station.watch(5, room_with(ASIDE))
    (roi,) = station.see(room_with(ASIDE, (75, 40, 40, 40))).asked
    assert under(roi, ASIDE).max() < 30 and under(roi, (75, 40, 40, 40)).mean() > 200


@pytest.mark.parametrize(
    "gain", [0.55, 1.4, np.array([0.8, 1, 1.25]), np.linspace(0.7, 1.3, 320)[:, None]]
)
def test_a_change_of_light_makes_nothing_new(gain):
    station = Station()
    station.watch(1, room_with())
    (roi,) = station.see((room_with(THING) * gain).clip(0, 255).astype(np.uint8)).asked
    new = (roi.relevance > 60).mean() * roi.box[2] * roi.box[3]
    assert under(roi, THING).mean() > 120 and new < 0.06 * 320 * 240


def test_a_camera_that_was_moved_learns_its_room_again():
    station = Station()
    station.watch(3, room_with())
    assert (station.watch(1, room_with(room=1))[0].asked[0].relevance == UNKNOWN).all()
    (roi,) = station.see(room_with(THING, room=1)).asked
    assert np.median(roi.relevance) == 0 and under(roi, THING).mean() > 200


def test_frames_of_changing_sizes_are_each_scanned_at_a_bounded_size():
    station = Station()
    for seed, (width, height) in enumerate([(224, 224), (1920, 1080), (375, 667), (64, 48)]):
        roi = station.see(texture(seed, width, height, width // 16)).asked[0]
        assert roi.box == (0, 0, width, height) and max(roi.size) <= 400


def test_a_sliver_of_a_picture_is_refused():
    with pytest.raises(ShowtellError, match="too narrow"):
        Station().see(cv2.resize(room_with(), (900, 20)))
