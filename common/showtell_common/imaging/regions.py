"""Rectangles in a picture or a map."""

from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from showtell_proto.base import Box

Map = NDArray[Any]

MAP_SIDE = 160
"""The longer side of every map, whatever the frame's size."""


@dataclass(frozen=True)
class Region:
    """A rectangle by its centre."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def of(cls, box: tuple[float, float, float, float]) -> Self:
        left, top, width, height = box
        return cls(left + width / 2, top + height / 2, width, height)

    @classmethod
    def around(cls, mask: Map) -> Self:
        left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
        return cls.of((left, top, width, height))

    @property
    def side(self) -> float:
        return max(self.width, self.height)

    @property
    def box(self) -> Box:
        width, height = max(1, round(self.width)), max(1, round(self.height))
        return round(self.x - width / 2), round(self.y - height / 2), width, height

    @property
    def edges(self) -> Map:
        """Left, top, right and bottom."""
        across, down = self.width / 2, self.height / 2
        return np.array([self.x - across, self.y - down, self.x + across, self.y + down])

    @property
    def slices(self) -> tuple[slice, slice]:
        left, top, width, height = self.box
        return slice(max(top, 0), max(top + height, 0)), slice(max(left, 0), max(left + width, 0))

    def scaled(self, factor: float) -> "Region":
        return Region(self.x * factor, self.y * factor, self.width * factor, self.height * factor)

    def grown(self, factor: float) -> "Region":
        return Region(self.x, self.y, self.width * factor, self.height * factor)

    def moved(self, right: float, down: float) -> "Region":
        return Region(self.x + right, self.y + down, self.width, self.height)

    def relative_to(self, outer: "Region", shape: tuple[int, ...]) -> "Region":
        """In pixels of a map of that shape which covers `outer`."""
        across, down = shape[1] / outer.width, shape[0] / outer.height
        x, y = self.x - outer.x + outer.width / 2, self.y - outer.y + outer.height / 2
        return Region(x * across, y * down, self.width * across, self.height * down)

    def bounds(self, mask: Map) -> "Region":
        """The box around a mask that covers this region."""
        left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
        across, down = self.width / mask.shape[1], self.height / mask.shape[0]
        box = Region.of((left * across, top * down, width * across, height * down))
        return box.moved(*self.edges[:2].tolist())

    def intersection(self, other: "Region") -> "Region":
        left, top = np.maximum(self.edges[:2], other.edges[:2]).tolist()
        right, bottom = np.minimum(self.edges[2:], other.edges[2:]).tolist()
        return Region.of((left, top, max(right - left, 0), max(bottom - top, 0)))

    def overlap(self, other: "Region") -> float:
        """Intersection over union."""
        both = self.intersection(other)
        shared = both.width * both.height
        return shared / (self.width * self.height + other.width * other.height - shared)

    def square_within(self, side: float, field: "Region") -> "Region":
        """A square about the centre, pushed into the field as far as it will go."""
        side = min(side, field.side)
        slack_x, slack_y = abs(field.width - side) / 2, abs(field.height - side) / 2
        x = min(max(self.x, field.x - slack_x), field.x + slack_x)
        y = min(max(self.y, field.y - slack_y), field.y + slack_y)
        return Region(x, y, side, side)

    def cut_to(self, field: "Region") -> "Region":
        """For a square that `square_within` has left too wide or too high for the field."""
        x = field.x if self.width > field.width else self.x
        y = field.y if self.height > field.height else self.y
        return Region(x, y, min(self.width, field.width), min(self.height, field.height))

    def mask(self, shape: tuple[int, ...]) -> Map:
        inside = np.zeros(shape[:2], bool)
        inside[self.slices] = True
        return inside
