"""The table of topics: which message travels under which name, and in which lane."""

from dataclasses import dataclass
from enum import Enum
from operator import attrgetter

from showtell_proto.base import Message
from showtell_proto.commands import Answer, Command
from showtell_proto.events import ObjectEvent
from showtell_proto.health import Heartbeat
from showtell_proto.knowledge import MemoryState, Vocabulary
from showtell_proto.media import (
    BrowserFrame,
    Inspect,
    Look,
    Looked,
    Preview,
    Simulate,
    Tap,
    Tapped,
    Transfer,
    Transferred,
    Watch,
)
from showtell_proto.percepts import Percept
from showtell_proto.sight import DrawnBox, Feedback, View
from showtell_proto.talk import Audio, Heard, Recording, Say, Speaking, Transcript
from showtell_proto.work import Free, Job, JobDone, LiveJob


class Lane(Enum):
    EVENT = "event"
    STREAM = "stream"
    WORK = "work"


@dataclass(frozen=True)
class Topic:
    name: str
    message: type[Message]
    lane: Lane
    subject: str | None = None
    """The field that follows the name in the topic frame, for subscribers to filter by."""
    period: float | None = None
    """It is repeated at least this often, in seconds."""
    backlog: int = 1
    """Of a stream, a subscriber that fell behind keeps this many per subject: the newest."""

    def prefix(self, subject: str | None = None) -> bytes:
        # Subscriptions match by prefix, so without the last slash "a" would also get "ab".
        return (f"{self.name}/" if subject is None else f"{self.name}/{subject}/").encode()

    def frame(self, message: Message) -> bytes:
        return self.prefix(attrgetter(self.subject)(message) if self.subject else None)


TOPICS = (
    Topic("frame", BrowserFrame, Lane.STREAM, "station"),
    Topic("audio", Audio, Lane.STREAM, "station", backlog=200),
    Topic("watch", Watch, Lane.STREAM, "station", period=1.0),
    Topic("inspect", Inspect, Lane.STREAM, "station", period=1.0),
    Topic("simulate", Simulate, Lane.STREAM, "station", period=1.0),
    Topic("preview", Preview, Lane.STREAM, "station"),
    Topic("tap", Tap, Lane.STREAM, "station", period=1.0),
    Topic("tapped", Tapped, Lane.STREAM, "station", backlog=64),
    Topic("look", Look, Lane.STREAM, "run"),
    Topic("looked", Looked, Lane.STREAM, "to", backlog=16),
    Topic("view", View, Lane.STREAM, "header.station", backlog=8),
    Topic("feedback", Feedback, Lane.STREAM, "station"),
    Topic("box", DrawnBox, Lane.EVENT, "station"),
    Topic("percept", Percept, Lane.EVENT, "station", period=0.5),
    Topic("event", ObjectEvent, Lane.EVENT),
    Topic("vocabulary", Vocabulary, Lane.EVENT, period=1.0),
    Topic("memory", MemoryState, Lane.EVENT, period=1.0),
    Topic("heard", Heard, Lane.EVENT, "station"),
    Topic("speaking", Speaking, Lane.EVENT, "station", period=0.25),
    Topic("recording", Recording, Lane.EVENT, "station"),
    Topic("transcript", Transcript, Lane.EVENT, "to"),
    Topic("say", Say, Lane.EVENT, "station"),
    Topic("transfer", Transfer, Lane.EVENT),
    Topic("transferred", Transferred, Lane.EVENT, "to"),
    Topic("heartbeat", Heartbeat, Lane.EVENT, "instance", period=0.5),
    Topic("command", Command, Lane.EVENT),
    Topic("answer", Answer, Lane.EVENT, "to"),
    Topic("done", JobDone, Lane.EVENT, "to"),
    Topic("live", LiveJob, Lane.WORK, "id"),
    Topic("job", Job, Lane.WORK, "id"),
    Topic("free", Free, Lane.WORK),
)
TOPIC_OF = {topic.message: topic for topic in TOPICS}
_BY_NAME = {topic.name.encode(): topic for topic in TOPICS}


def topic_in(frame: bytes) -> Topic | None:
    return _BY_NAME.get(frame.partition(b"/")[0])


def period_of(message: type[Message]) -> float:
    period = TOPIC_OF[message].period
    assert period is not None, f"{message.__name__} is not repeated"
    return period
