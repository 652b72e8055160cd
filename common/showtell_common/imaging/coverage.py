"""The coarse map of people that a view carries."""

import cv2
import numpy as np

from showtell_common.imaging.regions import Map, Region
from showtell_proto.sight import PEOPLE_CELLS, View

_SHAPE = PEOPLE_CELLS, PEOPLE_CELLS


def packed(people: Map) -> bytes:
    """Takes a mask that covers the frame."""
    if not people.any():
        return b""
    cells = cv2.resize(people.astype(np.float32), _SHAPE, interpolation=cv2.INTER_AREA)
    return np.packbits(cells > 0.25).tobytes()


def share_of_people(view: View, place: Region) -> float:
    if not view.coverage.people:
        return 0
    cells = np.unpackbits(np.frombuffer(view.coverage.people, np.uint8), count=PEOPLE_CELLS**2)
    frame = Region.of((0, 0, *view.header.frame_size))
    inside = cells.reshape(_SHAPE)[place.relative_to(frame, _SHAPE).slices]
    return float(inside.mean()) if inside.size else 0
