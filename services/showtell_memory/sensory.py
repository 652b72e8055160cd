"""The sensory memory: the distinct views of one showing."""

import math

import numpy as np

from showtell_common.spaces import FeatureSpace
from showtell_memory.distances import distances
from showtell_proto.base import Vector
from showtell_proto.sight import Figure

CAPACITY = 300


class SensoryMemory:
    def __init__(self, space: FeatureSpace) -> None:
        self.figures: list[Figure] = []
        self._threshold = space.sensory

    def distance(self, vector: Vector) -> float:
        if not self.figures:
            return math.inf
        held = np.stack([figure.vector for figure in self.figures])
        return float(distances(held, vector[None]).min())

    def add(self, figure: Figure) -> bool:
        """Keeps the view if it is farther than T_S from all others. The oldest makes room."""
        if self.distance(figure.vector) <= self._threshold:
            return False
        self.figures = [*self.figures[1 - CAPACITY :], figure]
        return True
