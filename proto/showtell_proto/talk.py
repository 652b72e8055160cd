"""The conversation at a station: sound on its way to the speech service, and sentences."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from showtell_proto.base import Message, Station
from showtell_proto.outcomes import Refusal
from showtell_proto.requests import Id, Reply, Request

RATE = 16_000
MAX_SECONDS = 30
MAX_SENTENCE = 500


def _whole_samples(pcm: bytes) -> bytes:
    if len(pcm) % 2:
        raise ValueError("expected 16-bit samples")
    return pcm


Pcm = Annotated[
    bytes, Field(max_length=2 * RATE * (MAX_SECONDS + 1)), AfterValidator(_whole_samples)
]
"""Mono, 16-bit, little-endian, at `RATE`."""
Mark = Literal["speaking", "quiet", "end"]
"""The browser's own voice began or ended, or push-to-talk was released."""


class Audio(Message):
    """A piece of a browser's microphone."""

    station: Station
    sender: Id
    """Changes with each connection of a browser."""
    push: bool = False
    """Push-to-talk: the mark `end`, not a pause, ends a sentence."""
    pcm: Pcm = b""
    mark: Mark | None = None
    """What happened right after `pcm`."""


class Speaking(Message):
    """Repeated while the teacher's sentence is spoken or transcribed, so that nobody cuts in."""

    station: Station


class Recording(Request):
    station: Station
    pcm: Pcm


class Transcript(Reply):
    text: str = ""
    """Empty if nobody speaks in the recording."""
    refusal: Refusal | None = None


class Heard(Request):
    station: Station
    text: str = Field(max_length=MAX_SENTENCE)
    showing: Id | None
    """The showing during which the teacher began the sentence."""
    spoken: bool = False
    """A recogniser wrote it, so it may be misheard, or not be meant for the system at all."""
    direct: bool = False
    """Spoken with push-to-talk, so it is meant for the system and deserves a reply."""
    early: bool = False
    """The teacher began it before the latest question, so it cannot be the answer to that."""
    delay: float = Field(default=0.0, ge=0)
    """Seconds since the teacher began to speak it. It answers the question that was open then."""


class Say(Message):
    station: Station
    text: str
    """Empty in the reply to chatter. Empty and unasked, it only brings `yes_or_no` up to date."""
    reply_to: Id | None = None
    """The id of the `Heard` that this answers; None if the system speaks unasked."""
    yes_or_no: bool = False
    """It is a question that takes a yes or a no."""
    repeated: bool = False
    """It only asks for the answer to the last question again."""
    aloud: bool = True
    """A browser should voice it, since the station has no speaker of its own."""
