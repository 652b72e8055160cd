"""An everyday noun for a thing, from vectors that SigLIP's text tower gave at training time."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load

from showtell_common.features.distances import unit
from showtell_proto.base import FloatMap
from showtell_vision.features.extractor import shipped_file

LEAST_SHARE = 0.8
"""A noun is offered from this share of all nouns' likelihood on. If it is higher, there are fewer
offers, and more of them are apt."""
SOFTENING = 0.6
"""Scales the logits where two things' nouns are compared, so that runners-up count too."""


class _Words(NamedTuple):
    vectors: FloatMap
    """One for each description, scaled so that its product with a picture's vector is a logit."""
    nouns: NDArray[np.int16]
    """The number of each description's noun."""
    offered: list[str]
    """The first nouns. The others, such as "hand" and "wall", are never offered."""


@cache
def _shipped() -> _Words:
    stored = load(shipped_file("words.safetensors"))
    vectors = stored["scale"] * unit(stored["vectors"].astype(np.float32))
    return _Words(vectors, stored["nouns"], stored["offered"].tobytes().decode().splitlines())


class SiglipNouns:
    def __init__(self, pooled: Callable[[FloatMap], FloatMap]) -> None:
        """`pooled` gives SigLIP's pooled output for each of the space's vectors."""
        self._pooled = pooled

    def shares(self, things: Sequence[FloatMap]) -> FloatMap:
        return _likelihoods(SOFTENING * self._logits(things))

    def suggest(self, views: FloatMap) -> str | None:
        words = _shipped()
        shares = np.bincount(words.nouns, _likelihoods(self._logits([views]))[0])
        best = int(shares.argmax())
        is_clear = shares[best] >= LEAST_SHARE
        return words.offered[best] if is_clear and best < len(words.offered) else None

    def _logits(self, things: Sequence[FloatMap]) -> FloatMap:
        means = np.stack([self._pooled(views).mean(axis=0) for views in things])
        return np.asarray(unit(means) @ _shipped().vectors.T)


def _likelihoods(logits: FloatMap) -> FloatMap:
    return np.asarray(np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)))
