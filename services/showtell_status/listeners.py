"""Hands messages from the bus's thread to the web server's open connections."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from showtell_proto.base import Message

Wanted = Callable[[Message], bool]


class Listeners:
    def __init__(self) -> None:
        self._deliveries: list[Callable[[Message], None]] = []

    def tell(self, message: Message) -> None:
        for deliver in list(self._deliveries):
            deliver(message)

    @contextmanager
    def listen(self, wanted: Wanted, backlog: int) -> Iterator[asyncio.Queue[Message]]:
        """A listener that falls more than `backlog` messages behind loses the oldest."""
        loop = asyncio.get_running_loop()
        queue: asyncio.Queue[Message] = asyncio.Queue(backlog)

        def put(message: Message) -> None:
            if queue.full():
                queue.get_nowait()
            queue.put_nowait(message)

        def deliver(message: Message) -> None:
            if wanted(message):
                with suppress(RuntimeError):  # the server has just shut down
                    loop.call_soon_threadsafe(put, message)

        self._deliveries.append(deliver)
        try:
            yield queue
        finally:
            self._deliveries.remove(deliver)
