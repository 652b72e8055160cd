"""`teach` and `recognize`."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from showtell.cli.options import CalibrationFile, Config, Data, Features, Json
from showtell_common.config.loading import load_settings
from showtell_common.errors import ShowtellError
from showtell_proto.knowledge import Change
from showtell_proto.percepts import FileVerdict, Span, Verdict
from showtell_proto.work import Found

if TYPE_CHECKING:
    from showtell.runtime.pipeline import Watcher
    from showtell.runtime.session import Session
    from showtell_common.footage.watcher import Seen
    from showtell_common.media.frame import Frame

NO_VERDICT: dict[str, object] = {"state": None, "name": None, "categories": []}


class Faults:
    """One bad file is named, the rest are still done, and the command then fails."""

    def __init__(self) -> None:
        self.last: str | None = None

    def report(self, error: ShowtellError) -> None:
        self.last = str(error)
        print(error, file=sys.stderr)

    @contextmanager
    def passing_over(self, about: Path | str | None = None) -> Iterator[None]:
        try:
            yield
        except ShowtellError as error:
            if error.reason == "unavailable":
                raise
            is_named = about is None or str(about) in str(error)
            self.report(error if is_named else ShowtellError(f"{about}: {error}"))

    def end(self) -> None:
        if self.last is not None:
            raise Exit(1)


def teach(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="FOLDER | SHOWING...",
            help="A folder or zip with one entry per name, a Teachable Machine project, or a "
            "labelled data set; with --name: videos, folders, zips, or pictures, which together "
            "are one lesson.",
        ),
    ],
    name: Annotated[str | None, Option(help="The name of the one object shown.")] = None,
    as_json: Json = False,
    data: Data = None,
    calibration: CalibrationFile = None,
    features: Features = None,
    config: Config = None,
) -> None:
    """Learn objects from videos or pictures."""
    from showtell.runtime.pipeline import Watcher
    from showtell.runtime.session import open_session, settle_features
    from showtell_common.checking import with_warnings
    from showtell_common.footage.watcher import NeedsNoLesson
    from showtell_common.media.lessons import open_lessons

    settings = load_settings(
        {"data": data, "calibration": calibration, "features": features}, config
    )
    faults = Faults()
    with open_lessons(paths, name) as found, open_session(settings) as session:
        for note in found.notes:
            _note(note)
        settle_features(session, settings.features)
        watcher = Watcher.of(settings, settings.calibration, session)
        sources: list[str] = []
        taught: list[Change] = []
        for lesson in found.lessons:
            with faults.passing_over(lesson.source):
                dropped: list[str] = []
                try:
                    with progress_of(lesson.frames(faults.report), lesson.source) as frames:
                        change = watcher.teach(lesson, frames, session, dropped.append)
                except NeedsNoLesson:
                    _note(f"Passed over {lesson.source}: it shows no object.")
                    continue
                sources.append(lesson.source)
                taught.append(change)
                for photo_and_cause in dropped:
                    _note(f"Passed over {photo_and_cause}")
                if not as_json:
                    print(_lesson_line(change, lesson.source), flush=True)
                for start, end in change.left_out:
                    _note(f"Left out {start:.1f} s to {end:.1f} s, which shows another object.")
        for source, change in zip(sources, with_warnings(taught, session), strict=True):
            if as_json:
                print(json.dumps(change.model_dump() | {"source": source}))
            elif change.warning:
                _note(change.warning)
    faults.end()
    if not taught:
        raise ShowtellError("Nothing was taught, since no class shows an object.")


def _lesson_line(change: Change, source: str) -> str:
    count = f"{change.views} view{'s' * (change.views != 1)}"
    which = f"lesson {change.lesson}" + ", taught already" * change.repeated
    return f"{change.name}: {count} from {source} ({which})"


@contextmanager
def progress_of(frames: Iterable["Frame"], label: str) -> Iterator[Iterator["Frame"]]:
    """The same frames, with a bar while they are read, if there is a terminal to draw it on."""
    if not sys.stderr.isatty():
        yield iter(frames)
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(label), total=None)

        def counted(frame: "Frame") -> "Frame":
            bar.update(task, completed=frame.time, total=frame.length)
            return frame

        yield map(counted, frames)


def _note(sentence: str) -> None:
    print(sentence, file=sys.stderr)


def recognize(
    showings: Annotated[  # not paths, which would be echoed without a "./" or a last slash
        list[str], Argument(metavar="SHOWING...", help="Videos, pictures or folders of pictures.")
    ],
    as_json: Json = False,
    annotate: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write the pictures or videos here, with outlines and names."),
    ] = None,
    data: Data = None,
    calibration: CalibrationFile = None,
    features: Features = None,
    config: Config = None,
) -> None:
    """Say what each showing shows, and when."""
    from showtell.runtime.pipeline import Watcher
    from showtell.runtime.session import open_session, settle_features
    from showtell_common.footage.pacing import side_by_side

    settings = load_settings(
        {"data": data, "calibration": calibration, "features": features}, config
    )
    if annotate and settings.calibration:
        raise ShowtellError("Side-by-side stereo cannot be annotated; leave out --annotate.")
    faults = Faults()
    with open_session(settings) as session:
        settle_features(session, settings.features)
        watcher = Watcher.of(settings, settings.calibration, session)
        ahead = (partial(_seen_ahead, Path(each), watcher) for each in showings)
        for source, seen in zip(showings, side_by_side(ahead, watcher.at_once), strict=True):
            showing, verdict = Path(source), None
            with faults.passing_over(showing):
                verdict = _recognized(showing, seen, watcher, session, faults, annotate)
            if as_json:
                # An unreadable showing has its line too, so that lines pair up with arguments.
                record = verdict.model_dump() if verdict else {**NO_VERDICT, "error": faults.last}
                print(json.dumps({"source": source, **record}), flush=True)
            elif verdict:
                print(f"{source}: {_told(verdict)}", flush=True)
                if len(verdict.showings) > 1:
                    print(*map(_timeline_entry, verdict.showings), sep="\n", flush=True)
    faults.end()


def _seen_ahead(showing: Path, watcher: "Watcher") -> list["Seen"]:
    """A photo's view. A longer showing waits for its turn, and so does the report of a fault."""
    from showtell_common.media.file import File
    from showtell_common.media.pictures import holds_picture
    from showtell_common.media.showings import read_pictures

    with suppress(ShowtellError):
        if holds_picture(file := File.at(showing)):
            return list(watcher.seen(read_pictures([file], lambda error: None), str(showing)))
    return []


def _recognized(
    showing: Path,
    seen: list["Seen"],
    watcher: "Watcher",
    session: "Session",
    faults: Faults,
    annotate: Path | None,
) -> FileVerdict:
    from showtell.runtime.annotating import Outlines, write_annotated
    from showtell_common.media.showings import read_showing

    with TemporaryFile() if annotate else nullcontext() as file:
        outlines = Outlines(file) if file else None
        with progress_of(read_showing(showing, faults.report), str(showing)) as frames:
            on_view = outlines.note if outlines else lambda seen: None
            verdict = watcher.verdict(
                iter(seen or watcher.seen(frames, str(showing))), session, on_view
            )
        if annotate and outlines:
            with progress_of(read_showing(showing, lambda error: None), "Annotating") as frames:
                write_annotated(frames, showing, outlines, verdict, annotate)
    return verdict


def _timeline_entry(span: Span) -> str:
    return f"  {_clock(span.start)} to {_clock(span.end)}  {named(span)}"


def named(thing: Span | Found) -> str:
    if thing.name:
        return f"{thing.name} ({thing.confidence:.0%})"
    return f"unknown ({' or '.join(thing.candidates)})" if thing.candidates else "unknown"


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"


def _told(verdict: Verdict) -> str:
    if verdict.candidates and not verdict.guesses:  # A video shows several objects.
        return ", ".join(verdict.candidates)
    is_described = verdict.name is None and verdict.categories
    looks = f"looks {' '.join(verdict.categories)}" if is_described else None
    word = verdict.suggestion and f"perhaps “{verdict.suggestion}”"
    note = " or ".join(verdict.candidates) or "; ".join(filter(None, [word, verdict.hint or looks]))
    return (verdict.name or verdict.state) + (f" ({note})" if note else "")
