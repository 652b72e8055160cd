"""The commands that make the features' weights. They need no PyTorch."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from showtell.cli.files import Faults
from showtell.cli.options import Config
from showtell_common.config.loading import load_settings

app = Typer()

Out = Annotated[Path, Option(metavar="DIR", help="Where to write the weights.")]
Seed = Annotated[int, Option(min=0, help="The seed of the random numbers.")]
Cutouts = Annotated[
    list[Path], Argument(help="PNG files with alpha, named OBJECT-NUMBER.png, or folders of them.")
]


@app.command()
def sets(
    work: Annotated[Path, Argument(help="The folder for all that is fetched and made.")],
) -> None:
    """Fetch the sets for fitting the whitening and the calibration, into WORK/sets."""
    from training.features.sets import cut_set, recipes

    for name, recipe in recipes().items():
        cut_set(recipe, work / "clones", work / "sets" / name)
        print(f"Wrote {work / 'sets' / name}.")


@app.command()
def whitening(
    folders: Annotated[list[Path], Argument(help="Folders with one entry for each object.")],
    out: Out = Path(),
    seed: Seed = 0,
    config: Config = None,
) -> None:
    """Learn which changes of the deep features are chance, such as those of light."""
    from showtell.lab.evaluation.sets import entries_in
    from showtell.lab.evaluation.source import Source
    from training.features.whitening import train_whitening

    settings, faults = load_settings({"features": "deep"}, config), Faults()
    entries = [entry for folder in folders for entry in entries_in(folder, {}) if entry.name]
    clips = list(Source(settings, faults.report).recorder(None).of_files(entries, teaching=True))
    print(f"Wrote {train_whitening(settings, clips, out, seed)}.")
    faults.end()


@app.command()
def hierarchy(
    cutouts: Cutouts,
    out: Out = Path(),
    views: Annotated[int, Option(min=1, help="How many views to draw.")] = 600,
    seed: Seed = 0,
) -> None:
    """Learn the hierarchy's 50 S2 features by sparse coding."""
    from training.features.combinations import train_hierarchy

    print(f"Wrote {train_hierarchy(cutouts, out, views, seed)}.")


@app.command()
def identification(
    cutouts: Cutouts,
    out: Out = Path(),
    objects: Annotated[int, Option(min=2, help="How many objects to tell apart.")] = 126,
    views: Annotated[int, Option(min=1, help="How many views of each to draw.")] = 16,
    seed: Seed = 0,
    config: Config = None,
) -> None:
    """Train the layers whose outputs serve as category features."""
    from training.features.identification import train_identification

    settings = load_settings({}, config)
    print(f"Wrote {train_identification(settings, cutouts, out, objects, views, seed)}.")
