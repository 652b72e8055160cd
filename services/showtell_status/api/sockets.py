"""WebSockets: events and previews going out, and a camera's frames coming in."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import get_args

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import ValidationError

from showtell_common.errors import ShowtellError
from showtell_proto.base import Message, Station
from showtell_proto.events import EventType, ObjectEvent
from showtell_proto.media import (
    BrowserFrame,
    Insight,
    Inspect,
    Intrinsics,
    Preview,
    Seq,
    Simulate,
    Watch,
)
from showtell_proto.percepts import Percept
from showtell_proto.requests import new_id
from showtell_proto.talk import Heard, Say, Speaking
from showtell_proto.topics import TOPIC_OF, period_of
from showtell_status.api import Body, Service

router = APIRouter()
TAKEN = 4409
"""The close code for a second tab or program that offers its camera to a station."""
SENDER_SILENCE = 10.0
BAD_REQUEST = 4422
"""The close code for a type of event that does not exist, or a frame that is described wrongly."""
EVENTS = (Percept, Speaking, Heard, Say, ObjectEvent)
TYPES = ("percept", "speaking", "heard", "say", *get_args(EventType))


class Caption(Body):
    """What a program says about the frame that it sends next."""

    seq: Seq | None = None
    intrinsics: Intrinsics | None = None


def _type_of(message: Message) -> str:
    return message.type if isinstance(message, ObjectEvent) else TOPIC_OF[type(message)].name


@router.websocket("/events")
async def events(
    socket: WebSocket, service: Service, history: bool = False, types: str = ""
) -> None:
    """Sends events, percepts and dialogue as JSON. With `history`, recent sentences come first.

    Each message's `type` is an event's, `percept`, `speaking`, `heard` or `say`. `types` chooses
    some, between commas, and one that does not exist closes the socket with 4422.
    """
    chosen = set(types.replace(",", " ").split() or TYPES)

    def wanted(message: Message) -> bool:
        return isinstance(message, EVENTS) and _type_of(message) in chosen

    async def send(message: Message, **more: object) -> None:
        await socket.send_json(
            {"type": _type_of(message), **message.model_dump(mode="json"), **more}
        )

    async def pour() -> None:
        with service.listeners.listen(wanted, 256) as queue:
            for sentence in filter(wanted, service.conversation.listed() if history else []):
                await send(sentence, earlier=True)
            sent_at: dict[str, float] = {}
            while True:
                # The registry's version, since it knows when and why a station has gone offline.
                now = time.monotonic()
                for station in service.registry.stations() if "percept" in chosen else []:
                    if now - sent_at.get(station, -1e9) > 1.0:
                        sent_at[station] = now
                        if percept := service.registry.percept(station, now):  # else just removed
                            await send(percept)
                with suppress(TimeoutError):
                    async with asyncio.timeout(0.5):
                        message = await queue.get()
                    if isinstance(message, Percept):
                        sent_at[message.station] = now
                        message = service.registry.percept(message.station, now) or message
                    await send(message)

    await socket.accept()
    if chosen.issubset(TYPES):
        await _until_closed(socket, pour)
    else:
        await socket.close(BAD_REQUEST, f"The types are {', '.join(TYPES)}.")


@router.websocket("/stations/{station}/preview")
async def preview(
    socket: WebSocket,
    service: Service,
    station: Station,
    insight: Insight | None = None,
    numbered: bool = False,
) -> None:
    """Sends the picture or an `insight` as JPEGs. With `numbered`, its `seq` comes before each."""
    asking = Inspect if insight else Watch

    async def pour() -> None:
        def wanted(message: Message) -> bool:
            return isinstance(message, Preview) and message.station == station

        with service.listeners.listen(wanted, 1) as queue:
            while True:
                service.send(asking(station=station))
                with suppress(TimeoutError):
                    async with asyncio.timeout(period_of(asking)):
                        while isinstance(shown := await queue.get(), Preview):
                            if jpeg := shown.insights.get(insight) if insight else shown.jpeg:
                                if numbered:
                                    await socket.send_json(shown.seq)
                                await socket.send_bytes(jpeg)

    await socket.accept()
    await _until_closed(socket, pour)


@router.websocket("/stations/{station}/camera")
async def camera(socket: WebSocket, service: Service, station: Station) -> None:
    """Takes one JPEG after each `next` that it sends. Ten seconds without one end it.

    A JSON text may come before the JPEG. Its `seq`, which must rise, becomes that of the frame's
    percept. With its `intrinsics`, which are fx, fy, cx and cy in the JPEG's pixels, the JPEG is
    followed by aligned depth as a 16-bit PNG of millimetres. A wrong text closes it with 4422.
    """

    async def relay() -> None:
        sender, last_seq = new_id(), -1
        while True:
            await socket.send_text("next")
            caption, jpeg, depth = await _next_frame(socket)
            if caption.seq is not None:
                if caption.seq <= last_seq:
                    raise ShowtellError("Each frame's seq must be higher than the last one.")
                last_seq = caption.seq
            about = caption.model_dump()
            service.send(
                BrowserFrame(station=station, sender=sender, jpeg=jpeg, depth=depth, **about)
            )

    async def relay_or_refuse() -> None:
        with suppress(WebSocketDisconnect, TimeoutError):
            try:
                await relay()
            except ShowtellError as error:
                await socket.close(BAD_REQUEST, str(error))

    await as_only_sender(socket, station, "camera", relay_or_refuse)


@router.websocket("/stations/{station}/simulator")
async def simulator(socket: WebSocket, service: Service, station: Station) -> None:
    """While it is open, the simulator stands in for the browser's camera. It says "playing"."""

    async def pour() -> None:
        await socket.send_text("playing")
        while True:
            service.send(Simulate(station=station))
            await asyncio.sleep(period_of(Simulate))

    await as_only_sender(socket, station, "camera", lambda: _until_closed(socket, pour))


async def as_only_sender(
    socket: WebSocket, station: str, device: str, serve: Callable[[], Awaitable[None]]
) -> None:
    senders: set[tuple[str, str]] = socket.app.state.senders
    await socket.accept()
    if (station, device) in senders:
        await socket.close(TAKEN, f"Another tab or program is this station's {device}.")
        return
    senders.add((station, device))
    try:
        await serve()
    finally:
        senders.remove((station, device))


async def _next_frame(socket: WebSocket) -> tuple[Caption, bytes, bytes | None]:
    """A frame's caption, its JPEG and its depth."""

    async def receive() -> str | bytes:
        message = await asyncio.wait_for(socket.receive(), SENDER_SILENCE)
        data: str | bytes | None = message.get("bytes") or message.get("text")
        if not data:
            raise WebSocketDisconnect
        return data

    if isinstance(first := await receive(), bytes):
        return Caption(), first, None
    try:
        caption = Caption.model_validate_json(first)
    except ValidationError:
        raise ShowtellError(
            'A text must be JSON such as {"seq": 1, "intrinsics": [600, 600, 320, 240]}.'
        ) from None
    jpeg, depth = await receive(), await receive() if caption.intrinsics else None
    if isinstance(jpeg, str) or isinstance(depth, str):
        raise ShowtellError("A JPEG must follow the text, and with intrinsics also a PNG of depth.")
    return caption, jpeg, depth


async def _until_closed(socket: WebSocket, pour: Callable[[], Awaitable[None]]) -> None:
    async def pour_quietly() -> None:
        with suppress(WebSocketDisconnect):
            await pour()

    async with asyncio.TaskGroup() as group:
        pouring = group.create_task(pour_quietly())
        while (await socket.receive())["type"] != "websocket.disconnect":
            pass
        pouring.cancel()
