"""A steady showing needs few views, and none that matters is left out."""

from itertools import groupby, pairwise

import cv2
import numpy as np
import pytest

from tests.attention.scenes import RATE, Station, area, holds, room_with, texture

THING, HAND = (130, 90, 60, 50), (130, 140, 60, 100)


@pytest.fixture(params=["camera", "file"])
def station(request):
    station = Station(is_file=request.param == "file")
    station.steady = True
    station.hold(0.5, THING)
    station.watch(2, room_with(THING), THING, hand=HAND)
    return station


def test_a_moving_object_is_carried_to_where_it_is_between_few_views(station):
    boxes = [(130 + round(40 * np.sin(frame / 5)), 90, 60, 50) for frame in range(40)]
    steps = [station.see(room_with(box), box, hand=(box[0], *HAND[1:])) for box in boxes]
    assert all(step.is_on(box) for step, box in zip(steps, boxes, strict=True))
    assert sum(step.is_viewed for step in steps) <= 5
    pause = max(len(list(run)) for _, run in groupby(steps, lambda step: step.is_viewed))
    assert pause < (RATE if station.is_file else 3 * RATE)
    assert all(any(step.asked for step in steps[at : at + RATE + 1]) for at in range(30))


def test_a_showing_that_is_not_steady_is_described_five_times_a_second(station):
    station.steady = False
    steps = station.hold(2, THING)[4:]
    assert all(step.is_on(THING) for step in steps)
    assert all(one.is_viewed != after.is_viewed for one, after in pairwise(steps))


@pytest.mark.parametrize("wait", range(5))
@pytest.mark.parametrize("change", ["pattern", "colour", "gone"])
def test_a_swap_is_seen_from_its_first_frame_on(station, wait, change):
    station.watch(wait / RATE, room_with(THING), THING, hand=HAND)
    after = room_with(THING)
    after[area(THING)] = {
        "pattern": texture(7, *THING[2:], grain=8),
        "colour": after[area(THING)] + np.array([40, 0, 0], np.uint8),
        "gone": room_with()[area(THING)],
    }[change]
    assert station.see(after, THING, hand=HAND).is_viewed
    station.steady = station.is_file  # only a station hears of memory's doubt
    viewed = [step.is_viewed for step in station.watch(0.2, after, THING, hand=HAND)]
    assert viewed == [station.is_file, True]


def test_a_lesson_gets_each_frame_of_a_quick_turn(station):
    station.steady, station.learning = False, True
    for side in range(5):
        turned = room_with()
        turned[area(THING)] = texture(side + 1, *THING[2:], grain=8)
        assert station.see(turned, THING, hand=HAND).is_viewed


def test_a_thing_that_was_lost_for_a_moment_is_described_as_soon_as_it_is_back(station):
    assert not station.watch(0.2, room_with(), hand=HAND)[-1].held
    back = [step for step in station.hold(0.3, (140, *THING[1:])) if step.held]
    assert back[0].is_viewed


def test_beside_a_steady_showing_it_scans_only_once_something_moves(station):
    def scans(steps):
        return [roi for step in steps for roi in step.asked if roi.box[2] > 120]

    assert not scans(station.watch(5, room_with(THING), THING, hand=HAND))
    (scan,) = scans(station.watch(0.1, room_with(THING, (5, 5, 40, 40)), THING, hand=HAND))
    assert holds(scan.box, (5, 5, 40, 40))


@pytest.mark.parametrize("steady", [True, False])
def test_a_thing_that_lies_under_a_hand_is_not_searched_for_in_every_frame(station, steady):
    station.steady = steady
    steps = station.watch(3, room_with(THING), THING, hand=HAND)
    assert all(step.is_on(THING) for step in steps)
    assert sum(len(step.asked) for step in steps) <= (6 if steady else 15)


@pytest.mark.parametrize("start", [1.0, 1.5, 2.0])
def test_a_thing_that_changes_slowly_is_described_before_it_rests(station, start):
    station.hold(start, THING)
    other = texture(7, *THING[2:], grain=8)
    for frame in range(10):
        box = (130 + 2 * (frame % 2), *THING[1:])
        picture = room_with(box)
        picture[area(box)] = cv2.addWeighted(
            picture[area(box)], 0.9 - frame / 10, other, 0.1 + frame / 10, 0
        )
        last = station.see(picture, box, hand=HAND)
    assert any(step.is_viewed for step in [last, *station.watch(2, picture, box, hand=HAND)])


def test_a_count_does_not_wait_for_clutter_to_take_turns():
    lying = [(5 + 38 * column, top, 26, 26) for top in (5, 42) for column in range(8)]
    station = Station()
    station.steady = station.counting = True
    for frame in range(10 * RATE):
        box = (130 + 6 * (frame % 2), 100, 60, 50)
        step = station.see(room_with(*lying, box), box, hand=(box[0], 150, 60, 90), loose=lying)
    assert step.view.coverage.state == "ready" and len(step.view.tracks) == 17


def test_a_camera_that_pans_has_each_thing_described():
    wide = texture(3, 1600, 240).copy()
    things = [(340 + 45 * at, 30 + 60 * (at % 3), 30, 30) for at in range(12)]
    for at, box in enumerate(things):
        wide[area(box)] = texture(200 + at, 30, 30, grain=6)
    station, described = Station(), set()
    for left in range(0, 900, 16):
        loose = [(box[0] - left, *box[1:]) for box in things if 0 <= box[0] - left <= 290]
        step = station.see(wide[:, left : left + 320].copy(), loose=loose)
        tracks = (each for each in step.view.tracks if each.id in step.described)
        described |= {round((each.box[0] + left - 340) / 45) for each in tracks}
    assert described == set(range(12))
