"""What memory knows."""

from typing import Literal

from showtell_proto.base import Box, Interval, Message, Station

FeatureKind = str
"""`deep`, `hierarchy`, `onnx`, or another that vision has an extractor for."""


class KnownObject(Message):
    id: int
    name: str
    views: int
    """Those that are stored, in all its lessons."""
    categories: list[str]
    """Those that were taught."""
    cover: int | None = None
    """A stored view to show it by."""


class StoredView(Message):
    id: int
    lesson: int
    time: float


class LookAlike(Message):
    object: int
    name: str
    share: float
    """Of the one object's views, the share that would pass for this other one."""


class Twin(Message):
    """Another object, whose looks the lessons do not tell from those of the one in question."""

    object: int
    name: str
    by_size: bool = False
    """Their sizes differ, which tells them apart wherever size can be measured."""


Problem = Literal["misnamed", "duplicate", "stray_view", "twins", "alike", "twins_by_size"]
"""Worst first."""


class Finding(Message):
    """Something that memory's check of itself has found between a lesson and another object."""

    problem: Problem
    """`misnamed`: the lesson looks like the other object, and not like its own object's other
    lessons. `duplicate`: the same files were taught under both names. `stray_view`: one view looks
    like the other object. `twins`: memory cannot tell the two apart, or with `twins_by_size` only
    by their size. `alike`: but for its own views, the lesson would be taken for the other."""
    sentence: str = ""
    score: float
    """From 0 to 1: how strong the likeness is. It orders the findings of one kind."""
    object: int
    name: str
    lesson: int
    view: int
    """A stored view that shows the problem, as `other_view` does for the other object."""
    other: int
    other_name: str
    other_view: int


class Sighting(Message):
    object: int
    station: Station
    time: float
    """Unix seconds on the station's clock."""
    box: Box
    frame_size: tuple[int, int]
    picture: str | None = None
    """The address of its picture, in an answer over HTTP."""


class ObjectDetails(KnownObject):
    last_seen: Sighting | None = None
    stored: list[StoredView]
    look_alikes: list[LookAlike]


class MemoryState(Message):
    space: str = ""
    """The feature space that memory uses."""
    short_term: int = 0
    """Views that wait for consolidation."""
    long_term: int = 0
    """Prototypes."""
    consolidating: bool = False
    """There is background work to do."""
    next_space: str | None = None
    """The space that memory is changing to."""
    progress: float | None = None
    """The share of the stored views that have their vector in `next_space`."""
    blind: bool = False
    """After an upgrade, it names nothing until every object has a few new vectors."""
    min_confidence: float = 0.0
    """Below this probability the answer is `unknown`."""


class Vocabulary(Message):
    objects: list[KnownObject]
    facets: dict[str, list[str]] = {}
    """The categories of each facet."""
    sightings: list[Sighting] = []
    """The most recent one of each object."""


class Lesson(Message):
    id: int
    object: int | None
    """None, as is `name`, for a lesson that gave categories alone."""
    name: str | None
    time: float
    """Seconds since 1970."""
    station: Station | None
    """None for a lesson from files."""
    views: int
    categories: list[str] = []


Action = Literal[
    "teach",
    "confirm",
    "label",
    "set_kit",
    "end_kit",
    "add_category",
    "rename",
    "merge",
    "forget",
    "undo",
    "remove_view",
    "move",
    "move_view",
    "dismiss",
    "features",
    "import",
]


class Change(Message):
    """One entry of the log."""

    action: Action
    time: float
    source: str
    """Where the change came from."""
    object: int | None = None
    """None, as is `name`, if the change is not about one object."""
    name: str | None = None
    """Forgetting an object takes its names out of the log."""
    former: str | None = None
    """The name before a rename, a merge, a move or a correction."""
    lesson: int | None = None
    replaced: int | None = None
    """The lesson that had given the same showing another name, `former`."""
    repeated: bool = False
    """`lesson` was there already, so nothing was stored."""
    step: int | None = None
    """The action's number in the undo history. None if it cannot be undone."""
    undone: Action | None = None
    """What an `undo` reversed. The other fields are those of that action."""
    views: int = 0
    """Views stored, moved or erased at that moment."""
    categories: list[str] = []
    """Those in the name, or those that were given, undone or added."""
    left_out: list[Interval] = []
    """The first and last second of each part of a taught video that showed another object."""
    confused_with: list[Twin] = []
    """In the answer to a lesson: the objects that look the same as this one. The log omits them."""
    warning: str | None = None
    """Says so, and what to do. Of lessons taught together, one has it for each group of twins.
    It also says if a lesson from files looks like another object, or has another name too."""
    facet: str | None = None
    """Of an added category."""
    features: FeatureKind | None = None
    """Those that memory began to change to."""
