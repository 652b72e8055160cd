"""Runs a recording's frames through capture's loop and vision."""

from collections.abc import Sequence
from itertools import islice

from showtell.replay.file import Reader
from showtell_capture.loop import Loop
from showtell_capture.tapping import ReportedHead, equipment_of, unpacked
from showtell_common.errors import ShowtellError
from showtell_common.footage.stepping import described, tracked
from showtell_proto.media import Tapped, Tracked
from showtell_proto.sight import Detection, Instances, Roi, View
from showtell_vision.vision import Vision


class Frames:
    """The loop gets the feedback that was recorded, so its tracks do not depend on memory."""

    _loop: Loop
    _head: ReportedHead | None

    def __init__(self, file: Reader, vision: Vision) -> None:
        self._places, self._frames, self._vision = file.places, file.frames(), vision
        self._next = 0
        self._run: str | None = None
        self.has_detected = False
        """The last frame needed the detector."""

    def view(self, name: str) -> View | None:
        """None for a frame that was lost. The loop also sees those whose views memory missed."""
        step = None
        for frame in islice(self._frames, max(self._places.get(name, -1) + 1 - self._next, 0)):
            step, self._next = self._tracked(frame), self._next + 1
        return described(step, self) if step else None

    def detect(self, rois: Sequence[Roi]) -> list[Instances]:
        self.has_detected = True
        return self._vision.detect(rois)

    def describe(self, rois: Sequence[Roi]) -> list[Detection | None]:
        return self._vision.describe(rois)

    def _tracked(self, frame: Tapped) -> Tracked | None:
        if frame.run != self._run:
            station, calibration = equipment_of(frame)
            self._run, self._head = frame.run, ReportedHead(frame.head) if frame.head else None
            self._loop = Loop(station, frame.run, calibration, self._head)
        if self._head and frame.head:
            self._head.state = frame.head
        self.has_detected = False
        try:
            return tracked(unpacked(frame), self._loop, self, frame.feedback)
        except ShowtellError:  # the station could not use this frame either
            return None
