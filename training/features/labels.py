"""Draws sets of packs that differ in one printed word or number, which real sets hardly have."""

import shutil
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from showtell_common.imaging.codecs import encode_jpeg
from showtell_proto.base import Image
from training.classes import ROOM, SHOWN
from training.scenes.camera import photograph
from training.scenes.canvas import Canvas
from training.sprites import Sprite, clouds, colour, to_bytes

RANGES = [
    ["M3", "M4", "M6"], ["5 V", "9 V", "12 V"], ["MINT", "LEMON", "PLAIN"],
    ["250 ml", "500 ml", "750 ml"], ["AA", "AAA", "C"], ["Salt", "Sugar", "Flour"],
    ["No. 2", "No. 7", "No. 8"], ["LEFT", "RIGHT", "SPARE"],
]  # fmt: skip
BRANDS = ["ORBIS", "Novak", "TERRA", "lumo", "KESTO", "Avel", "PIRO", "Dunn"]
TEACHING_PHOTOS, TEST_PHOTOS = 4, 2
WIDTH, HEIGHT = 480, 360


def draw_set(folder: Path, is_moved: bool) -> None:
    """With `is_moved`, the tests are on another table, and through another camera."""
    rng = np.random.default_rng(is_moved)
    shutil.rmtree(folder, ignore_errors=True)
    for brand, words in zip(rng.permutation(BRANDS), RANGES, strict=True):
        design, table = rng.integers(2**32), colour(rng)
        for word in words:
            pack = _pack(np.random.default_rng(design), brand, word)
            photos = {f"teach/{word}/{n}": _photo(rng, pack, table) for n in range(TEACHING_PHOTOS)}
            for number in range(TEST_PHOTOS):
                photo = _photo(rng, pack, colour(rng) if is_moved else table)
                photos[f"test/{word}/{number}/0"] = photograph(rng, photo) if is_moved else photo
            for name, photo in photos.items():
                (path := folder / f"{name}.jpg").parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(encode_jpeg(photo))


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


def _photo(rng: Generator, pack: Sprite, table: Sprite) -> Image:
    canvas = Canvas.of(to_bytes(0.6 * table + 6 * clouds(rng, HEIGHT, WIDTH, 5)), ROOM)
    middle = rng.normal((WIDTH / 2, HEIGHT / 2), 12)
    layer = canvas.place(pack, rng.uniform(180, 260), middle, rng.uniform(-15, 15))
    canvas.paste(layer, SHOWN, shadow=(3, 4, 0.4))
    light = rng.uniform(0.8, 1.05) * (1 + 0.04 * clouds(rng, HEIGHT, WIDTH)[..., :1])
    return to_bytes(canvas.picture * light + rng.normal(0, 2, (HEIGHT, WIDTH, 3)))
