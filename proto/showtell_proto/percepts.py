"""Memory's answers: what is being shown."""

from typing import Literal

from showtell_proto.base import Box, Message, Point, Position, Station
from showtell_proto.knowledge import Twin
from showtell_proto.requests import Id
from showtell_proto.sight import MAX_TRACKS, CountState

State = Literal["nothing", "unknown", "known", "offline"]
SETTLE_SECONDS = {"known": 0.29, "unknown": 0.59}
"""An answer is worth saying after this long. Longer is surer, and slower."""


class Guess(Message):
    name: str
    confidence: float


class Verdict(Message):
    """The answer for a run of views."""

    state: State
    """A station is `offline` while no views arrive from it."""
    name: str | None = None
    """None unless the state is `known`."""
    object: int | None = None
    """The id of the named object."""
    confidence: float = 0.0
    """From 0 to 1: the probability that the best guess is right."""
    guesses: list[Guess] = []
    """The best three, best first, also when the state is `unknown`."""
    box: Box | None = None
    """Where the object is: x, y, width and height, in pixels of the user's own picture."""
    categories: list[str] = []
    """In the order of the facets, so that they read as "green car"."""
    candidates: list[str] = []
    """The names of two or more objects that match about equally."""
    suggestion: str | None = None
    """An everyday English noun that may fit an unknown thing. It is no name until it is taught."""
    distance: float | None = None
    """From the nearest view to the best guess."""
    nearest_view: int | None = None
    """The stored view that is the reason for a `known` answer."""
    hint: str | None = None
    """Why nothing is seen, or why the answer is `unknown`."""


class Span(Message):
    """One showing in a video."""

    track: Id
    """It differs for each showing of the video."""
    start: float
    end: float
    """In seconds, as is `start`."""
    state: State
    name: str | None
    confidence: float
    candidates: list[str] = []
    """The names of two or more objects that match about equally."""


class FileVerdict(Verdict):
    """The answer for a video, a picture or a folder of pictures."""

    outline: list[Point] = []
    """The contour of the object in `box`."""
    showings: list[Span] = []
    """Each thing of a video that is shown or known, in the order of their starts. They may overlap.
    If different objects are shown, the video has no `name`."""


MAX_IN_VIEW = MAX_TRACKS


class ObjectInView(Message):
    track: Id
    """The id of its showing, by which it can be named."""
    name: str | None = None
    object: int | None = None
    guess: str | None = None
    """The likeliest name, also when its `confidence` is too low to give it."""
    confidence: float = 0.0
    candidates: list[str] = []
    """The names of two or more objects that match about equally."""
    box: Box
    outline: list[Point] = []
    position: Position | None = None
    """With depth: metres to the right of, below and in front of the camera."""
    settled: bool = True


class HiddenThing(Message):
    """A thing that still counts, although it cannot be seen now."""

    object: int
    name: str
    box: Box
    """Where it last lay."""


class Kit(Message):
    """The things that belong at a station. Each field but `complete` maps a name to a number."""

    expected: dict[str, int]
    missing: dict[str, int]
    extra: dict[str, int]
    complete: bool
    """Nothing is missing. There may be extra things."""


class Percept(Verdict):
    """Memory's present answer for a station. All after `kit` is about the attended object."""

    station: Station
    objects: list[ObjectInView] = []
    """All that is in view, the attended object first."""
    counts: dict[str, int] = {}
    """How many there are of each taught object, the `hidden` ones included."""
    counting: CountState = "blind"
    """The counts are whole only if it is `ready`. Otherwise the station is still `searching`, is
    `blind` and keeps its last counts, or is `crowded` with more things than it can follow."""
    hidden: list[HiddenThing] = []
    """The things that count until their places are seen empty, as behind a hand."""
    unsure: dict[str, int] = {}
    """How many further things resemble each taught object, but too little to be counted."""
    kit: Kit | None = None
    """None unless the station was told that everything is there."""
    showing: Id | None = None
    """The id of the present showing, by which it can be named."""
    settled: bool = False
    """It has been seen for long enough. Wait for this before you act on an answer."""
    steady: bool = False
    """Nothing is being learned or in doubt, so the station spares vision most frames."""
    lesson: int | None = None
    """The lesson that named this showing."""
    learning: bool = False
    """That lesson is still storing views."""
    stored: int = 0
    """Views that the lesson has stored."""
    confused_with: list[Twin] = []
    """The objects that look the same as the lesson's, after the views that it has stored so far."""
    sensory: int = 0
    """Views in the sensory memory."""
    outline: list[Point] = []
    """The contour of the object in `box`."""
    frame_size: tuple[int, int] | None = None
    """Width and height in pixels."""
    position: Position | None = None
    """With depth: metres to the right of, below and in front of the camera."""
    time: float | None = None
    """When the newest view's frame was captured, in Unix seconds on the station's clock."""
    seq: int | None = None
    """The number of the newest view's frame."""
    age: float | None = None
    """Seconds since the newest view arrived."""
