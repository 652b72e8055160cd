import math

import numpy as np
import pytest

from showtell_capture.cameras import sim
from showtell_capture.cameras.sim import Act, Scene, SimHead
from showtell_capture.gaze.control import Gaze
from showtell_capture.gaze.pan_tilt import Pose
from showtell_capture.loop import Loop
from showtell_common.config.stations import StationSettings
from showtell_common.imaging.regions import Region
from tests.attention.scenes import RATE, Station, area, centre, texture

RED, HAND = (240, 30, 40, 40), (30, 150, 30, 50)


class LoggedHead(SimHead):
    def __init__(self, clock, start):
        self._ahead = -100.0
        super().__init__(lambda: clock() + self._ahead)
        self.goals = []
        super().turn_to(start)
        self._ahead = 0.0

    def turn_to(self, pose):
        self.goals.append(pose)
        super().turn_to(pose)


class LateReport:
    """A head that tells its pose some frames late, as one on a network does."""

    def __init__(self, head, frames):
        self._head, self._poses = head, [head.pose()] * frames
        self.limits, self.field_of_view = head.limits, head.field_of_view
        self.turn_to, self.problem = head.turn_to, head.problem

    def pose(self):
        self._poses.append(self._head.pose())
        return self._poses.pop(0)


def station_with_head(start, *, stereo, lag=0, limits=SimHead.limits):
    station = Station()
    head = LoggedHead(lambda: station.time, start)
    head.limits = limits
    calibration = sim.calibration() if stereo else None
    station.loop = Loop(StationSettings(), "run", calibration, LateReport(head, lag))
    return station, head


def test_colour_draws_the_head_and_motion_outweighs_it():
    def heading(pictures):
        station, head = station_with_head(Pose(), stereo=False)
        head.pose = Pose  # it stays where it is, so the same pictures can go on
        station.loop = Loop(StationSettings(), "run", None, head)
        for picture in pictures:
            station.see(picture)
        return np.sign([head.goals[-1].pan, head.goals[-1].tilt]).tolist()

    wall = texture(0) // 8 + 110
    wall[area(RED)] = (0, 0, 255)
    waving = [wall.copy(), wall.copy()]
    for shift, picture in zip((0, 20), waving, strict=True):
        picture[area((HAND[0] + shift, *HAND[1:]))] = 90
    assert heading([wall] * 20) == [1, -1]
    assert heading([wall] * 20 + waving * 10) == [-1, 1]


@pytest.mark.parametrize("stereo", [True, False])
def test_waving_turns_the_head_to_the_person(stereo):
    station, head = station_with_head(Pose(0.55, 0.1), stereo=stereo)
    station.frames = RATE  # The person has come in.
    played = station.play(Scene(stereo=stereo), [Act("waving", seconds=5)], head)
    # The waving hand is the person's rightmost part.
    hand = [np.flatnonzero(shot.person_mask.any(axis=0)).max() for _, shot in played[:30]]
    assert hand[0] < 150 and abs(np.mean(hand[15:]) - 240) < 60


@pytest.mark.parametrize(("stereo", "lag"), [(True, 0), (False, 0), (False, 2)])
def test_the_head_centres_a_held_object_and_its_own_turning_is_no_motion(stereo, lag):
    station, head = station_with_head(Pose(-0.3, 0.12), stereo=stereo, lag=lag)
    station.frames = RATE
    played, script = [], [Act("show", sim.NAMES[0], 5)]
    for _ in range(30):
        played += station.play(Scene(stereo=stereo), script, head, frames=1)
        assert np.median(station.loop.film.motion.map) < 10
    assert all(step.is_on(shot.box) for step, shot in played)
    assert abs(centre(played[0][1].box)[0] - 240) > 120
    for _, shot in played[20:]:
        assert np.abs(centre(shot.box) - (240, 180)).max() < 65
    steps = np.diff([(goal.pan, goal.tilt) for goal in head.goals], axis=0)
    assert np.abs(steps).max() < math.radians(9)


def test_the_head_is_never_sent_past_its_limits():
    limits = Pose(-0.35, 0.1), Pose(-0.2, 0.2)
    station, head = station_with_head(Pose(-0.3, 0.12), stereo=False, limits=limits)
    station.play(Scene(stereo=False), [Act("show", sim.NAMES[0], 3)], head)
    assert max(goal.pan for goal in head.goals) == pytest.approx(-0.2, abs=0.005)
    assert all(-0.35 <= goal.pan <= -0.2 and 0.1 <= goal.tilt <= 0.2 for goal in head.goals)


def test_in_an_empty_room_the_head_comes_to_rest():
    station, head = station_with_head(Pose(), stereo=False)
    station.play(Scene(stereo=False), [Act("nothing", seconds=8)], head)
    turns = len(head.goals)
    played = station.play(Scene(stereo=False), [Act("nothing", seconds=14)], head)
    assert len(head.goals) == turns
    assert sum(len(step.asked) for step, _ in played) <= 4


def test_a_head_that_does_not_answer_is_at_rest_and_is_steered_once_it_does():
    head = LoggedHead(lambda: 0.0, Pose())
    head.problem = "It does not answer."
    gaze, held = Gaze(Region.of((0, 0, 160, 120)), head), Region.of((120, 40, 24, 24))
    gaze.hold(held, 0.0, 0.1)
    assert gaze.turn(0.1) is None and not head.goals
    head.problem = None
    gaze.hold(held, 0.1, 0.1)
    assert head.goals
