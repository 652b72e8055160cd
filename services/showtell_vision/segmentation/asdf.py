"""Adaptive scene-dependent filters: a sharp mask from a coarse relevance map.

Vector quantisation of colour, depth and position cuts the window into more segments than it has
things. The figure is made of the segments that lie within the relevance map.
"""

import cv2
import numpy as np

from showtell_common.imaging.regions import Map
from showtell_proto.base import Image

SIDE = 96
GRID = 8
"""The centres start on a grid of this many by this many."""
COLOUR = np.array([1, 3, 3], np.float32) / 255  # shading changes lightness more than hue
POSITION = 0.45
DEPTH = 0.15
DEEPEST = 0.25
"""Metres behind the object, beyond which all is equally far."""
PIXEL_WEIGHT = 0.5
"""The weight of a pixel's own relevance against its segment's, for segments that straddle."""
STEPS = 4


def segment(picture: Image, depth: Map | None, relevance: Map) -> Map:
    """The picture, the maps and the mask that it gives are `SIDE` square."""
    features = _features(picture, depth, relevance)
    step = SIDE // GRID
    centres = features[step // 2 :: step, step // 2 :: step].reshape(GRID * GRID, -1)
    sample = features[::2, ::2].reshape(-1, centres.shape[1])
    for _ in range(STEPS):
        centres = _adapted(centres, sample)
    cells = _nearest(centres, features.reshape(SIDE * SIDE, -1))
    contained = np.bincount(cells, relevance.ravel()) / np.bincount(cells).clip(1)
    score = (1 - PIXEL_WEIGHT) * contained[cells].reshape(SIDE, SIDE) + PIXEL_WEIGHT * relevance
    smooth = cv2.GaussianBlur(score.astype(np.float32), (3, 3), 0)
    return np.asarray((smooth > 0.5) & (relevance > 0.05))


def _features(picture: Image, depth: Map | None, relevance: Map) -> Map:
    behind = np.zeros((SIDE, SIDE), np.float32)
    if depth is not None and (measured := depth[(relevance > 0.5) & (depth > 0)]).size:
        # Unmeasured is not far, so there the relevance stands in for depth.
        behind = np.clip((depth - np.median(measured)) / DEEPEST, 0, 1)
        behind = np.where(depth > 0, behind, 1 - relevance)
    colours = cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb) * COLOUR
    places = np.indices((SIDE, SIDE), np.float32) * (POSITION / SIDE)
    return np.dstack([colours, DEPTH * behind, *places]).astype(np.float32)


def _nearest(centres: Map, points: Map) -> Map:
    scores = points @ centres.T
    scores -= (centres * centres).sum(axis=1) / 2
    return np.asarray(scores.argmax(axis=1))


def _adapted(centres: Map, points: Map) -> Map:
    """One step of Lloyd's rule. Centres without points move to the points served worst."""
    cells = _nearest(centres, points)
    counts = np.bincount(cells, minlength=len(centres))
    sums = np.stack([np.bincount(cells, values, len(centres)) for values in points.T], axis=1)
    moved: Map = (sums / counts.clip(1)[:, None]).astype(np.float32)
    idle = counts == 0
    if idle.any():
        errors = ((points - moved[cells]) ** 2).sum(axis=1)
        moved[idle] = points[np.argsort(-errors, kind="stable")[::8][: idle.sum()]]
    return moved
