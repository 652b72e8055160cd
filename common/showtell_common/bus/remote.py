"""Memory and the vision workers, as seen from another process."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import cast

from showtell_common.bus.node import Node
from showtell_common.errors import ShowtellError
from showtell_proto.base import Vector
from showtell_proto.commands import Answer, Command, Expecting, Order, Result
from showtell_proto.outcomes import Outcome, Refusal
from showtell_proto.sight import Detection, Instances, Roi
from showtell_proto.work import VIEWS_PER_JOB, Job, JobDone, Pictures

COMMAND_PATIENCE = 15.0
JOB_PATIENCE = 30.0
JOBS_AT_ONCE = 4


def ask_through(execute: Callable[[Order], Outcome], order: Expecting[Result]) -> Result:
    """Gives the outcome the type that its order expects, and raises a refusal."""
    outcome = execute(cast(Order, order))
    if isinstance(outcome, Refusal):
        raise ShowtellError(outcome.sentence, outcome.reason)
    return cast(Result, outcome)


@dataclass(frozen=True)
class Remote:
    """Its calls block, so they are for any thread but the node's own."""

    node: Node
    source: str
    patience: float = COMMAND_PATIENCE

    def ask(self, order: Expecting[Result]) -> Result:
        return ask_through(self._execute, order)

    def _execute(self, order: Order) -> Outcome:
        command = Command(sender=self.node.instance, source=self.source, order=order)
        return self.node.request(command, Answer, self.patience).result().outcome

    def detect(self, rois: Sequence[Roi]) -> list[Instances]:
        return [each for done in self._in_jobs("detect", rois) for each in done.instances]

    def describe(self, rois: Sequence[Roi]) -> list[Detection | None]:
        return [each for done in self._in_jobs("describe", rois) for each in done.detections]

    def embed(self, space: str, views: Sequence[Pictures]) -> list[Vector | None]:
        jobs = list(self._in_jobs("pictures", views, space))
        if any(done.space != space for done in jobs):
            raise ShowtellError("A vision worker is of another version than memory.", "conflict")
        return [each for done in jobs for each in done.vectors]

    def _in_jobs(
        self, step: str, items: Sequence[Roi | Pictures], space: str | None = None
    ) -> Iterator[JobDone]:
        """Small jobs, so that workers share them and live stations get their turn in between."""
        waiting: deque[Future[JobDone]] = deque()
        size = min(math.ceil(len(items) / JOBS_AT_ONCE) or 1, VIEWS_PER_JOB)
        for start in range(0, len(items), size):
            fields = {
                "sender": self.node.instance,
                "space": space,
                step: items[start : start + size],
            }
            waiting.append(self.node.request(Job.model_validate(fields), JobDone, JOB_PATIENCE))
            if len(waiting) == JOBS_AT_ONCE:
                yield waiting.popleft().result()
        yield from (each.result() for each in waiting)
