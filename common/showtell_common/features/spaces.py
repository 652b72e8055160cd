"""What memory must know of a feature space. The extractors in vision each define their own."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel

from showtell_common.errors import ShowtellError
from showtell_proto.base import FloatMap, Vector

Cues = Mapping[str, ArrayLike]
"""Measurements by name: one number each, or one for each candidate."""


class LogOdds(BaseModel, frozen=True):
    """A logistic regression on named cues."""

    bias: float
    weights: dict[str, float]

    def __call__(self, cues: Cues) -> Vector:
        terms = (weight * np.asarray(cues[name]) for name, weight in self.weights.items())
        return np.asarray(sum(terms) + self.bias)


class SpaceCalibration(BaseModel, frozen=True):
    """What `showtell train calibration` fits: how a space's distances become probabilities."""

    naming: LogOdds
    """That a showing is of a taught object rather than of none."""
    trust: float
    """Scales a name's log odds, so that its confidence holds where much is untaught, too."""
    continuity: LogOdds
    """That a view is of the same object as the showing so far."""

    def confidence(self, probability: float) -> float:
        """It is above one half whenever the probability is."""
        if probability <= 0.5:
            return probability
        return 1 / (1 + math.pow(max(1 / probability - 1, 0), self.trust))


class Nouns(Protocol):
    """The everyday nouns that fit a thing, which is given by the vectors of its views."""

    def shares(self, things: Sequence[FloatMap]) -> FloatMap:
        """For each thing, how likely each noun is."""

    def suggest(self, views: FloatMap) -> str | None:
        """The noun, if one clearly fits."""


@dataclass(frozen=True)
class FeatureSpace:
    """Vectors have unit length, and all distances are Euclidean."""

    kind: str
    """The name that users choose it by."""
    fingerprint: str
    """Changes whenever the vectors do."""
    calibration: SpaceCalibration
    size: int
    sensory: float
    """T_S. A view nearer than this to one in sensory memory is not kept; higher keeps fewer."""
    object: float
    """T_O. Likewise for the representatives of an object."""
    unrelated: float
    """The distance between views of things that have nothing in common, not even a category."""
    colours: int = 0
    """So many values at the end of a vector are about colour alone."""
    semantics: tuple[int, int] | None = None
    """The range of values that tell what kind of thing it is, if some do so better than others."""
    nouns: Nouns | None = None
    unrelated_form: float | None = None
    """Like `unrelated`, for the values that are not about colour, if those alone differ more."""

    @property
    def meaning(self) -> slice:
        """This and the next two are parts of a vector. A space that lacks one gives the whole."""
        return slice(*self.semantics or (None,))

    @property
    def texture(self) -> slice:
        return slice(self.semantics[1] if self.semantics else 0, self.size - self.colours)

    @property
    def colouring(self) -> slice:
        return slice(-self.colours, None)

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.fingerprint}"


Spaces = Mapping[str, FeatureSpace]
"""By kind. The first is the one that a new memory uses."""


def features_of(space: str) -> str:
    """The kind in a space's name: `deep` for `deep-3`."""
    return space.rpartition("-")[0]


def space_of(kind: str, spaces: Spaces) -> FeatureSpace:
    if kind not in spaces:
        raise ShowtellError(
            f"There are no features called “{kind[:40]}” here, only {', '.join(spaces)}. "
            "Your own model's are called onnx, and need the setting vision.model."
        )
    return spaces[kind]
