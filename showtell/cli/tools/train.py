"""`train`: fits the probabilities of a feature space."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from showtell.cli.files import Faults
from showtell.cli.options import Config, Features
from showtell_common.config.loading import load_settings

train = Typer(no_args_is_help=True, help="Fit recognition to your own model.")

Out = Annotated[Path, Option(metavar="DIR", help="Where to write the calibration.")]


@train.command()
def calibration(
    sets: Annotated[list[str], Argument(metavar="SET...", help="Sets as for `evaluate`.")],
    out: Out = Path(),
    features: Features = None,
    config: Config = None,
) -> None:
    """Fit the probabilities that recognition makes of the features' distances."""
    from showtell.lab.calibration.fitting import Calibrator
    from showtell.lab.calibration.record import write_record
    from showtell.lab.evaluation.source import Source

    faults = Faults()
    settings = load_settings({"features": features}, config)
    # The file that this replaces may be an earlier release's, which cannot be read.
    vision = settings.vision.model_copy(update={"calibration": None})
    source = Source(settings.model_copy(update={"vision": vision}), faults.report, thorough=True)
    space, extractor = source.vision.space, source.vision.features
    fitted = Calibrator([(source.clips(each), space) for each in sets]).fitted()
    print(f"Wrote {write_record(fitted, space, extractor, out)}.")
    faults.end()
