"""The lessons test themselves: is each example's category predicted by the other individuals?"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from showtell_common.features.distances import spread_over, squares_from_products
from showtell_common.imaging.regions import Map
from showtell_memory.recognition.lvq import Steps, products
from showtell_proto.base import FloatMap, Vector

VIEWS = 400
VETO_WEIGHT = 0.45
"""A part with this weight must be near by itself, or all that is red would look like a red cup."""


@dataclass(frozen=True)
class HeldOut:
    """Views of each example of one facet, and how far they are from each other."""

    squares: FloatMap
    """Squared distances, by part, view and view."""
    sizes: Vector
    """How many views each example has."""
    individuals: Map
    """For each example, the number of its individual."""

    @cached_property
    def same(self) -> Map:
        """By view and example: whether they are of one individual, which then proves nothing."""
        return np.repeat(self.individuals[:, None] == self.individuals, self.sizes, axis=0)


def held_out(
    examples: Sequence[Sequence[FloatMap]], individuals: Sequence[Hashable]
) -> Steps[HeldOut]:
    share = max(1, VIEWS // len(examples))
    rows = [spread_over(len(parts[0]), share) for parts in examples]
    squares = []
    for part in range(len(examples[0])):
        views = np.concatenate([e[part][kept] for e, kept in zip(examples, rows, strict=True)])
        gram = yield from products(views, views)
        squares.append(squares_from_products(gram, gram.diagonal(), gram.diagonal()))
    sizes = np.array(list(map(len, rows)))
    numbers = np.array([individuals.index(each) for each in individuals])
    return HeldOut(np.array(squares), sizes, numbers)


def distance_of(squares: FloatMap, weights: Vector) -> Vector:
    """Joins squared distances, which have a row for each part, under a category's weights."""
    vetoes = squares[weights >= VETO_WEIGHT].max(axis=0, initial=0)
    return np.asarray(np.sqrt(np.maximum(weights @ squares, vetoes)))


def predicted_examples(
    held: HeldOut, classes: Sequence[frozenset[str]], weights: Mapping[str, Vector], needed: int
) -> Steps[list[int]]:
    """The examples that get their categories from the nearest views of other individuals.

    Chance may explain fewer than `needed` individuals, or fewer than half of those that share a
    category with another. The list is then empty.
    """
    owners = np.repeat(np.arange(len(classes)), held.sizes)
    predicted, tested = np.ones(len(classes), bool), np.zeros(len(classes), bool)
    for category, mixture in weights.items():
        has = np.array([category in own for own in classes])
        rows = np.flatnonzero(has[owners])
        barred = held.same[rows][:, owners]
        mixed = np.where(barred, np.inf, np.tensordot(mixture, held.squares[:, rows], 1))
        winners = mixed.argmin(axis=1)
        has_peer = ~barred[:, has[owners]].all(axis=1)
        apart = distance_of(held.squares[:, rows, winners], mixture)
        is_right = has_peer & has[owners[winners]] & (apart <= 1)
        predicted &= ~has | (2 * np.bincount(owners[rows], is_right, len(has)) >= held.sizes)
        tested[owners[rows][has_peer]] = True
        yield
    witnesses, tried = (len(set(held.individuals[some])) for some in (predicted, tested))
    return np.flatnonzero(predicted).tolist() if witnesses >= max(needed, tried / 2) else []
