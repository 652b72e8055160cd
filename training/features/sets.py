"""Cuts the sets that fitting_sets.toml describes out of their repositories."""

import io
import re
import shutil
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image, ImageOps

from training.labels.repository import Repository

MANIFEST = Path(__file__).parents[1] / "fitting_sets.toml"
LONG_SIDE_PX = 640


@dataclass(frozen=True)
class Recipe:
    """One table of the manifest, whose head explains the fields."""

    repository: str
    commit: str
    terms: str
    teach: str
    test: str
    most: list[int]
    objects: dict[str, list[str]] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)


def recipes() -> dict[str, Recipe]:
    tables = tomllib.loads(MANIFEST.read_text(encoding="utf-8"))
    return {name: Recipe(**table) for name, table in tables.items()}


def cut_set(recipe: Recipe, clones: Path, folder: Path) -> None:
    """Replace `folder` by a set in the layout that `showtell evaluate` reads."""
    repository = Repository(clones, recipe.repository, recipe.commit)
    shutil.rmtree(folder, ignore_errors=True)
    for side, part in enumerate(("teach", "test")):
        for name, paths in _pictures(recipe, repository.paths, side).items():
            count = min(recipe.most[side], len(paths))
            for index in range(count):
                # Loose pictures in one folder are one showing, and each test picture is its own.
                file = f"showing-{index + 1}/000.jpg" if side else f"{index:03}.jpg"
                content = repository.read(paths[index * len(paths) // count])
                _write(content, folder / part / name / file)


def _pictures(recipe: Recipe, paths: list[str], side: int) -> dict[str, list[str]]:
    """The paths of each name, for teaching (side 0) or for testing (side 1)."""
    found: dict[str, list[str]] = {}
    for match in filter(None, map(re.compile((recipe.teach, recipe.test)[side]).fullmatch, paths)):
        name = recipe.names.get(match[1], re.sub("[-_]", " ", match[1]).lower())
        if not recipe.objects:
            found.setdefault(name, []).append(match[0])
        objects = recipe.objects.get(match[1], [])
        for index, numbers in enumerate(objects, 1):
            if int(match[2]) in _numbers(numbers.split("/")[side]):
                found.setdefault(f"{name} {index}" if objects[1:] else name, []).append(match[0])
    return found


def _numbers(ranges: str) -> Iterator[int]:
    for each in ranges.split():
        first, _, last = each.partition("-")
        yield from range(int(first), int(last or first) + 1)


def _write(content: bytes, path: Path) -> None:
    picture = Image.open(io.BytesIO(content))
    picture.thumbnail((LONG_SIDE_PX, LONG_SIDE_PX))
    path.parent.mkdir(parents=True, exist_ok=True)
    ImageOps.exif_transpose(picture).convert("RGB").save(path, quality=92)
