"""Memory's test of itself: which objects do their own lessons fail to tell apart?"""

import heapq
from collections.abc import Mapping

import numpy as np

from showtell_common.features.distances import distances
from showtell_common.features.spaces import FeatureSpace
from showtell_memory.recognition.evidence import NEIGHBOURS, votes
from showtell_memory.storage.vectors import VectorStore
from showtell_proto.base import FloatMap

FOLDS = 3
"""Each third of the views is left out in turn, since a video's next frame would give it away."""
LEAST_VIEWS, UNTESTED_MARGIN = 4, 0.3
"""With fewer views the test says little, and this margin is assumed."""
LEAST_SEPARATION = 0.085
"""As a share of the space's `unrelated`. If it is higher, more look-alikes count as twins."""
CLEAR_LEAD = 0.2
"""A showing that is nearer to one twin by this share of `unrelated` shows what sets it apart."""
MOST_TWINS = 12
"""So many of the objects that are nearest to a showing can be its twins."""


def separation(first: FloatMap, second: FloatMap) -> float:
    """The part of the distance between two objects' views that holds for views left out."""
    apart = distances(first, second)
    gap = float(np.median(np.hstack([apart.min(axis=0), apart.min(axis=1)])))
    if min(apart.shape) < LEAST_VIEWS:
        return gap * UNTESTED_MARGIN
    margins = []
    for parts in zip(*(np.array_split(range(n), FOLDS) for n in apart.shape), strict=True):
        rest = [np.delete(first, parts[0], axis=0), np.delete(second, parts[1], axis=0)]
        told = votes(np.vstack([first[parts[0]], second[parts[1]]]), rest) @ (1, -1)
        margins += [told[: len(parts[0])].mean(), -told[len(parts[0]) :].mean()]
    return gap * float(np.mean(margins))


class Twins:
    def __init__(self, vectors: VectorStore, space: FeatureSpace) -> None:
        self._vectors, self._space = vectors, space
        self._tested: dict[int, dict[int, bool]] = {}

    def outdate(self, object_id: int) -> None:
        """Takes note that the object's stored views have changed."""
        for other in self._tested.pop(object_id, {}):
            del self._tested[other][object_id]

    def are(self, first: int, second: int) -> bool:
        if second not in self._tested.setdefault(first, {}):
            both = [self._vectors.of_object(e, self._space, NEIGHBOURS)[1] for e in (first, second)]
            least = LEAST_SEPARATION * self._space.unrelated
            alike = all(map(len, both)) and separation(*both) < least
            self._tested[first][second] = self._tested.setdefault(second, {})[first] = alike
        return self._tested[first][second]

    def of(self, object_id: int, apart: Mapping[int, float]) -> list[int]:
        """It and its twins, unless the showing is clearly nearer to it. `apart` has distances."""
        reach = apart[object_id] + CLEAR_LEAD * self._space.unrelated
        near = heapq.nsmallest(MOST_TWINS, apart, key=apart.__getitem__)
        others = (each for each in near if each != object_id and apart[each] < reach)
        return [object_id, *(each for each in others if self.are(object_id, each))]
