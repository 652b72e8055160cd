"""Drives one frame through the loop: its ROIs go to vision until its view is complete."""

from collections.abc import Sequence
from typing import Protocol

import cv2
import numpy as np

from showtell_common.imaging.codecs import encode_jpeg
from showtell_common.imaging.regions import Region
from showtell_common.imaging.resampling import cut
from showtell_common.media.frame import Frame
from showtell_proto.base import Image, Point
from showtell_proto.media import Tracked
from showtell_proto.sight import Detection, Feedback, Instances, ObjectSize, Roi, Ruler, Track, View

Step = list[Roi] | Tracked
"""ROIs for the detector, or the frame's result."""
ROI_QUALITY = 95


class Stepper(Protocol):
    """Capture's loop, in this process or across the bus."""

    @property
    def picture(self) -> Image: ...

    def look(self, frame: Frame, feedback: Feedback | None = None) -> Step: ...

    def take(self, found: list[Instances]) -> Step: ...


class Workers(Protocol):
    """Vision, in this process or across the bus."""

    def detect(self, rois: Sequence[Roi]) -> list[Instances]: ...

    def describe(self, rois: Sequence[Roi]) -> list[Detection | None]: ...


def view_of(
    frame: Frame, loop: Stepper, workers: Workers, feedback: Feedback | None = None
) -> View:
    return described(tracked(frame, loop, workers, feedback), workers)


def tracked(frame: Frame, loop: Stepper, workers: Workers, feedback: Feedback | None) -> Tracked:
    """The loop's next frame need not wait until this one is described."""
    step = with_pictures(loop.look(frame, feedback), loop.picture)
    while not isinstance(step, Tracked):
        step = with_pictures(loop.take(workers.detect(step)), loop.picture)
    return step


def described(step: Tracked, workers: Workers) -> View:
    return completed(step, workers.describe(step.rois))


def completed(step: Tracked, detections: Sequence[Detection | None]) -> View:
    frame = Region.of((0, 0, *step.view.header.frame_size))
    pairs = zip(step.tracks, detections, strict=True)
    made = {track: found and _within(found, frame) for track, found in pairs}
    for track, ruler in zip(step.tracks, step.rulers, strict=False):
        if ruler and (found := made[track]):
            made[track] = found.model_copy(update={"size": _size(found.outline, ruler)})
    tracks = [each.model_copy(update={"detection": made.get(each.id)}) for each in step.view.tracks]
    return step.view.model_copy(update={"tracks": tracks})


def _within(found: Detection, frame: Region) -> Detection:
    """A described ROI may reach past the frame's edge, and the mask with it."""
    width, height = frame.box[2:]
    outline = [(min(max(x, 0), width), min(max(y, 0), height)) for x, y in found.outline]
    box = Region.of(found.box).intersection(frame).box
    return found.model_copy(update={"box": box, "outline": outline})


def _size(outline: Sequence[Point], ruler: Ruler) -> ObjectSize | None:
    """Vision's outline is measured, since it is much finer than the detector's mask."""
    hull = cv2.convexHull(np.array(outline, np.float32)) if outline else None
    if hull is None or not (area := cv2.contourArea(hull)):
        return None
    length = 2 * cv2.minEnclosingCircle(hull)[1]
    return ObjectSize(
        length=length * ruler.pixel, root_area=area**0.5 * ruler.pixel, place=ruler.place
    )


def with_pictures(step: Step, picture: Image) -> Step:
    def filled(roi: Roi) -> Roi:
        jpeg = roi.picture or encode_jpeg(cut(picture, roi.box, roi.size), ROI_QUALITY)
        return roi.model_copy(update={"picture": jpeg})

    if isinstance(step, Tracked):
        return step.model_copy(update={"rois": [filled(roi) for roi in step.rois]})
    return [filled(roi) for roi in step]


def carried(earlier: Track, now: Track) -> Detection:
    """The earlier detection, with its box and outline moved and stretched as the track has."""
    assert earlier.detection is not None
    (left, top, width, height), (x, y, across, down) = earlier.box, now.box

    def moved(point: Point) -> Point:
        right, below = (point[0] - left) * across / width, (point[1] - top) * down / height
        return round(x + right), round(y + below)

    box = earlier.detection.box
    first, last = moved(box[:2]), moved((box[0] + box[2], box[1] + box[3]))
    place = {
        "box": (*first, max(last[0] - first[0], 1), max(last[1] - first[1], 1)),
        "outline": [*map(moved, earlier.detection.outline)],
    }
    return earlier.detection.model_copy(update=place)


def enlarged(view: View, scale: float) -> View:
    """Its detections in pixels of the user's own picture, which reading has shrunk."""

    def larger(track: Track) -> Track:
        if (found := track.detection) is None:
            return track
        place = {
            "box": tuple(round(value * scale) for value in found.box),
            "outline": [(round(x * scale), round(y * scale)) for x, y in found.outline],
        }
        return track.model_copy(update={"detection": found.model_copy(update=place)})

    return view if scale == 1 else view.model_copy(update={"tracks": [*map(larger, view.tracks)]})
