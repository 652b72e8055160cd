"""Compares a thing's pixels with a later frame's. All is at the size of the maps."""

import cv2
import numpy as np

from showtell_capture.parameters import TRACKING
from showtell_capture.preprocessor import PreparedFrame
from showtell_common.imaging.light import CHANGED, PEDESTAL, strongest
from showtell_common.imaging.regions import Map, Region

LEAST_SLOPE = 8.0
"""Grey levels per pixel that make an edge."""
LEAST_EDGES = 20
LEAST_VISIBLE = 0.3
MOST_GAIN = 2.0
"""The light may change by this factor. Without a limit, any thing would match a black mat."""
COLOUR_CELLS = (6, 6)
"""A thing's colours are compared in so few cells that a slight turn hardly shows."""


class Edges:
    """A thing's edges show the slightest movement, and a shadow or a finger hides few of them."""

    def __init__(self, smooth: Map, mask: Map, foreground: Map) -> None:
        if (mask & (foreground > 0)).sum() >= LEAST_EDGES:  # the room shows through a thin thing
            mask = mask & (foreground >= 0)
        grey = cv2.cvtColor(smooth, cv2.COLOR_BGR2GRAY)
        slope = cv2.magnitude(*(cv2.Sobel(grey, -1, *axis) for axis in ((1, 0), (0, 1)))) / 8
        edges = mask & (slope > LEAST_SLOPE)
        self._pixels = np.nonzero(edges if edges.sum() >= LEAST_EDGES else mask)
        self._colours = smooth[self._pixels] + PEDESTAL
        self._tolerance = np.clip(TRACKING.tremor * slope[self._pixels], CHANGED / 4, CHANGED)

    def are_in_place(self, smooth: Map, hidden: Map) -> bool | None:
        """None if too few can be seen."""
        visible = ~hidden[self._pixels]
        if visible.sum() <= LEAST_VISIBLE * visible.size:
            return None
        before, now = self._colours[visible], smooth[self._pixels][visible] + PEDESTAL
        gain = np.clip(np.median(now / before), 1 / MOST_GAIN, MOST_GAIN)
        residue = np.abs(now - before * gain).mean(axis=1)
        return bool((residue < self._tolerance[visible]).mean() > TRACKING.still_share)


def best_match(patch: Map, grey: Map, expected: Region) -> tuple[Region, float]:
    """The patch's place near the expected one and its correlation, or that place if it has none."""
    reach = 2 * max(0.6 * expected.side, 0.15 * max(grey.shape))
    around = Region(expected.x, expected.y, expected.width + reach, expected.height + reach)
    rows, columns = around.slices
    window = grey[rows, columns]
    if not patch.size or window.shape[0] < patch.shape[0] or window.shape[1] < patch.shape[1]:
        return expected, 0.0
    scores = cv2.matchTemplate(window, patch, cv2.TM_CCOEFF_NORMED)
    left, top, _, _ = expected.box
    down, right = np.ogrid[: scores.shape[0], : scores.shape[1]]
    down, right = down + rows.start - max(top, 0), right + columns.start - max(left, 0)
    merits = scores - 0.4 * np.hypot(down, right) / reach
    row, column = np.unravel_index(merits.argmax(), scores.shape)
    likeness = float(scores[row, column])
    if likeness < TRACKING.least_likeness:
        return expected, likeness
    return expected.moved(float(right[0, column]), float(down[row, 0])), likeness


def colour_step(before: PreparedFrame, now: PreparedFrame, place: Region) -> float:
    """Grey levels between what is at the place now and its best match in the frame before."""
    place = Region.of(place.box)  # so that both are rounded alike
    earlier, _ = best_match(now.grey[place.slices], before.grey, place)
    patches = before.smooth[earlier.slices], now.smooth[place.slices]
    if not all(each.size for each in patches):
        return 0
    old, new = (cv2.resize(each, COLOUR_CELLS, interpolation=cv2.INTER_AREA) for each in patches)
    return float(np.mean(strongest(cv2.absdiff(old, new))))
