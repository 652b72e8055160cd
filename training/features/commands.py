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
    """Fetch and draw the sets for fitting the whitening and the calibration, into WORK/sets."""
    from training.features.drawn import draw_sets
    from training.features.sets import cut_set, recipes

    for name, recipe in recipes().items():
        cut_set(recipe, work / "clones", work / "sets" / name)
    draw_sets(work / "sets")
    print(f"Wrote the sets into {work / 'sets'}.")


@app.command()
def deep(
    sets: Annotated[list[str], Argument(metavar="SET...", help="Sets as for `showtell evaluate`.")],
    kinds: Annotated[
        list[str] | None, Option(metavar="SET", help="A set whose names stand for kinds of thing.")
    ] = None,
    out: Out = Path(),
    config: Config = None,
) -> None:
    """Fit the deep features' whitening and calibration, and score each set as if left out."""
    from showtell.lab.evaluation.source import Source
    from showtell.lab.evaluation.summary import Summary
    from showtell_vision.features.deep import DeepFeatures
    from training.features.deep import Fit

    settings, faults = load_settings({"features": "deep"}, config), Faults()
    source, summary = Source(settings, faults.report, thorough=True), Summary()
    recorded = ({name: source.clips(name) for name in names} for names in (sets, kinds or []))
    fit = Fit(DeepFeatures(settings), *recorded)
    print("Wrote {} and {}.".format(*fit.write(out)))
    for name, scores in fit.scores():
        summary.add(name, scores)
    print("\n".join(summary.lines()))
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
