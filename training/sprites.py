"""Sprites, which are pictures with alpha as a fourth channel, and random colours for them."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from showtell_proto.base import FloatMap, Image

Sprite = NDArray[Any]
Pair = Sequence[float] | NDArray[Any]


def to_bytes(values: NDArray[Any]) -> Image:
    return np.asarray(np.clip(values, 0, 255), np.uint8)


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def shrink(picture: Image, longest: float) -> Image:
    scale = longest / max(picture.shape[:2])
    if scale >= 1:
        return picture
    size = [max(2, round(side * scale)) for side in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def trim(sprite: Sprite) -> Sprite:
    x, y, width, height = cv2.boundingRect(sprite[..., 3] // 128)
    return sprite[y : y + height, x : x + width] if width else sprite


def colour(rng: Generator) -> NDArray[Any]:
    """Vivid, muted, grey, black or white, as things are."""
    kind = rng.random()
    if kind < 0.35:
        return float(rng.choice([25, 40, 120, 200, 235])) + rng.normal(0, 6, 3)
    vivid = rng.uniform(0, 255, 3)
    return vivid if kind < 0.75 else 0.35 * vivid + rng.uniform(0, 160)


def clouds(rng: Generator, height: int, width: int, cells: int = 3) -> FloatMap:
    """Smooth noise around zero, as height x width x 1."""
    coarse = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)[..., None]


def excerpt(rng: Generator, picture: Image, height: int, width: int, least: float = 0.4) -> Image:
    """A random part of `picture`, at least `least` of the largest that fits, at the given size."""
    scale = min(picture.shape[0] / height, picture.shape[1] / width) * rng.uniform(least, 1)
    rows, columns = max(1, int(height * scale)), max(1, int(width * scale))
    top, left = rng.integers((picture.shape[0] - rows + 1, picture.shape[1] - columns + 1))
    part = picture[top : top + rows, left : left + columns, :3]
    return cv2.resize(shrink(part, 2 * max(height, width)), (width, height))


def recolour(rng: Generator, sprite: Sprite) -> Sprite:
    """The same thing in other colours, at times nearly black or white."""
    colours: FloatMap = sprite[..., rng.permutation(3)].astype(np.float32)
    grey = colours.mean(axis=2, keepdims=True)
    colours = grey + (colours - grey) * rng.uniform(0.1, 1.3)
    kind = rng.random()
    if kind < 0.25:
        colours *= rng.uniform(0.15, 0.5)
    elif kind < 0.35:
        colours = 225 - (255 - colours) * rng.uniform(0.2, 0.5)
    elif kind < 0.7:
        tan = np.array([0.62, 0.8, 1]) * rng.uniform(70, 230)  # as wood, cardboard and skin are
        colours = (grey + 60) / (grey.mean() + 60) * (tan if kind < 0.52 else colour(rng))
    return np.dstack([to_bytes(colours), sprite[..., 3:]])
