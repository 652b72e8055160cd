"""Learns which changes of a layer's output are chance: another room, light, camera or side."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from showtell_proto.base import FloatMap, Vector
from showtell_vision.features.whitening import Whitening

DIRECTIONS = 96
"""So many of each layer are damped."""
KINDS = 0.5
"""The weight of the variance between objects. Damping it too brings out how look-alikes differ."""
NOISE = 1.5
"""Added to each variance, in units of their mean. Higher damps less."""
LARGE_SET = 16
"""A set counts by the root of its number of objects, up to this many."""


class Moments(NamedTuple):
    """What one set adds to the fit."""

    weight: float
    mean: Vector
    within: FloatMap
    between: FloatMap
    """About zero, as the common mean is not known yet."""


def moments_of(objects: Sequence[Sequence[FloatMap]]) -> Moments:
    """Each object has the vectors of its lessons and those of its tests, which count equally."""
    centres = np.stack([np.mean([rows.mean(axis=0) for rows in each], axis=0) for each in objects])
    chance = np.concatenate(
        [
            (rows - centre) / (len(rows) * len(each)) ** 0.5
            for each, centre in zip(objects, centres, strict=True)
            for rows in each
        ]
    )
    within, between = (rows.T @ rows / len(objects) for rows in (chance, centres))
    return Moments(min(len(objects), LARGE_SET) ** 0.5, centres.mean(axis=0), within, between)


def whitening_from(sets: Sequence[Moments]) -> Whitening:
    weights, *parts = zip(*sets, strict=True)
    mean, within, between = (np.average(each, 0, weights).astype(np.float32) for each in parts)
    variances, directions = np.linalg.eigh(within + KINDS * (between - np.outer(mean, mean)))
    gains = (1 + variances[-DIRECTIONS:].clip(0) / (NOISE * variances.mean())) ** -0.5
    return Whitening(mean, directions[:, -DIRECTIONS:].T, gains)
