"""The detector's answers, placed in the frame."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from showtell_capture.parameters import HOLDING
from showtell_common.imaging.masks import dilated
from showtell_common.imaging.regions import Map, Region
from showtell_common.imaging.resampling import Size, sample
from showtell_proto.base import Vector
from showtell_proto.sight import Instances


@dataclass(frozen=True, eq=False)
class Measurement:
    """One thing, as one pass of the detector saw it. Regions are in pixels of the frame."""

    window: Region
    relevance: Map
    """Covers the window, as do the masks of `found`."""
    found: Instances
    score: float
    shown: float
    appearance: Vector | None = None
    is_close: bool = False
    """The window was made for this thing."""

    @cached_property
    def mask(self) -> Map:
        return self.relevance > 127

    @cached_property
    def box(self) -> Region:
        return self.window.bounds(self.mask)

    @cached_property
    def is_touched(self) -> bool:
        return self._borders(self.found.people)

    @cached_property
    def is_in_hand(self) -> bool:
        return self._borders(self.found.hands)

    @property
    def is_alone(self) -> bool:
        """Whether no person is in its window. A hand may hold a thing without seeming to touch."""
        return bool(np.mean(self.found.people > 0) < HOLDING.stray_person_share)

    def likeness(self, other: "Measurement") -> float:
        """The cosine of their appearances."""
        if self.appearance is None or other.appearance is None:
            return 1
        return float(self.appearance @ other.appearance)

    def relevance_in(self, region: Region, size: Size) -> Map:
        return sample(self.relevance, region.relative_to(self.window, self.mask.shape), size)

    def reaches(self, field: Region) -> tuple[Map, Map]:
        """Whether the window cuts it off, and whether the field does: left, top, right, bottom."""
        mask = self.mask
        at_edge = np.array([edge.any() for edge in (mask[:, 0], mask[0], mask[:, -1], mask[-1])])
        is_inner = np.abs(self.window.edges - field.edges) > 1
        return at_edge & is_inner, at_edge & ~is_inner

    def covered(self, other: "Measurement") -> float:
        """The share of the smaller one's mask that lies in the other's."""
        if self.box.overlap(other.box) == 0:
            return 0
        small, large = sorted((self, other), key=lambda each: each.box.width * each.box.height)
        theirs = large.relevance_in(small.window, small.mask.shape[::-1])
        return float(theirs[small.mask].mean() / 255)

    def _borders(self, other: Map) -> bool:
        around = dilated(self.mask, 2) & ~self.mask
        return bool(np.count_nonzero(other[around]) > HOLDING.least_contact * around.sum())


@dataclass(frozen=True)
class Scan:
    """All that one pass found."""

    window: Region
    things: list[Measurement]
    people: Map

    @classmethod
    def of(cls, window: Region, found: Instances, is_close: bool = False) -> Self:
        things = [
            Measurement(
                window, each.relevance, found, each.score, each.shown, each.appearance, is_close
            )
            for each in found.things
        ]
        return cls(window, [each for each in things if each.mask.any()], found.people)
