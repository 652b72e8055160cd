"""Swaps and turns on simulator footage, through real vision."""

import pytest

from showtell_capture.cameras.sim import Scene, render
from showtell_capture.cameras.sim.programme import parse_act
from showtell_capture.cameras.sim.stage import TURN_SECONDS
from showtell_common.media.frame import Frame
from showtell_memory.showings.sensory import SensoryMemory
from showtell_proto.commands import DescribeObject, ReadView
from tests.memory.made_up import HELD_BACK

RATE = 10


def stored_pictures(desk, name):
    stored = desk.do(DescribeObject(object=desk.objects()[name].id)).details.stored
    return {desk.do(ReadView(view=view.id)).picture for view in stored}


def play(desk, watcher, act, start, seconds):
    """Names what is shown after a second. Gives (true name, figure, showing) for each view."""
    times = [start + step / RATE for step in range(round(seconds * RATE))]
    shots = [render(Scene(stereo=False), [parse_act(act)], time) for time in times]
    frames = (Frame(shot.image, time) for shot, time in zip(shots, times, strict=True))
    seen = []
    for shot, (_, _, view) in zip(shots, watcher.seen(frames, act, thorough=True), strict=True):
        desk.see(*view.tracks)
        seen.append((shot.name, view.detection, desk.percept().showing))
        if len(seen) == RATE:
            assert desk.name("first").changes
    return [each for each in seen if each[1]]


@pytest.mark.parametrize(
    ("first", "second"), [("red cup", "blue box"), ("red cup", "green cup"), ("red can", "red cup")]
)
def test_no_view_of_the_second_object_is_stored_as_the_first(desk, watcher, first, second):
    seen = play(desk, watcher, f"{first}>{second}:8", start=2.5, seconds=3.6)
    seconds = {detection.picture for name, detection, _ in seen if name == second}
    assert len(seconds) > RATE
    assert not seconds & stored_pictures(desk, "first")
    assert desk.percept().showing != seen[RATE - 1][2]
    assert desk.percept().lesson is None


@pytest.mark.parametrize("name", ["yellow duck", "blue box"])
def test_an_object_turned_right_round_is_one_showing(desk, watcher, name):
    seen = play(desk, watcher, f"{name}:10", start=2, seconds=TURN_SECONDS + HELD_BACK / RATE)
    assert len({showing for _, _, showing in seen} - {None}) == 1
    distinct = SensoryMemory(desk.memory.knowledge.space)
    for _, detection, _ in seen[:-HELD_BACK]:
        distinct.add(detection)
    assert len(stored_pictures(desk, "first")) >= 0.9 * len(distinct.detections) > 9
