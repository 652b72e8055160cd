"""Shortlist, verify, and give each candidate one calibrated probability."""

import heapq
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from showtell_common.config.perception import DEFAULT_MIN_CONFIDENCE
from showtell_common.features.distances import spread_over
from showtell_common.features.spaces import FeatureSpace
from showtell_memory.recognition.evidence import (
    StoredKeypoints,
    naming_cues,
    probabilities,
    reference_from,
)
from showtell_memory.recognition.keypoints import NO_KEYPOINTS, Keypoints, keypoints_of
from showtell_memory.recognition.objects import ObjectMemory
from showtell_memory.recognition.observation import Observation
from showtell_memory.recognition.size import SizeMemory, best_measured
from showtell_memory.storage.prototypes import Prototypes
from showtell_proto.base import Vector
from showtell_proto.sight import Detection

CANDIDATES = 4
SEEN_VIEWS = 8
"""A showing is judged by at most so many of its views."""
CACHED_VIEWS = 400
"""The keypoints of a stored view take up to 55 kB."""
UNSHOWN_CONFIDENCE = DEFAULT_MIN_CONFIDENCE
"""The least confidence that names a thing which nobody shows, or records a sighting. A lower
`min_confidence` says that what is shown has been taught, which does not hold for the room."""

ReadPictures = Callable[[int], tuple[bytes, bytes] | None]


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


def shortlist(matches: Sequence[Mapping[int, float]]) -> list[int]:
    """The objects that come nearest to any view, from each view's distances to the objects."""
    nearest: dict[int, float] = {}
    for match in matches:
        for object_id, distance in match.items():
            nearest[object_id] = min(distance, nearest.get(object_id, distance))
    return heapq.nsmallest(CANDIDATES, nearest, key=nearest.__getitem__)


def cached_keypoints(read: ReadPictures) -> StoredKeypoints:
    @lru_cache(CACHED_VIEWS)
    def stored(view: int) -> Keypoints:
        pictures = read(view)
        return keypoints_of(*pictures) if pictures else NO_KEYPOINTS

    return stored


def probability_among(
    seen: Sequence[Observation], taught: Sequence[Detection], space: FeatureSpace
) -> float:
    """That the views are of the object in `taught`, which is not in memory."""
    block = Prototypes(range(len(taught)), np.stack([each.vector for each in taught]))
    reference = reference_from([block], np.stack([each.detection.vector for each in seen]))
    stored = cached_keypoints(lambda view: (taught[view].picture, taught[view].mask))
    apart = [Observation(each.detection) for each in seen]  # these views' ids are not memory's
    cues = naming_cues(apart, [reference], space, stored)
    return float(probabilities(space.calibration.naming(cues))[0])


class Recognizer:
    def __init__(self, objects: ObjectMemory, read: ReadPictures, sizes: SizeMemory) -> None:
        self._objects, self._sizes = objects, sizes
        self.keypoints = cached_keypoints(read)

    def rank(
        self,
        seen: Sequence[Observation],
        only: int | None = None,
        without: Collection[int] = (),
        verify_from: float = 0.0,
    ) -> list[RankedObject]:
        """The likeliest first. `only` and `without` judge as if the others were never taught.

        Keypoints are matched only for candidates that are as likely as `verify_from` without them.
        """
        objects = self._objects
        if only is None:
            matches = [self._distances(each) for each in seen]
            listed = shortlist([{k: m[k] for k in m if k not in without} for m in matches])
        else:
            listed = [only] if objects.representatives(only) else []
        if not listed:
            return []
        vectors = np.stack([each.detection.vector for each in seen])
        references = [objects.reference(each, vectors) for each in listed]

        def chances_with(stored: StoredKeypoints) -> Vector:
            cues = naming_cues(seen, references, objects.space, stored)
            return probabilities(objects.space.calibration.naming(cues))

        def verifying(views: Collection[int]) -> Vector:
            chances = chances_with(
                lambda one: self.keypoints(one) if one in views else NO_KEYPOINTS
            )
            for each in seen:
                each.inliers.clear()  # it would pass for a full verification
            return chances

        if verify_from:
            likely = compress(references, verifying(()) >= verify_from)
            chances = verifying({view for each in likely for view in each.views}).tolist()
        else:
            chances = chances_with(self.keypoints).tolist()
        by_looks = dict(zip(listed, chances, strict=True))
        weighed = self._sizes.weigh([each.detection for each in seen], by_looks)
        ranked = [
            RankedObject(object_id, weighed[object_id], reference.distance, reference.views[0])
            for object_id, reference in zip(listed, references, strict=True)
        ]
        return sorted(ranked, key=lambda each: -each.probability)

    def _distances(self, seen: Observation) -> Mapping[int, float]:
        if seen.matched_with != self._objects.version:
            seen.matched_with = self._objects.version
            seen.distances = self._objects.match(seen.detection.vector)
        return seen.distances
