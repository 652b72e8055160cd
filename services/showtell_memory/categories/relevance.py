"""Finds out which features matter for which category."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from showtell_memory.categories.held_out import HeldOut
from showtell_memory.recognition.lvq import Steps
from showtell_proto.base import FloatMap, Vector

GRID = 4
SOFTNESS = 0.1
"""The relative margin at which a view counts as clearly right or clearly wrong."""
CONVICTION = 4.0
"""How fast the evidence of a few objects moves the weights away from even."""
SELECTED = 0.05
"""A part with a smaller weight is left out."""


def learn_weights(held: HeldOut, classes: Sequence[frozenset[str]]) -> Steps[dict[str, Vector]]:
    """For each category of one facet, a weight for each part of the views.

    Every mixture on a grid is tried: how well would each example be categorised by the nearest
    view of another object? A category's weights are the mean of the mixtures, the good ones
    counting most. The facet's other categories vote too, since one has few examples.
    """
    count, sizes = len(held.squares), held.sizes
    starts = np.cumsum(sizes) - sizes
    categories = sorted(frozenset().union(*classes))
    present = np.array([[category in own for own in classes] for category in categories])
    grid = [each for each in product(range(GRID + 1), repeat=count) if sum(each) == GRID]
    mixtures = np.array(grid, np.float32) / GRID
    losses = np.zeros((len(categories), len(mixtures)))
    for column, mixture in enumerate(mixtures):
        mixed = np.tensordot(mixture, held.squares, 1)
        to_example = np.where(held.same, np.inf, np.minimum.reduceat(mixed, starts, axis=1))
        for row, has in enumerate(present):
            losses[row, column] = _loss(to_example, has, sizes)
            yield
    evidence = CONVICTION * (losses + losses.sum(axis=0))
    belief = np.exp(evidence.min(axis=1, keepdims=True) - evidence)
    weights = belief @ mixtures / belief.sum(axis=1, keepdims=True)
    weights[weights < SELECTED] = 0
    weights /= weights.sum(axis=1, keepdims=True)
    return dict(zip(categories, weights.astype(np.float32), strict=True))


def _loss(to_example: FloatMap, has: Vector, sizes: Vector) -> float:
    """About how many of the examples that have a category would lose it.

    It is lost to a nearer example that lacks it, or if all that have it are out of reach.
    """
    own = to_example[np.repeat(has, sizes)]
    right, wrong = own[:, has].min(axis=1), own[:, ~has].min(axis=1, initial=1)
    known = np.isfinite(right)
    right, wrong = right[known], wrong[known]
    errors = (1 + np.tanh((right - wrong) / (right + wrong + 1e-9) / SOFTNESS)) / 2
    return float(errors @ np.repeat(1 / sizes[has], sizes[has])[known])
