"""The windows in which vision sees a frame: wide, close, tiled, and around one thing."""

import math
from collections.abc import Generator, Mapping, Sequence
from itertools import product
from typing import TypeVar

import numpy as np

from showtell_capture.attention.measurement import Measurement, Scan
from showtell_capture.parameters import WINDOWS
from showtell_capture.preprocessor import PreparedFrame
from showtell_common.imaging.regions import Map, Region
from showtell_common.imaging.resampling import Size, fitted, resized, sample, size_of
from showtell_proto.sight import UNKNOWN, Instances, Roi

Result = TypeVar("Result")
Steps = Generator[list[Roi], list[Instances], Result]
"""It yields ROIs, and is sent what the detector has found in them."""

PATCH_PIXELS = 21
"""An ROI has half again the pixels that the network takes, so that JPEG's blur does not show."""
PORTRAIT_MARGIN, PORTRAIT_SIDE = 1.3, 288
"""A described thing's ROI over its box, and the most pixels along it."""
MAP_CELLS = 96
NEARER = 0.7
"""No part of a thing is nearer than this share of its distance, or as much further off."""
SAME_BOX = 0.6
"""An outline must overlap a given box by this much, as intersection over union, to replace it."""


class Windows:
    """Regions are in pixels of the frame, and none reaches past `field`."""

    def __init__(self, prepared: PreparedFrame, field: Region, foreground: Map | None) -> None:
        """`foreground` covers the frame: 1 on what is new or near, -1 on the room, and else 0."""
        self._prepared, self.field = prepared, field
        self._relevance = None if foreground is None else _as_relevance(foreground)

    def scan(self, window: Region, patches: int) -> Steps[Scan]:
        window = Region.of(window.box)
        (found,) = yield [self._roi(window, patches)]
        return Scan.of(window, found)

    def close_looks(self, places: Mapping[Measurement, Region]) -> Steps[list[Scan]]:
        """One for each thing, around the box in which it is expected."""
        rois = [self._close_roi(thing, box) for thing, box in places.items()]
        answers = (yield rois) if rois else []
        pairs = zip(rois, answers, strict=True)
        return [Scan.of(Region.of(roi.box), found, is_close=True) for roi, found in pairs]

    def around(self, box: Region) -> Region:
        """The window for a close look at what is in the box."""
        least = WINDOWS.smallest_window * min(size_of(self._prepared.picture))
        side = np.clip(least, WINDOWS.close_margin * box.side, WINDOWS.wide_margin * box.side)
        return box.square_within(float(side), self.field).cut_to(self.field)

    def closer(self, things: Sequence[Measurement]) -> Steps[list[Measurement | None]]:
        """Looks again at each that was cut off or seen too small. None if it is not borne out."""
        places = {each: box for each in things if (box := self._closer_place(each))}
        again = dict(zip(places, (yield from self.close_looks(places)), strict=True))
        return [_best_at(each.box, again[each]) if each in again else each for each in things]

    def search(self) -> Steps[list[Measurement]]:
        """Everything in the field, the surest first. Small things get tiles of their own."""
        found = yield from self._tiled(self.field, WINDOWS.tile_levels)
        return sorted(found, key=lambda each: -each.score)

    def in_box(self, box: Region) -> Steps[Measurement]:
        """Someone has said that a thing fills this box. The detector only takes away the rest."""
        window = Region.of(self.around(box).box)
        shape = fitted(window.box[2:], MAP_CELLS)[::-1]
        cue = box.relative_to(window, shape).mask(shape) * np.uint8(255)
        roi = self._roi(window, WINDOWS.scan_patches).model_copy(update={"relevance": cue})
        (found,) = yield [roi]
        best = _best_at(box, Scan.of(window, found))
        if best and best.box.overlap(box) > SAME_BOX:
            return best
        inside = box.relative_to(window, found.people.shape).mask(found.people.shape)
        handless = inside & (found.people == 0)
        rest = handless if 2 * handless.sum() > inside.sum() else inside
        return Measurement(window, rest * np.uint8(255), found, score=1, shown=1)

    def portrait(self, thing: Measurement) -> Roi:
        """The ROI from which vision describes a thing."""
        side = max(PORTRAIT_MARGIN * thing.box.side, 2)
        square = Region.of(Region(thing.box.x, thing.box.y, side, side).box)
        size = _at_most(square, PORTRAIT_SIDE)
        relevance = thing.relevance_in(square, (MAP_CELLS, MAP_CELLS))
        depth, position = self._prepared.depth, self._prepared.position(thing.box)
        if not (depth and position):
            return Roi(box=square.box, size=size, relevance=relevance)
        fine = depth.detail(square, size, NEARER * position[2])
        relevance[resized(fine, size_of(relevance)) > position[2] / NEARER] = 0
        return Roi(box=square.box, size=size, relevance=relevance, depth=fine)

    def _close_roi(self, thing: Measurement, box: Region) -> Roi:
        depth, position = self._prepared.depth, self._prepared.position(box)
        if not (thing.found.by_depth and depth and position):
            return self._roi(Region.of(self.around(box).box), WINDOWS.close_patches)
        side = WINDOWS.arm_metres * depth.camera[0, 0] / self._prepared.scale / position[2]
        square = box.square_within(max(side, WINDOWS.wide_margin * box.side), self.field)
        window = Region.of(square.cut_to(self.field).box)
        roi = self._roi(window, WINDOWS.close_patches)
        return roi.model_copy(
            update={"depth": depth.detail(window, roi.size, NEARER * position[2])}
        )

    def _roi(self, window: Region, patches: int) -> Roi:
        stretch = window.side / min(window.width, window.height)
        on_maps, depth = window.scaled(self._prepared.scale), self._prepared.depth
        cells = on_maps.box[2:]
        return Roi(
            box=window.box,
            size=_at_most(window, round(PATCH_PIXELS * math.sqrt(patches * stretch))),
            patches=patches,
            depth=sample(depth.small, on_maps, cells, blend=False) if depth else None,
            relevance=None if self._relevance is None else sample(self._relevance, on_maps, cells),
        )

    def _closer_place(self, thing: Measurement) -> Region | None:
        cut_off, _ = thing.reaches(self.field)
        beyond = cut_off * (-1, -1, 1, 1) * WINDOWS.growth * thing.box.side
        left, top, right, bottom = (thing.box.edges + beyond).tolist()
        box = Region.of((left, top, right - left, bottom - top))
        if thing.found.by_depth:
            return None if thing.is_close else box
        is_closer = self.around(box).side <= WINDOWS.closer_share * thing.window.side
        return box if is_closer or cut_off.any() else None

    def _tiled(self, window: Region, levels: int) -> Steps[list[Measurement]]:
        area, usual = window.width * window.height, WINDOWS.photo_patches
        enough = math.ceil(area / WINDOWS.coarsest_patch**2)
        patches = enough if usual < enough <= WINDOWS.most_patches else usual
        scan = yield from self.scan(window, patches)
        found = [each for each in scan.things if each.score >= WINDOWS.least_listed_score]
        patch = math.sqrt(area / patches)
        large = [each for each in found if each.box.side >= WINDOWS.large_patches * patch]
        is_crowded = len(found) - len(large) >= WINDOWS.crowd and patch > WINDOWS.finest_patch
        if not levels or (patch <= WINDOWS.coarsest_patch and not is_crowded):
            return found
        shift = np.multiply((window.width, window.height), (1 - WINDOWS.tile_share) / 2)
        close: list[Measurement] = []
        for corner in product((-1, 1), repeat=2):
            tile = window.grown(WINDOWS.tile_share).moved(*(shift * corner).tolist())
            close += yield from self._tiled(tile, levels - 1)
        close = [each for each in close if not each.reaches(self.field)[0].any()]
        # A tile takes the print on a large thing for a thing, and sees small things better.
        sure = [each for each in large if each.score >= WINDOWS.least_whole_score]
        kept: list[Measurement] = []
        for each in (*sure, *sorted(close, key=lambda each: -each.score), *found):
            if all(each.covered(other) < WINDOWS.same_area for other in kept):
                kept.append(each)
        return kept


def _best_at(box: Region, scan: Scan) -> Measurement | None:
    best = max(scan.things, key=lambda each: each.score * each.box.overlap(box), default=None)
    return best if best and best.box.overlap(box) > 0 else None


def _at_most(region: Region, side: int) -> Size:
    size = region.box[2:]
    return fitted(size, min(side, max(size)))


def _as_relevance(foreground: Map) -> Map:
    return np.asarray(np.clip((foreground + 1) * UNKNOWN, 0, 255), np.uint8)
