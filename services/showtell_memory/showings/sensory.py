"""The sensory memory: the distinct views of one showing."""

import numpy as np

from showtell_common.features.distances import energies, squares_from_products
from showtell_common.features.spaces import FeatureSpace
from showtell_memory.recognition.size import adds_size
from showtell_proto.base import Vector
from showtell_proto.sight import Detection

CAPACITY = 300


class SensoryMemory:
    def __init__(self, space: FeatureSpace) -> None:
        self._threshold = space.sensory
        self._detections: list[Detection] = []
        self._withheld: set[bytes] = set()
        self._added = 0
        # A ring, in which the oldest makes room. Its untouched rows cost no memory.
        self._rows = np.empty((CAPACITY, space.size), np.float32)
        self._energies = np.empty(CAPACITY, np.float32)

    @property
    def detections(self) -> list[Detection]:
        """Oldest first."""
        if not self._withheld:
            return self._detections
        return [each for each in self._detections if each.picture not in self._withheld]

    def neighbours(self, vector: Vector, most: int) -> list[Detection]:
        """The nearest views, nearest first."""
        held = len(self._detections)
        rows = np.argsort(self._squares(vector))[:most]
        return [self._detections[(row - self._added) % held] for row in rows]

    def add(self, detection: Detection) -> bool:
        """Keeps the view if it is farther than T_S from all others, or tells a new size."""
        vector, row = detection.vector, self._added % CAPACITY
        is_alike = self._squares(vector).min(initial=np.inf) <= self._threshold**2
        if is_alike and not adds_size(detection, self._detections):
            return False
        self._rows[row], self._energies[row] = vector, energies(vector)
        self._detections = [*self._detections[1 - CAPACITY :], detection]
        self._added += 1
        return True

    def withhold(self, picture: bytes) -> None:
        """No lesson gets this view again. It stays, so that views just like it are not added."""
        if any(each.picture == picture for each in self._detections):
            self._withheld.add(picture)

    def _squares(self, vector: Vector) -> Vector:
        held = len(self._detections)
        products = self._rows[:held] @ vector
        return squares_from_products(products, self._energies[:held], energies(vector))
