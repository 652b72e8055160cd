"""`teach` and `recognize` on uploaded files."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter

from showtell_common.checking import with_warnings
from showtell_common.errors import ShowtellError
from showtell_common.language.names import clean_name
from showtell_common.media.bundles import read_bundle, refuse_labelled
from showtell_common.media.file import File
from showtell_common.media.frame import Frame
from showtell_proto.commands import TeachFootage
from showtell_proto.knowledge import Change
from showtell_proto.media import CalibrationFile
from showtell_proto.percepts import FileVerdict
from showtell_proto.sight import Footage
from showtell_status.api import Service
from showtell_status.api.receiving import BINARY, Received, Upload, described
from showtell_status.service import StatusService
from showtell_status.watching import UploadWatcher

router = APIRouter(tags=["uploads"])
AT_ONCE = CapacityLimiter(4)
"""Uploads that are decoded at one time, which bounds their memory. The others wait on disk."""
Result = TypeVar("Result")
CALIBRATION = BINARY | {"description": "With it, the frames are side-by-side stereo."}


def watcher_for(service: StatusService, upload: Upload) -> UploadWatcher:
    calibration = None
    if path := upload.calibration:
        text = File.at(path).read_text()
        calibration = CalibrationFile(name=upload.in_users_words(path), text=text)
    return UploadWatcher(service, service.station_for_files, calibration, upload.remote)


async def in_turn(work: Callable[[], Result]) -> Result:
    """A server that is told to stop does not wait for the rest of a long video."""
    return await to_thread.run_sync(work, abandon_on_cancel=True, limiter=AT_ONCE)


class Recognized(FileVerdict):
    source: str
    skipped: list[str]
    """A sentence for each file that could not be read."""


class Taught(Change):
    skipped: list[str]
    """A sentence for each file that was not used."""


@router.post("/recognize", openapi_extra=described(bare="image/jpeg", calibration=CALIBRATION))
async def recognize(service: Service, upload: Received) -> list[Recognized]:
    """Gives one answer for all pictures together, and then one for each video."""
    watcher = watcher_for(service, upload)

    def answer(source: str, frames: Iterator[Frame], _: list[str]) -> tuple[str, FileVerdict]:
        return source, watcher.recognize(frames, source, upload.remote)

    answers = await in_turn(lambda: _for_each_showing(upload, answer))
    for (_, verdict), _ in answers:
        if verdict.state in ("known", "unknown"):
            service.registry.outcomes.add(verdict.state)
    return [
        Recognized(**dict(verdict), source=source, skipped=skipped)
        for (source, verdict), skipped in answers
    ]


@router.post(
    "/teach", openapi_extra=described("name", name={"type": "string"}, calibration=CALIBRATION)
)
async def teach(service: Service, upload: Received) -> list[Taught]:
    """Stores one lesson from all pictures, and one from each video.

    If one of them shows no object, none is stored. Sending the same files again stores nothing new.
    """
    name, watcher = clean_name(upload.name or ""), watcher_for(service, upload)

    def watched(source: str, frames: Iterator[Frame], skipped: list[str]) -> Footage:
        footage = watcher.lesson(frames, source, skipped.append)
        if not footage.shows_object:
            raise ShowtellError(footage.hint or f"I don't see anything in {source}.", "conflict")
        return footage

    await in_turn(lambda: refuse_labelled(upload.sent_as))
    showings = await in_turn(lambda: _for_each_showing(upload, watched))

    def store() -> list[Change]:
        orders = [TeachFootage(name=name, footage=footage) for footage, _ in showings]
        changes = [upload.remote.ask(order).changes[-1] for order in orders]
        return with_warnings(changes, upload.remote)

    return [
        Taught(**dict(change), skipped=skipped)
        for change, (_, skipped) in zip(await to_thread.run_sync(store), showings, strict=True)
    ]


def _for_each_showing(
    upload: Upload, use: Callable[[str, Iterator[Frame], list[str]], Result]
) -> list[tuple[Result, list[str]]]:
    """Each result, with a sentence for each file that was skipped on the way to it."""
    broken: list[ShowtellError] = []
    results = []
    for path, frames in read_bundle(upload.folder, upload.sent_as, broken.append):
        if first := next(frames, None):
            dropped: list[str] = []
            result = use(upload.in_users_words(path), chain([first], frames), dropped)
            results.append((result, [*map(upload.in_users_words, broken), *dropped]))
            broken.clear()
    if not results:
        raise broken[0] if broken else _no_footage(list(upload.sent_as.values()))
    results[-1][1].extend(map(upload.in_users_words, broken))
    return results


def _no_footage(names: list[str]) -> ShowtellError:
    some = ", ".join(names[:3]) + (" and more" if names[3:] else "")
    return ShowtellError(f"The upload holds no picture or video, only {some}.")
