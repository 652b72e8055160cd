"""The detector's second input, as a station's learned room, its depth or a drawn box would give it.

It is drawn anew in every epoch, from the labels of a window's cells.
"""

import cv2
import numpy as np
from numpy.random import Generator

from showtell_common.imaging.masks import dilated
from showtell_common.imaging.regions import Map, Region
from training.classes import HAND, LOOSE, ROOM, SHOWN, THING
from training.sprites import clouds, log_uniform

WITHOUT, BOXED = 0.45, 0.05
"""The shares of windows that get no foreground, and that get a drawn box."""


def draw_foreground(rng: Generator, allowed: Map, instances: Map) -> Map:
    """Gives 1 for foreground, -1 for room and 0 for unknown, and narrows `allowed` to agree."""
    numbers, kind = np.unique(instances[instances > 0]), rng.random()
    if kind < WITHOUT:
        return np.zeros(allowed.shape, np.float32)
    if kind < WITHOUT + BOXED and numbers.size:
        thing = instances == rng.choice(instances[instances > 0])
        allowed[instances > 0], allowed[thing] = LOOSE, SHOWN
        box = Region.around(thing).grown(rng.uniform(0.95, 1.2))
        return 2 * box.mask(allowed.shape).astype(np.float32) - 1
    body = allowed & (ROOM | THING) == 0
    moved = _moved_things(rng, allowed, instances, numbers, dilated(body, 1))
    moving = moved | body
    focus = (allowed == SHOWN) | (allowed == HAND)
    if focus.any() and rng.random() < 0.3:  # the rest of the person is still, or out of reach
        moving &= moved | (_away_from(focus) < log_uniform(rng, 2, 20))
    elif rng.random() < 0.25:  # a person who sits still has joined the room
        moving &= moved | (_noise(rng, body.shape, 5) > rng.uniform(-0.5, 1.5))
    foreground = 2 * _as_measured(rng, moving) - 1
    if (moving | body).any() and rng.random() < 0.45:  # the room behind them was never seen
        hidden = _shifted(rng, body if body.any() and rng.random() < 0.6 else moving, 0.1)
        foreground[_away_from(hidden) <= log_uniform(rng, 1, 6)] = 0
    if rng.random() < 0.15:
        foreground[_noise(rng, allowed.shape, 8) > rng.uniform(0, 1.5)] = 0
    return np.asarray(cv2.GaussianBlur(foreground, (0, 0), log_uniform(rng, 0.3, 1.3)))


def _moved_things(rng: Generator, allowed: Map, instances: Map, numbers: Map, touched: Map) -> Map:
    """A thing that has not moved is loose, even under a hand."""
    moved, share = np.zeros(allowed.shape, bool), rng.choice([0, 0, 0.2, 0.9])
    for number in numbers:
        thing = instances == number
        classes = allowed[thing][0]
        chance = {SHOWN: 0.93 if touched.any() else 0.8, THING: 0.6}.get(classes, share)
        if rng.random() >= chance:
            allowed[thing] = LOOSE
            continue
        moved |= thing
        if classes == THING and touched[thing].any():
            allowed[thing] = SHOWN
    return moved


def _as_measured(rng: Generator, moving: Map) -> Map:
    """With a ragged rim, shadows, holes where colours are alike, and changes of the room itself."""
    shape = moving.shape
    ragged = np.exp(0.7 * _noise(rng, shape, int(rng.integers(6, 24))))
    measured = _away_from(moving) <= log_uniform(rng, 0.3, 2.5) * ragged
    if rng.random() < 0.4:
        measured |= _shifted(rng, moving, 0.08) & (_noise(rng, shape, 6) > rng.uniform(-1, 0.5))
    if rng.random() < 0.5:
        measured &= _noise(rng, shape, int(rng.integers(6, 30))) < rng.uniform(0.2, 1.8)
    if rng.random() < 0.4:
        measured |= _noise(rng, shape, int(rng.integers(4, 30))) > rng.uniform(0.6, 2)
    return np.asarray(measured, np.float32)


def _noise(rng: Generator, shape: tuple[int, ...], grain: int) -> Map:
    return clouds(rng, shape[0], shape[1], grain)[..., 0]


def _away_from(mask: Map) -> Map:
    return cv2.distanceTransform(np.uint8(1) - mask, cv2.DIST_L2, 3)


def _shifted(rng: Generator, mask: Map, share: float) -> Map:
    shift = np.c_[np.eye(2), rng.normal(0, share * len(mask), 2)]
    return cv2.warpAffine(mask.astype(np.uint8), shift, mask.shape[::-1]) > 0
