"""A labelled picture, and pasting onto it."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from showtell_common.imaging.regions import Map, Region
from showtell_common.imaging.resampling import Size
from showtell_proto.base import ByteMap, Image
from training.classes import THING
from training.sprites import Pair, Sprite, shrink, to_bytes


@dataclass
class Canvas:
    picture: Image
    allowed: ByteMap
    """The classes that each pixel may have."""
    instances: ByteMap
    """The number of the thing at each pixel, or 0."""

    @classmethod
    def of(cls, picture: Image, classes: int) -> Self:
        shape = picture.shape[:2]
        return cls(picture.copy(), np.full(shape, classes, np.uint8), np.zeros(shape, np.uint8))

    @property
    def size(self) -> Size:
        return self.picture.shape[1], self.picture.shape[0]

    def window(self, region: Region, size: Size, mirrored: bool = False) -> "Canvas":
        """A copy of one part, at the given size."""
        picture, allowed, instances = (
            plane[region.slices][:, :: -1 if mirrored else 1]
            for plane in (self.picture, self.allowed, self.instances)
        )
        smooth = cv2.INTER_AREA if size[0] < picture.shape[1] else cv2.INTER_LINEAR
        return Canvas(
            cv2.resize(picture, size, interpolation=smooth),
            cv2.resize(allowed, size, interpolation=cv2.INTER_NEAREST_EXACT),
            cv2.resize(instances, size, interpolation=cv2.INTER_NEAREST_EXACT),
        )

    def cut_out(self, mask: Map) -> Sprite:
        return np.dstack([self.picture, cv2.blur(mask * np.uint8(255), (2, 2))])

    def place(
        self, sprite: Sprite, length: float, at: Pair, angle: float = 0, anchor: Pair = (0.5, 0.5)
    ) -> Sprite:
        """A layer of the canvas's size, with `anchor` (shares of the sprite) on the point `at`."""
        sprite = shrink(sprite, length * 1.3)
        centre = np.multiply(anchor, sprite.shape[1::-1])
        zoom = length / max(sprite.shape[:2])
        matrix: Map = cv2.getRotationMatrix2D(centre.tolist(), angle, zoom)
        matrix[:, 2] += np.subtract(at, centre)
        # A clear rim in the sprite's own colours, or its edge would be dark.
        padded = cv2.copyMakeBorder(sprite, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
        padded[[0, -1], :, 3] = padded[:, [0, -1], 3] = 0
        matrix[:, 2] -= matrix[:, :2].sum(axis=1)
        return cv2.warpAffine(padded, matrix, self.size)

    def paste(self, layer: Sprite, classes: int | ByteMap, shadow: Pair | None = None) -> None:
        """`shadow` is how far the shadow falls in x and y, and how dark it is."""
        cover = cv2.extractChannel(layer, 3)
        if shadow is not None:
            shift = np.array([[1, 0, shadow[0]], [0, 1, shadow[1]]], np.float32)
            blur = 3 + int(abs(shadow[0]) + abs(shadow[1]))
            shade = cv2.blur(cv2.warpAffine(cover, shift, self.size), (blur, blur))
            light = cv2.cvtColor(to_bytes(255 - shade * np.float32(shadow[2])), cv2.COLOR_GRAY2BGR)
            self.picture = cv2.multiply(self.picture, light, scale=1 / 255)
        x, y, width, height = cv2.boundingRect(cover)
        area = np.s_[y : y + height, x : x + width]
        alpha = cover[area][..., None] / np.float32(255)
        self.picture[area] = self.picture[area] * (1 - alpha) + layer[area][..., :3] * alpha
        solid = cover > 127
        is_thing = isinstance(classes, int) and not classes & ~THING
        np.copyto(self.allowed, classes, "unsafe", solid)
        self.instances[solid] = self.instances.max() + 1 if is_thing else 0
