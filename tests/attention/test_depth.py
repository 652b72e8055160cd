"""Attention with a depth camera, whose depth a test can set at will, and with simulated stereo."""

import numpy as np
import pytest

from showtell_capture import hints
from showtell_capture.cameras import sim
from showtell_capture.cameras.sim import Act, Scene
from tests.attention.scenes import FOCAL, HEIGHT, WIDTH, Station, area, room_with, under

THING = (130, 60, 60, 50)
ARM = (148, 110, 26, 130)
CRATE = (0, 100, 150, 140)


def depth_of(*placed, table=False):
    depth = np.full((HEIGHT, WIDTH), 2.5, np.float32)
    if table:
        below = np.arange(HEIGHT // 2 + 10, HEIGHT)
        depth[below] = np.minimum(0.12 * FOCAL / (below - HEIGHT / 2), 2.5)[:, None]
    for box, metres in placed:
        depth[area(box)] = metres
    return depth


def held_at(metres, *others, table=False):
    return depth_of(*others, (THING, metres), (ARM, metres), table=table)


def test_the_detector_is_told_what_is_out_of_range_and_the_track_has_a_position():
    step = Station().see(room_with(THING, ARM), THING, held_at(0.6), hand=ARM)
    scan = step.asked[0]
    assert under(scan, THING).mean() > 120 and not scan.relevance[:20].any()
    assert step.held.position == pytest.approx((0, -35 * 0.6 / FOCAL, 0.6), abs=0.01)
    assert np.median(step.described[step.held.id].depth) == pytest.approx(0.6)


def test_a_thing_in_the_colours_of_the_wall_is_new_by_its_depth():
    station = Station()
    station.watch(1, room_with(), depth=depth_of())
    scan = station.see(room_with(None, ARM), THING, held_at(0.6), hand=ARM).asked[0]
    assert under(scan, (138, 68, 44, 34)).mean() > 230


@pytest.mark.parametrize(("metres", "hint"), [(1.2, hints.TOO_FAR), (0.1, hints.TOO_NEAR)])
def test_what_is_out_of_range_is_never_described_and_the_user_is_told(metres, hint):
    station = Station()
    empty = station.watch(3, room_with(), depth=depth_of())
    steps = station.watch(1.5, room_with(THING, ARM), THING, held_at(metres), hand=ARM)
    assert not any(step.described for step in empty + steps)
    assert {step.view.hint for step in empty} == {None} and steps[-1].view.hint == hint
    assert station.watch(1, room_with(), depth=depth_of())[-1].view.hint is None


def test_an_object_that_leaves_the_range_is_let_go_at_once():
    station = Station()
    assert station.hold(0.5, THING, depth=held_at(0.8))[-1].held
    (step,) = station.hold(0.1, THING, depth=held_at(1.0))
    assert not step.held and not step.described


def test_a_still_thing_in_range_wins_over_motion_further_off():
    station = Station()
    station.watch(1, room_with(), depth=depth_of())
    for frame in range(18):
        waving = (10 + 25 * (frame % 2), 20, 40, 60)
        depth = held_at(0.6, (waving, 1.3))
        step = station.see(room_with(THING, waving), THING, depth, loose=[waving], hand=ARM)
        assert step.is_on(THING)


def test_a_table_and_furniture_in_range_cost_nothing_and_do_not_hide_an_object():
    station, room = Station(), depth_of((CRATE, 0.35), table=True)
    steps = station.watch(9, room_with(None, CRATE), depth=room, loose=[CRATE])
    assert not any(step.asked or step.held for step in steps[40:])
    depth = held_at(0.7, (CRATE, 0.35), table=True)
    assert station.hold(0.1, THING, CRATE, depth=depth, loose=[CRATE])[0].is_on(THING)


def test_an_object_held_still_does_not_become_furniture():
    steps = Station().watch(12, room_with(THING), THING, held_at(0.6), hand=ARM)
    assert all(step.is_on(THING) for step in steps)


def test_an_object_too_near_to_measure_is_attended():
    close, station = (120, 50, 130, 130), Station()
    station.watch(3, room_with(), depth=depth_of())
    step = station.see(room_with(close), close, depth_of((close, 0)))
    assert step.is_on(close) and under(step.asked[0], close).mean() > 200


def test_simulated_stereo_shows_the_held_object_and_nothing_that_is_further_off():
    name = sim.NAMES[0]
    script = [Act("nothing", seconds=1), Act("far", name, 3), Act("show", name, 3)]
    played = Station(sim.calibration()).play(Scene(), script)
    assert not any(step.described for step, _ in played[:40])
    assert {step.view.hint for step, _ in played} == {None, hints.TOO_FAR}
    for step, shot in played[47:63]:
        assert step.is_on(shot.box) and step.held.position[2] == pytest.approx(0.5, abs=0.07)
