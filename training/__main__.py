"""`python -m training`."""

from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option, Typer

from showtell_common.config.settings import Settings
from showtell_vision.detection.network import SHIPPED
from training.features import commands

app = Typer(no_args_is_help=True, add_completion=False, help="Make the shipped weights.")
app.add_typer(commands.app)

Work = Annotated[Path, Argument(help="The folder for all that is fetched and made.")]
Head = Annotated[Path, Option(help="The head's file.")]
SCENES_PER_FILE = 500


@app.command()
def label(work: Work) -> None:
    """Fetch the sources and label their pictures. It can be resumed."""
    from training.labels.debian import gather_cutouts
    from training.labels.gather import gather
    from training.labels.sources import manifest

    gather_cutouts(work / "debian", work / "material")
    gather(work / "clones", work / "material", manifest())


@app.command()
def sheets(work: Work) -> None:
    """Draw contact sheets of the labels that are not excluded, into WORK/sheets."""
    from training.scenes.material import labelled
    from training.sheets import write_sheets

    write_sheets(labelled(work / "material"), work / "sheets" / "labels")


@app.command()
def train(
    work: Work,
    head: Head = SHIPPED,
    scenes: Annotated[int, Option(min=1, help="How many scenes to draw.")] = 12_000,
    epochs: Annotated[int, Option(min=1)] = 8,
    seed: commands.Seed = 0,
    start: Annotated[Path | None, Option(help="A head from this WORK to go on with.")] = None,
) -> None:
    """Draw scenes from the labelled pictures, unless WORK has them, and train the head."""
    from showtell_vision.networks.runtime import Dinov2
    from training.detector import examples
    from training.detector.fitting import train_head
    from training.scenes.compose import SHARES
    from training.scenes.material import Material

    material, backbone = Material(work / "material"), Dinov2(Settings())
    for first in range(0, scenes, SCENES_PER_FILE):
        if not any((work / "examples").glob(f"{seed}-{first}-*")):
            rng, count = np.random.default_rng([seed, first]), min(SCENES_PER_FILE, scenes - first)
            drawn = examples.draw(rng, material, backbone, SHARES, count)
            examples.store(drawn, work / "examples", f"{seed}-{first}")
    train_head(work / "examples", head, epochs, seed, start)


@app.command()
def score(
    work: Work,
    sets: Annotated[list[Path], Argument(help="Sets as for `showtell evaluate`.")],
    head: Head = SHIPPED,
) -> None:
    """Score a head on single frames of each set, and draw what it found into WORK/sheets."""
    from showtell_vision.detection.detector import Detector
    from training.detector.scoring import score_set

    detector = Detector(Settings(), head)
    for folder in sets:
        print(f"{folder.name}: {score_set(detector, folder, work / 'sheets')}", flush=True)


@app.command()
def words(out: commands.Out = Path()) -> None:
    """Embed the nouns that are offered for unknown things."""
    from training.features.words import train_words

    print(f"Wrote {train_words(out)}.")


if __name__ == "__main__":
    app()
