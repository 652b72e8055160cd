"""Frames through the loop and vision, as the file commands do it."""

from showtell.runtime.pipeline import Watcher
from showtell_common.config.stations import StationSettings
from showtell_common.footage.stepping import view_of
from showtell_common.media.frame import Frame


def watcher_of(vision, calibration=None):
    return Watcher(StationSettings(), calibration, vision)


def views_of(vision, frames, calibration=None, teaching=False):
    seen = watcher_of(vision, calibration).seen(frames, "test", teaching, thorough=True)
    return [each.view for each in seen]


def figures_of(vision, frames, calibration=None):
    return [view.detection for view in views_of(vision, frames, calibration) if view.detection]


def photo_view(vision, picture, mode="photo"):
    return view_of(Frame(picture, 0), watcher_of(vision).loop(mode), vision)
