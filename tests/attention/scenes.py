"""Small made-up scenes, and a stand-in for vision that knows the truth."""

from dataclasses import dataclass, field
from functools import cache

import cv2
import numpy as np

from showtell_capture.cameras.sim import render
from showtell_capture.loop import Loop
from showtell_common.config.stations import StationSettings
from showtell_common.footage.stepping import tracked
from showtell_common.imaging.regions import Region
from showtell_common.media.frame import Frame
from showtell_proto.sight import Feedback, Instance, Instances

RATE = 10
WIDTH, HEIGHT, FOCAL = 320, 240, 280.0
LENS = np.array([[FOCAL, 0, WIDTH / 2], [0, FOCAL, HEIGHT / 2], [0, 0, 1]], np.float32)


@cache
def texture(seed, width=WIDTH, height=HEIGHT, grain=12):
    coarse = np.random.default_rng(seed).integers(30, 200, (height // grain, width // grain, 3))
    return cv2.resize(coarse.astype(np.uint8), (width, height), interpolation=cv2.INTER_CUBIC)


def room_with(*boxes, room=0):
    """Each box is filled with a texture of its own."""
    picture = texture(room).copy()
    for index, box in enumerate(boxes):
        if box:
            picture[area(box)] = texture(100 + index, *box[2:], grain=8)
    return picture


def area(box):
    x, y, width, height = box
    return np.s_[y : y + height, x : x + width]


def holds(outer, inner):
    return all(
        outer[axis] <= inner[axis]
        and inner[axis] + inner[axis + 2] <= outer[axis] + outer[axis + 2]
        for axis in (0, 1)
    )


def centre(box):
    return np.array([box[0] + box[2] / 2, box[1] + box[3] / 2])


def under(roi, box):
    """The part of the ROI's relevance that lies under a box of the frame."""
    return roi.relevance[Region.of(box).relative_to(Region.of(roi.box), roi.relevance.shape).slices]


@dataclass
class Truth:
    """A detector that finds the boxes whose middles it is shown, and notes what it was asked."""

    shown: tuple | None = None
    loose: tuple = ()
    hand: tuple | None = None
    asked: list = field(default_factory=list)

    def detect(self, rois):
        self.asked += rois
        return [self._found(roi) for roi in rois]

    def _found(self, roi):
        def mask(box):
            inside = Region.of(box).relative_to(Region.of(roi.box), (96, 96)) if box else None
            return inside.mask((96, 96)) * np.uint8(255) if box else np.zeros((96, 96), np.uint8)

        hand = mask(self.hand)
        things = [
            Instance(relevance=mask(box) & ~hand, score=0.8, shown=float(box is self.shown))
            for box in (self.shown, *self.loose)
            if box and holds(roi.box, (*centre(box), 0, 0))
        ]
        return Instances(things=things, people=hand, hands=hand)


@dataclass
class Step:
    """What the loop did with one frame."""

    view: object
    asked: list
    described: dict

    @property
    def held(self):
        return self.view.held

    @property
    def is_viewed(self):
        return self.held is not None and self.held.id in self.described

    def is_on(self, box):
        return self.held is not None and np.abs(centre(self.held.box) - centre(box)).max() <= 6

    def states(self):
        """From left to right."""
        return [each.state for each in sorted(self.view.tracks, key=lambda each: each.box)]


class Station:
    """The loop with a clock."""

    def __init__(self, calibration=None, head=None, mode="film", is_file=False, **settings):
        self.loop = Loop(StationSettings(**settings), "run", calibration, head, mode, is_file)
        self.is_file, self.learning = is_file, False
        self.frames, self.steady, self.lacking, self.counting = 0, False, [], False

    @property
    def time(self):
        return self.frames / RATE

    def see(self, picture, shown=None, depth=None, *, drawn=None, **truth):
        frame = Frame(picture, self.time, depth, None if depth is None else LENS, box=drawn)
        feedback = Feedback(
            station="main",
            learning=self.learning,
            steady=self.steady,
            lacking=self.lacking,
            counting=self.counting,
        )
        truth = Truth(shown, **truth)
        step = tracked(frame, self.loop, truth, feedback)
        self.frames += 1
        return Step(step.view, truth.asked, dict(zip(step.tracks, step.rois, strict=True)))

    def watch(self, seconds, picture, shown=None, depth=None, **truth):
        return [self.see(picture, shown, depth, **truth) for _ in range(round(seconds * RATE))]

    def hold(self, seconds, box, *others, room=0, depth=None, **truth):
        """A hand holds the thing in the box, and trembles."""
        steps = []
        for _ in range(round(seconds * RATE)):
            now = (box[0] + 2 * (self.frames % 2), *box[1:])
            hand = (now[0], now[1] + now[3], now[2], HEIGHT - now[1] - now[3])
            picture = room_with(now, *others, room=room)
            steps.append(self.see(picture, now, depth, hand=hand, **truth))
        return steps

    def play(self, scene, script, head=None, frames=np.inf):
        """The step and the truth of each frame of a simulated script."""
        played = []
        while self.time < sum(act.seconds for act in script) and len(played) < frames:
            shot = render(scene, script, self.time, *([head.pose()] if head else []))
            hand = None
            if box := shot.box:
                is_touched = shot.person_mask[Region.of(box).grown(1.2).slices].any()
                hand = (box[0], box[1] + box[3], box[2], 20) if is_touched else None
            played.append((self.see(shot.image, box, hand=hand), shot))
        return played
