"""`evaluate`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from showtell.cli.files import Faults
from showtell.cli.options import CalibrationFile, Config, Json
from showtell.lab.evaluation.experiments import NEED_DEEP, NEED_PICTURES, Experiment
from showtell_common.config.loading import load_settings
from showtell_common.errors import ShowtellError
from showtell_proto.knowledge import FeatureKind


def evaluate(
    sets: Annotated[
        list[str],
        Argument(metavar="SET...", help="Folders with teach/ and test/, CORe50's, sim or sim50."),
    ],
    as_json: Json = False,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write the plots and results.json here.")
    ] = None,
    calibration: CalibrationFile = None,
    left_eye: Annotated[
        bool, Option("--left-eye", help="Use only the left half of side-by-side frames.")
    ] = False,
    features: Annotated[FeatureKind | None, Option(help="Which to use. Default: deep.")] = None,
    categories: Annotated[
        bool, Option("--categories", help="Score the words of the names, on other objects.")
    ] = False,
    live: Annotated[
        bool, Option("--live", help="Also play the takes as a station would, and swap them.")
    ] = False,
    refit: Annotated[
        bool, Option("--refit", help="Score each set with probabilities fitted on the others.")
    ] = False,
    experiment: Annotated[
        list[Experiment] | None, Option(help="Run this as well. Give it once for each.")
    ] = None,
    config: Config = None,
) -> None:
    """Teach and test on footage, in a memory of its own, and report how well it went."""
    from showtell.lab.calibration.fitting import left_out
    from showtell.lab.evaluation.report import Report
    from showtell.lab.evaluation.simulated import SIMULATED_SETS
    from showtell.lab.evaluation.source import Source, check_sets, scenes_of
    from showtell.lab.evaluation.summary import Summary

    settings = load_settings({"calibration": calibration, "features": features}, config)
    experiments, faults = dict.fromkeys(experiment or []), Faults()
    if calibration and (left_eye or SIMULATED_SETS.keys() & sets):
        raise ShowtellError("--calibration does not go with --left-eye or sim.")
    if settings.features not in (None, "deep") and (unfit := NEED_DEEP & experiments.keys()):
        raise ShowtellError(f"The experiment {min(unfit)} needs --features deep.")
    check_sets(sets)
    if out:
        out.mkdir(parents=True, exist_ok=True)

    keep_pictures = bool(NEED_PICTURES & experiments.keys())
    every_frame = bool(experiments.keys() - {Experiment.BASELINE})
    source = Source(settings, faults.report, left_eye, keep_pictures, live or refit, every_frame)
    recorded, space = [source.clips(each) for each in sets], source.vision.space
    spaces = left_out(recorded, space) if refit else [space] * len(sets)
    summary, several = Summary(), len(sets) > 1
    for number, (name, clips, own) in enumerate(zip(sets, recorded, spaces, strict=True), 1):
        report = Report(clips, source.vision.features, own, settings)
        if categories:
            report.add_categories()
        else:
            if clips.test:
                report.add_objects(live)
            if scenes := scenes_of(name):
                report.add_scenes(scenes, source.watcher, faults.report)
        for each in experiments:
            with faults.passing_over():
                report.add_experiment(each)
        record = json.dumps({"set": name, **report.record})
        lines = [f"== {name}", *report.lines, ""] if several else report.lines
        print(record if as_json else "\n".join(lines), flush=True)
        if out:
            report.save(out / f"{number}-{Path(name).name}" if several else out, record)
        summary.add(name, report.scores)
    if several and not categories:
        if not as_json:
            print("\n".join(summary.lines()))
        if out:
            summary.plot(out / "confidence.png")
    faults.end()
