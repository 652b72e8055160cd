"""A command's way to memory and vision: through the running system, or in this process."""

import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from showtell_common.node import Node
from showtell_common.remote import Remote, unless_refused
from showtell_common.settings import Settings
from showtell_memory.lock import FolderLock
from showtell_memory.memory import Memory
from showtell_proto.commands import Command, Order, Outcome
from showtell_proto.sight import Roi, Track, View

if TYPE_CHECKING:
    from showtell_vision.vision import Vision

SOURCE = "command line"


class Session(Protocol):
    def ask(self, order: Order) -> Outcome:
        """Raises ShowtellError if memory refuses."""

    def see(self, roi: Roi) -> tuple[View, Track]: ...


class Local:
    def __init__(self, settings: Settings, memory: Memory) -> None:
        self._settings = settings
        self._memory = memory

    @cached_property
    def _vision(self) -> "Vision":
        from showtell_vision.vision import Vision  # listing objects needs no model

        return Vision(self._settings)

    def ask(self, order: Order) -> Outcome:
        command = Command(sender="local", source=SOURCE, order=order)
        return unless_refused(self._memory.execute(command, time.monotonic()))

    def see(self, roi: Roi) -> tuple[View, Track]:
        return self._vision.see(roi)


@contextmanager
def open_session(settings: Settings) -> Iterator[Session]:
    lock = FolderLock(settings.data)
    patience = 0.0
    while not lock.try_to_take(patience):
        if running := lock.running():
            node = Node("client", settings.model_copy(update=dict(running)))
            with node.in_background():
                yield Remote(node, SOURCE)
            return
        if not patience:
            print(f"Waiting for another command that uses {settings.data}.", file=sys.stderr)
        patience = 0.5
    try:
        with closing(Memory(settings.data)) as memory:
            yield Local(settings, memory)
    finally:
        lock.release()
