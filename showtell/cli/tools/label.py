"""`label`."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from showtell.cli.files import Faults, progress_of
from showtell.cli.options import Config, Data
from showtell_common.config.loading import load_settings
from showtell_common.errors import ShowtellError
from showtell_proto.commands import ListObjects


class Kind(StrEnum):
    YOLO = "yolo"
    COCO = "coco"


def label(
    paths: Annotated[
        list[Path], Argument(metavar="FILE...", help="Photos, videos, or folders of them.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder for the data set.")],
    kind: Annotated[Kind, Option("--format", help="The labels' format.")] = Kind.YOLO,
    boxes: Annotated[
        bool, Option("--boxes", help="Write YOLO rows as boxes, for tools that read no outline.")
    ] = False,
    every: Annotated[
        float, Option(metavar="SECONDS", min=0, help="The time between a video's labelled frames.")
    ] = 0.5,
    sure: Annotated[
        float,
        Option(min=0.5, max=1, help="Set a picture aside if a name has less confidence than this."),
    ] = 0.6,
    doubt: Annotated[
        float,
        Option(
            min=0,
            max=1,
            help="Set a picture aside if a nameless thing has more confidence than this.",
        ),
    ] = 0.15,
    keep_empty: Annotated[
        bool, Option("--keep-empty", help="Keep pictures without a taught object, as background.")
    ] = False,
    data: Data = None,
    config: Config = None,
) -> None:
    """Make a YOLO or COCO data set, with boxes and outlines of the taught objects."""
    from showtell.labelling.data_set import REVIEW, Choices, DataSet, draft_for, publish
    from showtell.labelling.formats import Coco, Yolo
    from showtell.labelling.sampling import files_in
    from showtell.runtime.pipeline import Watcher
    from showtell.runtime.session import open_session, settle_features
    from showtell_common.media.showings import read_showing

    settings, faults = load_settings({"data": data}, config), Faults()
    with draft_for(out) as draft:
        files = files_in(paths, faults.report, print)
        data_set = DataSet(draft, files, Choices(every, sure, doubt, keep_empty))
        with open_session(settings) as session:
            known = sorted(session.ask(ListObjects()).objects, key=lambda each: each.id)
            if not known:
                raise ShowtellError("No object has been taught, so there is nothing to label.")
            settle_features(session, settings.features)
            watcher = Watcher.of(settings, None, session)
            find = partial(watcher.find, memory=session, doubt=doubt)
            for file in files:
                with faults.passing_over(file):
                    with progress_of(read_showing(file, faults.report), str(file)) as frames:
                        told = data_set.add(file, frames, find)
                    print(f"{file}: {told}", flush=True)
        if not data_set.pictures:
            raise ShowtellError("No picture could be read, so nothing was written.")
        written = Yolo(boxes) if kind is Kind.YOLO else Coco()
        notes = data_set.finish([each.name for each in known], written)
        page = publish(draft, out) / REVIEW
    print(*notes, sep="\n")
    if not any(each.labels for each in data_set.pictures if each.split):
        raise ShowtellError(f"The data set has no label, and {page} shows why.")
    print(f"The data set is model-labelled, so check it in {page}.")
    faults.end()
