"""Prepares an object for an extractor: laid level, and without its surroundings."""

import cv2
import numpy as np

from showtell_proto.base import ByteMap, FloatMap, Image

ROUND = 1.5
"""Below this ratio of length to width an object has no axis to speak of, and is not turned."""
THIN = 2.5
"""From this ratio on, the default features turn it. Lower lays the print of bottles sideways."""
SIDE_OVER_LENGTH = 1.08
"""The picture's side over the object's length. More leaves a wider border around it."""


def level(picture: Image, mask: ByteMap) -> tuple[Image, ByteMap]:
    """The picture and its mask at their own size, turned, centred and filled by the object."""
    if (axis := _axis(mask, ROUND)) is None:
        return _turned(picture, mask, 1, 0) if mask.any() else (picture, mask)
    return _turned(picture, mask, *(axis if axis[0] >= 0 else -axis))


def level_if_thin(picture: Image, mask: ByteMap) -> tuple[Image, ByteMap]:
    """The same for a pen or a tool. Anything else stays upright, and so does its print."""
    if (axis := _axis(mask, THIN)) is None:
        return picture, mask
    # Which end goes left must change at some angle, and things are rarely held at this one.
    return _turned(picture, mask, *(axis if axis.sum() >= 0 else -axis))


def _axis(mask: ByteMap, ratio: float) -> FloatMap | None:
    """The direction of the object's length, if that is more than `ratio` times its width."""
    moments = cv2.moments(mask, binaryImage=True)
    spread = [[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]
    (narrow, long), axes = np.linalg.eigh(spread)
    return axes[:, 1] if long > ratio**2 * narrow else None


def _turned(picture: Image, mask: ByteMap, x: float, y: float) -> tuple[Image, ByteMap]:
    turn = np.array([[x, y], [-y, x]])
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    turned = np.vstack(outlines).reshape(-1, 2) @ turn.T
    low, high = turned.min(axis=0), turned.max(axis=0)
    side = len(mask)
    zoom = side / (SIDE_OVER_LENGTH * ((high - low).max() + 1))
    shift = (side - 1) / 2 - zoom * (low + high) / 2
    matrix = np.column_stack([zoom * turn, shift])
    return (
        cv2.warpAffine(picture, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE),
        (cv2.warpAffine(mask, matrix, (side, side)) > 127) * np.uint8(255),
    )


def on_grey(picture: Image, mask: ByteMap) -> Image:
    """The object alone."""
    return np.where(mask[..., None] > 127, picture, np.uint8(128))
