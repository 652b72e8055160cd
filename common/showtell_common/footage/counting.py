"""Lists each thing of a picture or a video once, although it may be detected or tracked twice."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

import cv2
import numpy as np

from showtell_common.footage.panning import Panning
from showtell_common.imaging.regions import Map, Region
from showtell_proto.base import Box, Image
from showtell_proto.percepts import Span
from showtell_proto.sight import MAX_TRACKS, Detection, Track, View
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
    """Where a track began, stayed longest and ended, in the frame or in the scene."""

    def __init__(self, first: Region, time: float) -> None:
        self.first = self.last = self._present = self._longest = first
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


@dataclass
class _Path:
    """What is kept of one track."""

    id: int
    box: Box
    """That of its first detection, in the user's own pixels."""
    in_frame: _Places
    in_scene: _Places
    nested: set[int] = field(default_factory=set)
    """The tracks that were seen to lie in it, or it in them."""
    apart: set[int] = field(default_factory=set)
    """The tracks that were seen beside it, and so are other things."""

    def distance_from(self, earlier: "_Path") -> float:
        """In lengths of the thing. Whoever walks past a fixed camera may look like a pan."""
        if earlier.id == self.id or earlier.id in self.nested:
            return 0
        places = filter(None, (earlier.in_scene.last, earlier.in_scene.home))
        distance = min(_distance(each, self.in_scene.first) for each in places)
        home = earlier.in_frame.home
        is_home = home and home.overlap(self.in_frame.first) >= SAME_BOX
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
        shapes, hulls = {}, {}
        for track in view.tracks:
            self._follow(track, view.header.time, scale)
            box = Region.of(track.box)
            centre = np.array([box.x, box.y], np.float32)
            if track.detection:
                self._shapes[track.id] = _hull(track.detection) - centre
            if (shape := self._shapes.get(track.id)) is not None:
                shapes[track.id], hulls[track.id] = shape, shape + centre
        self._shapes = shapes
        for described in (self._paths[each.id] for each in view.tracks if each.detection):
            for other in (self._paths[number] for number in hulls if number != described.id):
                is_nested = _are_nested(hulls[described.id], hulls[other.id])
                (described.nested if is_nested else described.apart).add(other.id)
                (other.nested if is_nested else other.apart).add(described.id)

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

    def _follow(self, track: Track, time: float, scale: float) -> None:
        box = Region.of(track.box)
        in_scene = self._panning.in_scene(box)
        if path := self._paths.get(track.id):
            path.in_frame.add(box, time)
            path.in_scene.add(in_scene, time)
        elif track.detection:
            own = Region.of(track.detection.box).scaled(scale).box
            places = _Places(box, time), _Places(in_scene, time)
            self._paths[track.id] = _Path(track.id, own, *places)

    def _distance_to(self, thing: Sequence[Span], span: Span) -> float:
        path, earlier = self._path_of(span), [self._path_of(each) for each in thing[-REMEMBERED:]]
        if any(each.id in path.apart for each in earlier):
            return math.inf
        return min(map(path.distance_from, earlier))

    def _path_of(self, span: Span) -> _Path:
        return self._paths[int(span.track.split("-")[0])]

    def _found(self, thing: Sequence[Span], objects: Mapping[str, int], end: float) -> Found:
        surest = max(thing, key=lambda each: each.confidence)
        return Found(
            **surest.model_dump(include={"name", "confidence", "candidates"}),
            object=objects.get(surest.name or ""),
            box=self._path_of(thing[0]).box,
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
