"""What the stations have seen, and the review of what they did not recognise."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from showtell_common.history import history_csv, read_history
from showtell_proto.base import Station
from showtell_proto.commands import (
    ClearHistory,
    Dismiss,
    ListHistory,
    ListReview,
    PastIds,
    ReadCutout,
    TeachHistory,
)
from showtell_proto.knowledge import Change
from showtell_proto.outcomes import PastShowing, Review
from showtell_status.api import Body, Service
from showtell_status.api.objects import NOT_KEPT, Id, Jpeg, OneName

router = APIRouter(tags=["history"])
Time = Annotated[float | None, Query(allow_inf_nan=False, description="Unix seconds.")]
Before = Annotated[int | None, Query(ge=0, lt=2**63, description="The previous page's last id.")]
DEFAULT_LIMIT = 100


class Group(Body):
    showings: PastIds


class NamedGroup(Group):
    name: str


class Cleared(BaseModel):
    cleared: bool = True


@router.get("/history", response_model=list[PastShowing])
def list_history(
    service: Service,
    name: str | None = None,
    station: Station | None = None,
    since: Time = None,
    until: Time = None,
    before: Before = None,
    limit: Annotated[int | None, Query(ge=1)] = None,
    format: Literal["json", "csv"] = "json",
) -> list[PastShowing] | Response:
    """Past showings, newest first. Without a `limit`, JSON has 100 of them and CSV all."""
    filters = ListHistory(name=name, station=station, since=since, until=until, before=before)
    if format == "json":
        return list(read_history(service.remote, filters, limit or DEFAULT_LIMIT))
    text = history_csv(read_history(service.remote, filters, limit))
    return Response(text, media_type="text/csv")


@router.delete("/history")
def clear_history(service: Service) -> Cleared:
    """Erases all past showings, and with them each last sighting. It cannot be undone."""
    service.remote.ask(ClearHistory())
    return Cleared()


@router.get("/history/{id}/picture", response_class=Jpeg)
def read_cutout(service: Service, id: Id) -> Response:
    """A view of a past showing, with all but the object blanked out."""
    return Jpeg(service.remote.ask(ReadCutout(showing=id)).picture, headers=NOT_KEPT)


@router.post("/history/{id}/teach")
def teach_past_showing(service: Service, id: Id, body: OneName) -> Change:
    """Makes a past showing a lesson. If it is one already, that lesson moves to this name."""
    return service.remote.ask(TeachHistory(showings=[id], name=body.name)).changes[-1]


@router.get("/review")
def list_review(service: Service) -> Review:
    """Unknown and doubtful showings, in groups that look like one object."""
    return service.remote.ask(ListReview())


@router.post("/review/teach")
def teach_group(service: Service, body: NamedGroup) -> list[Change]:
    """Makes a lesson of each of these past showings. One undo reverses them all."""
    return service.remote.ask(TeachHistory(showings=body.showings, name=body.name)).changes


@router.post("/review/dismiss")
def dismiss_group(service: Service, body: Group) -> Change:
    """Takes these showings off the review. They stay in the history."""
    return service.remote.ask(Dismiss(showings=body.showings)).changes[-1]
