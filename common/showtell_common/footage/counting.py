"""Lists each thing of a picture or a video once, although it may be detected or tracked twice."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import cv2
import numpy as np

from showtell_common.footage.panning import Panning
from showtell_common.footage.timeline import ROUNDING
from showtell_common.imaging.regions import Map, Region
from showtell_proto.base import Box, Image
from showtell_proto.percepts import Span
from showtell_proto.sight import MAX_TRACKS, Detection, View
from showtell_proto.work import Found

PART_SHARE = 0.8
"""With this share inside a thing of the same name, it is a part of that thing. Raise it for more
doubles, and fewer things lost in a heap."""
REACH = 0.75
"""A track that begins within so many of its lengths from where another ended, continues that one.
Raise it for fewer doubles, and more neighbours that are taken for one."""
SAME_BOX = 0.5
"""A box that overlaps an earlier one by less has left that place."""
STAY_SECONDS, STAY_SHARE = 0.5, 1 / 3
"""A thing belongs where it stayed this long, and for this share of its track. Lower the share, and
things that follow each other on a slow belt are taken for one."""
REMEMBERED = 200
"""So many things of a name, and tracks of a thing, are compared. It bounds a long video's work."""


def without_parts(found: Sequence[Found]) -> list[Found]:
    """The detector may list a large thing and also a part of it, and both get its name."""
    kept: list[Found] = []
    for each in sorted(found, key=lambda each: -cv2.contourArea(_hull(each))):
        alike = (other for other in kept if each.name and other.name == each.name)
        if not any(_are_nested(_hull(each), _hull(other)) for other in alike):
            kept.append(each)
    return kept


class _Places:
    """Where a track stayed longest and ended, in the frame or in the scene."""

    def __init__(self, first: Region, time: float) -> None:
        self.last = self._present = self._longest = first
        self._began = self._arrived = self._time = time
        self._stayed = 0.0

    def add(self, box: Region, time: float) -> None:
        self.last, self._time = box, time
        if self._present.overlap(box) < SAME_BOX:
            self._present, self._arrived = box, time
        elif time - self._arrived > self._stayed:
            self._longest, self._stayed = self._present, time - self._arrived

    @property
    def home(self) -> Region | None:
        """A track that is being lost often slips off its thing, so its end may say little."""
        least = max(STAY_SECONDS, STAY_SHARE * (self._time - self._began))
        return self._longest if self._stayed >= least else None


class _Description(NamedTuple):
    """Where a track was when vision described it."""

    time: float
    own_box: Box
    """In the user's own pixels."""
    in_frame: Region
    in_scene: Region
    is_nested: dict[int, bool]
    """For each other track of that frame: whether one of the two lay in the other."""


@dataclass
class _Path:
    """What is kept of one track, which may have gone on from one thing to another."""

    id: int
    in_frame: _Places
    in_scene: _Places
    descriptions: list[_Description] = field(default_factory=list)

    def during(self, start: float, end: float) -> list[_Description]:
        first, after = (
            bisect_left(self.descriptions, time, key=lambda each: each.time)
            for time in (start - ROUNDING, end + ROUNDING)
        )
        return self.descriptions[first:after]

    def first_in(self, span: Span) -> _Description:
        return (self.during(span.start, span.end) or self.descriptions)[0]

    def distance_to(self, later: _Description) -> float:
        """In lengths of the thing. Whoever walks past a fixed camera may look like a pan."""
        places = filter(None, (self.in_scene.last, self.in_scene.home))
        distance = min(_distance(each, later.in_scene) for each in places)
        is_home = (home := self.in_frame.home) and home.overlap(later.in_frame) >= SAME_BOX
        return min(distance, REACH / 2) if is_home else distance


class Paths:
    """A thing gets a new track when it was hidden, or when the camera has looked away."""

    def __init__(self) -> None:
        self._panning = Panning()
        self._paths: dict[int, _Path] = {}
        self._shapes: dict[int, Map] = {}
        """The convex hull of each present track, about the centre of its box."""
        self.was_crowded = False
        """A frame had as many tracks as there can be."""

    def add(self, picture: Image, view: View, scale: float) -> None:
        """`scale` is how many of the user's own pixels make one of the picture's."""
        self._panning.see(picture)
        self.was_crowded |= len(view.tracks) >= MAX_TRACKS
        time, shapes, hulls = view.header.time, {}, {}
        for track in view.tracks:
            box = Region.of(track.box)
            centre = np.array([box.x, box.y], np.float32)
            if track.detection:
                self._shapes[track.id] = _hull(track.detection) - centre
            if (shape := self._shapes.get(track.id)) is not None:
                shapes[track.id], hulls[track.id] = shape, shape + centre
        self._shapes = shapes
        for track in view.tracks:
            box = Region.of(track.box)
            in_scene = self._panning.in_scene(box)
            new = _Path(track.id, _Places(box, time), _Places(in_scene, time))
            path = self._paths.setdefault(track.id, new)
            path.in_frame.add(box, time)
            path.in_scene.add(in_scene, time)
            if track.detection:
                own_box = Region.of(track.detection.box).scaled(scale).box
                others = hulls.keys() - {track.id}
                nested = {each: _are_nested(hulls[track.id], hulls[each]) for each in others}
                path.descriptions.append(_Description(time, own_box, box, in_scene, nested))

    def things(self, spans: Sequence[Span], objects: Mapping[str, int], end: float) -> list[Found]:
        """`spans` are in the order of their starts, and `objects` gives each name's id."""
        by_name: dict[str | None, list[list[Span]]] = defaultdict(list)
        for span in spans:
            recent = by_name[span.name][-REMEMBERED:]
            distances = [self._distance_to(each, span) for each in recent]
            if min(distances, default=math.inf) < REACH:
                recent[int(np.argmin(distances))].append(span)
            else:
                by_name[span.name].append([span])
        things = sorted(chain(*by_name.values()), key=lambda thing: thing[0].start)
        return [self._found(thing, objects, round(end, 2)) for thing in things]

    def _distance_to(self, thing: Sequence[Span], span: Span) -> float:
        """What was seen beside any track of the thing is another thing."""
        distances = [self._distance_between(each, span) for each in thing[-REMEMBERED:]]
        return math.inf if math.inf in distances else min(distances)

    def _distance_between(self, earlier: Span, later: Span) -> float:
        old, new = self._path_of(earlier), self._path_of(later)
        nested = [
            each.is_nested[other.id]
            for one, other in ((old, new), (new, old))
            for each in one.during(later.start, min(earlier.end, later.end))
            if other.id in each.is_nested
        ]
        if nested or old is new:
            return 0 if 2 * sum(nested) >= len(nested) else math.inf
        return old.distance_to(new.first_in(later))

    def _path_of(self, span: Span) -> _Path:
        return self._paths[int(span.track.split("-")[0])]

    def _found(self, thing: Sequence[Span], objects: Mapping[str, int], end: float) -> Found:
        surest = max(thing, key=lambda each: each.confidence)
        return Found(
            **surest.model_dump(include={"name", "confidence", "candidates"}),
            object=objects.get(surest.name or ""),
            box=self._path_of(thing[0]).first_in(thing[0]).own_box,
            start=min(thing[0].start, end),
            end=min(max(each.end for each in thing), end),
        )


def _hull(thing: Found | Detection) -> Map:
    """Boxes would not do: those of two pens that lie side by side at a slant are almost one."""
    points = np.array(thing.outline or [thing.box[:2]], np.float32)
    return cv2.convexHull(points).reshape(-1, 2)


def _are_nested(one: Map, other: Map) -> bool:
    smaller = min(cv2.contourArea(one), cv2.contourArea(other))
    return smaller > 0 and cv2.intersectConvexConvex(one, other)[0] >= PART_SHARE * smaller


def _distance(one: Region, other: Region) -> float:
    return math.hypot(one.x - other.x, one.y - other.y) / max(one.side, other.side)
