"""From an object's stored views to its long-term prototypes."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from showtell_common.features.distances import distinct_by_products, energies, squares_from_products
from showtell_common.features.spaces import FeatureSpace
from showtell_memory.recognition.lvq import Steps, condense, products
from showtell_memory.storage.sparse import is_sparse
from showtell_memory.storage.vectors import Summary, VectorStore
from showtell_proto.base import FloatMap, Vector

VIEWS_PER_PROTOTYPE = 5
FEWEST_PROTOTYPES = 48
"""An object with no more representatives than this keeps them as they are."""
RIVALS = 3
RIVAL_VIEWS = 60
BATCH_VIEWS = 1000
"""A larger object is worked through in batches, since the work grows with the square of this."""
NEWEST_VIEWS = FEWEST_PROTOTYPES
"""Of such an object, so many of the newest views are not averaged with others."""
SLACK = 0.5
"""The share of a prototype's squared distance from its views that is added to every distance."""


def recipe(space: FeatureSpace) -> str:
    """Saved prototypes that were made in another way are made again."""
    return f"2 {space.name} {space.object} {VIEWS_PER_PROTOTYPE} {FEWEST_PROTOTYPES} {SLACK}"


def batches(views: int) -> list[slice]:
    """The rows of an object's views that are compared with each other, oldest first."""
    if views <= BATCH_VIEWS:
        return [slice(0, views)]
    older = views - NEWEST_VIEWS
    count = math.ceil(older / BATCH_VIEWS)
    edges = [older * step // count for step in range(count + 1)]
    return [slice(start, end) for start, end in pairwise([*edges, views])]


def rivals_of(objects: Mapping[int, Summary]) -> Steps[dict[int, list[int]]]:
    """For each object that is large enough to be condensed, the others that lie nearest."""
    ids = list(objects)
    rivals: dict[int, list[int]] = {each: [] for each in ids}
    large = [at for at, each in enumerate(ids) if objects[each].representatives > FEWEST_PROTOTYPES]
    if large and (count := min(RIVALS, len(ids) - 1)):
        centres = np.stack([summary.centre for summary in objects.values()])
        gram, energy = (yield from products(centres[large], centres)), energies(centres)
        for own, row in zip(large, gram, strict=True):
            apart = squares_from_products(row, energy[own], energy)
            apart[own] = np.inf
            rivals[ids[own]] = [ids[at] for at in sorted(np.argpartition(apart, count)[:count])]
            yield
    return rivals


def consolidated(
    vectors: VectorStore, space: FeatureSpace, object_id: int, rivals: Sequence[int]
) -> Steps[tuple[list[int], FloatMap, Vector]]:
    """The arguments for `Prototypes`."""
    views, rows = vectors.of_object(object_id, space)
    others = []
    for rival in rivals:
        yield
        others.append(vectors.of_object(rival, space, most=RIVAL_VIEWS)[1])
    parts = []
    for batch in batches(len(views)):
        yield
        parts.append((yield from _condensed(views[batch], rows[batch], others, space)))
    seeds, means, slack = zip(*parts, strict=True)
    return [view for each in seeds for view in each], np.concatenate(means), np.concatenate(slack)


def _condensed(
    views: list[int], rows: FloatMap, others: Sequence[FloatMap], space: FeatureSpace
) -> Steps[tuple[list[int], FloatMap, Vector]]:
    count = max(FEWEST_PROTOTYPES, len(views) // VIEWS_PER_PROTOTYPE)
    kept = distinct_by_products((yield from products(rows, rows)), space.object)
    views, rows = [views[row] for row in kept], rows[kept]
    if len(views) <= count:
        return views, rows, np.zeros(len(rows), np.float32)
    made = yield from condense(rows, others, count)
    means = yield from products(made.shares, np.concatenate([rows, *others]).T)
    slack = SLACK * made.gaps
    if is_sparse(rows):
        means = _thinned(means, int(np.count_nonzero(rows, axis=1).max()))
    return [views[seed] for seed in made.seeds], means, slack.astype(np.float32)


def _thinned(means: FloatMap, most: int) -> FloatMap:
    """A mean of sparse views is not sparse, so it keeps as many values as the fullest of them."""
    sizes = np.abs(means)
    least = np.partition(sizes, -most, axis=1)[:, -most, None]
    return np.where(sizes >= least, means, np.float32(0))
