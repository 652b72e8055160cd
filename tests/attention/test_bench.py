import itertools

import numpy as np
import pytest

from showtell_capture import hints
from showtell_capture.cameras import sim
from showtell_capture.cameras.sim import BENCH_ZONE, Act, Scene
from tests.attention.scenes import Station, holds, room_with

ZONE = (0.25, 0.25, 0.5, 0.5)
THING = (100, 90, 40, 40)
BESIDE = (200, 100, 120, 30)


@pytest.mark.parametrize("stereo", [False, True])
def test_a_showing_lasts_from_putting_down_to_taking_away(stereo):
    script = [Act("nothing", seconds=1.5), *(Act("bench", name, 5) for name in sim.NAMES[:2])]
    station = Station(sim.calibration() if stereo else None, zone=BENCH_ZONE)
    played = station.play(Scene(stereo=stereo, bench=True), script)
    runs = itertools.groupby(played, lambda each: each[0].held and each[0].held.id)
    showings = [list(run) for track, run in runs if track]
    assert [{shot.name for _, shot in run} for run in showings] == [{n} for n in sim.NAMES[:2]]
    for run in showings:
        assert len(run) >= 15 and all(step.is_on(shot.box) for step, shot in run[:15])


def test_a_thing_counts_once_the_hand_has_let_go_and_a_hand_beside_it_changes_nothing():
    station, on_it = Station(zone=ZONE), (140, 90, 180, 40)
    station.watch(2, room_with())
    steps = station.watch(4, room_with(THING, on_it), loose=[THING], hand=on_it)
    assert not any(step.held for step in steps)
    held = station.watch(1, room_with(THING), loose=[THING])[-1].held
    steps = station.watch(3, room_with(THING, BESIDE), loose=[THING], hand=BESIDE)
    assert {step.held.id for step in steps} == {held.id}
    assert not station.watch(1, room_with())[-1].view.tracks


def test_a_thing_that_is_under_a_hand_from_the_first_frame_counts_once_it_is_let_go():
    station, on_it = Station(zone=ZONE), (140, 90, 180, 40)
    assert not station.watch(2, room_with(THING, on_it), loose=[THING], hand=on_it)[-1].held
    assert station.watch(1, room_with(THING), loose=[THING])[-1].is_on(THING)


def test_what_happens_outside_the_zone_is_not_looked_at():
    station = Station(zone=ZONE)
    station.watch(4, room_with())
    assert not any(station.see(room_with((10 * frame, 5, 40, 40))).asked for frame in range(25))


def test_no_window_reaches_past_a_narrow_zone():
    wide = (100, 100, 90, 40)
    steps = Station(zone=(0.1, 0.4, 0.8, 0.2)).watch(1, room_with(wide), loose=[wide])
    assert all(step.is_on(wide) for step in steps)
    assert all(holds((32, 96, 256, 48), roi.box) for step in steps for roi in step.asked)


def test_an_object_that_lies_there_at_the_start_is_seen_for_as_long_as_it_lies():
    steps = Station(zone=ZONE).watch(18, room_with(THING), loose=[THING])
    assert steps[0].asked[0].box == (80, 60, 160, 120)
    assert all(step.is_on(THING) for step in steps)


def test_with_depth_a_bench_out_of_range_shows_nothing():
    depth = np.full((240, 320), 1.4, np.float32)
    view = Station(zone=ZONE).see(room_with(THING), depth=depth, loose=[THING]).view
    assert not view.tracks and view.hint == hints.TOO_FAR
