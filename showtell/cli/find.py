"""`find`."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from showtell.cli.files import Faults, named
from showtell.cli.options import Config, Data, Features, Json
from showtell_common.config.loading import load_settings
from showtell_common.errors import ShowtellError
from showtell_common.files import unused_path
from showtell_common.footage.inventory import Counts, Inventory, as_csv, expected_counts
from showtell_proto.commands import ListObjects
from showtell_proto.work import Found

if TYPE_CHECKING:
    from showtell.runtime.pipeline import Watcher
    from showtell.runtime.session import Session
    from showtell_common.footage.watcher import Search, Seen
    from showtell_common.media.frame import Frame

NOT_AS_EXPECTED = 3
"""The exit status. 1 stands for a fault, and 2 for a wrong option."""


def find(
    files: Annotated[  # not paths, which would be echoed without a "./"
        list[str], Argument(metavar="FILE...", help="Pictures, videos, or folders of them.")
    ],
    expect: Annotated[
        list[str] | None,
        Option(
            metavar="NAME[=COUNT]",
            help="What each file should hold; repeat it for each name. "
            "The exit status is 3 if anything is missing or extra.",
        ),
    ] = None,
    as_json: Json = False,
    csv: Annotated[bool, Option("--csv", help="Print the counts as CSV.")] = False,
    annotate: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write each picture or video there, with outlines and names."),
    ] = None,
    data: Data = None,
    features: Features = None,
    config: Config = None,
) -> None:
    """Find and count the taught objects in each picture or video."""
    from showtell.runtime.pipeline import Watcher
    from showtell.runtime.session import open_session, settle_features

    if as_json and csv:
        raise ShowtellError("Give --json or --csv, but not both.")
    settings = load_settings({"data": data, "features": features}, config)
    faults, reports = Faults(), list[Inventory]()
    with open_session(settings) as session:
        expected = expected_counts(expect, session.ask(ListObjects()).objects) if expect else None
        if annotate:
            annotate.mkdir(parents=True, exist_ok=True)
        settle_features(session, settings.features)
        watcher = Watcher.of(settings, None, session)
        for source in _sources(files, faults):
            report = None
            with faults.passing_over(Path(source)):
                search = _searched(source, watcher, session, annotate)
                report = Inventory.of(source, search.things, expected, search.problem)
                if search.problem:
                    faults.report(ShowtellError(search.problem))
                if not (as_json or csv):
                    print(_told(report), flush=True)
            report = report or Inventory(source=source, error=faults.last)
            if as_json:
                print(json.dumps(_record(report)), flush=True)
            reports.append(report.model_copy(update={"objects": []}))
    if csv:
        sys.stdout.buffer.write(as_csv(reports).encode(errors="backslashreplace"))
    faults.end()
    if any(each.missing or each.extra for each in reports):
        raise Exit(NOT_AS_EXPECTED)


def _sources(files: list[str], faults: Faults) -> Iterator[str]:
    from showtell_common.media.folders import files_in

    for source in files:
        if not os.path.isdir(source):  # noqa: PTH112 (`is_dir` raises for a long name)
            yield source
            continue
        with faults.passing_over(Path(source)):
            yield from map(str, files_in(Path(source)))


def _searched(
    source: str, watcher: "Watcher", session: "Session", annotate: Path | None
) -> "Search":
    from showtell.runtime.annotating import Outlines, write_annotated
    from showtell_common.imaging.codecs import encode_jpeg
    from showtell_common.imaging.drawing import annotated
    from showtell_common.media.file import File
    from showtell_common.media.showings import read_file

    file = File.at(path := Path(source), shown=source)
    with TemporaryFile() if annotate else nullcontext() as waiting, _progress() as show:
        outlines = Outlines(waiting) if waiting else None

        def note(seen: "Seen") -> None:
            show(seen.frame)
            if outlines:
                outlines.note(seen)

        search = watcher.search(file, session, note)
        if annotate and outlines and search.timeline:
            frames = read_file(file, lambda error: None)
            write_annotated(frames, path, outlines, search.timeline, annotate)
        elif annotate:
            drawn = annotated(search.first.image, search.things, search.first.scale)
            unused_path(annotate, path.stem, ".jpg").write_bytes(encode_jpeg(drawn))
    return search


@contextmanager
def _progress() -> Iterator[Callable[["Frame"], None]]:
    """The bar appears only for a video, and only on a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(
        console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task("Searching", total=None, visible=False)
        yield lambda frame: bar.update(task, completed=frame.time, total=frame.length, visible=True)


def _record(report: Inventory) -> dict[str, object]:
    def of_thing(found: Found) -> dict[str, object]:
        keys = {"name", "confidence", "box"} | ({"candidates"} if found.candidates else set())
        return found.model_dump(include=keys if found.start is None else keys | {"start", "end"})

    return report.model_dump(exclude_none=True) | {"objects": list(map(of_thing, report.objects))}


def _told(report: Inventory) -> str:
    lines = [f"{report.source}: {', '.join(map(_thing, report.objects)) or 'nothing'}"]
    numbers = {"counts": report.counts, "missing": report.missing, "extra": report.extra}
    lines += [f"  {title}: {_listed(counts)}" for title, counts in numbers.items() if counts]
    if report.missing == report.extra == {}:
        lines.append("  as expected")
    return "\n".join(lines)


def _thing(found: Found) -> str:
    if found.start is not None:
        return f"{named(found)} from {found.start:.1f} s"
    left, top, width, height = found.box
    return f"{named(found)} at {left},{top} {width}x{height}"


def _listed(counts: Counts) -> str:
    return ", ".join(f"{count} x {name}" for name, count in counts.items())
