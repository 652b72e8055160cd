"""The relevance map: where the shown object is, coarsely, by the patch head and capture's cues."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from showtell_proto.base import Box, ByteMap
from showtell_proto.sight import Roi
from showtell_vision.patch_head import CELLS, HELD, LOOSE, PERSON, ROOM, PatchHead
from showtell_vision.windows import Map, bounds, cut, parts, square_around, within

SEARCH_PATCHES = 192
WIDE_PATCHES = 100
CLOSE_PATCHES = 64
CLOSE_MARGIN = 1.45
"""A close window's side over the object's."""
SMALLEST_WINDOW = 0.2
"""A share of the frame's shorter side, as is `FAR_AWAY`."""
FAR_AWAY = 0.2
"""Something held that is smaller than this, and neither new nor moving, is not being shown."""
PLAUSIBLE = 0.55
SURE = 0.8
LEAST_CELLS = 10
LEAST_NOVELTY = 0.15
NEAR_ODDS = 30.0
NOVELTY_ODDS = 6.0
"""How much each cue shifts the odds of "room"."""


@dataclass(frozen=True)
class Sighting:
    window: Box
    """In pixels of the ROI's image, as is `box`."""
    relevance: Map
    """Covers the window. From 0 to 1, and 0 away from the object."""
    box: Box
    confidence: float
    cells: int


class Finder:
    """Looks at one ROI: where the track expects the object, else all over, and then closer."""

    def __init__(self, head: PatchHead, roi: Roi) -> None:
        assert roi.image is not None
        self._head, self._roi, self._image = head, roi, roi.image
        frame = self._in_roi((0, 0, *roi.glance.frame_size))
        self._field = within(frame, (0, 0, roi.image.shape[1], roi.image.shape[0]))
        self._frame_side = min(frame[2:])

    def find(self) -> Sighting | None:
        roi, sighting = self._roi, None
        place = roi.place or (roi.track.box if roi.track else None)
        if place and not roi.search:
            window = self._around(self._in_roi(place), CLOSE_MARGIN)
            sighting = self._look(window, CLOSE_PATCHES, expected=True)
        if sighting is None:
            patches = SEARCH_PATCHES if roi.search else WIDE_PATCHES
            sighting = self._look(self._field, patches, expected=False)
        if sighting and (window := self._better_window(sighting)):
            sighting = self._look(window, CLOSE_PATCHES, expected=True)
        if sighting is None or sighting.confidence < SURE or sighting.cells < LEAST_CELLS:
            return None
        return sighting

    def _in_roi(self, box: Box) -> Box:
        left, top, width, _ = self._roi.box
        zoom = self._image.shape[1] / max(width, 1)
        x, y, across, down = (
            round(zoom * value) for value in (box[0] - left, box[1] - top, box[2], box[3])
        )
        return x, y, max(across, 1), max(down, 1)

    def _around(self, box: Box, margin: float) -> Box:
        return within(square_around(box, margin, SMALLEST_WINDOW * self._frame_side), self._field)

    def _better_window(self, sighting: Sighting) -> Box | None:
        """Another window, if this one cuts the object off or shows it too small."""
        box, window, field = map(_edges, (sighting.box, sighting.window, self._field))
        cut_off = (np.abs(box - window) <= 1) & (np.abs(window - field) > 1)
        if cut_off.any():
            grown = box + cut_off * (-1, -1, 1, 1) * round(0.25 * max(sighting.window[2:]))
            left, top, right, bottom = grown.tolist()
            return self._around((left, top, right - left, bottom - top), 1.25)
        closer = self._around(sighting.box, CLOSE_MARGIN)
        return closer if max(closer[2:]) < 0.55 * max(sighting.window[2:]) else None

    def _look(self, window: Box, patches: int, expected: bool) -> Sighting | None:
        """The likeliest object in the window. One that is `expected` there needs no hand."""
        roi = self._roi
        left, top, width, height = window
        rows = min(max(round(math.sqrt(patches * height / width)), 3), patches // 3)
        columns = round(patches / rows)
        chances = self._head(self._image[top : top + height, left : left + width], rows, columns)

        def cue(values: ByteMap | None, otherwise: float) -> Map:
            if values is None:
                return np.full(chances.shape[:2], otherwise, np.float32)
            return cut(values, window, (columns * CELLS, rows * CELLS)) / np.float32(255)

        novelty, motion = cue(roi.novelty, 0.5), cue(roi.motion, 0)
        nobody = (chances[..., PERSON] > 0.5).mean() < 0.01
        if not (expected or roi.in_zone or nobody or roi.near is not None):
            chances[..., ROOM] += chances[..., LOOSE]
            chances[..., LOOSE] = 0
        # What is new or near is not room. It may still be a hand.
        odds = NOVELTY_ODDS ** (1 - 2 * novelty)
        if roi.near is not None:
            odds *= NEAR_ODDS ** (1 - 1.5 * cue(roi.near, 0))
        chances[..., ROOM] *= odds
        relevance = chances[..., HELD:].sum(axis=-1) / chances.sum(axis=-1)

        def is_shown(part: Map) -> bool:
            if roi.near is not None:
                return bool(cue(roi.near, 0)[part].mean() > 0.5)
            if novelty[part].mean() < LEAST_NOVELTY:
                return False
            small = max(bounds(part, window)[2:]) < FAR_AWAY * self._frame_side
            held = chances[part, HELD].sum() > chances[part, LOOSE].sum()
            lively = novelty[part].mean() > 0.6 or motion[part].mean() > 0.03
            return bool(expected or roi.in_zone or lively or not (small and held))

        def appeal(part: Map) -> float:
            lively = 0.2 + novelty[part].mean() + motion[part].mean()
            return float((relevance[part] ** 3).sum() * lively)

        best = max(filter(is_shown, parts(relevance > 0.5, bridge=3)), key=appeal, default=None)
        if best is None or (confidence := float(np.percentile(relevance[best], 75))) < PLAUSIBLE:
            return None
        around = cv2.dilate(best.astype(np.uint8), np.ones((5, 5), np.uint8))
        return Sighting(
            window, relevance * around, bounds(best, window), confidence, int(best.sum())
        )


def _edges(box: Box) -> Map:
    return np.array([box[0], box[1], box[0] + box[2], box[1] + box[3]])
