"""A vision worker: takes `roi` and `job`; sends `view`, `track`, `done` and `free`."""

from showtell_common.node import Node
from showtell_common.settings import Settings
from showtell_common.timing import Every
from showtell_proto.base import Message
from showtell_proto.sight import Roi
from showtell_proto.work import Free, Job, JobDone
from showtell_vision.vision import Vision


class VisionService(Node):
    def __init__(self, settings: Settings) -> None:
        self._vision = Vision(settings)
        super().__init__("vision", settings)
        self.facts["space"] = self._vision.space
        self._worked = False
        self._reminder = Every(0.5)

    def handle(self, message: Message, now: float) -> None:
        if not isinstance(message, Roi | Job):
            return
        self._worked = True
        with self.working():
            view, track = self._vision.see(message.roi if isinstance(message, Job) else message)
        if isinstance(message, Job):
            self.send(JobDone(id=message.id, to=message.sender, view=view, track=track))
        else:
            self.send(track)
            self.send(view)

    def tick(self, now: float) -> None:
        # The reminder is for a hub that has restarted and knows no workers.
        if self._reminder.due(now) or self._worked:
            self._worked = False
            self.send(Free())
