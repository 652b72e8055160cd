"""What a station sees, and teaching or talking there."""

import asyncio
import time
from typing import Annotated

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from showtell_common.bus.remote import COMMAND_PATIENCE
from showtell_common.errors import ShowtellError
from showtell_common.language.names import clean_name
from showtell_proto.commands import EndKit, SetKit, Teach
from showtell_proto.knowledge import Change
from showtell_proto.percepts import Kit, Percept
from showtell_proto.requests import Id
from showtell_proto.sight import DrawnBox
from showtell_proto.talk import MAX_SENTENCE, Heard, Say
from showtell_status.api import Body, Service

router = APIRouter(tags=["stations"])
Pixels = Annotated[int, Field(ge=0, le=100_000)]
SMALLEST_BOX = 16
"""Pixels along each side."""


class StationInfo(BaseModel):
    name: str
    online: bool
    """Its capture service is running."""
    browser: bool
    """It waits for a browser to send its camera."""
    taken: bool
    """A browser does so, or has the simulator play."""


class AboutShowing(Body):
    showing: Id | None = Field(
        None,
        description="A percept's `showing` or an object's `track`. Default: the current one. "
        "Send it if time passes between seeing and naming, so that the name cannot land on the "
        "next object.",
    )


class Naming(AboutShowing):
    name: str
    replace: bool = Field(
        False, description="Correct the lesson, if the showing has been given another name."
    )


class Sentence(AboutShowing):
    text: str = Field(pattern=r"\S", max_length=MAX_SENTENCE)


class Boxed(Body):
    box: tuple[Pixels, Pixels, Pixels, Pixels] = Field(description="x, y, width and height.")


class Removed(BaseModel):
    removed: str


class Replied(BaseModel):
    reply: str


@router.get("/stations")
async def list_stations(request: Request, service: Service) -> list[StationInfo]:
    """All stations that have joined."""
    senders = {station for station, device in request.app.state.senders if device == "camera"}
    return [
        StationInfo(
            name=name,
            online=service.registry.is_online(name, time.monotonic()),
            browser="browser_camera" in beat.abilities,
            taken=name in senders,
        )
        for name, beat in sorted(service.registry.stations().items())
    ]


@router.get("/stations/{station}")
async def get_percept(service: Service, station: str) -> Percept:
    """What the station sees now."""
    return service.percept(station)


@router.delete("/stations/{station}")
def remove_station(service: Service, station: str) -> Removed:
    """Stops listing a station that is gone for good. What was taught there stays."""
    service.registry.remove_station(station, time.monotonic())
    return Removed(removed=station)


@router.post("/stations/{station}/teach")
def teach_showing(service: Service, station: str, body: Naming) -> Change:
    """Names what is shown, and answers once the lesson is on disk.

    It answers 409 if nothing is shown, or if that has another name and `replace` is not set.
    """
    current, name = service.percept(station).showing, clean_name(body.name)
    order = Teach(station=station, showing=body.showing or current, name=name, replace=body.replace)
    return service.remote.ask(order).changes[-1]


@router.post("/stations/{station}/box", status_code=202)
async def draw_box(service: Service, station: str, body: Boxed) -> Boxed:
    """Says that an object lies in this box. It is the attended object for the next ten seconds.

    After that, name it by sending its `track` as the `showing`.
    """
    x, y, width, height = body.box
    if (size := service.percept(station).frame_size) is None:
        raise ShowtellError("The station has no picture.", "conflict")
    if min(width, height) < SMALLEST_BOX or x + width > size[0] or y + height > size[1]:
        raise ShowtellError(
            f"The box must lie inside the picture of {size[0]}x{size[1]}, and be at least "
            f"{SMALLEST_BOX} pixels wide and high."
        )
    service.send(DrawnBox(station=station, box=body.box))
    return body


@router.post("/stations/{station}/kit")
def set_kit(service: Service, station: str) -> Kit:
    """Says that everything is here now. The percept's `kit` then tells what is missing or extra.

    It answers 409 unless the percept's `counting` is `ready` and something taught is there.
    """
    service.percept(station)
    service.remote.ask(SetKit(station=station))
    if (kit := service.percept(station).kit) is None:  # memory sends it before its answer
        raise ShowtellError("The kit was ended at once by someone else.", "conflict")
    return kit


@router.delete("/stations/{station}/kit")
def end_kit(service: Service, station: str) -> Change:
    """Stops checking that everything is here. It answers 404 if the station has no kit."""
    service.percept(station)
    return service.remote.ask(EndKit(station=station)).changes[-1]


@router.post("/stations/{station}/say")
async def say(service: Service, station: str, body: Sentence) -> Replied:
    """Takes a typed sentence, and gives the system's reply."""
    current = service.percept(station).showing
    heard = Heard(
        sender=service.instance, station=station, text=body.text, showing=body.showing or current
    )
    reply = await asyncio.wrap_future(service.request(heard, Say, COMMAND_PATIENCE + 1))
    return Replied(reply=reply.text)
