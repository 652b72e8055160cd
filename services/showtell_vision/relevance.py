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
CLOSE_MARGIN = 1.5
SMALL = 0.35
"""An object that spans less of the window than this is looked at again from closer."""
PLAUSIBLE = 0.55
SURE = 0.8
LEAST_CELLS = 10


@dataclass(frozen=True)
class Sighting:
    window: Box
    """In pixels of the ROI's image. The maps cover it."""
    relevance: Map
    """From 0 to 1, and 0 away from the object."""
    box: Box
    confidence: float
    cells: int


def find(head: PatchHead, roi: Roi) -> Sighting | None:
    assert roi.image is not None
    height, width = roi.image.shape[:2]
    field = (0, 0, width, height)
    tracked = roi.track is not None and not roi.search
    patches = SEARCH_PATCHES if roi.search else CLOSE_PATCHES if tracked else WIDE_PATCHES
    first = _look(head, roi, field, patches, tracked)
    if first is None or first.confidence < PLAUSIBLE:
        return None
    sighting: Sighting | None = first
    if max(first.box[2:]) < SMALL * max(width, height) or (
        roi.search and max(first.box[2:]) < 0.6 * min(width, height)
    ):
        closer = within(square_around(first.box, CLOSE_MARGIN, 0.2 * min(width, height)), field)
        sighting = _look(head, roi, closer, CLOSE_PATCHES, True)
    if sighting is None or sighting.confidence < SURE or sighting.cells < LEAST_CELLS:
        return None
    return sighting


def _look(head: PatchHead, roi: Roi, window: Box, patches: int, expected: bool) -> Sighting | None:
    """The likeliest object in the window. If one is `expected` there, it needs no hand."""
    assert roi.image is not None
    left, top, width, height = window
    rows = min(max(round(math.sqrt(patches * height / width)), 3), patches // 3)
    columns = round(patches / rows)
    chances = head(roi.image[top : top + height, left : left + width], rows, columns)

    def cue(values: ByteMap | None, otherwise: float) -> Map:
        if values is None:
            return np.full(chances.shape[:2], otherwise, np.float32)
        return cut(values, window, (columns * CELLS, rows * CELLS)) / np.float32(255)

    novelty, motion = cue(roi.novelty, 0.5), cue(roi.motion, 0)
    nobody = (chances[..., PERSON] > 0.5).mean() < 0.01
    if not (expected or roi.in_zone or nobody):
        chances[..., ROOM] += chances[..., LOOSE]
        chances[..., LOOSE] = 0
    if roi.near is not None:
        near = cv2.GaussianBlur(cue(roi.near, 0), (3, 3), 0)
        chances[..., ROOM] *= 30 ** (1 - 1.5 * near)
    else:
        chances[..., ROOM] *= 3 ** (1 - 2 * novelty)
    relevance = chances[..., HELD:].sum(axis=-1) / chances.sum(axis=-1)

    def appeal(part: Map) -> float:
        lively = 0.2 + novelty[part].mean() + motion[part].mean()
        return float((relevance[part] ** 3).sum() * lively)

    candidates = parts(relevance > 0.5, bridge=3)
    if not candidates:
        return None
    best = max(candidates, key=appeal)
    around = cv2.dilate(best.astype(np.uint8), np.ones((5, 5), np.uint8))
    confidence = float(np.percentile(relevance[best], 75))
    return Sighting(window, relevance * around, bounds(best, window), confidence, int(best.sum()))
