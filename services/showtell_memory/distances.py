"""Euclidean distances between vectors of unit length, and the paper's incremental quantiser."""

import numpy as np

from showtell_proto.base import FloatMap


def distances(first: FloatMap, second: FloatMap) -> FloatMap:
    """From each row of `first` to each row of `second`."""
    between: FloatMap = np.sqrt(np.maximum(2 - 2 * (first @ second.T), 0))
    return between


def distinct(vectors: FloatMap, threshold: float) -> list[int]:
    """The rows, in order, that are farther than `threshold` from all rows kept before them."""
    near = distances(vectors, vectors) <= threshold
    covered = np.zeros(len(vectors), bool)
    kept = []
    for row in range(len(vectors)):
        if not covered[row]:
            kept.append(row)
            covered |= near[row]
    return kept


def most_redundant(vectors: FloatMap, count: int) -> list[int]:
    """The rows that lie nearest to an earlier row."""
    between = distances(vectors, vectors)
    between[np.triu_indices(len(vectors))] = np.inf
    return [int(row) for row in np.argsort(between.min(axis=1), kind="stable")[:count]]
