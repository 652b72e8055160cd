"""The default features: what SigLIP's vision tower sees in the object, and its colours."""

from collections.abc import Mapping
from dataclasses import fields

import cv2
import numpy as np

from showtell_common.config.settings import Settings
from showtell_common.features import colour
from showtell_common.features.distances import unit
from showtell_common.features.spaces import FeatureSpace
from showtell_common.imaging.resampling import resized
from showtell_proto.base import ByteMap, FloatMap, Image, Vector
from showtell_vision.features.extractor import Extractor, shipped_record, shipped_weights
from showtell_vision.features.rotation import level_if_thin
from showtell_vision.features.whitening import Whitening
from showtell_vision.features.words import SiglipNouns
from showtell_vision.networks.runtime import SIGLIP_GRID, Siglip

WIDTH = 768
WHITENED = ("pooled", "middle")
"""The pooled output knows the kind and reads print. The middle layer knows shape and texture."""
ENERGIES = {"pooled": 1.0, "middle": 0.7, "colours": 0.35}
"""The parts' shares of a squared distance. The calibration weighs each part once more."""
RIM, RIM_BLUR = np.ones((5, 5), np.uint8), 1.9
"""The mask is grown and softened by so many pixels, since its own edge would look like a part."""

Parts = Mapping[str, Vector]


class Layers:
    def __init__(self, settings: Settings) -> None:
        self._siglip = Siglip(settings)

    def __call__(self, picture: Image, mask: ByteMap, turn: bool = True) -> Parts:
        """The parts of the vector, before they are whitened. Each has unit length."""
        colours = colour.colours(picture, mask)
        picture, mask = level_if_thin(picture, mask) if turn else (picture, mask)
        picture, mask = (resized(each, (Siglip.SIDE,) * 2) for each in (picture, mask))
        alpha = cv2.GaussianBlur(cv2.dilate(mask, RIM), (0, 0), RIM_BLUR)[..., None] / 255
        middle, (pooled,) = self._siglip((128 + (picture - 128.0) * alpha).astype(np.uint8))
        cover = resized(mask, (SIGLIP_GRID,) * 2).ravel() / np.float32(255) + 1e-3
        return {"pooled": unit(pooled), "middle": unit(cover @ middle), "colours": colours}


def joined(parts: Parts, whitenings: Mapping[str, Whitening]) -> Vector:
    whitened = {**parts, **{name: whitenings[name](parts[name]) for name in WHITENED}}
    return unit(np.hstack([whitened[name] * energy**0.5 for name, energy in ENERGIES.items()]))


def nouns_for(whitenings: Mapping[str, Whitening]) -> SiglipNouns:
    def pooled(vectors: FloatMap) -> FloatMap:
        return whitenings["pooled"].undone(vectors[:, :WIDTH])

    return SiglipNouns(pooled)


def _shipped() -> dict[str, Whitening]:
    weights = shipped_weights("deep")
    return {
        name: Whitening(*(weights[f"{name}.{field.name}"] for field in fields(Whitening)))
        for name in WHITENED
    }


WHITENINGS = _shipped()
DEEP = FeatureSpace(
    "deep",
    *shipped_record("deep"),
    size=2 * WIDTH + colour.SIZE,
    sensory=0.25,
    object=0.28,
    unrelated=1.2,
    colours=colour.SIZE,
    semantics=(0, WIDTH),
    nouns=nouns_for(WHITENINGS),
)


class DeepFeatures(Extractor):
    @classmethod
    def space_in(cls, settings: Settings) -> FeatureSpace:
        return DEEP

    def __init__(self, settings: Settings) -> None:
        self.layers, self.whitenings = Layers(settings), WHITENINGS

    def __call__(self, picture: Image, mask: ByteMap) -> Vector:
        return joined(self.layers(picture, mask), self.whitenings)

    def unturned(self, picture: Image, mask: ByteMap) -> Vector:
        return joined(self.layers(picture, mask, turn=False), self.whitenings)
