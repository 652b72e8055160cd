"""The kinds of feature that categories may be learned from. The settings choose among them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from showtell_common.spaces import FeatureSpace
from showtell_memory.colour import REACH, colours
from showtell_proto.base import Vector


@dataclass(frozen=True)
class Seen:
    space: FeatureSpace
    vector: Vector
    picture: bytes
    mask: bytes


# Each is divided by its reach: the distance beyond which two views share no category.
CUES: dict[str, Callable[[Seen], Vector]] = {
    "vector": lambda seen: seen.vector / (1.25 * seen.space.unknown),
    "colour": lambda seen: colours(seen.picture, seen.mask) / REACH,
}


def cues_of(seen: Seen, names: Sequence[str]) -> list[Vector]:
    return [CUES[name](seen).astype(np.float32) for name in names]
