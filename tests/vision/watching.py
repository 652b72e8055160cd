"""Frames through the loop and vision, as the file commands do it."""

import cv2
import numpy as np

from showtell.runtime.pipeline import Watcher
from showtell_common.config.stations import StationSettings
from showtell_common.footage.stepping import view_of
from showtell_common.imaging.regions import Region
from showtell_common.media.frame import Frame
from tests import scenes


def watcher_of(vision, calibration=None):
    return Watcher(StationSettings(), calibration, vision)


def views_of(vision, frames, calibration=None, teaching=False):
    seen = watcher_of(vision, calibration).seen(frames, "test", teaching, thorough=True)
    return [each.view for each in seen]


def figures_of(vision, frames, calibration=None):
    return [view.detection for view in views_of(vision, frames, calibration) if view.detection]


def photo_view(vision, picture, mode="photo"):
    return view_of(Frame(picture, 0), watcher_of(vision).loop(mode), vision)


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
