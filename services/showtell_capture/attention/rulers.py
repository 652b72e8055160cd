"""Says what a pixel of a thing measures, where that can be known."""

import numpy as np

from showtell_capture.attention.measurement import Measurement
from showtell_capture.preprocessor import LEAST_MEASURED, PreparedFrame
from showtell_common.imaging.regions import Map, Region
from showtell_common.imaging.resampling import resized, size_of
from showtell_proto.sight import PLACE_CELLS, Place, Roi, Ruler

LEAST_VISIBLE = 0.3
"""The share of a cell that must show the surroundings for their colour to be known."""


class Rulers:
    """Gives the rulers for the things in one frame."""

    def __init__(
        self, prepared: PreparedFrame, field: Region, hidden: Map, station: str | None
    ) -> None:
        """`hidden` marks people and things on the maps. `station` is None for a file."""
        self._prepared, self._field, self._hidden, self._station = prepared, field, hidden, station

    def for_thing(
        self, thing: Measurement, portrait: Roi, is_free: bool, is_fixed: bool = False
    ) -> Ruler | None:
        """A thing `is_free` if nobody holds it, and `is_fixed` if the camera stands still too."""
        if any(edges.any() for edges in thing.reaches(self._field)):
            return None  # Only a part of it is seen.
        if metres := self._metres_per_pixel(portrait):
            return Ruler(pixel=metres)
        if not is_free:
            return None
        frame = self._prepared.frame
        place = Place(
            aspect=frame.width / frame.height,
            colours=self._colours_around(thing.box),
            row=thing.box.y / frame.height,
            is_fixed=is_fixed,
            station=self._station if is_fixed else None,
        )
        return Ruler(pixel=1 / frame.side, place=place)

    def _metres_per_pixel(self, portrait: Roi) -> float | None:
        depth = self._prepared.depth
        if depth is None or portrait.depth is None or portrait.relevance is None:
            return None
        metres = portrait.depth[resized(portrait.relevance, size_of(portrait.depth)) > 127]
        if np.count_nonzero(metres) <= LEAST_MEASURED * metres.size:
            return None
        return float(np.median(metres[metres > 0]) * self._prepared.scale / depth.camera[0, 0])

    def _colours_around(self, box: Region) -> str:
        smooth = self._prepared.smooth
        visible = ~(self._hidden | box.scaled(self._prepared.scale).mask(smooth.shape))
        colours = np.zeros((PLACE_CELLS**2, 3), np.uint8)
        for cell, (pixels, shows) in enumerate(zip(_cells(smooth), _cells(visible), strict=True)):
            if shows.mean() >= LEAST_VISIBLE:
                colours[cell] = np.median(pixels[shows], axis=0).round().clip(1, 255)
        return colours.tobytes().hex()


def _cells(picture: Map) -> list[Map]:
    rows = np.array_split(picture[::2, ::2], PLACE_CELLS)
    return [cell for row in rows for cell in np.array_split(row, PLACE_CELLS, axis=1)]
