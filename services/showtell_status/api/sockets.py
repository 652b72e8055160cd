"""WebSockets: events and previews going out, and the browser's camera coming in."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from typing import get_args

from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from showtell_proto.base import Message, Station
from showtell_proto.events import EventType, ObjectEvent
from showtell_proto.media import BrowserFrame, Insight, Inspect, Preview, Simulate, Watch
from showtell_proto.percepts import Percept
from showtell_proto.requests import new_id
from showtell_proto.talk import Heard, Say, Speaking
from showtell_proto.topics import TOPIC_OF, period_of
from showtell_status.api import Service

router = APIRouter()
TAKEN = 4409
"""The close code for a second browser that offers its camera to a station."""
SENDER_SILENCE = 10.0
BAD_REQUEST = 4422
"""The close code for a type of event that does not exist."""
EVENTS = (Percept, Speaking, Heard, Say, ObjectEvent)
TYPES = ("percept", "speaking", "heard", "say", *get_args(EventType))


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
    """Takes one JPEG after each `next` that it sends. Ten seconds without one end it."""
    sender = new_id()

    async def relay() -> None:
        with suppress(WebSocketDisconnect, TimeoutError):
            await socket.send_text("next")
            async for jpeg in _binary_messages(socket):
                service.send(BrowserFrame(station=station, sender=sender, jpeg=jpeg))
                await socket.send_text("next")

    await as_only_sender(socket, station, "camera", relay)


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
        await socket.close(TAKEN, f"Another tab or browser is this station's {device}.")
        return
    senders.add((station, device))
    try:
        await serve()
    finally:
        senders.remove((station, device))


async def _binary_messages(socket: WebSocket) -> AsyncIterator[bytes]:
    while data := (await asyncio.wait_for(socket.receive(), SENDER_SILENCE)).get("bytes"):
        yield data


async def _until_closed(socket: WebSocket, pour: Callable[[], Awaitable[None]]) -> None:
    async def pour_quietly() -> None:
        with suppress(WebSocketDisconnect):
            await pour()

    async with asyncio.TaskGroup() as group:
        pouring = group.create_task(pour_quietly())
        while (await socket.receive())["type"] != "websocket.disconnect":
            pass
        pouring.cancel()
