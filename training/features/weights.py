"""Weights are shipped as float16, to keep them small."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save as encode

Weights = dict[str, NDArray[Any]]


def save(weights: Weights, path: Path) -> None:
    halved = {name: np.ascontiguousarray(value, np.float16) for name, value in weights.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode(halved))
