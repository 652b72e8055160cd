"""Pictures of simulated things that lie on a table."""

import cv2
import numpy as np

from showtell_common.imaging.regions import Region
from tests import scenes


def overlap(first, second):
    return Region.of(first).overlap(Region.of(second))


def on_a_table(*placed, size=(640, 480)):
    """Each is a name, the object's left and top, and its length. Also gives their boxes."""
    picture, boxes = np.full((*size[::-1], 3), (150, 170, 185), np.uint8), []
    for name, left, top, length in placed:
        shot = scenes.shots(f"bench {name}", count=2)[1]
        zoom, area = length / max(shot.box[2:]), Region.of(shot.box).slices
        thing, mask = (
            cv2.resize(each[area], None, fx=zoom, fy=zoom)
            for each in (shot.image, shot.object_mask)
        )
        boxes.append((left, top, *mask.shape[::-1]))
        np.copyto(picture[Region.of(boxes[-1]).slices], thing, where=mask[..., None] > 127)
    return picture, boxes
