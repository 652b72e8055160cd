"""More things than the pictures show: other colours, prints, and small drawn parts."""

import string

import cv2
import numpy as np
from numpy.random import Generator

from showtell_proto.base import Image
from training.scenes.material import Material
from training.sprites import (
    Sprite,
    clouds,
    colour,
    excerpt,
    log_uniform,
    recolour,
    to_bytes,
    trim,
)

SIDE = 224
SHARES = {
    "photographed": 0.38, "things": 0.3, "card": 0.13, "part": 0.09, "plush": 0.06, "figures": 0.04,
}  # fmt: skip
TAN = np.array([0.62, 0.8, 1])
"""The blue, green and red of wood, cardboard, teddy bears and skin."""


def thing(rng: Generator, material: Material) -> Sprite:
    kind = rng.choice(list(SHARES), p=list(SHARES.values()))
    if kind == "card":
        return card(rng, material)
    if kind == "part":
        return part(rng)
    if kind == "plush":
        return plush(rng)
    sprite = material.sprite(rng, kind)
    change = rng.random()
    if rng.random() < 0.12:  # a stick, which is the more like a finger if it has skin's colour
        sprite = cv2.resize(sprite, (SIDE, int(SIDE * log_uniform(rng, 0.06, 0.4))))
        change /= 2
    if change < 0.18:
        return np.dstack([like_skin(rng, sprite[..., :3], _paint(rng, tan=1)), sprite[..., 3]])
    return recolour(rng, sprite) if change < 0.4 else sprite


def like_skin(rng: Generator, picture: Image, skin: Sprite) -> Image:
    """The picture in about that colour, from brown to pink, with more or less of its pattern."""
    grey = picture.mean(axis=2, keepdims=True) + log_uniform(rng, 30, 400)
    return to_bytes(grey / grey.mean() * skin * (rng.uniform(0.95, 1.2), rng.normal(1, 0.03), 1))


def card(rng: Generator, material: Material) -> Sprite:
    """A book, a banknote, a sheet, a phone or a sign, with pictures and faces printed on it."""
    height = int(SIDE * rng.uniform(0.4, 1))
    face = to_bytes(np.full((height, SIDE, 3), _paint(rng)))
    if rng.random() < 0.8:
        if rng.random() < 0.5:
            face = excerpt(rng, material.sprite(rng, "prints"), height, SIDE, 0.6)
        for _ in range(rng.integers(3)):
            rows, columns = (int(side * rng.uniform(0.3, 0.85)) for side in (height, SIDE))
            top, left = rng.integers((height - rows, SIDE - columns))
            inset = material.picture(rng, rng.choice(["any", "person"])).picture
            face[top : top + rows, left : left + columns] = excerpt(rng, inset, rows, columns, 0.6)
        if rng.random() < 0.45:  # one ink, on paper
            paper, ink = rng.uniform(160, 230) + rng.normal(0, 12, 3), rng.uniform(0.3, 0.9, 3)
            face = to_bytes(paper - (235 - face.mean(axis=2, keepdims=True)) * ink)
        write(rng, face, int(rng.choice([0, 1, 3, 6, 12])))
    corner = int(rng.choice([1, 1, 1, 15, 35, height // 2 - 1]))
    alpha = np.zeros((height, SIDE), np.uint8)
    alpha[corner:-corner, corner:-corner] = 255
    alpha = (cv2.distanceTransform(~alpha, cv2.DIST_L2, 3) <= corner) * np.uint8(255)
    light = 1 + 0.1 * clouds(rng, height, SIDE) + 0.03 * clouds(rng, height, SIDE, 12)
    flat = to_bytes(np.dstack([face * light, alpha]))
    if rng.random() < 0.15:  # on a stick
        flat = np.pad(flat, ((0, height), (0, 0), (0, 0)))
        flat[height - 2 :, SIDE // 2 - 8 : SIDE // 2 + 8] = (*to_bytes(colour(rng)), 255)
    corners = np.array([[0, 0], [SIDE, 0], [SIDE, len(flat)], [0, len(flat)]], np.float32)
    moved = (corners + 20 + rng.uniform(-16, 16, (4, 2))).astype(np.float32)
    matrix = cv2.getPerspectiveTransform(corners, moved)
    return trim(cv2.warpPerspective(flat, matrix, (SIDE + 40, len(flat) + 40)))


def part(rng: Generator) -> Sprite:
    """A tablet, a capsule, a washer, a nut, a screw or a pen, lit from one side."""
    alpha = np.zeros((128, 128), np.uint8)
    face = to_bytes(np.full((128, 128, 3), _paint(rng)))
    if (kind := rng.random()) < 0.45:
        turns = np.linspace(0, 2 * np.pi, rng.choice([4, 6, 40, 40, 40]), endpoint=False)
        radii = 60, 60 * rng.choice([1, rng.uniform(0.5, 1)])
        points = 64 + np.stack([np.cos(turns), np.sin(turns)], axis=1) * radii
        cv2.fillPoly(alpha, [points.astype(np.int32)], (255,))
        if kind < 0.12:
            cv2.circle(alpha, (64, 64), int(radii[1] * rng.uniform(0.25, 0.6)), (0,), -1)
    else:
        width = int(log_uniform(rng, 4, 52))
        cv2.line(alpha, (width // 2 + 2, 64), (125 - width // 2, 64), (255,), width)
        if rng.random() < 0.5:
            face[:, : rng.integers(20, 70)] = to_bytes(colour(rng))
        if width < 20 and rng.random() < 0.5:  # a head or a handle
            alpha[64 - width : 64 + width, 2 : rng.integers(12, 50)] = 255
    depth = cv2.distanceTransform(alpha, cv2.DIST_L2, 3)
    relief = cv2.blur(np.sqrt(np.minimum(depth, rng.uniform(4, 40))), (5, 5))
    slope = sum(np.gradient(relief, axis=axis) * rng.normal(0, 1) for axis in (0, 1))
    light = 0.9 + np.clip(slope, -0.5, 0.5)[..., None] + 0.04 * clouds(rng, 128, 128, 8)
    return trim(np.dstack([to_bytes(face * light), alpha]))


def plush(rng: Generator) -> Sprite:
    """A soft toy of rounded parts, with a face. It must not be taken for a person."""
    sprite, fur = np.zeros((SIDE, SIDE, 4), np.uint8), _paint(rng, tan=0.6)
    grain = cv2.blur(rng.normal(0, 1, (SIDE, SIDE)), (2, int(rng.integers(2, 6))))[..., None]
    light = 1 + rng.uniform(0.02, 0.25) * grain + 0.05 * clouds(rng, SIDE, SIDE, 14)

    def add(x: float, y: float, width: float, height: float, angle: float, paint: Sprite) -> None:
        for side in {-1, 1} if x else {1}:
            shape = np.zeros((SIDE, SIDE), np.uint8)
            middle = SIDE / 2 + side * x + rng.normal(0, 1.5), y + rng.normal(0, 1.5)
            cv2.ellipse(shape, (middle, (2 * width, 2 * height), side * angle), (255,), -1)
            inside, depth = shape > 0, cv2.distanceTransform(shape, cv2.DIST_L2, 3)
            bulge = np.sqrt(depth[inside] / depth.max())[:, None]
            sprite[inside, :3] = to_bytes(paint * light[inside] * (0.72 + 0.33 * bulge))
            sprite[inside, 3] = 255

    head, belly = rng.uniform(36, 56), rng.uniform(38, 62)
    add(0.75 * belly, 190, 20, rng.uniform(20, 30), rng.uniform(-70, 0), fur)
    add(belly, 135, rng.uniform(13, 20), rng.uniform(25, 40), rng.uniform(-90, -10), fur)
    add(0, 148, belly, 58, 0, fur if rng.random() < 0.75 else colour(rng))
    add(0.75 * head, 38, rng.uniform(9, 18), rng.uniform(10, 32), rng.uniform(0, 40), fur)
    add(0, 72, head, 0.85 * head, 0, fur)
    add(0, 86, 0.4 * head, 0.3 * head, 0, fur * 0.4 + rng.uniform(90, 150))
    eye, dark = rng.uniform(3, 7), rng.uniform(10, 60, 3)
    add(0.42 * head, 64, eye, eye, 0, dark)
    add(0, 81, rng.uniform(5, 10), 5, 0, dark)
    return trim(cv2.blur(sprite, (2, 2)))


def _paint(rng: Generator, tan: float = 0.25) -> Sprite:
    if rng.random() < tan:
        return np.asarray(TAN ** rng.uniform(0.4, 1.5) * rng.uniform(110, 240))
    return colour(rng)


def write(rng: Generator, face: Image, lines: int) -> None:
    lettering = np.zeros(face.shape[:2], np.uint8)
    for _ in range(lines):
        word = "".join(rng.choice(list(string.ascii_letters + " 0123"), rng.integers(3, 10)))
        at = (rng.uniform((0, 0.2), (0.4, 0.95)) * face.shape[1::-1]).astype(int).tolist()
        scale = log_uniform(rng, 0.3, 1.2)
        cv2.putText(lettering, word, at, int(rng.integers(5)), scale, (255,), 1 + int(scale > 0.6))
    face[lettering > 100] = to_bytes(colour(rng))
