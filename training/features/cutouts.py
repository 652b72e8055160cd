"""Objects with alpha, and views of them as vision would cut them out of a hand."""

import re
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from showtell_common.errors import ShowtellError
from showtell_proto.base import ByteMap, Image
from showtell_vision.segmentation.figure_ground import PICTURE_MARGIN, PICTURE_SIDE
from training.classes import ROOM, SHOWN
from training.scenes.canvas import Canvas
from training.sprites import Sprite, clouds, colour, to_bytes, trim


def read_cutouts(paths: list[Path]) -> dict[Path, list[Sprite]]:
    """PNG files with alpha, or folders of them. cup-0.png and cup-1.png show one object."""
    objects: dict[Path, list[Sprite]] = {}
    for given in paths:
        if not (found := sorted(given.glob("*.png")) if given.is_dir() else [given]):
            raise ShowtellError(f"There is no PNG file in {given}.", "missing")
        for path in found:
            data = np.fromfile(path, np.uint8)
            sprite = cv2.imdecode(data, cv2.IMREAD_UNCHANGED) if data.size else None
            if sprite is None or sprite.shape[2:] != (4,) or sprite.dtype != np.uint8:
                raise ShowtellError(f"{path} is not an 8-bit picture with alpha.")
            name = path.parent / re.sub(r"-[0-9]+$", "", path.stem)
            objects.setdefault(name, []).append(trim(sprite))
    return objects


def held(rng: Generator, sprite: Sprite, turn: float) -> tuple[Image, ByteMap]:
    """Turned by up to so many degrees, in some light, and with a bite where fingers were."""
    side = PICTURE_SIDE
    canvas = Canvas.of(to_bytes(colour(rng) + 30 * clouds(rng, side, side, 5)), ROOM)
    middle, angle = (side / 2, side / 2), rng.uniform(-turn, turn)
    canvas.paste(canvas.place(sprite, side / PICTURE_MARGIN, middle, angle), SHOWN)
    light = rng.uniform(0.7, 1.2) * rng.uniform(0.9, 1.1, 3) * (1 + 0.1 * clouds(rng, side, side))
    seen = int(rng.uniform(0.4, 1) * side)
    small = cv2.resize(to_bytes(canvas.picture * light), (seen, seen), interpolation=cv2.INTER_AREA)
    depth = cv2.distanceTransform(canvas.instances, cv2.DIST_L2, 3)
    bite = np.maximum(clouds(rng, side, side, 4)[..., 0] - 0.5, 0) * rng.uniform(0, 20)
    mask = depth > np.minimum(bite + 1, 0.6 * depth.max())
    return cv2.resize(small, (side, side)), mask * np.uint8(255)
