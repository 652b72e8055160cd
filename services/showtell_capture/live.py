"""Drives the loop for one run of a station, without ever waiting for vision."""

import time
from collections.abc import Callable
from concurrent.futures import Future

from showtell_capture.gaze.pan_tilt import PanTiltHead
from showtell_capture.loop import Loop
from showtell_capture.stereo.calibration import Calibration
from showtell_capture.tapping import ReportedHead, packed, setup_of, state_of, unpacked
from showtell_common.bus.node import Node
from showtell_common.config.stations import StationSettings
from showtell_common.footage.stepping import Step, completed, with_pictures
from showtell_common.media.frame import Frame
from showtell_proto.media import Tapped, Tracked
from showtell_proto.requests import new_id
from showtell_proto.sight import Feedback, View
from showtell_proto.work import JobDone, LiveJob

PATIENCE = 10.0
"""Seconds. A frame for which no worker has answered is then given up."""


class LiveLoop:
    """It works on one frame at a time, and sends that frame's view."""

    def __init__(
        self,
        node: Node,
        station: StationSettings,
        calibration: Calibration | None,
        head: PanTiltHead | None,
    ) -> None:
        self._node, self._run, self._real_head = node, new_id(), head
        self._head = ReportedHead(state_of(head), head) if head else None
        self._setup = setup_of(station, calibration)
        self._feedback = Feedback(station=station.name)
        self._waiting: tuple[Step, Future[JobDone]] | None = None
        self._spent = 0.0
        self.loop = Loop(station, self._run, calibration, self._head)
        self.has_given_up = False
        """Vision did not answer, so the last frame has no view."""

    @property
    def is_busy(self) -> bool:
        return self._waiting is not None

    def note(self, feedback: Feedback) -> None:
        if feedback.run == self._run:
            self._feedback = feedback

    def look(self, frame: Frame, seq: int, is_tapped: bool = False) -> None:
        self._spent, self.has_given_up = 0.0, False
        if self._head and self._real_head:
            self._head.state = state_of(self._real_head)
        seen = self._tapped(frame, seq) if is_tapped else frame
        self._carry_out(lambda: self.loop.look(seen, self._feedback, seq))

    def advance(self) -> None:
        """Goes on if vision has answered."""
        if self._waiting is None or not self._waiting[1].done():
            return
        (step, job), self._waiting = self._waiting, None
        if job.exception():
            self.has_given_up = True
        elif isinstance(step, Tracked):
            self._finish(completed(step, job.result().detections))
        else:
            self._carry_out(lambda: self.loop.take(job.result().instances))

    def _tapped(self, frame: Frame, seq: int) -> Frame:
        """Publishes the frame, and gives it as a replay will have it."""
        tapped = Tapped(
            station=self._feedback.station,
            run=self._run,
            seq=seq,
            begins_run=self.loop.prepared is None,
            setup=self._setup,
            head=self._head.state if self._head else None,
            feedback=self._feedback,
            **packed(frame),
        )
        self._node.send(tapped)
        return unpacked(tapped)

    def _carry_out(self, next_step: Callable[[], Step]) -> None:
        start = time.monotonic()
        step, sender = with_pictures(next_step(), self.loop.picture), self._node.instance
        self._spent += time.monotonic() - start
        if not isinstance(step, Tracked):
            job = LiveJob(sender=sender, detect=step)
        elif step.rois:
            job = LiveJob(sender=sender, describe=step.rois)
        else:
            self._finish(step.view)
            return
        self._waiting = step, self._node.request(job, JobDone, PATIENCE)

    def _finish(self, view: View) -> None:
        self._node.send(view)
        self._node.note_work(self._spent)
