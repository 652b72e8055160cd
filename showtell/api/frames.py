"""A program's own frames for `watch`, with depth if its camera measures any."""

import math
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from showtell.api.inputs import Input, pixels_of
from showtell_common.errors import ShowtellError
from showtell_common.media.frame import Frame
from showtell_proto.base import FloatMap, Image

FARTHEST_METRES = 100
"""If most of a depth map of floats is farther than this, it holds millimetres by mistake."""


class CameraFrame(NamedTuple):
    """A picture for `watch`, with what else is known of it. A plain tuple serves as well.

        frame = showtell.CameraFrame(image, depth, intrinsics=(fx, fy, cx, cy))

    `depth` is aligned with the picture and has its size. It holds metres as floats, or millimetres
    as uint16, and 0 or NaN where nothing was measured. It needs `intrinsics`: those four numbers in
    pixels, or the 3 x 3 camera matrix, which may be flat. `time` is when the picture was taken, in
    seconds on any clock.
    """

    image: Input
    depth: ArrayLike | None = None
    intrinsics: ArrayLike | None = None
    time: float | None = None


def frame_of(given: object, name: str, seconds: float) -> Frame:
    """Copies what it takes, as a camera may reuse its buffers. `seconds` is the default time."""
    if isinstance(given, tuple) and not 1 <= len(given) <= len(CameraFrame._fields):
        raise ShowtellError(f"{name} is a tuple, but not of a picture, its depth and intrinsics.")
    parts: tuple[object, ...] = given if isinstance(given, tuple) else (given,)
    picture, depth, intrinsics, time = (*parts, None, None, None)[:4]
    if time is not None:
        if not (isinstance(time, Real) and math.isfinite(time)):
            raise ShowtellError(f"{name} has a time that is no number of seconds.")
        seconds = float(time)
    image = pixels_of(picture, name)
    if depth is None:
        return Frame(image, seconds)
    return Frame(image, seconds, _metres(depth, image, name), _camera_matrix(intrinsics, name))


def _metres(given: object, image: Image, name: str) -> FloatMap:
    size = image.shape[:2]
    if not isinstance(given, np.ndarray):
        raise ShowtellError(f"{name} has depth of the type {type(given).__name__}; give an array.")
    if given.shape not in (size, (*size, 1)):
        raise ShowtellError(
            f"{name} has depth with the shape {given.shape}, and a picture with {size}; "
            "align the depth with the picture."
        )
    is_millimetres = given.dtype.kind == "u" and given.itemsize == 2
    if not (is_millimetres or given.dtype.kind == "f"):
        raise ShowtellError(
            f"{name} has depth of {given.dtype}; give metres as floats, or millimetres as uint16."
        )
    depth = np.array(given, np.float32).reshape(size) / np.float32(1000 if is_millimetres else 1)
    metres: FloatMap = np.nan_to_num(depth, posinf=0, neginf=0)
    if 2 * np.count_nonzero(metres > FARTHEST_METRES) > np.count_nonzero(metres):
        raise ShowtellError(f"{name} has depth beyond {FARTHEST_METRES} m; floats must be metres.")
    return metres


def _camera_matrix(given: object, name: str) -> FloatMap:
    try:
        numbers = np.array(given, np.float32)
    except (TypeError, ValueError):
        numbers = np.empty(0, np.float32)
    is_matrix = numbers.shape in ((9,), (3, 3)) and numbers.ravel()[6:].tolist() == [0, 0, 1]
    numbers = numbers.ravel()[[0, 4, 2, 5]] if is_matrix else numbers
    if numbers.shape != (4,) or not np.isfinite(numbers).all() or min(numbers[:2]) <= 0:
        raise ShowtellError(
            f"{name} has depth, which needs intrinsics: (fx, fy, cx, cy) in pixels, or the matrix "
            "[[fx, 0, cx], [0, fy, cy], [0, 0, 1]], with fx and fy above 0."
        )
    fx, fy, cx, cy = numbers
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]], np.float32)
