"""Sound coming in: a browser's microphone, and recordings."""

import asyncio
import time
from typing import Annotated, Literal, TypeGuard, get_args

from fastapi import APIRouter, Query, Request, WebSocket, status
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from showtell_common.bus.remote import COMMAND_PATIENCE
from showtell_common.errors import ShowtellError
from showtell_common.media.sound import (
    HIGHEST_RATE,
    LOWEST_RATE,
    Resampler,
    from_pcm,
    read_wav,
    to_pcm,
)
from showtell_proto.base import Station
from showtell_proto.requests import new_id
from showtell_proto.talk import MAX_SECONDS, RATE, Audio, Heard, Mark, Recording, Say, Transcript
from showtell_status.api import Service
from showtell_status.api.sockets import as_only_sender

router = APIRouter(tags=["stations"])
socket_router = APIRouter()
PIECE_BYTES = 2 * RATE // 10
"""A browser's many small messages go on as pieces of a tenth of a second."""
TRANSCRIPT_PATIENCE = 90.0
"""The first recording may have to wait for the engine to load."""
WAV_BODY = {
    "required": True,
    "content": {"audio/wav": {"schema": {"type": "string", "format": "binary"}}},
}


class Understood(BaseModel):
    text: str
    """Empty if nobody speaks in the recording."""
    reply: str
    """Empty if it was not meant for the system."""


@router.post("/stations/{station}/hear", openapi_extra={"requestBody": WAV_BODY})
async def hear(request: Request, service: Service, station: str) -> Understood:
    """Takes a WAV file of up to 30 seconds as one sentence that was spoken at the station.

    It may have 32 MB, 4 to 384 kHz, and any channels and sample format.
    """
    showing, began = service.percept(station).showing, time.monotonic()
    samples = await run_in_threadpool(read_wav, await request.body())
    if not any(
        (each.service, each.station) == ("speech", station) and each.state != "gone"
        for each in service.registry.services(time.monotonic())
    ):
        raise ShowtellError("No speech service is running for this station.", "unavailable")
    recording = Recording(sender=service.instance, station=station, pcm=to_pcm(samples))
    written = await asyncio.wrap_future(service.request(recording, Transcript, TRANSCRIPT_PATIENCE))
    if written.refusal:
        raise ShowtellError(written.refusal.sentence, written.refusal.reason)
    if not written.text:
        return Understood(text="", reply="")
    heard = Heard(
        sender=service.instance,
        station=station,
        text=written.text,
        showing=showing,
        spoken=True,
        delay=time.monotonic() - began,
    )
    reply = await asyncio.wrap_future(service.request(heard, Say, COMMAND_PATIENCE + 1))
    return Understood(text=written.text, reply=reply.text)


@socket_router.websocket("/stations/{station}/microphone")
async def microphone(
    socket: WebSocket,
    service: Service,
    station: Station,
    rate: Annotated[int, Query(ge=LOWEST_RATE, le=HIGHEST_RATE)] = 48_000,
    mode: Literal["open", "push"] = "open",
) -> None:
    """Takes mono 16-bit little-endian samples at `rate`, which is 48000 by default.

    Sound between the words `speaking` and `quiet` is the sender's own voice, and is ignored. The
    word `end` ends a sentence, and so does a pause unless the `mode` is `push`.
    """

    async def relay() -> None:
        sender, resample, piece, is_speaking = new_id(), Resampler(rate), b"", False
        while (message := await socket.receive())["type"] != "websocket.disconnect":
            pcm, text = message.get("bytes") or b"", message.get("text")
            mark = text if _is_mark(text) else None
            if text != mark or len(pcm) % 2 or len(pcm) > 2 * rate * MAX_SECONDS:
                reason = f"Send up to {MAX_SECONDS} s of 16-bit samples, or speaking, quiet or end."
                await socket.close(status.WS_1003_UNSUPPORTED_DATA, reason)
                return
            if not is_speaking:
                piece += to_pcm(resample(from_pcm(pcm)))
            if mark in ("speaking", "quiet"):
                is_speaking = mark == "speaking"
            if mark or len(piece) >= PIECE_BYTES:
                push = mode == "push"
                service.send(Audio(station=station, sender=sender, push=push, pcm=piece, mark=mark))
                piece = b""

    await as_only_sender(socket, station, "microphone", relay)


def _is_mark(text: object) -> TypeGuard[Mark]:
    return text in get_args(Mark)
