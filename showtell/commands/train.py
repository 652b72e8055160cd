"""`train`: makes the small weights that ship with the package."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from showtell.commands.options import Config
from showtell_common.configuration import load_settings
from showtell_common.errors import ShowtellError

train = Typer(no_args_is_help=True, help="Make the weights that ship with the package.")

Out = Annotated[Path, Option(metavar="DIR", help="Where to write the weights.")]
Seed = Annotated[int, Option(min=0, help="Of the random numbers.")]
Cutouts = Annotated[
    Path, Argument(help="A folder of PNG files with alpha, named OBJECT-NUMBER.png.")
]


@train.command()
def head(
    material: Annotated[Path, Argument(help="A folder of training material, by kind.")],
    out: Out = Path(),
    scenes: Annotated[int, Option(min=1, help="How many scenes to compose.")] = 12_000,
    seed: Seed = 0,
    config: Config = None,
) -> None:
    """The patch head, which tells room, person and object apart."""
    if not (find_spec("jax") and find_spec("optax")):
        raise ShowtellError("Training the head needs the extra: install showtell[train].")
    from showtell.training.head import train_head

    train_head(load_settings({}, config), material, out, scenes, seed)
    print(f"Wrote the weights to {out}.")


@train.command()
def hierarchy(
    cutouts: Cutouts,
    out: Out = Path(),
    views: Annotated[int, Option(min=1, help="How many views to draw.")] = 600,
    seed: Seed = 0,
) -> None:
    """The hierarchy's 50 S2 features, by sparse coding."""
    from showtell.training.combinations import train_hierarchy

    print(f"Wrote {train_hierarchy(cutouts, out, views, seed)}.")
