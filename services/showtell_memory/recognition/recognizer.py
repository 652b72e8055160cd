"""Shortlist, compare, and give each candidate one calibrated probability."""

import heapq
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from showtell_common.config.perception import DEFAULT_MIN_CONFIDENCE
from showtell_common.features.distances import spread_over
from showtell_common.features.spaces import FeatureSpace
from showtell_memory.recognition.evidence import naming_cues, probabilities, reference_from
from showtell_memory.recognition.objects import ObjectMemory
from showtell_memory.recognition.observation import Observation
from showtell_memory.recognition.size import SizeMemory, best_measured
from showtell_memory.recognition.twins import Twins
from showtell_memory.storage.prototypes import Prototypes
from showtell_proto.base import FloatMap
from showtell_proto.sight import Detection

CANDIDATES = 4
SEEN_VIEWS = 8
"""A showing is judged by at most so many of its views."""
MOST_TWIN_CHANCE = 0.49
"""No twin is more likely than not."""
UNSHOWN_CONFIDENCE = DEFAULT_MIN_CONFIDENCE
"""The least confidence that names a thing which nobody shows, or records a sighting. A lower
`min_confidence` says that what is shown has been taught, which does not hold for the room."""


class RankedObject(NamedTuple):
    object: int
    probability: float
    distance: float
    """Between the nearest pair of a seen and a stored view."""
    view: int
    """The stored view of that pair."""


def sample_of(detections: Sequence[Detection]) -> list[Observation]:
    """Spreads evenly over the views, but never misses the one that tells the size best."""
    rows = spread_over(len(detections), SEEN_VIEWS)
    if (measured := best_measured(detections)) is not None and measured not in rows:
        rows[-1] = measured
    return [Observation(detections[row]) for row in rows]


def nearest_of(matches: Sequence[Mapping[int, float]]) -> dict[int, float]:
    """How near each object comes to any view, from each view's distances to the objects."""
    nearest: dict[int, float] = {}
    for match in matches:
        for object_id, distance in match.items():
            nearest[object_id] = min(distance, nearest.get(object_id, distance))
    return nearest


def shortlist(nearest: Mapping[int, float], without: Collection[int] = ()) -> list[int]:
    others = (each for each in nearest if each not in without)
    return heapq.nsmallest(CANDIDATES, others, key=nearest.__getitem__)


def vectors_of(seen: Sequence[Observation]) -> FloatMap:
    return np.stack([each.detection.vector for each in seen])


def probability_among(
    seen: Sequence[Observation], taught: Sequence[Detection], space: FeatureSpace
) -> float:
    """That the views are of the object in `taught`, which is not in memory."""
    block = Prototypes(range(len(taught)), np.stack([each.vector for each in taught]))
    vectors = vectors_of(seen)
    cues = naming_cues(vectors, [reference_from([block], vectors)], space)
    return float(probabilities(space.calibration.naming(cues))[0])


class Recognizer:
    def __init__(self, objects: ObjectMemory, twins: Twins, sizes: SizeMemory) -> None:
        self._objects, self._twins, self._sizes = objects, twins, sizes

    def rank(
        self, seen: Sequence[Observation], only: int | None = None, without: Collection[int] = ()
    ) -> list[RankedObject]:
        """The likeliest first. `only` and `without` judge as if the others were never taught."""
        objects = self._objects
        if only is None:
            nearest = nearest_of([self._distances(each) for each in seen])
            nearest = {each: nearest[each] for each in nearest if each not in without}
        else:
            nearest = {only: 0.0} if objects.representatives(only) else {}
        if not nearest:
            return []
        vectors = vectors_of(seen)
        reference = cache(lambda *ids: objects.reference(ids, vectors))

        def chances_of(groups: Sequence[Sequence[int]]) -> dict[int, float]:
            cues = naming_cues(vectors, [reference(*each) for each in groups], objects.space)
            chances = probabilities(objects.space.calibration.naming(cues)).tolist()
            return {
                each: min(chance / len(group), MOST_TWIN_CHANCE) if len(group) > 1 else chance
                for group, chance in zip(groups, chances, strict=True)
                for each in group
            }

        earned = by_looks = chances_of([[each] for each in shortlist(nearest)])
        twins = self._twins.of(max(by_looks, key=by_looks.__getitem__), nearest)
        if len(twins) > 1:  # They are judged as one object, or they would spoil each other's lead.
            earned = chances_of(
                [twins, *([each] for each in shortlist(nearest, twins)[: CANDIDATES - 1])]
            )
        weighed = self._sizes.weigh([each.detection for each in seen], earned)
        confidence = objects.space.calibration.confidence
        return [
            RankedObject(e, confidence(weighed[e]), reference(e).distance, reference(e).views[0])
            for e in sorted(weighed, key=lambda each: (-weighed[each], -by_looks.get(each, 0)))
        ]

    def _distances(self, seen: Observation) -> Mapping[int, float]:
        if seen.matched_with != self._objects.version:
            seen.matched_with = self._objects.version
            seen.distances = self._objects.match(seen.detection.vector)
        return seen.distances
