"""Drives the loop for a station, without ever waiting for vision."""

from concurrent.futures import Future

from showtell_capture.loop import Loop
from showtell_common.bus.node import Node
from showtell_common.footage.stepping import Step, completed, with_pictures
from showtell_common.media.frame import Frame
from showtell_proto.media import Tracked
from showtell_proto.sight import Feedback
from showtell_proto.work import JobDone, LiveJob

PATIENCE = 10.0
"""Seconds. A frame for which no worker has answered is then given up."""


class LiveLoop:
    """It works on one frame at a time, and sends that frame's view."""

    def __init__(self, node: Node, loop: Loop) -> None:
        self.loop, self._node = loop, node
        self._waiting: tuple[Step, Future[JobDone]] | None = None

    @property
    def is_busy(self) -> bool:
        return self._waiting is not None

    def look(self, frame: Frame, feedback: Feedback | None, seq: int) -> None:
        self._carry_out(self.loop.look(frame, feedback, seq))

    def advance(self) -> None:
        """Goes on if vision has answered."""
        if self._waiting is None or not self._waiting[1].done():
            return
        (step, job), self._waiting = self._waiting, None
        if job.exception():
            return
        if isinstance(step, Tracked):
            self._node.send(completed(step, job.result().detections))
        else:
            self._carry_out(self.loop.take(job.result().instances))

    def _carry_out(self, step: Step) -> None:
        step, sender = with_pictures(step, self.loop.picture), self._node.instance
        if not isinstance(step, Tracked):
            job = LiveJob(sender=sender, detect=step)
        elif step.rois:
            job = LiveJob(sender=sender, describe=step.rois)
        else:
            self._node.send(step.view)
            return
        self._waiting = step, self._node.request(job, JobDone, PATIENCE)
