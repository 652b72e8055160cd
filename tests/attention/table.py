"""Capture's, vision's and memory's logic in one process, before the simulator's table."""

from showtell_capture.cameras.sim import Scene, calibration, render
from showtell_capture.cameras.sim.programme import parse_programme
from showtell_capture.loop import Loop
from showtell_capture.service import IDLE_RATE
from showtell_common.config.stations import StationSettings
from showtell_common.events import EventSource
from showtell_common.footage.stepping import view_of
from showtell_common.media.frame import Frame
from showtell_memory.memory import MemoryCore
from showtell_proto.commands import Command, Teach

RATE = 8


class Table:
    def __init__(self, vision, data, programme, stereo=False):
        self.vision, self.script = vision, parse_programme(programme)
        self.scene = Scene(stereo=stereo, bench=True)
        self.memory = MemoryCore(data, vision.registry.spaces)
        self.source, self.events = EventSource(self.memory.vocabulary()), []
        self.now, self.drawn = 0.0, None
        self.looks = 0
        """ROIs that vision was given."""
        self.restart_camera("first")

    def restart_camera(self, run):
        rig = calibration() if self.scene.stereo else None
        self.loop, self.feedback = Loop(StationSettings(), run, rig), None

    def play(self, until):
        while self.now < until:
            self._look(
                Frame(render(self.scene, self.script, self.now).image, self.now, box=self.drawn)
            )
            self.now, self.drawn = self.now + 1 / (IDLE_RATE if self.loop.is_idle else RATE), None
        return self.percept

    def watch(self, picture, seconds):
        """The percepts of a picture in which nothing moves."""
        percepts = []
        for _ in range(seconds * IDLE_RATE):
            self._look(Frame(picture, self.now))
            self.now += 1 / IDLE_RATE
            percepts.append(self.percept)
        return percepts

    def name(self, name, showing=None):
        order = Teach(station="main", showing=showing or self.percept.showing, name=name)
        return self.do(order).changes[-1]

    def do(self, order):
        return self.memory.execute(Command(sender="t", source="test", order=order), self.now)

    def names(self):
        """From left to right."""
        return [each.name for each in sorted(self.percept.objects, key=lambda each: each.box)]

    def detect(self, rois):
        self.looks += len(rois)
        return self.vision.detect(rois)

    def describe(self, rois):
        self.looks += len(rois)
        return self.vision.describe(rois)

    def _look(self, frame):
        self.memory.see(view_of(frame, self.loop, self, self.feedback), self.now)
        self.memory.consolidate()
        station = self.memory.stations["main"]
        self.percept, self.feedback = station.percept(self.now), station.feedback()
        self.events += self.source.note_percept(self.percept, self.now)
