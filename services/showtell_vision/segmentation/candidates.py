"""One pass of the patch head over a window of an ROI, and the regions that it takes for objects."""

from dataclasses import dataclass

import cv2
import numpy as np

from showtell_common.imaging.masks import components, dilated, filled, opened
from showtell_common.imaging.regions import Map, Region
from showtell_common.imaging.resampling import Size, size_of
from showtell_proto.base import Image
from showtell_proto.sight import Roi
from showtell_vision.networks.runtime import patch_grid
from showtell_vision.segmentation.figure_ground import bounds, map_in, picture_in
from showtell_vision.segmentation.parameters import DetectorParameters
from showtell_vision.segmentation.patch_head import PERSON, PatchHead

GAP_CELLS, FINGER_CELLS = 3, 3
"""Parts are one object across a smaller gap, and across a finger that is up to twice as wide."""
GREY = 120
SAME_DEPTH = 0.04
"""Metres."""
CUE_LEVEL = 60
"""Of 255. Below it a pixel is not near, or not new."""
NEAR_ROOM, NEAR_PERSON = 0.2, 0.3
"""Factors on the odds of these classes on the attended blob, where an object is likely."""
LEAST_CELLS = 3
UNSEEN = 0.5
"""The novelty of a place where the room was never seen."""
MOVING = 0.33
"""A region's mean motion, from 0 to 1."""
FAINTEST = 0.15
"""No region is drawn around a lower probability than this."""


@dataclass(frozen=True)
class Candidate:
    window: Region
    """In pixels of the frame, as is `box`."""
    relevance: Map
    """Covers the window. The probability of "object", and 0 away from this one."""
    box: Region
    confidence: float
    novelty: float
    contact: float
    """How far a person runs along it, as a share of its length."""
    prominence: float
    """Ranks the regions of one window: the sure, large, central, new and moving come first."""


def _nearness(roi: Roi, near: Map, window: Region, size: Size) -> Map:
    """From 0 to 1: the attended blob, and all at its distance, since it may hold just a part."""
    kept = map_in(roi, near, window, size) > CUE_LEVEL
    if roi.depth is not None:
        depth = map_in(roi, roi.depth, window, size, blend=False)
        if (measured := depth[kept & (depth > 0)]).size:
            kept |= np.abs(depth - np.median(measured)) < SAME_DEPTH
    if roi.novelty is not None:  # stereo spills over an object's edge
        kept &= ~opened(map_in(roi, roi.novelty, window, size) < CUE_LEVEL, 5)
    return cv2.blur(filled(kept).astype(np.float32), (3, 3))


def differing(novelty: Map) -> Map:
    """All but the learned room, or a cluttered shelf would join what is held before it."""
    differs = (novelty > CUE_LEVEL / 255).astype(np.uint8)
    closed = cv2.morphologyEx(differs, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    return dilated(filled(closed), 1)


def painted_out(picture: Image, kept: Map) -> Image:
    """`kept` is from 0 to 1."""
    return cv2.blendLinear(picture, np.full_like(picture, GREY), kept, 1 - kept)


class Look:
    def __init__(self, head: PatchHead, roi: Roi, window: Region, patches: int) -> None:
        size = patch_grid(window.width, window.height, patches)
        picture, near = picture_in(roi, window, size), np.ones((1, 1), np.float32)
        if roi.near is not None:  # a busy room misleads the head, and depth can paint it out
            near = _nearness(roi, roi.near, window, size)
            picture = painted_out(picture, near)
        self._chances = head(picture)
        self.window = window
        self.person: Map = self._chances[..., PERSON] > 0.5

        def cue(values: Map | None, otherwise: float) -> Map:
            if values is None:
                return np.full(self.person.shape, otherwise, np.float32)
            return map_in(roi, values, window, size_of(self.person)) / np.float32(255)

        self._has_depth = roi.near is not None
        self._near: Map = cv2.resize(near, size_of(self.person))
        self._motion = cue(roi.motion, 0)
        # With depth, the attended blob has been told from the room already.
        self._novelty = cue(roi.novelty, UNSEEN) if roi.near is None else self._near
        # The neighbours of a lying thing are no part of it.
        self._allowed = self._novelty > 0.5 if roi.lying else differing(self._novelty)

    def relevance(self, clutter: float) -> Map:
        """The probability of the shown object, and so much of that of clutter."""
        room, person, shown, other = np.moveaxis(self._chances, -1, 0)
        if not self._has_depth:
            return np.asarray((shown + clutter * other) * self._allowed)
        things = (shown + other) * self._near
        rest = NEAR_PERSON * person + np.interp(self._near, (0, 1), (1, NEAR_ROOM)) * room
        return np.asarray(things / (things + rest + 1e-3), np.float32)

    def candidates(self, parameters: DetectorParameters, clutter: float = 0) -> list[Candidate]:
        """The most prominent first. What depth or the learned room rules out is left out."""
        relevance = self.relevance(clutter)
        level = max(FAINTEST, float(relevance.max()) / 2)
        inside = (relevance > level) & dilated(self._near > 0.5, 2)
        fingers = dilated(inside, FINGER_CELLS) & self.person
        found = []
        for part in (joined & inside for joined in components(inside | fingers, GAP_CELLS)):
            if part.sum() < LEAST_CELLS or self._near[part].mean() < parameters.least_nearness:
                continue
            novelty, motion = self._novelty[part].mean(), self._motion[part].mean()
            off_centre = np.argwhere(part).mean(axis=0) / part.shape - 0.5
            central = np.exp(-(off_centre**2).sum() / (2 * parameters.centre_spread**2))
            length = np.sqrt(part.mean())
            beside = (dilated(part, FINGER_CELLS) & self.person).sum()
            candidate = Candidate(
                self.window,
                np.minimum(relevance * (0.5 / level), 1) * dilated(part, 2),
                bounds(part, self.window),
                confidence=float(np.percentile(relevance[part], 75)),
                prominence=(relevance[part] ** 3).mean() * length * central * (novelty + motion),
                novelty=float(novelty),
                contact=beside / FINGER_CELLS / np.sqrt(part.sum()),
            )
            least = parameters.moving_novelty if motion >= MOVING else parameters.least_novelty
            found += [candidate] if novelty >= least else []
        return sorted(found, key=lambda candidate: -candidate.prominence)
