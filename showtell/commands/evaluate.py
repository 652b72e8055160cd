"""`evaluate`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from showtell.commands.files import Faults
from showtell.commands.options import CalibrationFile, Config, Json
from showtell_common.configuration import load_settings
from showtell_common.errors import ShowtellError
from showtell_common.spaces import SPACES, FeatureKind


def evaluate(
    folder: Annotated[
        Path, Argument(metavar="SET", help="A folder with teach/ and test/, or CORe50.")
    ],
    as_json: Json = False,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write the plots and results.json here.")
    ] = None,
    calibration: CalibrationFile = None,
    left_eye: Annotated[
        bool, Option("--left-eye", help="Use only the left half of side-by-side frames.")
    ] = False,
    features: Annotated[FeatureKind, Option(help="The feature space.")] = "deep",
    config: Config = None,
) -> None:
    """Teach and test on footage, in a memory of its own, and report how well it went."""
    from showtell.evaluation.report import Report
    from showtell.evaluation.sets import read_set
    from showtell.evaluation.takes import Recorder
    from showtell.pipeline import Watcher
    from showtell_vision.vision import Vision

    if left_eye and calibration:
        raise ShowtellError("One eye has no depth: give --left-eye or --calibration, not both.")
    settings = load_settings({"calibration": calibration}, config)
    teach, test = read_set(folder)
    if out:
        out.mkdir(parents=True, exist_ok=True)
    vision, faults = Vision(settings, SPACES[features]), Faults()
    watcher = Watcher.of(settings, None if left_eye else settings.calibration, vision.see)
    takes = Recorder(watcher, faults.report, left_eye).takes(teach, test)
    report = Report(takes, vision, out)
    report.add_objects()
    record = {"set": str(folder), **report.record}
    if out:
        (out / "results.json").write_text(json.dumps(record, indent=1), encoding="utf-8")
    print(json.dumps(record) if as_json else "\n".join(report.lines))
    faults.end()
