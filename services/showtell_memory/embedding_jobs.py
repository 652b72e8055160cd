"""Hands an embedding to the vision workers, in a way that leaves them to live views first."""

from concurrent.futures import Future
from contextlib import suppress

from showtell_common.bus.node import Node
from showtell_common.bus.remote import JOB_PATIENCE, JOBS_AT_ONCE
from showtell_common.timing import Every
from showtell_memory.embedding import Embedding
from showtell_memory.storage.database import DiskFull
from showtell_proto.work import Job, JobDone

SAVE_SECONDS = 0.25
"""Vectors are stored this often. If it is higher, memory waits less for the disk."""
MOST_UNSAVED = 256
"""With so many vectors that are not stored, as on a full disk, no more are computed."""
YIELDING_SECONDS = 2.0
"""While it yields, it sends one picture in this time, so that it ends even at a busy station."""


class EmbeddingJobs:
    """A job holds one picture, since a live view has to wait for a job that has begun."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._jobs: dict[int, Future[JobDone]] = {}
        self._saving, self._turn = Every(SAVE_SECONDS), Every(YIELDING_SECONDS)

    def advance(self, embedding: Embedding, now: float, is_yielding: bool) -> None:
        """`is_yielding` says that someone at a station is teaching, or waits for an answer."""
        if self._saving.due(now):
            with suppress(DiskFull):  # memory's heartbeat reports it
                self._save(embedding)
        room = JOBS_AT_ONCE - sum(not job.done() for job in self._jobs.values())
        if not room or len(self._jobs) >= MOST_UNSAVED or (is_yielding and not self._turn.due(now)):
            return
        for view, pictures in embedding.batch(1 if is_yielding else room, self._jobs).items():
            job = Job(sender=self._node.instance, space=embedding.space.name, pictures=[pictures])
            self._jobs[view] = self._node.request(job, JobDone, JOB_PATIENCE)

    def _save(self, embedding: Embedding) -> None:
        """The view of a job that failed still lacks its vector, and so is sent again."""
        finished = {view: job for view, job in self._jobs.items() if job.done()}
        done = {view: job.result() for view, job in finished.items() if not job.exception()}
        space = embedding.space.name
        if vectors := {view: each.vectors[0] for view, each in done.items() if each.space == space}:
            embedding.take(vectors)
        for view in finished:
            del self._jobs[view]
