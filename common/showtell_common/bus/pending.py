"""Requests that wait for their reply."""

from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass

from showtell_common.errors import ShowtellError
from showtell_proto.base import Message
from showtell_proto.commands import Command
from showtell_proto.media import Look, Transfer
from showtell_proto.requests import Reply, Request
from showtell_proto.talk import Heard, Recording, Say
from showtell_proto.work import Job, LiveJob

FIRST_PAUSE = 0.4
LONGEST_PAUSE = 2.0
LIVE_PAUSE = 0.25
"""A station stands still while its job is lost, so its pauses do not grow."""
SILENCE: dict[type[Request], str] = {
    Command: "Memory did not answer in time; the log will show whether the change was made.",
    Heard: "The dialogue service did not answer in time.",
    Recording: "The speech service did not answer in time; it may still be fetching its model.",
    Transfer: "Memory did not answer in time.",
    Look: "The files service did not answer in time; start it with `showtell run files`.",
    **dict.fromkeys((Job, LiveJob), "No vision worker answered in time."),
}


@dataclass
class _Waiting:
    request: Request
    future: Future[Message]
    deadline: float
    due: float
    pause: float = FIRST_PAUSE


class Pending:
    def __init__(self) -> None:
        self._waiting: dict[str, _Waiting] = {}

    def add(self, request: Request, future: Future[Message], now: float, patience: float) -> None:
        self._waiting[request.id] = _Waiting(request, future, now + patience, due=now)

    def settle(self, message: Message) -> None:
        """If `message` is a reply, its request is done."""
        match message:
            case Reply(id=request) | Say(reply_to=str(request)) if request in self._waiting:
                self._waiting.pop(request).future.set_result(message)

    def due(self, now: float) -> Iterator[Request]:
        """The requests to send, or send again, now. Those out of time fail."""
        for waiting in list(self._waiting.values()):
            if now >= waiting.deadline:
                del self._waiting[waiting.request.id]
                sentence = SILENCE[type(waiting.request)]
                waiting.future.set_exception(ShowtellError(sentence, "unavailable"))
            elif now >= waiting.due:
                is_live = isinstance(waiting.request, LiveJob)
                waiting.due = now + (LIVE_PAUSE if is_live else waiting.pause)
                waiting.pause = min(2 * waiting.pause, LONGEST_PAUSE)
                yield waiting.request
