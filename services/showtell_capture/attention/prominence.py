"""Which of several things is the one that is shown."""

import math

from showtell_capture.attention.measurement import Measurement
from showtell_capture.parameters import HOLDING
from showtell_common.imaging.regions import Region


def plausibility(thing: Measurement, field: Region) -> float:
    """From 0 to 1. Most of what is falsely taken for shown is small, or far from the middle."""
    size = min(thing.box.side / min(field.width, field.height) / HOLDING.usual_size, 1)
    return size**2 * (1 + _centrality(thing.box, field)) / 2


def prominence(thing: Measurement, evidence: float, field: Region) -> float:
    """The sure, large and central come first, and what the frame cuts off comes last."""
    length, edges = math.sqrt(thing.box.side / field.side), thing.reaches(field)[1].sum()
    return float(evidence**2 * length * _centrality(thing.box, field) * HOLDING.edge_weight**edges)


def _centrality(box: Region, field: Region) -> float:
    off_centre = math.hypot((box.x - field.x) / field.width, (box.y - field.y) / field.height)
    return math.exp(-((off_centre / HOLDING.centre_spread) ** 2) / 2)
