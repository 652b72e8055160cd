"""`find`."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from showtell.cli.files import Faults, named
from showtell.cli.options import Config, Data, Features, Json
from showtell_common.config.loading import load_settings
from showtell_common.errors import ShowtellError
from showtell_common.files import unused_path
from showtell_proto.work import Found

REPORTED = {"name", "confidence", "box"}


def find(
    files: Annotated[  # not paths, which would be echoed without a "./"
        list[str], Argument(metavar="FILE...", help="Pictures, or folders of pictures.")
    ],
    as_json: Json = False,
    annotate: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write each picture there, with outlines and names."),
    ] = None,
    data: Data = None,
    features: Features = None,
    config: Config = None,
) -> None:
    """Find the taught objects in each picture, and say where they are."""
    from showtell.runtime.pipeline import Watcher
    from showtell.runtime.session import open_session, settle_features
    from showtell_common.imaging.codecs import encode_jpeg
    from showtell_common.imaging.drawing import annotated
    from showtell_common.media.file import File
    from showtell_common.media.pictures import read_photo

    settings = load_settings({"data": data, "features": features}, config)
    faults = Faults()
    if annotate:
        annotate.mkdir(parents=True, exist_ok=True)
    with open_session(settings) as session:
        settle_features(session, settings.features)
        for source in _pictures(files, faults):
            found = None
            with faults.passing_over(Path(source)):
                with File.at(Path(source)).open() as content:
                    photo = read_photo(content, source)
                found = Watcher.of(settings, None, session).find(photo, session)
                if annotate:
                    drawn = encode_jpeg(annotated(photo.image, found, photo.scale))
                    unused_path(annotate, Path(source).stem, ".jpg").write_bytes(drawn)
            if as_json:
                objects = [_record(each) for each in found or []]
                record: dict[str, object] = {"source": source, "objects": objects}
                if found is None:
                    record["error"] = faults.last
                print(json.dumps(record), flush=True)
            elif found is not None:
                print(f"{source}: {', '.join(map(_told, found)) or 'nothing'}", flush=True)
    faults.end()


def _pictures(files: list[str], faults: Faults) -> Iterator[str]:
    from showtell_common.media.folders import pictures_in

    for source in files:
        if not os.path.isdir(source):  # noqa: PTH112 (`is_dir` raises for a long name)
            yield source
            continue
        with faults.passing_over(Path(source)):
            if not (pictures := pictures_in(Path(source))):
                raise ShowtellError(f"{source} holds no picture.")
            yield from map(str, pictures)


def _record(found: Found) -> dict[str, object]:
    return found.model_dump(include=REPORTED | {"candidates"} if found.candidates else REPORTED)


def _told(found: Found) -> str:
    left, top, width, height = found.box
    return f"{named(found)} at {left},{top} {width}x{height}"
