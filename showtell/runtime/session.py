"""A command's way to memory and vision: through the running system, or in this process."""

import math
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager
from copy import copy
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, Self, TypeVar

import psutil

from showtell.runtime.progress import features_progress
from showtell_common.bus.node import Expected, Node
from showtell_common.bus.pending import Pending
from showtell_common.bus.remote import Remote, ask_through
from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.features.spaces import features_of
from showtell_memory.storage.lock import FolderLock, Running
from showtell_proto.base import Vector
from showtell_proto.commands import (
    Asker,
    ChangeFeatures,
    Command,
    DescribeMemory,
    Expecting,
    Order,
    Perceive,
    Recognize,
    Result,
    SetMinConfidence,
)
from showtell_proto.knowledge import FeatureKind, MemoryState
from showtell_proto.outcomes import Outcome
from showtell_proto.requests import Request
from showtell_proto.sight import Detection, Instances, Roi
from showtell_proto.work import Pictures

if TYPE_CHECKING:
    from showtell_memory.memory import MemoryCore
    from showtell_vision.vision import Vision

SOURCE = "command line"
PATIENCE = 120.0
"""Seconds for an answer, since memory takes a large import in one step, and for any progress."""
BATCH = 32
MOST_THREADS = 4
"""The networks are too small to gain from more."""
Item = TypeVar("Item")
Made = TypeVar("Made")


class Session(Asker, Protocol):
    def detect(self, rois: Sequence[Roi]) -> list[Instances]: ...

    def describe(self, rois: Sequence[Roi]) -> list[Detection | None]: ...

    def embed(self, space: str, views: Sequence[Pictures]) -> list[Vector | None]: ...

    def advance(self) -> None:
        """Lets a change of features get a little further."""


class Connected(Remote):
    def advance(self) -> None:
        time.sleep(0.2)


class _Visitor(Node):
    """It waits for a system that is busy or restarts a service, but not for one that has ended."""

    def __init__(self, settings: Settings, system: Running) -> None:
        super().__init__("client", settings.model_copy(update=system.model_dump()))
        self._data, self._system = settings.data, system

    def request(self, request: Request, reply: type[Expected], patience: float) -> Future[Expected]:
        future = super().request(request, reply, patience)
        while not wait([future], timeout=0.5).done:
            if not self.connected and running_on(self._data) != self._system:
                self._pending = Pending()  # so that no later system carries it out
                raise ShowtellError(
                    f"The system that ran on {self._data} has stopped; open the folder again.",
                    "unavailable",
                )
        return future


def running_on(data: Path) -> Running | None:
    lock = FolderLock(data)
    if not lock.try_to_take():
        return lock.running()
    lock.release()
    return None


class Local:
    """Calls from several threads take turns at memory, and run side by side in vision."""

    def __init__(self, settings: Settings, memory: "MemoryCore", source: str = SOURCE) -> None:
        self._source = source
        self._turn = threading.Lock()
        self._memory = memory
        self._vision_in = _LazyVision(settings := _with_all_cores(settings))
        self.at_once = settings.vision.threads
        """Much of a picture's work is outside the networks, where threads of theirs do not help."""
        self._strictness: SetMinConfidence | None = None

    def as_strict_as(self, min_confidence: float) -> Self:
        """A twin that shares all but its strictness with this session."""
        twin = copy(self)
        twin._strictness = SetMinConfidence(min_confidence=min_confidence)
        return twin

    def ask(self, order: Expecting[Result]) -> Result:
        return ask_through(self._execute, order)

    def _execute(self, order: Order) -> Outcome:
        command = partial(Command, sender="local", source=self._source)
        with self._turn:
            if self._strictness:
                self._memory.execute(command(order=self._strictness), time.monotonic())
            self._memory.expire(time.monotonic())
            if isinstance(order, Recognize | Perceive):
                self._memory.consolidate()
            return self._memory.execute(command(order=order), time.monotonic())

    def detect(self, rois: Sequence[Roi]) -> list[Instances]:
        return self._each(self._vision_in(self._memory.knowledge.space.name).detect, rois)

    def describe(self, rois: Sequence[Roi]) -> list[Detection | None]:
        return self._each(self._vision_in(self._memory.knowledge.space.name).describe, rois)

    def embed(self, space: str, views: Sequence[Pictures]) -> list[Vector | None]:
        return self._each(partial(self._vision_in(space).embed_all, space), views)

    def _each(self, work: Callable[[list[Item]], list[Made]], items: Sequence[Item]) -> list[Made]:
        from showtell_common.footage.pacing import side_by_side  # it loads OpenCV

        tasks = [partial(work, [each]) for each in items]
        return [made for (made,) in side_by_side(tasks, self.at_once if tasks[1:] else 1)]

    def advance(self) -> None:
        with self._turn:
            embedding = self._memory.embedding
            if embedding and (batch := embedding.batch(BATCH)):
                vectors = self.embed(embedding.space.name, list(batch.values()))
                embedding.take(dict(zip(batch, vectors, strict=True)))
            else:
                self._memory.consolidate()


class _LazyVision:
    """Listing objects needs no model. Each space has its own, as a thread may be using another."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._loading = settings, threading.Lock()
        self._loaded: dict[str, Vision] = {}

    def __call__(self, space: str) -> "Vision":
        from showtell_vision.vision import Vision

        with self._loading:
            if space not in self._loaded:
                self._loaded[space] = Vision(self._settings, features_of(space))
            return self._loaded[space]


def _with_all_cores(settings: Settings) -> Settings:
    """With no other worker beside it, vision takes the machine's cores unless told otherwise."""
    if "threads" in settings.vision.model_fields_set:
        return settings
    threads = min(psutil.cpu_count(logical=False) or 1, MOST_THREADS)
    vision = settings.vision.model_copy(update={"threads": threads})
    return settings.model_copy(update={"vision": vision})


@contextmanager
def open_session(
    settings: Settings, source: str = SOURCE, longest_wait: float = math.inf
) -> Iterator[Session]:
    """`source` is who asks, for the log. It waits while another program has the folder open."""
    from showtell_memory.memory import MemoryCore  # every service would load it at start
    from showtell_vision.features.registry import Registry

    lock = FolderLock(settings.data)
    patience, deadline = 0.0, time.monotonic() + longest_wait
    while not lock.try_to_take(patience):
        if running := lock.running():
            node = _Visitor(settings, running)
            with node.in_background():
                yield Connected(node, source, PATIENCE)
            return
        if time.monotonic() > deadline:
            raise ShowtellError(
                f"Another program has {settings.data} open; close it there, or run `showtell up` "
                "on that folder so that both can use it.",
                "conflict",
            )
        if not patience:
            print(f"Waiting for another command that uses {settings.data}.", file=sys.stderr)
        patience = 0.5
    try:
        with closing(MemoryCore.of(settings, Registry(settings).spaces)) as memory:
            yield Local(settings, memory, source)
            if memory.objects.short_term:  # else each later command would begin with this
                memory.consolidate()
    finally:
        lock.release()


def state_of(session: Session) -> MemoryState:
    return session.ask(DescribeMemory()).state


def settle_features(session: Session, wanted: FeatureKind | None) -> str:
    """Changes to the wanted features, or finishes a change that was begun. Gives the space.

    After an upgrade, it waits for a running system only until that can name things.
    """
    if wanted:
        session.ask(ChangeFeatures(features=wanted))
    state = state_of(session)
    if _must_wait(session, state):
        state = _wait_for_features(session, state)
    if state.next_space:
        done = f"{state.progress:.0%} of its new features"
        print(f"Memory has computed {done}, and may miss things until it has all.", file=sys.stderr)
    return state.space


def _must_wait(session: Session, state: MemoryState) -> bool:
    answers = isinstance(session, Connected) and state.next_space == state.space and not state.blind
    return state.next_space is not None and not answers


def _wait_for_features(session: Session, state: MemoryState) -> MemoryState:
    if state.next_space == state.space:
        sentence = "The features have changed, so each stored picture gets a new vector."
    else:
        sentence = f"Changing memory's features to {features_of(state.next_space or '')}."
    print(sentence, file=sys.stderr)
    moved_at = time.monotonic()
    with features_progress() as show:
        while _must_wait(session, state):
            show(state.progress or 0)
            session.advance()
            before, state = state, state_of(session)
            if state != before:
                moved_at = time.monotonic()
            elif time.monotonic() - moved_at > PATIENCE:
                raise ShowtellError(
                    "The change of features waits for a vision worker, and will go on "
                    "when there is one.",
                    "unavailable",
                )
    return state
