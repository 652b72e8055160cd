"""The deep features of an object alone."""

from collections.abc import Mapping

import cv2
import numpy as np

from showtell_common.spaces import DEEP
from showtell_proto.base import ByteMap, FloatMap, Image, Vector
from showtell_vision.networks import PATCH, Dinov2, MobileNet
from showtell_vision.windows import Map

DINOV2_SIDE = 7 * PATCH
MOBILENET_SIDE = 128
GREY = 128
# The weight of each part of the vector. DINOv2's tokens vary little, and so need more.
STAGES = {2: 0.4, 3: 0.7, 4: 0.7, 5: 0.7}
CLASS_TOKEN, PATCH_TOKENS, COLOURS = 3.3, 1.7, 0.3
COLOUR_SIDE = 40
HUES = 0.55
"""The weight of the hues beside the whitened description."""
VIVID = (0.45, 0.9)
"""A pixel has no hue up to the first chroma, which a lamp's tint stays below, and all from the
second."""


def unit(vector: Map) -> Vector:
    return np.asarray(vector / max(float(np.linalg.norm(vector)), 1e-9), np.float32)


def describe(dinov2: Dinov2, mobilenet: MobileNet, picture: Image, mask: ByteMap) -> Vector:
    """Both networks' middle layers, which know an object by its looks more than by its kind."""
    alone = np.where(mask[..., None] > 0, picture, np.uint8(GREY))
    tokens = dinov2(_at(alone, DINOV2_SIDE))[-1]
    maps = mobilenet(_at(alone, MOBILENET_SIDE))
    parts = [
        weight * unit(np.tensordot(maps[stage], _at(mask, maps[stage].shape[-1]) + 1e-3))
        for stage, weight in STAGES.items()
    ]
    parts += [
        CLASS_TOKEN * unit(tokens[0]),
        PATCH_TOKENS * unit((_at(mask, DINOV2_SIDE // PATCH).ravel() + 1e-3) @ tokens[1:]),
        COLOURS * unit(_colours(picture, mask)),
    ]
    return np.concatenate(parts)


def _at(values: Map, side: int) -> Map:
    return cv2.resize(values, (side, side), interpolation=cv2.INTER_AREA)


def _pixels(picture: Image, mask: ByteMap) -> Map:
    inside = _at(mask, COLOUR_SIDE)
    return np.asarray(_at(picture, COLOUR_SIDE)[inside >= 0.8 * inside.max()], np.float32)


def _hues(picture: Image, mask: ByteMap) -> Map:
    """Twelve broad hues, and none. The networks alone take a red box for the same box in blue."""
    blue, green, red = np.log(_pixels(picture, mask) + 25).T
    tint = red - (green + blue) / 2 + 0.866j * (green - blue)
    vivid = np.interp(np.abs(tint), VIVID, (0, 1))
    shares = np.exp(3 * np.cos(np.angle(tint)[:, None] - np.arange(12) * np.pi / 6))
    shares /= np.linalg.norm(shares, axis=1, keepdims=True)
    return np.append(vivid @ shares, 0.6 * (1 - vivid).sum())


def _colours(picture: Image, mask: ByteMap) -> Map:
    """A soft histogram of lightness and two colour ratios, which shading leaves alone."""
    blue, green, red = np.log(_pixels(picture, mask) + 12).T

    def bins(values: Map, low: float, high: float, count: int) -> Map:
        places = np.clip((values - low) / (high - low), 0, 1) * (count - 1)
        shares = np.exp(-((places[:, None] - np.arange(count)) ** 2) / 0.72)
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def hue(ratio: Map) -> Map:
        return bins(np.sign(ratio) * (np.sqrt(np.abs(ratio) + 0.03) - 0.173), -0.8, 0.8, 9)

    lit = bins((blue + green + red) / 3, 3, 5.4, 4)[:, :, None] * hue(red - green)[:, None]
    return np.asarray(np.sqrt(lit.reshape(len(lit), -1).T @ hue((red + green) / 2 - blue)).ravel())


class DeepFeatures:
    space = DEEP

    def __init__(
        self, dinov2: Dinov2, mobilenet: MobileNet, metric: Mapping[str, FloatMap]
    ) -> None:
        self._networks = dinov2, mobilenet
        self._mean, self._chance = metric["mean"], metric["chance"]

    def __call__(self, picture: Image, mask: ByteMap) -> Vector:
        """The description, less what light, slant and fingers change in it, and the hues."""
        centred = describe(*self._networks, picture, mask) - self._mean
        whitened = unit(centred - (self._chance @ centred) @ self._chance)
        return unit(np.append(whitened, HUES * unit(_hues(picture, mask))))
