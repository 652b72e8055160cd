"""Commands to memory, for changes and for queries, and their answer."""

from typing import Annotated, Generic, Literal, Protocol, TypeVar

from pydantic import Field

from showtell_proto import outcomes
from showtell_proto.base import Message, Station
from showtell_proto.knowledge import FeatureKind
from showtell_proto.outcomes import Changes, Outcome
from showtell_proto.requests import Id, Reply, Request
from showtell_proto.sight import Detection, Footage, View

RowId = Annotated[int, Field(ge=0, lt=2**63)]
PastIds = Annotated[list[RowId], Field(min_length=1, max_length=50)]
"""Rows of the history."""
MAX_PAGE = 1000
LESSONS_PER_CHECK = 4
"""So few that a station hardly waits for memory."""
Result = TypeVar("Result", bound=Message)


class Expecting(Message, Generic[Result]):
    """An order, and the outcome that it has unless it is refused."""


class Teach(Expecting[Changes]):
    kind: Literal["teach"] = "teach"
    station: Station
    showing: Id | None
    """None if nothing was shown when the teacher began."""
    name: str
    if_alike: bool = False
    """Refuse with `doubt` if the name is known and the showing looks quite different."""
    replace: bool = True
    """If False, a showing that has been given another name is refused with `conflict`."""


class Label(Expecting[Changes]):
    """Categories without a name."""

    kind: Literal["label"] = "label"
    station: Station
    showing: Id | None
    categories: list[str] = Field(min_length=1, max_length=20)
    also: bool = False
    """Add to what was taught for this showing in the same facets, instead of replacing it."""


class AddCategory(Expecting[Changes]):
    kind: Literal["add_category"] = "add_category"
    facet: str
    category: str


class Confirm(Expecting[Changes]):
    kind: Literal["confirm"] = "confirm"
    station: Station
    showing: Id
    object: RowId


class SetKit(Expecting[Changes]):
    """The taught things that are at the station now become its kit, which its percepts show."""

    kind: Literal["set_kit"] = "set_kit"
    station: Station


class EndKit(Expecting[Changes]):
    kind: Literal["end_kit"] = "end_kit"
    station: Station


class TeachFootage(Expecting[Changes]):
    kind: Literal["teach_footage"] = "teach_footage"
    name: str
    footage: Footage


class Recognize(Expecting[outcomes.Recognized]):
    kind: Literal["recognize"] = "recognize"
    footage: Footage


class Judge(Expecting[outcomes.Judged]):
    """Names one region of a scene."""

    kind: Literal["judge"] = "judge"
    detection: Detection
    prior: float = Field(gt=0)
    """The odds that it is a taught object at all, over those of a thing that is shown."""


class Rename(Expecting[Changes]):
    """Onto the name of another object, this merges the two."""

    kind: Literal["rename"] = "rename"
    object: RowId
    name: str
    merge: bool = True
    """If False, a merge is refused with `doubt`."""


class Forget(Expecting[Changes]):
    kind: Literal["forget"] = "forget"
    object: RowId


class Undo(Expecting[Changes]):
    """Erases one lesson, however old."""

    kind: Literal["undo"] = "undo"
    lesson: RowId


class UndoLast(Expecting[Changes]):
    """Reverses the last action, or refuses with `conflict`. Its one change says what was undone.

    A station passes over what other stations did. If the last action is then a lesson from files,
    it is refused with `doubt`, and the refusal's `change` has the `step` to insist with.
    """

    kind: Literal["undo_last"] = "undo_last"
    station: Station | None = None
    step: RowId | None = None
    """Reverse this action and no other. It is the `step` of one of its changes."""


class DescribeUndo(Expecting[Changes]):
    """The action that `UndoLast` would reverse: one change, or none."""

    kind: Literal["describe_undo"] = "describe_undo"
    station: Station | None = None


class RemoveView(Expecting[Changes]):
    kind: Literal["remove_view"] = "remove_view"
    view: RowId


class MoveLesson(Expecting[Changes]):
    """Gives a lesson to the object of that name, which may be new."""

    kind: Literal["move_lesson"] = "move_lesson"
    lesson: RowId
    name: str


class MoveView(Expecting[Changes]):
    """Makes a view a lesson of its own, about the object of that name."""

    kind: Literal["move_view"] = "move_view"
    view: RowId
    name: str


class TeachHistory(Expecting[Changes]):
    """Makes a lesson of each of these past showings, in one action."""

    kind: Literal["teach_history"] = "teach_history"
    showings: PastIds
    name: str


class Dismiss(Expecting[Changes]):
    """Takes past showings off the review. They stay in the history."""

    kind: Literal["dismiss"] = "dismiss"
    showings: PastIds


class ClearHistory(Expecting[Changes]):
    """Erases all past showings. It changes no lesson, so its answer lists no change."""

    kind: Literal["clear_history"] = "clear_history"


class ChangeFeatures(Expecting[Changes]):
    """Answered when the change has begun. `DescribeMemory` tells how far it has got."""

    kind: Literal["change_features"] = "change_features"
    features: FeatureKind


class Import(Expecting[Changes]):
    kind: Literal["import"] = "import"
    staging: Id
    """Names a database that `showtell import` has prepared in the data folder."""


class SetMinConfidence(Expecting[outcomes.State]):
    """It holds until memory is restarted, which then takes the setting's value again."""

    kind: Literal["set_min_confidence"] = "set_min_confidence"
    min_confidence: float = Field(ge=0, le=1)


class Perceive(Expecting[outcomes.Perceived]):
    """A view of a program's own station. Only the sender gets its percept, and it has no events."""

    kind: Literal["perceive"] = "perceive"
    view: View


class DescribeMemory(Expecting[outcomes.State]):
    kind: Literal["describe_memory"] = "describe_memory"


class ListCategories(Expecting[outcomes.Categories]):
    kind: Literal["list_categories"] = "list_categories"


class DescribeObject(Expecting[outcomes.Details]):
    kind: Literal["describe_object"] = "describe_object"
    object: RowId


class ListTwins(Expecting[outcomes.Twins]):
    """The objects that look the same as this one. One that is gone has none."""

    kind: Literal["list_twins"] = "list_twins"
    object: RowId


class ReadView(Expecting[outcomes.ViewPictures]):
    kind: Literal["read_view"] = "read_view"
    view: RowId


class ReadSighting(Expecting[outcomes.ViewPictures]):
    """The picture of the object's most recent sighting. The mask is empty."""

    kind: Literal["read_sighting"] = "read_sighting"
    object: RowId


class ListObjects(Expecting[outcomes.Objects]):
    kind: Literal["list_objects"] = "list_objects"


class ListLessons(Expecting[outcomes.Lessons]):
    kind: Literal["list_lessons"] = "list_lessons"


class ReadLog(Expecting[Changes]):
    kind: Literal["read_log"] = "read_log"
    limit: RowId = 100


class ListHistory(Expecting[outcomes.PastShowings]):
    """Newest first."""

    kind: Literal["list_history"] = "list_history"
    name: str | None = None
    station: Station | None = None
    since: float | None = None
    until: float | None = None
    before: RowId | None = None
    """The last id of the previous page."""
    limit: int = Field(100, ge=1, le=MAX_PAGE)


class ReadCutout(Expecting[outcomes.ViewPictures]):
    """The picture of a past showing. The mask is empty."""

    kind: Literal["read_cutout"] = "read_cutout"
    showing: RowId


class ListReview(Expecting[outcomes.Review]):
    kind: Literal["list_review"] = "list_review"


class CheckLessons(Expecting[outcomes.Findings]):
    """A lesson that is gone has no findings."""

    kind: Literal["check_lessons"] = "check_lessons"
    lessons: list[RowId] = Field(max_length=LESSONS_PER_CHECK)


Edit = (
    Teach
    | Confirm
    | Label
    | SetKit
    | EndKit
    | TeachFootage
    | AddCategory
    | Rename
    | Forget
    | Undo
    | UndoLast
    | RemoveView
    | MoveLesson
    | MoveView
    | TeachHistory
    | Dismiss
    | ChangeFeatures
    | Import
)
Query = (
    Recognize
    | Judge
    | ListObjects
    | DescribeObject
    | ListTwins
    | ReadView
    | ReadSighting
    | ListLessons
    | ListCategories
    | DescribeMemory
    | ReadLog
    | DescribeUndo
    | ListHistory
    | ReadCutout
    | ListReview
    | CheckLessons
)
Order = Edit | Query | SetMinConfidence | Perceive | ClearHistory


class Command(Request):
    source: str = Field(max_length=80)
    """Who asks, for the log."""
    order: Order = Field(discriminator="kind")


class Answer(Reply):
    outcome: Outcome = Field(discriminator="kind")


class Asker(Protocol):
    def ask(self, order: Expecting[Result]) -> Result:
        """Raises ShowtellError if memory refuses."""
