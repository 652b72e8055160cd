"""The dialogue service: takes `percept`, `vocabulary` and `heard`; sends `say` and `command`."""

from concurrent.futures import Future
from functools import partial

from showtell_common.errors import ShowtellError
from showtell_common.node import Node
from showtell_common.remote import COMMAND_PATIENCE
from showtell_common.settings import Settings
from showtell_dialogue.conversation import Conversation
from showtell_dialogue.language import Language
from showtell_proto.base import Message
from showtell_proto.commands import Answer, Command, Outcome, Refusal
from showtell_proto.knowledge import KnownObject, Percept, Vocabulary
from showtell_proto.talk import Heard, Say

REPLIES_KEPT = 1000


class DialogueService(Node):
    def __init__(self, settings: Settings) -> None:
        super().__init__("dialogue", settings, [Percept, Vocabulary, Heard])
        self._language = Language()
        self._conversations: dict[str, Conversation] = {}
        self._objects: list[KnownObject] = []
        self._replies: dict[str, Say | None] = {}
        """By the id of the sentence, which may come again. None while memory is being asked."""

    def handle(self, message: Message, now: float) -> None:
        if isinstance(message, Vocabulary):
            self._objects = message.objects
        elif isinstance(message, Percept):
            if offer := self._conversation(message.station).perceive(message, now):
                self.send(offer)
        elif isinstance(message, Heard):
            if message.id not in self._replies:
                with self.working():
                    self._hear(message, now)
            elif reply := self._replies[message.id]:
                self.send(reply)

    def _hear(self, heard: Heard, now: float) -> None:
        if len(self._replies) >= REPLIES_KEPT:
            del self._replies[next(iter(self._replies))]
        self._replies[heard.id] = None
        step = self._conversation(heard.station).hear(heard, now)
        if isinstance(step, Say):
            self._reply(heard, step)
        else:
            # With the sentence's id, it acts once even if this service restarts in between.
            source = f"station {heard.station}"
            command = Command(id=heard.id, sender=self.instance, source=source, order=step)
            answer = self.request(command, Answer, COMMAND_PATIENCE)
            answer.add_done_callback(partial(self._report, heard))

    def _report(self, heard: Heard, answer: Future[Answer]) -> None:
        try:
            outcome = answer.result().outcome
        except ShowtellError as error:
            outcome = Outcome(refusal=Refusal(reason=error.reason, sentence=str(error)))
        self._reply(heard, self._conversation(heard.station).report(outcome))

    def _reply(self, heard: Heard, say: Say) -> None:
        reply = say.model_copy(update={"reply_to": heard.id})
        self._replies[heard.id] = reply
        self.send(reply)

    def _conversation(self, station: str) -> Conversation:
        if station not in self._conversations:
            self._conversations[station] = Conversation(station, self._language)
        self._conversations[station].objects = self._objects
        return self._conversations[station]
