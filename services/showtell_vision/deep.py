"""The deep features of an object alone."""

import cv2
import numpy as np

from showtell_common.spaces import DEEP
from showtell_proto.base import ByteMap, Image, Vector
from showtell_vision.networks import Dinov2, MobileNet

DINOV2_SIDE = 98
MOBILENET_SIDE = 128
GREY = 128


def unit(vector: Vector) -> Vector:
    return np.asarray(vector / max(float(np.linalg.norm(vector)), 1e-9), np.float32)


class DeepFeatures:
    space = DEEP

    def __init__(self, dinov2: Dinov2, mobilenet: MobileNet) -> None:
        self._dinov2 = dinov2
        self._mobilenet = mobilenet

    def __call__(self, picture: Image, mask: ByteMap) -> Vector:
        alone = np.where(mask[..., None] > 0, picture, np.uint8(GREY))
        small = cv2.resize(alone, (DINOV2_SIDE, DINOV2_SIDE), interpolation=cv2.INTER_AREA)
        large = cv2.resize(alone, (MOBILENET_SIDE, MOBILENET_SIDE), interpolation=cv2.INTER_AREA)
        token = self._dinov2(small)[-1][0]
        pooled = self._mobilenet(large)[-1].mean(axis=(1, 2))
        return unit(np.concatenate([unit(token), unit(pooled)]))
