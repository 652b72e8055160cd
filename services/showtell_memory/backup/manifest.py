"""The manifest of an exported memory: all that it knows, but for the pictures beside it."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from showtell_memory.categories.facets import MAX_CATEGORIES, plain
from showtell_memory.storage.log import MAX_LOG
from showtell_proto.base import Message, Station
from showtell_proto.knowledge import Change, FeatureKind
from showtell_proto.requests import Id
from showtell_proto.sight import ObjectSize

MANIFEST = "manifest.json"
MAX_ID = 2**40
MAX_TIME = 2**35

Number = Annotated[int, Field(gt=0, lt=MAX_ID)]
Time = Annotated[float, Field(ge=0, lt=MAX_TIME)]
Word = Annotated[str, AfterValidator(plain)]


class ObjectEntry(Message):
    id: Number
    name: str


class LessonEntry(Message):
    id: Number
    object: Number | None = None
    time: Time
    station: Station | None = None
    showing: Id
    categories: list[Word] | None = Field(None, max_length=20)
    also: bool = False
    recognised: Number | None = None


class ViewEntry(Message):
    id: Number
    lesson: Number
    time: Time
    picture: str
    """Its path in the zip, as is `mask`."""
    mask: str
    size: ObjectSize | None = None


class Manifest(Message):
    showtell: Literal[1, 2, 3]
    """The format. In 1, names were cleaned and compared by other rules. Sizes came in 3."""
    features: FeatureKind
    categories: list[tuple[Word, Word]] = Field(max_length=MAX_CATEGORIES)
    """Those that were added, each after its facet."""
    objects: list[ObjectEntry]
    lessons: list[LessonEntry]
    views: list[ViewEntry]
    last_view: int = Field(0, ge=0, lt=MAX_ID)
    """The highest id that a view has had. Those of erased objects and lessons are in the log."""
    log: list[Change] = Field(max_length=MAX_LOG)
    """Oldest first."""
