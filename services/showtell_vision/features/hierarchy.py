"""S1, C1, S2 and C2: equations 1 to 4 of the paper. Maps are height x width x features."""

from functools import cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from showtell_common.config.settings import Settings
from showtell_common.features.distances import unit
from showtell_common.features.spaces import FeatureSpace
from showtell_common.imaging.regions import Map
from showtell_proto.base import ByteMap, Image, Vector
from showtell_vision.features.extractor import Extractor, shipped_record, shipped_weights
from showtell_vision.features.rotation import level

SIDE = 144
GAMMA_1, THETA_1, SIGMA_1, STEP_1 = 0.9, 0.3, 4, 4
GAMMA_2, THETA_2, SIGMA_2, STEP_2 = 0.9, 0.75, 2, 2
ORIENTATIONS = 4
COMBINATIONS = 50
MAP_SIDE = SIDE // STEP_1 // STEP_2

# The paper leaves these open.
GABOR_SIDE, GABOR_SIGMA, GABOR_WAVELENGTH = 9, 2.0, 9.0
GABOR_LENGTH = 3.0
"""At this length as a vector, a filter passes THETA_1 on a step of about 8 grey levels."""
FIELD = 5
"""An S2 cell sees this many by this many C1 cells."""
POOL_REACH = 2
"""In sigmas. Beyond it a pooling kernel is zero, which keeps C2 sparse."""

HIERARCHY = FeatureSpace(
    "hierarchy",
    *shipped_record("hierarchy"),
    size=(COMBINATIONS + 3) * MAP_SIDE**2,
    sensory=0.15,
    object=0.2,
    unrelated=0.8,
    unrelated_form=1.2,
    colours=3 * MAP_SIDE**2,
)


@cache
def gabors() -> Map:
    """Odd: each answers to an edge, not to a line."""
    y, x = np.indices((GABOR_SIDE, GABOR_SIDE)) - GABOR_SIDE // 2
    angles = np.arange(ORIENTATIONS)[:, None, None] * np.pi / ORIENTATIONS
    wave = np.sin(2 * np.pi * (x * np.cos(angles) + y * np.sin(angles)) / GABOR_WAVELENGTH)
    filters = wave * np.exp(-(x * x + y * y) / (2 * GABOR_SIGMA**2))
    lengths = np.linalg.norm(filters, axis=(1, 2), keepdims=True)
    return np.asarray(filters * GABOR_LENGTH / lengths, np.float32)


def winners(responses: Map, gamma: float, theta: float) -> Map:
    """Winner-takes-most and the threshold. As theta > 0, equation 2's zero case is implied."""
    most = responses.max(axis=-1, keepdims=True)
    return np.asarray(responses - gamma * most >= theta * (1 - gamma), np.float32)


@cache
def _pooling(length: int, sigma: float, step: int) -> Map:
    """One axis of the Gaussian kernels, each centred on its block of `step` cells."""
    offsets = np.arange(length) - (np.arange(0, length, step)[:, None] + (step - 1) / 2)
    weights = np.exp(-(offsets**2) / (2 * sigma**2)) * (np.abs(offsets) <= POOL_REACH * sigma)
    return np.asarray(weights / weights.sum(axis=1).max(), np.float32)


def pooled(activity: Map, sigma: float, step: int) -> Map:
    kernels = _pooling(len(activity), sigma, step)
    return np.asarray(np.tanh(kernels @ np.tensordot(kernels, activity, axes=1)))


def c1(picture: Image, mask: ByteMap) -> Map:
    """Of a picture and mask that are `SIDE` square. Masking after the filters adds no edges."""
    intensity = cv2.transform(picture.astype(np.float32), np.full((1, 3), 1 / (3 * 255)))
    edges = [cv2.filter2D(intensity, -1, g, borderType=cv2.BORDER_REPLICATE) for g in gabors()]
    responses = np.moveaxis(np.abs(edges) * (mask > 0), 0, -1)
    return pooled(winners(responses, GAMMA_1, THETA_1), SIGMA_1, STEP_1)


def fields(maps: Map) -> Map:
    """What the S2 cells at each place see: orientations x `FIELD` x `FIELD`, flattened."""
    padded = np.pad(maps, [(FIELD // 2,), (FIELD // 2,), (0,)])
    return sliding_window_view(padded, (FIELD, FIELD), axis=(0, 1)).reshape(*maps.shape[:2], -1)


def c2(maps: Map, combinations: Map) -> Map:
    responses = fields(maps) @ combinations.reshape(len(combinations), -1).T
    return pooled(winners(responses, GAMMA_2, THETA_2), SIGMA_2, STEP_2)


def at_full_size(picture: Image, mask: ByteMap) -> tuple[Image, ByteMap]:
    size = (SIDE, SIDE)
    return cv2.resize(picture, size), (cv2.resize(mask, size) > 127) * np.uint8(255)


class HierarchyFeatures(Extractor):
    """50 shape maps, then red, green and blue: 53 x 18 x 18 values, scaled to unit length."""

    @classmethod
    def space_in(cls, settings: Settings) -> FeatureSpace:
        return HIERARCHY

    def __init__(self, settings: Settings) -> None:
        self._combinations = shipped_weights("hierarchy")["combinations"]

    def __call__(self, picture: Image, mask: ByteMap) -> Vector:
        return self.unturned(*level(picture, mask))

    def unturned(self, picture: Image, mask: ByteMap) -> Vector:
        picture, mask = at_full_size(picture, mask)
        shape = c2(c1(picture, mask), self._combinations)
        alone = picture[..., ::-1] * (mask[..., None] > 0) / np.float32(255)
        colour = cv2.resize(alone, (MAP_SIDE, MAP_SIDE), interpolation=cv2.INTER_AREA)
        vector = np.dstack([shape, colour]).transpose(2, 0, 1).ravel()
        if not vector.any():  # all black: as dark a grey has the same direction
            vector[-3 * MAP_SIDE**2 :] = 1
        return unit(vector)
