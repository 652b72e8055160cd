"""Why a picture is set aside. A taught object without a label would be trained as background."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, pairwise

import cv2
import numpy as np

from showtell.labelling.picture import Picture
from showtell_common.imaging.regions import Region
from showtell_proto.work import Found

SHARED = 0.5
"""A thing is part of another if more than this share of it lies within that one."""
SAME_PLACE = 0.5
"""Boxes in successive frames are of one thing from this intersection over union on."""
GAP_FRAMES = 3
"""An object is taken as missed if it has a label within so many frames on both sides."""
NOTHING = "No taught object was found."


def doubt_about(picture: Picture, sure: float, doubt: float) -> str | None:
    """What speaks against a picture by itself."""
    labels = picture.labels
    for label in labels:
        if label.confidence < sure:
            return f"“{label.name}” is only {label.confidence:.0%} sure."
    for thing in _unnamed(picture):
        if thing.candidates:
            return f"A thing may be “{'” or “'.join(thing.candidates)}”."
        if thing.confidence > doubt:
            return f"A thing without a name may be a taught object ({thing.confidence:.0%})."
    for one, other in combinations(labels, 2):
        if _is_part(one, other) or _is_part(other, one):
            return f"“{one.name}” overlaps another label, so one thing may have two."
    return None


def doubt_gaps(frames: Sequence[Picture]) -> None:
    """Sets aside each frame of a video that lacks a label which the frames around it have."""
    counts = [Counter(each.names) for each in frames]
    for place, frame in enumerate(frames):
        before, after = Counter[str](), Counter[str]()
        for each in counts[max(place - GAP_FRAMES, 0) : place]:
            before |= each
        for each in counts[place + 1 : place + 1 + GAP_FRAMES]:
            after |= each
        for name in (before & after) - counts[place]:
            frame.doubt = frame.doubt or f"“{name}” is missing here, but not before and after."
    for order in (frames, frames[::-1]):
        _follow(order)


def _follow(frames: Sequence[Picture]) -> None:
    """An object loses its name when it is turned to a side that was not taught."""
    lost: list[Found] = []
    for earlier, frame in pairwise(frames):
        known, lost = [*earlier.labels, *lost], []
        for thing in _unnamed(frame):
            box = Region.of(thing.box)
            if same := next((e for e in known if box.overlap(Region.of(e.box)) > SAME_PLACE), None):
                lost.append(thing.model_copy(update={"name": same.name}))
                frame.doubt = frame.doubt or f"A thing without a name is where “{same.name}” was."


def _unnamed(picture: Picture) -> list[Found]:
    """Without the parts of labelled things, such as the print on a box."""
    unnamed = (each for each in picture.things if not each.name)
    return [e for e in unnamed if not any(_is_part(e, label) for label in picture.labels)]


def _is_part(thing: Found, whole: Found) -> bool:
    own, other = (cv2.convexHull(np.array(each.outline, np.float32)) for each in (thing, whole))
    return bool(cv2.intersectConvexConvex(own, other)[0] > SHARED * cv2.contourArea(own))
