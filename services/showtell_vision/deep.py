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


def unit(vector: Map) -> Vector:
    return np.asarray(vector / max(float(np.linalg.norm(vector)), 1e-9), np.float32)


def describe(dinov2: Dinov2, mobilenet: MobileNet, picture: Image, mask: ByteMap) -> Vector:
    """Both networks' middle layers, which know an object by its looks more than by its kind."""
    alone = np.where(mask[..., None] > 0, picture, np.uint8(GREY))
    tokens = dinov2.middle(_at(alone, DINOV2_SIDE))[-1]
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


def _colours(picture: Image, mask: ByteMap) -> Map:
    """A soft histogram of lightness and two colour ratios, which shading leaves alone."""
    inside = _at(mask, COLOUR_SIDE)
    pixels = _at(picture, COLOUR_SIDE)[inside >= 0.8 * inside.max()]
    blue, green, red = np.log(pixels.astype(np.float32) + 12).T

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
        """The description, less what light, slant and fingers change in it."""
        centred = describe(*self._networks, picture, mask) - self._mean
        return unit(centred - (self._chance @ centred) @ self._chance)
