"""The detector: lists the things in a window, and in all of a large or crowded picture."""

import math
from itertools import product

import cv2
import numpy as np

from showtell_common.imaging.regions import Map, Region
from showtell_common.imaging.resampling import size_of
from showtell_proto.base import Image
from showtell_proto.sight import FrameHeader, Roi
from showtell_vision.detection.instances import Detections, Instance, decode
from showtell_vision.detection.network import CELLS, Network
from showtell_vision.detection.parameters import InstanceParameters
from showtell_vision.networks.runtime import patch_grid
from showtell_vision.segmentation.figure_ground import field_of, picture_in


class InstanceDetector:
    """It keeps nothing between pictures. Windows and boxes are in pixels of the frame."""

    def __init__(self, network: Network, parameters: InstanceParameters | None = None) -> None:
        self._network = network
        self.parameters = parameters or InstanceParameters()

    def detect(self, roi: Roi, window: Region, patches: int) -> Detections:
        """One pass, at about so many patches."""
        picture = picture_in(roi, window, patch_grid(window.width, window.height, patches))
        return decode(self._network(picture), window, self.parameters)

    def _around(self, roi: Roi, box: Region) -> Region:
        """The window for a close look at what is in the box."""
        parameters, field = self.parameters, field_of(roi)
        least = parameters.smallest_window * min(roi.header.frame_size)
        side = np.clip(least, parameters.close_margin * box.side, parameters.wide_margin * box.side)
        return box.square_within(side, field).cut_to(field)

    def closer(self, roi: Roi, first: Instance) -> Instance | None:
        """Looks again if the first window cuts the thing off, or shows it too small."""
        parameters, cut = self.parameters, cut_off(first, field_of(roi))
        beyond = cut * (-1, -1, 1, 1) * parameters.growth * first.box.side
        left, top, right, bottom = first.box.edges + beyond
        window = self._around(roi, Region.of((left, top, right - left, bottom - top)))
        if not cut.any() and window.side > parameters.closer_share * first.window.side:
            return first
        again = self.detect(roi, window, parameters.close_patches).instances
        best = max(again, key=lambda each: each.score * each.box.overlap(first.box), default=None)
        return best if best and best.box.overlap(first.box) > 0 else None

    def detect_all(self, roi: Roi) -> list[Instance]:
        """Everything in a still picture, the surest first. Small things get tiles of their own."""
        field = field_of(roi)
        return sorted(
            self._tiled(roi, field, self.parameters.tile_levels), key=lambda each: -each.score
        )

    def _tiled(self, roi: Roi, window: Region, levels: int) -> list[Instance]:
        parameters, field = self.parameters, field_of(roi)
        found = self.detect(roi, window, parameters.scene_patches).instances
        found = [each for each in found if each.score >= parameters.least_listed_score]
        large = [each for each in found if _patches_along(each) >= parameters.large_patches]
        patch = math.sqrt(window.width * window.height / parameters.scene_patches)
        is_crowded = len(found) - len(large) >= parameters.crowd and patch > parameters.finest_patch
        if not levels or (patch <= parameters.coarsest_patch and not is_crowded):
            return found
        shift = np.multiply((window.width, window.height), (1 - parameters.tile_share) / 2)
        tiles = [
            window.grown(parameters.tile_share).moved(*shift * corner)
            for corner in product((-1, 1), repeat=2)
        ]
        close = [each for tile in tiles for each in self._tiled(roi, tile, levels - 1)]
        close = [each for each in close if not cut_off(each, field).any()]
        # A tile takes the print on a large thing for a thing, and sees small things better.
        sure = [each for each in large if each.score >= parameters.least_whole_score]
        kept: list[Instance] = []
        for each in (*sure, *sorted(close, key=lambda each: -each.score), *found):
            if all(_covered(each, other) < parameters.same_area for other in kept):
                kept.append(each)
        return kept


def whole_photo(picture: Image) -> Roi:
    size = size_of(picture)
    header = FrameHeader(station="photo", run="", seq=0, frame_size=size, photo=True)
    return Roi(header=header, box=(0, 0, *size), image=picture, search=True)


def cut_off(instance: Instance, field: Region) -> Map:
    """Whether the field may hold more of it beyond its window's left, top, right and bottom."""
    return np.asarray(instance.at_edges & (np.abs(instance.window.edges - field.edges) > 1))


def _patches_along(instance: Instance) -> float:
    return instance.box.side / instance.window.width * size_of(instance.relevance)[0] / CELLS


def _covered(first: Instance, second: Instance) -> float:
    """The share of the smaller one's mask that lies in the other's outline."""
    if first.box.overlap(second.box) == 0:
        return 0
    small, large = sorted((first, second), key=lambda each: each.box.width * each.box.height)
    cells = (np.argwhere(small.mask)[:, ::-1] + 0.5) / small.mask.shape[::-1]
    places = cells * (small.window.width, small.window.height) + small.window.edges[:2]
    theirs = (places - large.window.edges[:2]) / (large.window.width, large.window.height)
    x, y = (theirs * large.mask.shape[::-1] - 0.5).astype(np.float32).T
    return float(cv2.remap(large.relevance, x[None], y[None], cv2.INTER_LINEAR).mean())
