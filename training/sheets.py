"""Contact sheets, on which labels and detections are checked by eye."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from showtell_common.imaging.regions import Region
from showtell_proto.base import Image
from training.classes import BODY, HAND, LOOSE, PERSON, SHOWN, THING
from training.scenes.canvas import Canvas

TINTS = {
    PERSON: (255, 60, 0),
    HAND: (255, 255, 0),
    BODY: (255, 150, 0),
    SHOWN: (0, 0, 255),
    LOOSE: (0, 255, 0),
    THING: (0, 255, 255),
}
TILE = (150, 124)
COLUMNS, ROWS = 10, 8
CAPTION_LETTERS = 10


def write_sheets(pictures: Iterable[tuple[str, Canvas]], stem: Path) -> None:
    """Writes `stem`-0.jpg and so on, and the pictures' whole captions as `stem`.txt.

    People are blue, hands cyan, shown things red, loose ones green, and either yellow.
    """
    stem.parent.mkdir(parents=True, exist_ok=True)
    captions, tiles = [], []
    for number, (caption, canvas) in enumerate(pictures):
        captions.append(f"{number} {caption}")
        tiles.append(_tile(canvas, captions[-1][:CAPTION_LETTERS]))
    stem.with_suffix(".txt").write_text("\n".join(captions), encoding="utf-8")
    for number, start in enumerate(range(0, len(tiles), COLUMNS * ROWS)):
        page = tiles[start : start + COLUMNS * ROWS]
        page += [np.zeros_like(page[0])] * (-len(page) % COLUMNS)
        rows = [np.hstack(page[at : at + COLUMNS]) for at in range(0, len(page), COLUMNS)]
        cv2.imwrite(f"{stem}-{number}.jpg", np.vstack(rows))


def _tile(canvas: Canvas, caption: str) -> Image:
    small = canvas.window(Region.of((0, 0, *canvas.size)), TILE)
    for classes, tint in TINTS.items():
        there = small.allowed == classes
        small.picture[there] = 0.6 * small.picture[there] + np.multiply(0.4, tint)
    edges = cv2.morphologyEx(small.instances, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    small.picture[edges > 0] = 255
    small.picture[:12, : 8 * len(caption)] = 0
    return cv2.putText(small.picture, caption, (1, 11), cv2.FONT_HERSHEY_PLAIN, 0.85, (255,) * 3)
