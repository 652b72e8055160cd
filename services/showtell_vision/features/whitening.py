"""Takes from a layer's output what all things share, and damps what a room and its light change."""

from dataclasses import dataclass

import numpy as np

from showtell_common.features.distances import energies, unit
from showtell_proto.base import FloatMap, Vector


@dataclass(frozen=True)
class Whitening:
    """It works on one unit vector, or on each row of a matrix."""

    mean: Vector
    directions: FloatMap
    """Orthonormal rows."""
    gains: Vector
    """Each direction is scaled by its gain, and all others stay as they are."""

    def __call__(self, values: FloatMap) -> FloatMap:
        return unit(self._scaled(values - self.mean, self.gains))

    def undone(self, whitened: FloatMap) -> FloatMap:
        """The length that was lost is found again, since the original lay on the unit sphere."""
        away = unit(self._scaled(whitened, 1 / self.gains))
        along = away @ self.mean
        length = np.sqrt(along**2 + 1 - energies(self.mean)) - along
        return np.asarray(self.mean + length[..., None] * away)

    def _scaled(self, values: FloatMap, gains: Vector) -> FloatMap:
        return np.asarray(values + (values @ self.directions.T * (gains - 1)) @ self.directions)
