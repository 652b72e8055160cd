"""What memory answers to a command: a refusal, or the one kind of result that the order has."""

from typing import Literal

from showtell_proto.base import Message, Station
from showtell_proto.knowledge import (
    Change,
    Finding,
    KnownObject,
    Lesson,
    MemoryState,
    ObjectDetails,
    Twin,
)
from showtell_proto.percepts import FileVerdict, Guess, Percept
from showtell_proto.sight import Feedback
from showtell_proto.work import Found

Reason = Literal["invalid", "missing", "conflict", "doubt", "too_large", "unavailable"]


class Refusal(Message):
    kind: Literal["refusal"] = "refusal"
    reason: Reason
    sentence: str
    change: Change | None = None
    """The action that a refused `UndoLast` is about."""
    taught_as: str | None = None
    """The name that a `Teach` without `replace` would have replaced."""


class Changes(Message):
    kind: Literal["changes"] = "changes"
    changes: list[Change]
    """What an edit did, in order; or the log, newest first."""


class Objects(Message):
    kind: Literal["objects"] = "objects"
    objects: list[KnownObject]


class Details(Message):
    kind: Literal["details"] = "details"
    details: ObjectDetails


class Twins(Message):
    kind: Literal["twins"] = "twins"
    twins: list[Twin]


class Lessons(Message):
    kind: Literal["lessons"] = "lessons"
    lessons: list[Lesson]


class Recognized(Message):
    kind: Literal["recognized"] = "recognized"
    verdict: FileVerdict
    parts: list[FileVerdict] = []
    """For a video: the answer for each object that the footage shows, with its one showing."""


class Judged(Message):
    kind: Literal["judged"] = "judged"
    found: Found


class Perceived(Message):
    kind: Literal["perceived"] = "perceived"
    percept: Percept
    feedback: Feedback


class Categories(Message):
    kind: Literal["categories"] = "categories"
    facets: dict[str, list[str]]


class State(Message):
    kind: Literal["state"] = "state"
    state: MemoryState


class ViewPictures(Message):
    kind: Literal["pictures"] = "pictures"
    picture: bytes
    mask: bytes


class PastShowing(Message):
    """One row of the history."""

    id: int
    station: Station
    start: float
    end: float
    """Unix seconds on the station's clock, as is `start`."""
    name: str | None
    """What it was taught or recognised as. None if it is unknown."""
    confidence: float | None
    """Of the name, or else of the best guess. None for a sighting that release 0.2.0 stored."""
    guesses: list[Guess]
    """The best three at the time, best first."""
    picture: str | None
    """The address of a cut-out view. None if the history had no room for it."""
    object: int | None
    lesson: int | None
    """The lesson that named it."""


class PastShowings(Message):
    kind: Literal["history"] = "history"
    showings: list[PastShowing]


class ReviewGroup(Message):
    """Showings that look like one object."""

    showings: list[PastShowing]
    guesses: list[Guess]
    """The best three by today's lessons, best first."""


class Review(Message):
    kind: Literal["review"] = "review"
    waiting: int
    """How many showings wait in all. The groups hold some of the newest."""
    groups: list[ReviewGroup]


class Findings(Message):
    kind: Literal["findings"] = "findings"
    findings: list[Finding]


Outcome = (
    Refusal
    | Changes
    | Objects
    | Details
    | Twins
    | Lessons
    | Recognized
    | Perceived
    | Judged
    | Categories
    | State
    | ViewPictures
    | PastShowings
    | Review
    | Findings
)
