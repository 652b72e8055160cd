"""A vision worker. Takes `live`, `job` and `memory`; sends `done` and `free`."""

import time

from showtell_common.bus.node import SILENCE, Node
from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.features.spaces import features_of
from showtell_common.timing import Every
from showtell_proto.base import Message
from showtell_proto.knowledge import MemoryState
from showtell_proto.work import Free, Job, JobDone
from showtell_vision.features.registry import Registry
from showtell_vision.vision import Vision

RETRY_SECONDS = 10.0


class VisionService(Node):
    """It computes the features that memory announces, so a change of them needs no restart."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._registry = Registry(settings)
        super().__init__("vision", settings, [MemoryState])
        self._vision: Vision | None = None
        self._live = self._registry.chosen
        self.space = self.facts["space"] = self._live.name
        self._worked = False
        self._reminder = Every(0.5)
        self._works_from = time.monotonic() + SILENCE
        """It waits a while to hear from memory, and after the models failed to load."""

    def handle(self, message: Message, now: float) -> None:
        if isinstance(message, MemoryState) and not self.problem:
            # With features that it lacks, it keeps its own, and the hub gives it no work.
            self._live = self._registry.spaces.get(features_of(message.space), self._live)
            self.space = self.facts["space"] = self._live.name
            self._works_from = 0
        elif isinstance(message, Job):
            self._worked = True
            kind = features_of(message.space or self._live.name)
            # A job for features that this worker lacks is resent, and may find one that has them.
            if kind in self._registry.spaces and (vision := self._loaded(kind)):
                with self.working():
                    self._work(message, vision)

    def tick(self, now: float) -> None:
        if now < self._works_from or not (self._vision or self._loaded(self._live.kind)):
            return
        self.problem = self.detail = None
        # The reminder is for a hub that has restarted and knows no workers.
        if self._reminder.due(now) or self._worked:
            self._worked = False
            self.send(Free())

    def _loaded(self, kind: str) -> Vision | None:
        try:
            self._vision = self._vision or Vision(self._settings, kind)
            self._vision.use(kind)
        except ShowtellError as error:
            self.problem, self.detail = "The models cannot be loaded.", str(error)
            self._works_from = time.monotonic() + RETRY_SECONDS
            return None
        return self._vision

    def _work(self, job: Job, vision: Vision) -> None:
        done = JobDone(
            id=job.id,
            to=job.sender,
            instances=vision.detect(job.detect),
            detections=vision.describe(job.describe),
            vectors=vision.embed_all(vision.space.name, job.pictures),
            space=vision.space.name,
        )
        self.send(done)
