"""Which of several things is the one that is shown."""

import math

from showtell_capture.attention.measurement import Measurement
from showtell_capture.parameters import HOLDING
from showtell_common.imaging.regions import Region


def size_factor(thing: Measurement, field: Region) -> float:
    """From 0 to 1. Most false things are small."""
    return min(thing.box.side / min(field.width, field.height) / HOLDING.usual_size, 1) ** 2


def prominence(thing: Measurement, evidence: float, field: Region) -> float:
    """The sure, large and central come first, and what the frame cuts off comes last."""
    box = thing.box
    off_centre = math.hypot((box.x - field.x) / field.width, (box.y - field.y) / field.height)
    central = math.exp(-((off_centre / HOLDING.centre_spread) ** 2) / 2)
    length = math.sqrt(box.side / field.side)
    return float(evidence**2 * length * central * 0.7 ** thing.reaches(field)[1].sum())
