"""Teaching from a folder, a zip or a project whose own layout gives the names, with a report."""

from collections.abc import Iterator

from fastapi import APIRouter
from pydantic import BaseModel

from showtell_common.checking import with_warnings
from showtell_common.errors import ShowtellError
from showtell_common.footage.watcher import FileWatcher
from showtell_common.media.frame import Frame
from showtell_common.media.lessons import open_lessons
from showtell_common.media.lessons.lesson import LessonFiles
from showtell_proto.base import Interval
from showtell_proto.knowledge import Change, Twin
from showtell_status.api import Service
from showtell_status.api.receiving import Received, Upload, described
from showtell_status.api.uploads import in_turn, watcher_for

router = APIRouter(tags=["uploads"])


class LessonReport(BaseModel):
    name: str
    source: str
    lesson: int | None = None
    views: int = 0
    repeated: bool = False
    """These files had been taught under this name already, so nothing new was stored."""
    problem: str | None = None
    """Why it was not stored."""
    used: list[str] = []
    """The pictures in which the object was found."""
    skipped: list[str] = []
    """A sentence for each other picture."""
    left_out: list[Interval] = []
    """The first and last second of each part of a video that showed another object."""
    confused_with: list[Twin] = []
    """The objects that look the same as this one, after all of the upload was taught."""
    warning: str | None = None
    """Says so, and what to do. One lesson has it for each group of twins. It also says if the
    lesson looks like another object, or has another name too."""


class LessonReports(BaseModel):
    lessons: list[LessonReport]
    notes: list[str]
    """A sentence for all that belongs to no lesson."""


@router.post("/lessons", openapi_extra=described(name={"type": "string"}))
async def teach_lessons(service: Service, upload: Received) -> LessonReports:
    """Teaches a folder, zip or project that gives its own names, as `showtell teach` does.

    Send each file under its relative path. The answer is 409 if the files need a `name`.
    """

    def work() -> LessonReports:
        watcher = watcher_for(service, upload)
        with open_lessons(list(upload.sent_as), upload.name, upload.sent_as) as found:
            tried = [_teach(lesson, watcher, upload) for lesson in found.lessons]
        taught = [(report, change) for report, change in tried if change]
        final = with_warnings([change for _, change in taught], upload.remote)
        for (report, _), change in zip(taught, final, strict=True):
            report.confused_with, report.warning = change.confused_with, change.warning
        return LessonReports(lessons=[report for report, _ in tried], notes=found.notes)

    return await in_turn(work)


def _teach(
    lesson: LessonFiles, watcher: FileWatcher, upload: Upload
) -> tuple[LessonReport, Change | None]:
    """One lesson that fails leaves the others to be taught, unless the system itself is away."""
    report = LessonReport(name=lesson.name, source=lesson.source)
    pictures: list[str] = []
    dropped: list[str] = []
    change = None

    def frames() -> Iterator[Frame]:
        for frame in lesson.frames(lambda error: report.skipped.append(str(error))):
            pictures.extend([frame.source] if frame.source else [])
            yield frame

    try:
        change = watcher.teach(lesson, frames(), upload.remote, dropped.append)
    except ShowtellError as error:
        if error.reason == "unavailable" or upload.remote.has_left.is_set():
            raise
        report.problem = str(error)
    else:
        report.lesson, report.views, report.repeated = change.lesson, change.views, change.repeated
        report.used = [
            name for name in pictures if not any(why.startswith(f"{name}:") for why in dropped)
        ]
        report.left_out = change.left_out
    report.skipped += dropped
    return report, change
