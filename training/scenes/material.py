"""The training material in memory: labelled pictures, and the cut-outs that are taken from them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from showtell_common.imaging.masks import components, rim
from showtell_common.imaging.regions import Map
from training.classes import BODY, HAND, ROOM, SHOWN, THING
from training.scenes.canvas import Canvas
from training.sprites import Sprite, shrink, trim

EXCLUDED = Path(__file__).parent.parent / "excluded.txt"
LEAST_CUTOUT_SIDE = 70


def labelled(folder: Path) -> Iterator[tuple[str, Canvas]]:
    """Each picture that is not excluded, with its name as SOURCE/NAME."""
    excluded = set(EXCLUDED.read_text(encoding="utf-8").splitlines())
    for path in sorted(folder.glob("*/*.png")):
        if (name := f"{path.parent.name}/{path.stem}") not in excluded:
            allowed, instances, _ = cv2.split(_read(path))
            yield name, Canvas(_read(path.with_suffix(".jpg")), allowed, instances)


class Material:
    """Pictures of the kinds "any", "person", "hand", "arm", "grip", "desk" and "clutter"."""

    def __init__(self, folder: Path) -> None:
        self._pictures: dict[str, list[Canvas]] = defaultdict(list)
        self._sprites: dict[str, list[Sprite]] = defaultdict(list)
        sources: dict[str, list[str]] = defaultdict(list)
        for name, canvas in labelled(folder):
            source = name.split("/")[0]
            for kind in _kinds(canvas):
                self._pictures[kind].append(canvas)
                sources[kind].append(source)
            for sprite in _whole_things(canvas):
                self._sprites["photographed"].append(sprite)
                sources["photographed"].append(source)
        for path in sorted(folder.glob("cutouts/*/*.png")):
            self._sprites[path.parent.name].append(_read(path))
            sources[path.parent.name].append("debian")
        self._chances = {kind: _chances(names) for kind, names in sources.items()}

    def picture(self, rng: Generator, kind: str) -> Canvas:
        """It is shared, so take a window of it before changing it."""
        return self._pictures[kind][self._index(rng, kind)]

    def sprite(self, rng: Generator, kind: str) -> Sprite:
        return self._sprites[kind][self._index(rng, kind)]

    def _index(self, rng: Generator, kind: str) -> int:
        return int(rng.choice(len(self._chances[kind]), p=self._chances[kind]))


def body_of(canvas: Canvas) -> Map:
    return np.asarray(canvas.allowed & (ROOM | THING) == 0)


def has_skin_colour(picture: Sprite) -> Map:
    redness = cv2.cvtColor(picture[..., :3], cv2.COLOR_BGR2YCrCb)[..., 1]
    return cv2.blur(redness, (5, 5)) >= 132


def _kinds(canvas: Canvas) -> Iterator[str]:
    yield "any"
    body, hand = body_of(canvas), canvas.allowed == HAND
    holds = (canvas.allowed == SHOWN).any()
    if not (canvas.allowed & BODY).any() and (canvas.instances > 0).mean() < 0.14:
        yield "desk"
    if canvas.instances.max() >= 3 and not holds:
        yield "clutter"
    if body.mean() < 0.04:
        return
    is_bare = has_skin_colour(canvas.picture)[body].mean() > 0.85 and rim(body).any()
    if hand.mean() > 0.005:
        yield "hand"
    if hand.sum() > 0.35 * body.sum() and rim(body).any():
        yield "arm"
    elif is_bare and holds and len(np.unique(canvas.instances[canvas.allowed == SHOWN])) == 1:
        yield "grip"
    elif not is_bare and not holds and body.mean() > 0.1 and body[-1].mean() > 0.15:
        yield "person"


def _whole_things(canvas: Canvas) -> Iterator[Sprite]:
    for number in range(1, int(canvas.instances.max()) + 1):
        mask = canvas.instances == number
        side = max(cv2.boundingRect(mask.astype(np.uint8))[2:])
        if (
            side >= LEAST_CUTOUT_SIDE
            and rim(mask, 1).sum() < side / 3
            and len(components(mask)) < 2
        ):
            yield shrink(trim(canvas.cut_out(mask)), 256).copy()


def _chances(sources: list[str]) -> Map:
    """The pictures of a source are alike, so it counts for less than their number."""
    counts = Counter(sources)
    weights = np.array([counts[source] for source in sources]) ** -0.3
    return np.asarray(weights / weights.sum())


def _read(path: Path) -> Sprite:
    return np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))
