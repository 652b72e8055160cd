"""An object's colours, as far as possible whatever the light."""

import cv2
import numpy as np

from showtell_proto.base import Vector

REACH = 0.8
SIDE = 32


def colours(picture: bytes, mask: bytes) -> Vector:
    image = cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_REDUCED_COLOR_4)
    if image is None:
        return np.zeros(64, np.float32)
    inside = cv2.imdecode(np.frombuffer(mask, np.uint8), cv2.IMREAD_GRAYSCALE)
    inside = cv2.resize(inside, image.shape[1::-1], interpolation=cv2.INTER_AREA)
    counts = cv2.calcHist([image], [0, 1, 2], inside, [4, 4, 4], [0, 256] * 3).ravel()
    return np.sqrt(counts / max(counts.sum(), 1))
