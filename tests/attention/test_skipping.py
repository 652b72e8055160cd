"""A steady showing needs few views, and none that matters is left out."""

from itertools import groupby, pairwise

import numpy as np
import pytest

from tests.attention.scenes import RATE, Station, area, holds, room_with, texture

THING, HAND = (130, 90, 60, 50), (130, 140, 60, 100)


@pytest.fixture
def station():
    station = Station()
    station.steady = True
    station.hold(0.5, THING)
    station.watch(2, room_with(THING), THING, hand=HAND)
    return station


def test_a_moving_object_is_carried_to_where_it_is_between_few_views(station):
    boxes = [(130 + round(40 * np.sin(frame / 5)), 90, 60, 50) for frame in range(40)]
    steps = [station.see(room_with(box), box, hand=(box[0], *HAND[1:])) for box in boxes]
    assert all(step.is_on(box) for step, box in zip(steps, boxes, strict=True))
    assert sum(step.is_viewed for step in steps) <= 5
    assert max(len(list(run)) for _, run in groupby(steps, lambda step: step.is_viewed)) < RATE


def test_a_showing_that_is_not_steady_is_described_five_times_a_second(station):
    station.steady = False
    steps = station.hold(2, THING)
    assert all(step.asked for step in steps)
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
    assert all(step.is_viewed for step in station.watch(0.35, after, THING, hand=HAND))


def test_beside_a_steady_showing_it_scans_only_once_something_moves(station):
    def scans(steps):
        return [roi for step in steps for roi in step.asked if roi.box[2] > 120]

    assert not scans(station.watch(5, room_with(THING), THING, hand=HAND))
    (scan,) = scans(station.watch(0.1, room_with(THING, (5, 5, 40, 40)), THING, hand=HAND))
    assert holds(scan.box, (5, 5, 40, 40))
