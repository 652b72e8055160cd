"""The peripersonal range: with depth, only what is within reach is attended to."""

import numpy as np

from showtell_capture import hints
from showtell_capture.parameters import HOLDING
from showtell_capture.preprocessor import PreparedFrame
from showtell_common.config.stations import StationSettings
from showtell_common.imaging.masks import opened
from showtell_common.imaging.regions import Map, Region

LEAST_SHARE = 0.004
"""Of the frame. Less in range is taken for the noise of stereo matching."""


def within_range(foreground: Map, prepared: PreparedFrame, station: StationSettings) -> Map:
    """While something is held out, all that is beyond the range is room."""
    if prepared.depth is None:
        return foreground
    metres = prepared.depth.small
    is_near = (metres > 0) & (metres <= station.far) & (foreground >= 0)
    if opened(is_near, 3).mean() < LEAST_SHARE:
        return foreground
    return np.where(metres > station.far, np.float32(-1), foreground)


def objection_to(box: Region, prepared: PreparedFrame, station: StationSettings) -> str | None:
    """Why a thing is too small or out of range. One whose depth is not measured is in range."""
    if box.side < HOLDING.least_side:
        return hints.TOO_SMALL
    if (position := prepared.position(box)) is None or station.near <= position[2] <= station.far:
        return None
    return hints.TOO_FAR if position[2] > station.far else hints.TOO_NEAR
