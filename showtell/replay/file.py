"""A recording's file: a zip of memory's database, the station's frames and the bus's events.

Messages are stored as they travel, so a recording is of one version of the protocol.
"""

import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgpack
from pydantic import BaseModel, ValidationError

from showtell_common.config.fields import Share
from showtell_common.config.perception import CategorySettings
from showtell_common.errors import ShowtellError
from showtell_common.files import atomic_file
from showtell_memory.storage.schema import DATABASE
from showtell_proto.base import VERSION, Message, Station
from showtell_proto.codec import decode, encode
from showtell_proto.media import Tapped

MANIFEST, EVENTS = "recording.json", "events.msgpack"
FRAMES = "frames/"
MAX_BYTES = 2 * 2**30
"""Of frames and events, before compression. A recording ends when it has this much."""
_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError)


class Manifest(BaseModel):
    """The settings are those that decide memory's answers."""

    protocol: int = VERSION
    release: str
    station: Station
    started: float
    """In Unix seconds."""
    min_confidence: Share
    categories: CategorySettings


class Event(NamedTuple):
    time: float
    """Seconds from the start of the recording."""
    message: Message


class Writer:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._events: list[tuple[float, list[bytes]]] = []
        self.size = 0

    def add_manifest(self, manifest: Manifest) -> None:
        self._archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))

    def add_memory(self, database: Path) -> None:
        self._archive.write(database, DATABASE)

    def add_frame(self, frame: Tapped) -> None:
        name = frame_name(frame.seq, frame.captured or frame.time)
        self._archive.writestr(name, msgpack.packb(self._encoded(frame)))

    def add_event(self, event: Event) -> None:
        self._events.append((event.time, self._encoded(event.message)))

    def finish(self) -> None:
        self._archive.writestr(EVENTS, msgpack.packb(self._events))

    def _encoded(self, message: Message) -> list[bytes]:
        frames = encode(message)
        self.size += sum(map(len, frames))
        return frames


class Reader:
    def __init__(self, archive: ZipFile, path: Path) -> None:
        self._archive, self._path = archive, path
        self.manifest = self._manifest()
        with _explaining(path):
            stored = msgpack.unpackb(archive.read(EVENTS))
            self.events = [Event(float(time), decode(frames)) for time, frames in stored]
        names = (name for name in archive.namelist() if name.startswith(FRAMES))
        self.places = {name: place for place, name in enumerate(names)}
        """The frames' names, with the order in which the loop looked at them."""

    def unpack_memory(self, data: Path) -> None:
        with (
            _explaining(self._path),
            self._archive.open(DATABASE) as stored,
            (data / DATABASE).open("wb") as copy,
        ):
            shutil.copyfileobj(stored, copy)

    def frames(self) -> Iterator[Tapped]:
        for name in self.places:
            with _explaining(self._path):
                frame = decode(msgpack.unpackb(self._archive.read(name)))
                if not isinstance(frame, Tapped):
                    raise TypeError(name)
            yield frame

    def _manifest(self) -> Manifest:
        try:
            manifest = Manifest.model_validate_json(self._archive.read(MANIFEST))
        except (KeyError, ValidationError) as error:
            raise ShowtellError(f"{self._path} is not a file from `showtell record`.") from error
        if manifest.protocol != VERSION:
            raise ShowtellError(
                f"{self._path} is of protocol version {manifest.protocol}, and this showtell "
                f"speaks {VERSION}; replay it with showtell {manifest.release[:20]}."
            )
        return manifest


@contextmanager
def writing(path: Path) -> Iterator[Writer]:
    """Only this user can read the file, and it appears whole or not at all."""
    try:
        with (
            atomic_file(path, private=True) as file,
            ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            writer = Writer(archive)
            yield writer
            writer.finish()
    except OSError as error:
        raise ShowtellError(f"{path} cannot be written: {error.strerror}.") from error


@contextmanager
def reading(path: Path) -> Iterator[Reader]:
    with _explaining(path):
        archive = ZipFile(path)
    with archive:
        with _explaining(path):
            reader = Reader(archive, path)
        yield reader


def frame_name(seq: int, time: float) -> str:
    """The number alone would not do, as it begins anew when capture restarts."""
    return f"{FRAMES}{time:.6f}-{seq}"


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise ShowtellError(f"{path} is damaged, or not a file from `showtell record`.") from error
