"""What was taught: objects, lessons and the log."""

from typing import Annotated

from fastapi import APIRouter, Path, Query

from showtell_proto.commands import Forget, ListLessons, ListObjects, ReadLog, Rename, Undo
from showtell_proto.knowledge import Change, KnownObject, Lesson
from showtell_status.routes import Body, Service

router = APIRouter(tags=["objects"])
Id = Annotated[int, Path(ge=0, lt=2**63)]


class NewName(Body):
    name: str


@router.get("/objects")
def list_objects(service: Service) -> list[KnownObject]:
    return service.remote.ask(ListObjects()).objects


@router.patch("/objects/{id}")
def rename(service: Service, id: Id, body: NewName) -> Change:
    """Onto the name of another object, this merges the two."""
    return service.remote.ask(Rename(object=id, name=body.name)).changes[-1]


@router.delete("/objects/{id}")
def forget(service: Service, id: Id) -> Change:
    """Erases the object's pictures from disk. It cannot be undone."""
    return service.remote.ask(Forget(object=id)).changes[-1]


@router.get("/lessons")
def list_lessons(service: Service) -> list[Lesson]:
    return service.remote.ask(ListLessons()).lessons


@router.delete("/lessons/{id}")
def undo(service: Service, id: Id) -> Change:
    """Removes one lesson and its views, and the object if it had no other."""
    return service.remote.ask(Undo(lesson=id)).changes[-1]


@router.get("/log")
def read_log(
    service: Service, limit: Annotated[int, Query(ge=1, le=100_000)] = 100
) -> list[Change]:
    """The changes, newest first."""
    return service.remote.ask(ReadLog(limit=limit)).changes
