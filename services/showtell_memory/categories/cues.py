"""The kinds of feature that categories may be learned from. The settings choose among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from showtell_common.config.perception import Cue
from showtell_common.errors import ShowtellError
from showtell_common.features import identification
from showtell_common.features.colour import SIZE, colours
from showtell_common.features.distances import unit
from showtell_common.features.spaces import FeatureSpace
from showtell_common.imaging.codecs import decode_view
from showtell_proto.base import Vector

# Each cue is divided by its reach: the distance beyond which two views share no category.
COLOUR_REACH = 0.55
WITNESSES, COLOUR_WITNESSES = 2, 4
"""So many individuals must predict each other before a facet rests on a cue. Two things often
have one colour by chance. If these are higher, more lessons pass before a category spreads."""


@dataclass(frozen=True)
class ViewCues:
    space: FeatureSpace
    vector: Vector
    picture: bytes
    mask: bytes

    @cached_property
    def colours(self) -> Vector:
        """Zeros for a picture that cannot be read."""
        if self.space.colours == SIZE:  # the vector ends with them
            return unit(self.vector[-SIZE:])
        try:
            return colours(*decode_view(self.picture, self.mask))
        except ShowtellError:
            return np.zeros(SIZE, np.float32)


def cues_of(seen: ViewCues, cues: Sequence[Cue]) -> list[Vector]:
    return [_cue(seen, cue).astype(np.float32) for cue in cues]


def witnesses_for(cues: Sequence[Cue]) -> list[int]:
    return [COLOUR_WITNESSES if cue == "colour" else WITNESSES for cue in cues]


def _cue(seen: ViewCues, cue: Cue) -> Vector:
    if cue == "colour":
        # The shares themselves, not their roots: a thing is called by the colour it has most of.
        return unit(seen.colours**2) / COLOUR_REACH
    if (cue == "fc7" or cue == "fc8") and seen.space.kind == identification.KIND:
        return identification.features(seen.vector, cue) / seen.space.unrelated
    if cue == "form":
        form = seen.space.semantics or (0, seen.space.size - seen.space.colours)
        return unit(seen.vector[slice(*form)]) / (seen.space.unrelated_form or seen.space.unrelated)
    return unit(seen.vector) / seen.space.unrelated
