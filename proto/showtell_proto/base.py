"""The base of all messages, and the field types that they share."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, PlainValidator, StringConstraints, WithJsonSchema

VERSION = 3
"""Of the protocol."""
STATION_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$"


class Message(BaseModel):
    """A message or a part of one. Unknown fields are ignored, so a version may add some."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


def _array(dtype: type[np.generic], ndim: int, channels: int | None = None) -> PlainValidator:
    def check(value: object) -> NDArray[Any]:
        if not isinstance(value, np.ndarray) or value.dtype != dtype or value.ndim != ndim:
            raise ValueError(f"expected a {ndim}-dimensional array of {dtype.__name__}")
        if value.size == 0 or (channels is not None and value.shape[-1] != channels):
            raise ValueError(f"an array of shape {value.shape} does not fit here")
        if value.dtype.kind == "f" and not np.isfinite(value).all():
            raise ValueError("expected finite numbers")
        return value

    return PlainValidator(check)


def _pair_of(kind: str) -> WithJsonSchema:
    """Not every OpenAPI tool can read a list of tuples as pydantic describes it."""
    return WithJsonSchema({"type": "array", "items": {"type": kind}, "minItems": 2, "maxItems": 2})


# The element types are checked at run time and left open for mypy, as OpenCV's own stubs do.
Image = Annotated[NDArray[Any], _array(np.uint8, 3, channels=3)]
"""Height x width x 3, uint8, in OpenCV's order: blue, green, red."""
ByteMap = Annotated[NDArray[Any], _array(np.uint8, 2)]
FloatMap = Annotated[NDArray[Any], _array(np.float32, 2)]
Vector = Annotated[NDArray[Any], _array(np.float32, 1)]

Station = Annotated[str, StringConstraints(pattern=STATION_PATTERN)]
Box = tuple[int, int, int, int]
"""x, y, width and height in pixels of the full frame (the left eye's, with stereo)."""
Point = Annotated[tuple[int, int], _pair_of("integer")]
Interval = Annotated[tuple[float, float], _pair_of("number")]
"""The first and the last second."""
Position = tuple[float, float, float]
"""Metres to the right of, below and in front of the camera."""
