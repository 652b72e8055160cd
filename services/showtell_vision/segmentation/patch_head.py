"""The patch head: says of every part of a picture whether it is room, person, object or clutter."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load

from showtell_proto.base import Image
from showtell_vision.networks.runtime import Dinov2, patch_tokens

ROOM, PERSON, OBJECT, CLUTTER = range(4)
"""The object is the thing that is shown. Clutter is any other thing that stands about."""
CLASSES = 4
CELLS = 4
"""Each patch is labelled as `CELLS` x `CELLS` cells."""
BLOCKS = 2
HEADS = 4


def shipped(name: str) -> dict[str, NDArray[Any]]:
    """Weights that come with the package."""
    stored = load((files("showtell_vision") / "weights" / f"{name}.safetensors").read_bytes())
    return {key: value.astype(np.float32) for key, value in stored.items()}


@cache
def _nearness(rows: int, columns: int) -> NDArray[Any]:
    """Attention's bias: each head looks less far than the one before."""
    places = np.indices((rows, columns), np.float32).reshape(2, -1).T
    distances = np.linalg.norm(places[:, None] - places[None], axis=-1)
    return np.asarray(-np.array([0, 0.15, 0.4, 1], np.float32)[:, None, None] * distances)


def logits(weights: Mapping[str, Any], tokens: Any) -> Any:
    """From rows x columns of tokens to cells x classes."""
    rows, columns = tokens.shape[:2]

    def linear(values: Any, name: str) -> Any:
        return values @ weights[name] + weights[f"{name}.bias"]

    def norm(values: Any) -> Any:
        return values / np.sqrt((values * values).mean(axis=-1, keepdims=True) + 1e-5)

    state = linear(tokens.reshape(rows * columns, -1), "in")
    for block in range(BLOCKS):
        padded = np.pad(norm(state).reshape(rows, columns, -1), ((1, 1), (1, 1), (0, 0)))
        around = sum(
            padded[y : y + rows, x : x + columns] * weights[f"{block}.around"][3 * y + x]
            for y in range(3)
            for x in range(3)
        )
        state = state + np.reshape(around, state.shape)
        parts = linear(norm(state), f"{block}.attend").reshape(len(state), 3, HEADS, -1)
        query, key, value = parts.transpose(1, 2, 0, 3)
        scores = query @ key.transpose(0, 2, 1) / 4 + _nearness(rows, columns)
        mixed = (softmax(scores) @ value).transpose(1, 0, 2).reshape(len(state), -1)
        state = state + linear(mixed, f"{block}.mix")
        hidden = np.maximum(linear(norm(state), f"{block}.up"), 0)
        state = state + linear(hidden, f"{block}.down")
    cells = linear(norm(state), "out").reshape(rows, columns, CELLS, CELLS, CLASSES)
    return cells.transpose(0, 2, 1, 3, 4).reshape(rows * CELLS, columns * CELLS, CLASSES)


def softmax(scores: Any) -> Any:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


class PatchHead:
    def __init__(self, network: Dinov2, weights: Mapping[str, NDArray[Any]]) -> None:
        self._network = network
        self._weights = weights

    def __call__(self, picture: Image) -> NDArray[Any]:
        """The probability of each class in each cell. The sides are multiples of `PATCH`."""
        tokens = patch_tokens(self._network, picture)
        return np.asarray(softmax(logits(self._weights, tokens)))
