"""Figure from ground: from a coarse relevance map to the object's picture and mask."""

from dataclasses import dataclass

import cv2
import numpy as np

from showtell_common.imaging.masks import without_crumbs
from showtell_common.imaging.regions import Map, Region
from showtell_common.imaging.resampling import Size, cut, sample
from showtell_proto.base import Box, ByteMap, FloatMap, Image, Point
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
    centres: FloatMap


def field_of(roi: Roi) -> Region:
    """The part of the ROI that lies in the frame."""
    return Region.of(roi.box).intersection(Region.of((0, 0, *roi.header.frame_size)))


def picture_in(roi: Roi, window: Region, size: Size) -> Image:
    """A window of the ROI's image. All windows are given in pixels of the frame."""
    assert roi.image is not None
    return cut(roi.image, _in_pixels_of(roi, roi.image, window).box, size)


def map_in(roi: Roi, values: Map, window: Region, size: Size, blend: bool = True) -> Map:
    """A window of one of the ROI's maps."""
    return sample(values, _in_pixels_of(roi, values, window), size, blend=blend)


def _in_pixels_of(roi: Roi, values: Map, window: Region) -> Region:
    return window.relative_to(Region.of(roi.box), values.shape)


def bounds(mask: Map, window: Region) -> Region:
    """The box in the frame around a mask that covers `window`."""
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    across, down = window.width / mask.shape[1], window.height / mask.shape[0]
    box = Region.of((left * across, top * down, width * across, height * down))
    return box.moved(*window.edges[:2])


def cut_along(roi: Roi, window: Region, relevance: Map) -> Segment | None:
    """Sharpens a relevance map that covers the window. None if next to nothing is left of it."""
    size = (asdf.SIDE, asdf.SIDE)
    mask, centres = asdf.segment(
        picture_in(roi, window, size),
        None if roi.depth is None else map_in(roi, roi.depth, window, size, blend=False),
        cv2.resize(relevance, size),
        roi.track.centres if roi.track else None,
    )
    mask = without_crumbs(mask)
    if mask.sum() < LEAST_PIXELS:
        return None
    box = bounds(mask, window)
    square = Region(box.x, box.y, box.side, box.side).grown(PICTURE_MARGIN)
    side = (PICTURE_SIDE, PICTURE_SIDE)
    soft = sample(mask * np.uint8(255), square.relative_to(window, mask.shape), side)
    return Segment(
        picture=picture_in(roi, square, side),
        mask=(cv2.blur(soft, (5, 5)) > 127) * np.uint8(255),
        box=box.box,
        outline=_outline(mask, window),
        centres=centres,
    )


def _outline(mask: Map, window: Region) -> list[Point]:
    """One line around all parts, since fingers often cut an object in two."""
    solid = mask.astype(np.uint8)
    contours, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    line = contours[0] if len(contours) == 1 else cv2.convexHull(np.vstack(contours))
    corners = cv2.approxPolyDP(line, 0.8, True).reshape(-1, 2) + 0.5
    corners = corners * (window.width, window.height) / asdf.SIDE + window.edges[:2]
    return [(round(x), round(y)) for x, y in corners.tolist()]
