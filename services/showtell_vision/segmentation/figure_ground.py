"""Figure from ground: from a coarse relevance map to the object's picture and mask."""

from dataclasses import dataclass

import cv2
import numpy as np

from showtell_common.imaging.codecs import decode
from showtell_common.imaging.masks import without_crumbs
from showtell_common.imaging.regions import Map, Region
from showtell_common.imaging.resampling import cut, resized, sample
from showtell_proto.base import Box, ByteMap, Image, Point
from showtell_proto.sight import Roi
from showtell_vision.segmentation import asdf

PICTURE_SIDE = 256
PICTURE_MARGIN = 1.15
"""The picture's side over the object's."""
LEAST_PIXELS = 20
"""Of the filter's map."""


@dataclass(frozen=True)
class Segment:
    picture: Image
    """A square around the object, as the camera saw it."""
    mask: ByteMap
    box: Box
    """In the full frame, as is `outline`."""
    outline: list[Point]


def cut_out(roi: Roi) -> Segment | None:
    """Sharpens the ROI's relevance map. None if next to nothing is left of it."""
    if roi.relevance is None:
        return None
    picture, window, size = decode(roi.picture), Region.of(roi.box), (asdf.SIDE, asdf.SIDE)
    depth = roi.depth
    mask = asdf.segment(
        resized(picture, size),
        None if depth is None else cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST_EXACT),
        cv2.resize(roi.relevance, size) / np.float32(255),
    )
    mask = without_crumbs(mask)
    if mask.sum() < LEAST_PIXELS:
        return None
    box = window.bounds(mask)
    square = Region(box.x, box.y, box.side, box.side).grown(PICTURE_MARGIN)
    side = (PICTURE_SIDE, PICTURE_SIDE)
    soft = sample(mask * np.uint8(255), square.relative_to(window, mask.shape), side)
    return Segment(
        picture=cut(picture, square.relative_to(window, picture.shape).box, side),
        mask=(cv2.blur(soft, (5, 5)) > 127) * np.uint8(255),
        box=box.box,
        outline=_outline(mask, window),
    )


def _outline(mask: Map, window: Region) -> list[Point]:
    """One line around all parts, since fingers often cut an object in two."""
    solid = mask.astype(np.uint8)
    contours, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    line = contours[0] if len(contours) == 1 else cv2.convexHull(np.vstack(contours))
    corners = cv2.approxPolyDP(line, 0.8, True).reshape(-1, 2) + 0.5
    corners = corners * (window.width, window.height) / asdf.SIDE + window.edges[:2]
    return [(round(x), round(y)) for x, y in corners.tolist()]
