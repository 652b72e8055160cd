"""Learns which differences between deep features tell objects apart, and which are chance."""

from collections import defaultdict
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator

from showtell.training import bodies, props, scenes
from showtell.training.sprites import Material, Sprite, clouds, recolour, to_bytes, trim
from showtell_proto.base import ByteMap, Image
from showtell_vision.patch_head import HELD
from showtell_vision.rotation import level

SIDE = 160
VIEWS = 6


def things(rng: Generator, material: Material, count: int) -> Iterator[list[Sprite]]:
    """The sides of each thing. Only the cut-out objects have more than one."""
    sides = defaultdict(list)
    for name, sprite in material.named["objects"].items():
        sides[name.rpartition("-")[0]].append(sprite)
    turned = list(sides.values())
    for number in range(count):
        if number % 4:
            yield [props.prop(rng, material)]
        elif number // 4 < len(turned):
            yield turned[number // 4]
        else:
            dye = rng.integers(2**32)
            chosen = turned[rng.integers(len(turned))]
            yield [recolour(np.random.default_rng(dye), side) for side in chosen]


def view(rng: Generator, material: Material, sprite: Sprite) -> tuple[Image, ByteMap]:
    """The thing in some hand, room and light, with a mask as faulty as a found one."""
    height, width = sprite.shape[:2]
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32) * (width, height)
    moved = (corners + rng.uniform(0, 0.25, (4, 2)) * (width, height)) * rng.uniform(0.7, 1, 2)
    matrix = cv2.getPerspectiveTransform(corners.astype(np.float32), moved.astype(np.float32))
    slanted = trim(cv2.warpPerspective(sprite, matrix, (width * 5 // 4, height * 5 // 4)))
    middle = np.array([SIDE / 2, SIDE / 2])
    canvas = scenes.room(rng, material, SIDE, SIDE, True, middle)
    length = SIDE * rng.uniform(0.55, 1)
    scenes.hold(rng, material, canvas, slanted, length, middle, bodies.skin_tone(rng))
    blurred = cv2.GaussianBlur((canvas.labels == HELD).astype(np.float32), (0, 0), 3)
    faults = rng.uniform(0, 0.2) * clouds(rng, SIDE, SIDE, 9)[..., 0]
    mask = (blurred + faults > rng.uniform(0.3, 0.55)) & (blurred > 0.01)
    if mask.sum() < 50:
        mask = canvas.labels == HELD
    return level(scenes.photograph(rng, canvas, grey=0), to_bytes(mask * 255))
