"""Operations on masks."""

import cv2
import numpy as np

from showtell_common.imaging.regions import Map


def opened(mask: Map, side: int) -> Map:
    """The mask without what is thinner than `side`."""
    kernel = np.ones((side, side), np.uint8)
    return cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, kernel) > 0


def dilated(mask: Map, radius: int) -> Map:
    side = 2 * radius + 1
    return cv2.dilate(mask.astype(np.uint8), np.ones((side, side), np.uint8)) > 0


def filled(mask: Map) -> Map:
    """The mask with its holes."""
    solid = mask.astype(np.uint8)
    outlines, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(solid, outlines, -1, 1, cv2.FILLED) > 0


def rim(mask: Map, width: int = 2) -> Map:
    """The part of the mask that lies along the map's edge."""
    edge = mask.copy()
    edge[width:-width, width:-width] = False
    return edge


def components(mask: Map, bridge: int = 1) -> list[Map]:
    """The connected parts. Those less than `bridge` apart count as one."""
    joined = cv2.dilate(mask.astype(np.uint8), np.ones((bridge, bridge), np.uint8))
    count, labels = cv2.connectedComponents(joined)
    return [(labels == label) & mask for label in range(1, count)]


def without_crumbs(mask: Map, part: float = 0.05, hole: float = 0.015) -> Map:
    """Drops the parts and fills the holes that are smaller than these shares of the mask."""
    area = int(mask.sum())
    return ~_at_least(~_at_least(mask, part * area), hole * area)


def _at_least(mask: Map, area: float) -> Map:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    return np.asarray(mask & (stats[:, cv2.CC_STAT_AREA] >= area)[labels.astype(int)])
