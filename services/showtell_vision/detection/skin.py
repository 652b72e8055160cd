"""The papers' detector, which needs no model: what is near, less what has skin's colour.

A fixed rule would take a tomato for a hand. So the colour is measured where the arm comes in.
"""

import cv2
import numpy as np

from showtell_common.imaging.codecs import decode
from showtell_common.imaging.masks import components, filled, rim
from showtell_common.imaging.regions import Map
from showtell_common.imaging.resampling import fitted, resized, size_of
from showtell_proto.base import ByteMap, Image
from showtell_proto.sight import UNKNOWN, Instance, Instances, Roi

SIDE = 96
ANY_SKIN = np.array([[0.08, -0.12], [0.9, 0.6]])
"""The least and the most log(red / green) and log(green / blue), of any tone in any light."""
WRIST = 350
"""So many pixels of skin nearest to the arm's entry are the sample, but at most half of all."""
LEAST_SPREAD = (0.035, 0.025, 0.2)
"""Of those two and of log(red). Fingers are shaded otherwise than the wrist."""
TOLERANCE = 3.0
"""In standard deviations."""
THICKNESS = 0.18
"""Metres behind the nearest part that still belong to hand and object."""
LEAST_PIXELS = 110
DOUBT = 0.15
"""How far depth may misplace the outline, as a share of the root of the thing's area."""
TONES = 5
"""GrabCut's colour models have so many components."""


def detect_by_depth(roi: Roi) -> Instances:
    """At most one thing. The ROI has depth."""
    assert roi.depth is not None
    depth = cv2.resize(roi.depth, fitted(roi.size, SIDE), interpolation=cv2.INTER_NEAREST_EXACT)
    picture = decode(roi.picture)
    near = _near(depth, roi.relevance)
    arm = _arm(resized(picture, size_of(depth)), near, _entry(near)) & near
    held = near & ~arm
    solid = _opened(held, 5)
    best = max(components(solid, bridge=7), key=np.sum, default=solid)
    limbs = _grown(best, 9) & _opened(held, 2)
    rough, people = (
        (cv2.resize(each * np.uint8(255), size_of(picture)) > 127) * np.uint8(255)
        for each in (best | limbs, arm)
    )
    things = []
    if best.sum() >= LEAST_PIXELS:
        things = [Instance(relevance=_sharpened(picture, rough, people), score=1, shown=1)]
    return Instances(things=things, people=people, hands=people, by_depth=True)


def _sharpened(picture: Image, rough: ByteMap, arm: ByteMap) -> ByteMap:
    """Stereo matching adds a rim of room to a thing, and the hierarchy takes that for its shape.

    So the colours decide near the outline, by GrabCut.
    """
    doubt = DOUBT * np.count_nonzero(rough) ** 0.5
    inside, outside = (cv2.distanceTransform(each, cv2.DIST_L2, 3) for each in (rough, ~rough))
    is_sure = inside > min(doubt, 0.7 * inside.max())
    is_other = (outside > doubt) | (cv2.erode(arm, _disc(7)) > rough)
    labels = np.select(
        [is_sure, is_other, rough > 0], [cv2.GC_FGD, cv2.GC_BGD, cv2.GC_PR_FGD], cv2.GC_PR_BGD
    )
    x, y, width, height = cv2.boundingRect((outside < 2 * doubt).astype(np.uint8))
    around = np.s_[y : y + height, x : x + width]
    pixels, labels = picture[around].copy(), labels[around].astype(np.uint8)
    is_thing = labels % 2 == 1
    if min(is_thing.sum(), (~is_thing).sum()) < TONES:
        return rough
    models = _colour_model(pixels[~is_thing]), _colour_model(pixels[is_thing])
    cv2.grabCut(pixels, labels, (0, 0, 0, 0), *models, 2, cv2.GC_EVAL)
    sharp = np.zeros_like(rough)
    sharp[around] = labels % 2 * 255
    return sharp


def _colour_model(pixels: Map) -> Map:
    """Weights, means and covariances to start from. GrabCut's own start is random."""
    by_lightness = pixels[np.argsort(pixels.sum(axis=1), kind="stable")]
    means = [each.mean(axis=0) for each in np.array_split(by_lightness, TONES)]
    spreads = np.tile(20**2 * np.eye(3).ravel(), TONES)
    return np.hstack([np.full(TONES, 1 / TONES), *means, spreads])[None]


def _near(depth: Map, relevance: Map | None) -> Map:
    """The front of all that is not known to be room."""
    possible = depth > 0
    if relevance is not None:
        # Capture marks some room as soon as it has learned any, or something is within range.
        possible &= (cv2.resize(relevance, size_of(depth)) > 40) & (relevance != UNKNOWN).any()
    possible = _opened(possible, 3)
    front = np.percentile(depth[possible], 5) if possible.any() else 0
    near = possible & (depth <= front + THICKNESS)
    return np.asarray(filled(near) & (depth <= front + THICKNESS))  # a plain surface has no depth


def _entry(near: Map) -> Map:
    """Where the arm comes in: over the ROI's edge, or else from below."""
    entry = rim(near, 3)
    if near.any() and not entry.any():
        lowest = np.flatnonzero(near.any(axis=1))[-1]
        entry[lowest] = near[lowest]
    return entry


def _arm(picture: Map, near: Map, entry: Map) -> Map:
    """The hand and the sleeve."""
    blue, green, red = np.moveaxis(np.log(picture.astype(np.float32) + 8), -1, 0)
    tint = np.dstack([red - green, green - blue])
    way = cv2.distanceTransform((~entry).astype(np.uint8), cv2.DIST_L2, 3)
    tinted = near & ((tint > ANY_SKIN[0]) & (tint < ANY_SKIN[1])).all(axis=-1)
    possible = _opened(tinted, 5)
    if not (possible.any() and entry.any()):
        return np.zeros_like(near)
    wrist = possible & (way <= np.sort(way[possible])[: min(WRIST, possible.sum() // 2)][-1])
    colour = np.dstack([tint, red])
    offsets = colour - np.median(colour[wrist], axis=0)
    spread = np.cov(offsets[wrist].T) + np.diag(LEAST_SPREAD) ** 2
    alike = tinted & (((offsets @ np.linalg.inv(spread)) * offsets).sum(axis=-1) < TOLERANCE**2)
    skin = np.zeros_like(near)
    for part in components(_opened(alike, 2), bridge=3):
        skin |= part & (part & wrist).any()
    sleeve = way <= np.median(way[wrist])
    return np.asarray(_grown(skin, 3) | sleeve)


def _disc(side: int) -> Map:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))


def _opened(mask: Map, side: int) -> Map:
    return cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, _disc(side)) > 0


def _grown(mask: Map, side: int) -> Map:
    return cv2.dilate(mask.astype(np.uint8), _disc(side)) > 0
