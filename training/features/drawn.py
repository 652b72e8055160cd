"""Draws sets of things that differ only in their print or colour, which real sets hardly have."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from showtell_common.imaging.codecs import encode_jpeg
from showtell_proto.base import Image
from training.classes import ROOM, SHOWN
from training.scenes.camera import photograph
from training.scenes.canvas import Canvas
from training.scenes.things import part, plush
from training.sprites import Sprite, clouds, colour, to_bytes

RANGES = [
    ["M3", "M4", "M6"], ["5 V", "9 V", "12 V"], ["MINT", "LEMON", "PLAIN"],
    ["250 ml", "500 ml", "750 ml"], ["AA", "AAA", "C"], ["Salt", "Sugar", "Flour"],
    ["No. 2", "No. 7", "No. 8"], ["LEFT", "RIGHT", "SPARE"],
]  # fmt: skip
DIGITS = [
    ["16 A", "10 A", "13 A", "32 A"], ["300 g", "500 g", "800 g", "900 g"], ["R47", "R41", "R17"],
    ["36 W", "38 W", "56 W", "60 W"], ["Size 5", "Size 6", "Size 9"], ["2 mm", "3 mm", "7 mm"],
    ["SPF 15", "SPF 30", "SPF 50"], ["P80", "P60", "P40", "P30"],
]  # fmt: skip
BRANDS = ["ORBIS", "Novak", "TERRA", "lumo", "KESTO", "Avel", "PIRO", "Dunn"]
TEACHING_PHOTOS, TEST_PHOTOS = 4, 2
WIDTH, HEIGHT = 480, 360
COLOURED_PAIRS = 21

Family = dict[str, Sprite]
"""Look-alikes, by name."""


def draw_sets(folder: Path) -> None:
    _draw(folder / "labels", partial(_printed, RANGES), seed=0, is_moved=False)
    _draw(folder / "labels-moved", partial(_printed, RANGES), seed=1, is_moved=True)
    _draw(folder / "digits", partial(_printed, DIGITS), seed=2, is_moved=False)
    _draw(folder / "colours", _coloured, seed=3, is_moved=True)


def _draw(
    folder: Path, families: Callable[[Generator], Iterator[Family]], seed: int, is_moved: bool
) -> None:
    """With `is_moved`, the tests are on another table, and through another camera."""
    rng = np.random.default_rng(seed)
    shutil.rmtree(folder, ignore_errors=True)
    for family in families(rng):
        table = colour(rng)
        for name, thing in family.items():
            photos = {
                f"teach/{name}/{n}": _photo(rng, thing, table) for n in range(TEACHING_PHOTOS)
            }
            for number in range(TEST_PHOTOS):
                photo = _photo(rng, thing, colour(rng) if is_moved else table)
                photos[f"test/{name}/{number}/0"] = photograph(rng, photo) if is_moved else photo
            for file, photo in photos.items():
                (path := folder / f"{file}.jpg").parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(encode_jpeg(photo))


def _printed(ranges: Sequence[Sequence[str]], rng: Generator) -> Iterator[Family]:
    for brand, words in zip(rng.permutation(BRANDS), ranges, strict=True):
        design = rng.integers(2**32)
        yield {word: _pack(np.random.default_rng(design), brand, word) for word in words}


def _coloured(rng: Generator) -> Iterator[Family]:
    """Pairs, so that one of each is left when the other is untaught."""
    for number in range(COLOURED_PAIRS):
        brand, words = BRANDS[number % len(BRANDS)], RANGES[number % len(RANGES)]
        shape = (plush(rng), part(rng), _pack(rng, brand, words[0]))[number % 3]
        grey = shape[..., :3].mean(axis=2, keepdims=True)
        shading = (grey + 40) / (np.median(grey[shape[..., 3] > 0]) + 40)
        hues = (rng.uniform(0, 180) + np.array([0, rng.uniform(30, 150)])) % 180
        tones = to_bytes(np.array([[(hue, *rng.uniform(150, 220, 2)) for hue in hues]]))
        yield {
            f"thing {number}{letter}": np.dstack([to_bytes(shading * paint), shape[..., 3]])
            for letter, paint in zip("ab", cv2.cvtColor(tones, cv2.COLOR_HSV2BGR)[0], strict=True)
        }


def _pack(rng: Generator, brand: str, word: str) -> Sprite:
    width, height = 300, int(rng.uniform(170, 400))
    paper, band = rng.uniform(190, 250) + rng.normal(0, 15, 3), colour(rng)
    face = to_bytes(np.full((height, width, 3), paper))
    face[: height // 4] = to_bytes(band)
    spot = int(rng.uniform(30, 270)), int(0.87 * height)
    cv2.circle(face, spot, int(rng.uniform(10, 30)), colour(rng).tolist(), -1, cv2.LINE_AA)
    font, size = int(rng.choice([0, 2, 3, 4])), rng.uniform(1, 2)
    lines = (brand, 0.19, 1.1, paper), (word, rng.uniform(0.5, 0.65), size, band * 0.4)
    for text, row, scale, ink in lines:
        cv2.putText(face, text, (25, int(row * height)), font, scale, ink.tolist(), 3, cv2.LINE_AA)
    return np.dstack([face, np.full((height, width), 255, np.uint8)])


def _photo(rng: Generator, thing: Sprite, table: Sprite) -> Image:
    canvas = Canvas.of(to_bytes(0.6 * table + 6 * clouds(rng, HEIGHT, WIDTH, 5)), ROOM)
    middle = rng.normal((WIDTH / 2, HEIGHT / 2), 12)
    layer = canvas.place(thing, rng.uniform(180, 260), middle, rng.uniform(-15, 15))
    canvas.paste(layer, SHOWN, shadow=(3, 4, 0.4))
    light = rng.uniform(0.8, 1.05) * (1 + 0.04 * clouds(rng, HEIGHT, WIDTH)[..., :1])
    return to_bytes(canvas.picture * light + rng.normal(0, 2, (HEIGHT, WIDTH, 3)))
