"""What was taught: objects, their views, categories, lessons and the log."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from pydantic import Field

from showtell_common.checking import check
from showtell_common.language.changes import describe_change
from showtell_proto.base import Station
from showtell_proto.commands import (
    AddCategory,
    DescribeMemory,
    DescribeObject,
    DescribeUndo,
    Forget,
    ListCategories,
    ListLessons,
    ListObjects,
    MoveLesson,
    MoveView,
    ReadLog,
    ReadSighting,
    ReadView,
    RemoveView,
    Rename,
    RowId,
    SetMinConfidence,
    Undo,
    UndoLast,
)
from showtell_proto.knowledge import (
    Change,
    Finding,
    KnownObject,
    Lesson,
    MemoryState,
    ObjectDetails,
)
from showtell_status.api import Body, Service

router = APIRouter(tags=["objects"])
Id = Annotated[int, Path(ge=0, lt=2**63)]
NOT_KEPT = {"Cache-Control": "no-store"}
"""A forgotten picture must not live on in a browser's cache."""


class OneName(Body):
    name: str


class NewName(OneName):
    merge: bool = True
    """If false, a renaming that would merge two objects is refused."""


class WhichAction(Body):
    step: RowId | None = None
    """From the answer to that action. Without it, the last action is meant."""
    station: Station | None = None
    """Passes over what other stations did."""


class DescribedChange(Change):
    description: str
    """The action in a few words."""


class NewCategory(Body):
    facet: str
    category: str


class Strictness(Body):
    min_confidence: float = Field(ge=0, le=1)


class Jpeg(Response):
    media_type = "image/jpeg"


class Png(Response):
    media_type = "image/png"


@router.get("/objects")
def list_objects(service: Service) -> list[KnownObject]:
    """All objects that were taught."""
    return service.remote.ask(ListObjects()).objects


@router.get("/objects/{id}")
def describe_object(service: Service, id: Id) -> ObjectDetails:
    """One object, with its stored views, its last sighting and its look-alikes."""
    details = service.remote.ask(DescribeObject(object=id)).details
    if details.last_seen is None:
        return details
    seen = details.last_seen.model_copy(update={"picture": f"/api/objects/{id}/last-seen"})
    return details.model_copy(update={"last_seen": seen})


@router.get("/objects/{id}/last-seen", response_class=Jpeg)
def read_sighting(service: Service, id: Id) -> Response:
    """The object as a station last saw it."""
    return Jpeg(service.remote.ask(ReadSighting(object=id)).picture, headers=NOT_KEPT)


@router.patch("/objects/{id}")
def rename(service: Service, id: Id, body: NewName) -> Change:
    """Renames an object. Giving it the name of another object merges the two."""
    return service.remote.ask(Rename(object=id, name=body.name, merge=body.merge)).changes[-1]


@router.delete("/objects/{id}")
def forget(service: Service, id: Id) -> Change:
    """Erases the object's pictures from disk. It cannot be undone."""
    return service.remote.ask(Forget(object=id)).changes[-1]


@router.get("/views/{id}/picture", response_class=Jpeg)
def read_picture(service: Service, id: Id) -> Response:
    """A stored view's picture."""
    return Jpeg(service.remote.ask(ReadView(view=id)).picture, headers=NOT_KEPT)


@router.get("/views/{id}/mask", response_class=Png)
def read_mask(service: Service, id: Id) -> Response:
    """A stored view's mask, which is white on the object and black elsewhere."""
    return Png(service.remote.ask(ReadView(view=id)).mask, headers=NOT_KEPT)


@router.delete("/views/{id}")
def remove_view(service: Service, id: Id) -> Change:
    """Removes one view, and the object if it had no other. It can be undone for an hour."""
    return service.remote.ask(RemoveView(view=id)).changes[-1]


@router.patch("/views/{id}")
def move_view(service: Service, id: Id, body: OneName) -> Change:
    """Moves one view to the object of that name, which may be new."""
    return service.remote.ask(MoveView(view=id, name=body.name)).changes[-1]


@router.get("/categories")
def list_categories(service: Service) -> dict[str, list[str]]:
    """The categories of each facet."""
    return service.remote.ask(ListCategories()).facets


@router.post("/categories")
def add_category(service: Service, body: NewCategory) -> Change:
    """Adds a category, whose facet may be new. Names that contain it teach it at once."""
    return service.remote.ask(AddCategory(facet=body.facet, category=body.category)).changes[-1]


@router.get("/memory")
def describe_memory(service: Service) -> MemoryState:
    """The features in use, the strictness, and the sizes of both memories."""
    return service.remote.ask(DescribeMemory()).state


@router.patch("/memory")
def set_strictness(service: Service, body: Strictness) -> MemoryState:
    """Sets `min_confidence` for all stations, until memory is restarted."""
    return service.remote.ask(SetMinConfidence(min_confidence=body.min_confidence)).state


@router.get("/lessons")
def list_lessons(service: Service) -> list[Lesson]:
    """All lessons, oldest first."""
    return service.remote.ask(ListLessons()).lessons


@router.delete("/lessons/{id}")
def erase_lesson(service: Service, id: Id) -> Change:
    """Erases one lesson and its views, and the object if it had no other."""
    return service.remote.ask(Undo(lesson=id)).changes[-1]


@router.patch("/lessons/{id}")
def move_lesson(service: Service, id: Id, body: OneName) -> Change:
    """Moves one lesson to the object of that name, which may be new."""
    return service.remote.ask(MoveLesson(lesson=id, name=body.name)).changes[-1]


@router.get("/check")
def check_memory(service: Service) -> list[Finding]:
    """The lessons that look misnamed and the pairs that memory confuses, worst first."""
    return check(service.remote)


@router.get("/undo")
def describe_undo(service: Service, station: Station | None = None) -> DescribedChange | None:
    """The action that an undo would reverse."""
    changes = service.remote.ask(DescribeUndo(station=station)).changes
    return _described(changes[0]) if changes else None


@router.post("/undo")
def undo(service: Service, body: WhichAction | None = None) -> DescribedChange:
    """Reverses the last lesson, correction, label, renaming, merge, move, import or removal."""
    order = UndoLast(step=body.step, station=body.station) if body else UndoLast()
    return _described(service.remote.ask(order).changes[-1])


@router.get("/log")
def read_log(
    service: Service, limit: Annotated[int, Query(ge=1, le=100_000)] = 100
) -> list[Change]:
    """The changes to memory, newest first."""
    return service.remote.ask(ReadLog(limit=limit)).changes


def _described(change: Change) -> DescribedChange:
    return DescribedChange(**dict(change), description=describe_change(change))
