"""Takes an upload from the network straight to disk, and notices when its sender has left.

Starlette's own form parser holds a megabyte and a file descriptor for each part, which a thousand
photos exceed.
"""

import asyncio
import re
import threading
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from anyio import to_thread
from fastapi import Depends, Request
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header
from starlette.requests import ClientDisconnect

from showtell_common.bus.remote import Remote
from showtell_common.errors import ShowtellError
from showtell_common.files import scratch_folder
from showtell_proto.commands import Expecting, Result
from showtell_proto.sight import Instances, Roi
from showtell_status.api import Service

MAX_FILES = MAX_EXPECTED = 1000
MAX_TEXT_BYTES = 4096
"""For the field `name`, for each `expect`, and for the headers of one part."""
BINARY = {"type": "string", "format": "binary"}


def _abandoned() -> ShowtellError:
    return ShowtellError("The sender has left, so the upload was dropped.", "conflict")


@dataclass(frozen=True)
class SendersRemote(Remote):
    """It does no more work once the sender has left, so an abandoned upload teaches nothing."""

    has_left: threading.Event = field(default_factory=threading.Event)

    def ask(self, order: Expecting[Result]) -> Result:
        self._check()
        return super().ask(order)

    def detect(self, rois: Sequence[Roi]) -> list[Instances]:
        self._check()
        return super().detect(rois)

    def _check(self) -> None:
        if self.has_left.is_set():
            raise _abandoned()


class Upload:
    """The files on disk, in the order sent, under names that the sender did not choose."""

    def __init__(self, folder: Path, remote: SendersRemote) -> None:
        self.folder = folder
        self.remote = remote
        self.sent_as: dict[Path, str] = {}
        self.calibration: Path | None = None
        self.name: str | None = None
        self.expected: list[str] = []
        self._called: dict[Path, str] = {}

    def add(self, sent_as: str, is_calibration: bool = False) -> Path:
        if not is_calibration and len(self.sent_as) >= MAX_FILES:
            raise ShowtellError(f"An upload may have at most {MAX_FILES:,} files.", "too_large")
        suffix = re.search(r"\.[0-9A-Za-z]{1,8}\Z", sent_as)
        numbered = f"{len(self.sent_as):05}{suffix[0] if suffix else ''}"
        path = self.folder / ("calibration" if is_calibration else numbered)
        path.write_bytes(b"")
        self._called[path] = sent_as
        if is_calibration:
            self.calibration = path
        else:
            self.sent_as[path] = sent_as
        return path

    def in_users_words(self, about: object) -> str:
        text = str(about)
        if str(self.folder) not in text:
            return text
        for path, name in self._called.items():
            text = text.replace(str(path), name)
        return text.replace(str(self.folder), "the pictures")


class _Form:
    """Sorts the parts of a multipart body into an upload. Unknown fields are passed over."""

    def __init__(self, upload: Upload, boundary: bytes) -> None:
        self._upload = upload
        self._headers, self._name = bytearray(), bytearray()
        self._expected: list[bytearray] = []
        self._target: Path | bytearray | None = None
        self._is_whole = False
        self.write = MultipartParser(
            boundary,
            {
                "on_header_field": lambda data, start, end: self._note(data[start:end]),
                "on_header_value": lambda data, start, end: self._note(data[start:end]),
                "on_header_end": lambda: self._note(b"\n"),
                "on_headers_finished": self._begin,
                "on_part_data": lambda data, start, end: _append(self._target, data[start:end]),
                "on_end": self._end,
            },
        ).write

    def finish(self) -> None:
        if not self._is_whole:
            raise FormParserError
        try:
            self._upload.name = self._name.decode() if self._name else None
            self._upload.expected = [each.decode() for each in self._expected if each]
        except UnicodeDecodeError:
            raise ShowtellError("The name must be sent as UTF-8.") from None

    def _note(self, text: bytes) -> None:
        _append(self._headers, text)

    def _begin(self) -> None:
        disposition = re.search(rb"(?im)^content-disposition(.*)", bytes(self._headers))
        self._headers.clear()
        _, options = parse_options_header(disposition[1] if disposition else b"")
        part, sent_as = options.get(b"name"), options.get(b"filename", b"").decode(errors="replace")
        self._target = None
        if part == b"name":
            self._target = self._name = bytearray()
        elif part == b"expect":
            if len(self._expected) >= MAX_EXPECTED:
                raise ShowtellError(f"At most {MAX_EXPECTED:,} names can be expected.", "too_large")
            self._expected.append(target := bytearray())
            self._target = target
        elif part == b"files" or (part == b"calibration" and sent_as):
            self._target = self._upload.add(sent_as or "a file", part == b"calibration")

    def _end(self) -> None:
        self._is_whole = True


def _append(target: Path | bytearray | None, piece: bytes) -> None:
    if isinstance(target, Path):
        with target.open("ab") as file:
            file.write(piece)
    elif target is not None:
        if len(target) + len(piece) > MAX_TEXT_BYTES:
            raise ShowtellError("A name in the upload is far too long.")
        target.extend(piece)


async def _read(request: Request, upload: Upload) -> None:
    kind, options = parse_options_header(request.headers.get("content-type"))
    if kind == b"multipart/form-data":
        form = _Form(upload, options.get(b"boundary", b""))
        async for piece in request.stream():
            await to_thread.run_sync(form.write, piece)
        form.finish()
    else:
        path = None
        async for piece in request.stream():
            if piece:
                path = path or upload.add("the body")
                await to_thread.run_sync(_append, path, piece)
    if not upload.sent_as:
        raise ShowtellError("The upload has no file: send one as the body, or in the field files.")


async def _received(request: Request, service: Service) -> AsyncIterator[Upload]:
    remote = SendersRemote(service, service.remote.source)

    async def watch_sender() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        remote.has_left.set()

    try:
        with scratch_folder() as folder:
            upload = Upload(folder, remote)
            await _read(request, upload)
            watching = asyncio.create_task(watch_sender())
            try:
                yield upload
            except ShowtellError as error:
                raise ShowtellError(upload.in_users_words(error), error.reason) from error
            finally:
                watching.cancel()
                remote.has_left.set()
    except ClientDisconnect:
        raise _abandoned() from None
    except FormParserError:
        raise ShowtellError("The form is cut off, or is not valid multipart data.") from None
    except OSError as error:
        cause = f"The upload cannot be saved: {error.strerror}."
        raise ShowtellError(cause, "unavailable") from error


Received = Annotated[Upload, Depends(_received)]


def described(
    *required: str, bare: str | None = None, **fields: Mapping[str, object]
) -> dict[str, Any]:
    """An upload's body for /openapi.json. `bare` is the media type of one sent without a form."""
    properties = {"files": {"type": "array", "items": BINARY}, **fields}
    form = {"type": "object", "properties": properties, "required": ["files", *required]}
    content = {"multipart/form-data": {"schema": form}} | (
        {bare: {"schema": BINARY}} if bare else {}
    )
    return {"requestBody": {"required": True, "content": content}}
