"""Capture's, vision's and memory's logic in one process, before the simulator's table."""

import time

from showtell_capture.roi_selector import RoiSelector

from showtell_capture.cameras.sim import Scene, calibration, render
from showtell_capture.cameras.sim.programme import parse_programme
from showtell_capture.service import IDLE_RATE
from showtell_common.config.stations import StationSettings
from showtell_common.events import EventSource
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
        self.now = self.cpu_seconds = 0.0
        self.looks = 0
        """ROIs with an image that vision was given."""
        self.restart_camera("first")

    def restart_camera(self, run):
        rig = calibration() if self.scene.stereo else None
        self.selector = RoiSelector(StationSettings(), run, rig, live=True)

    def play(self, until):
        while self.now < until:
            frame = Frame(render(self.scene, self.script, self.now).image, self.now)
            start = time.process_time()
            self._look(frame)
            self.cpu_seconds += time.process_time() - start
            self.now += 1 / (IDLE_RATE if self.selector.is_idle else RATE)
        return self.percept

    def name(self, name, showing=None):
        order = Teach(station="main", showing=showing or self.percept.showing, name=name)
        return self.do(order).changes[-1]

    def do(self, order):
        return self.memory.execute(Command(sender="t", source="test", order=order), self.now)

    def names(self):
        """From left to right."""
        return [each.name for each in sorted(self.percept.objects, key=lambda each: each.box)]

    def _look(self, frame):
        view, track = self._see(self.selector.look(frame))
        self.selector.follow(track)
        self.memory.see(view, self.now)
        if roi := self.selector.ask_lying():
            self.selector.answer_lying(self._see(roi)[0])
        self.memory.see_lying(self.selector.lying())
        self.memory.consolidate()
        self.percept = self.memory.stations["main"].percept(self.now)
        self.events += self.source.note_percept(self.percept, self.now)

    def _see(self, roi):
        self.looks += roi.image is not None
        return self.vision.see(roi)
