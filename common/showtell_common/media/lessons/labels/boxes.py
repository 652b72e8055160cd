"""Where a label's box lies in the upright picture.

A phone stores a photo as its sensor saw it, with an EXIF tag that says how to turn it. Some tools
draw boxes before that turn and some after it, and most formats do not say which.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

import PIL.Image
from PIL.ExifTags import Base

from showtell_common.errors import ShowtellError
from showtell_common.media.file import File
from showtell_common.media.lessons.labels.data_set import SHARES, Corners, DataSet, Label, Size
from showtell_common.media.lessons.labels.matching import Located, Reference
from showtell_common.media.pictures import open_picture
from showtell_common.media.size import MAX_PHOTO_PIXELS, kept_size

SMALLEST_BOX = 8
"""Pixels along the shorter side."""
SHAPE_TOLERANCE = 0.02
"""The share by which a picture's proportions may differ from those that its labels state."""
SLACK = 0.05
"""The share by which a box may overhang its picture, or differ from one that counts as equal."""
UNSETTLED = (
    "the photo has an EXIF tag that turns it, and the labels do not say whether the boxes were "
    "drawn before or after that turn. In a copy of the set, run ImageMagick's "
    "`mogrify -auto-orient *.jpg` if the labelling tool showed the photos upright, or "
    "`mogrify -orient TopLeft *.jpg` if it did not"
)


class Matched(NamedTuple):
    picture: Located
    about: Reference
    label: Label


class _Sign(Enum):
    UPRIGHT = auto()
    STORED = auto()
    OVERHANG = auto()
    """A box fits only the upright picture, so the tool's sizes say nothing about its boxes."""


@dataclass(frozen=True)
class _Header:
    stored: Size
    orientation: int
    kept: float
    """The factor by which reading shrinks it."""

    @property
    def upright(self) -> Size:
        return self.stored[::-1] if self.orientation >= 5 else self.stored

    def turned(self, box: Corners) -> Corners:
        """From shares of the stored picture to shares of the upright one."""
        points = [box[:2], box[2:]]
        if self.orientation >= 5:
            points = [(y, x) for x, y in points]
        if self.orientation in (2, 3, 6, 7):
            points = [(1 - x, y) for x, y in points]
        if self.orientation in (3, 4, 7, 8):
            points = [(x, 1 - y) for x, y in points]
        return Corners.around(points)


def place_boxes(data_set: DataSet, labels: list[Matched]) -> list[tuple[Matched, Corners | None]]:
    """Those that can be taught, each with its box in shares of the upright picture."""

    @cache
    def header_of(file: File) -> _Header | None:
        try:
            return _read_header(file)
        except ShowtellError as error:
            data_set.faults.append(str(error))
            return None

    readable = [(each, header) for each in labels if (header := header_of(each.picture.file))]
    # The label files of one folder come from one tool, so some of its photos can speak for all.
    signs = defaultdict(set)
    for each, header in readable:
        signs[each.about.source.above].add(_sign(each.label, header))
    placed: list[tuple[Matched, Corners | None]] = []
    for each, header in readable:
        try:
            placed.append((each, _box(each.label, header, signs[each.about.source.above])))
        except ShowtellError as why:
            data_set.pass_over(f"{each.label.name} in {each.picture.file.shown}", str(why))
    return placed


def _read_header(file: File) -> _Header:
    with file.open() as content, open_picture(content, file.shown) as opened:
        # PNG's own method would decode the picture. A TIFF is turned by all that read it.
        tag = PIL.Image.Image.getexif(opened).get(Base.Orientation, 1)
        orientation = tag if tag in range(2, 9) and opened.format != "TIFF" else 1
        kept = max(kept_size(*opened.size, file.shown, MAX_PHOTO_PIXELS)) / max(opened.size)
        return _Header(opened.size, int(orientation), kept)


def _sign(label: Label, header: _Header) -> _Sign | None:
    """What a label's size or reach says about the turn. Only a quarter turn changes them."""
    if not label.corners or label.size == SHARES or _has_shape(header.stored, header.upright):
        return None
    if label.size and _has_shape(label.size, header.upright):
        return _Sign.UPRIGHT
    if label.size and not _has_shape(label.size, header.stored):
        return None
    size = label.size or header.stored
    before, after = (max(label.corners.within(each)) < 1 + SLACK for each in (size, size[::-1]))
    if after and not before:
        return _Sign.OVERHANG
    return _Sign.STORED if label.size or (before and not after) else None


def _box(label: Label, header: _Header, signs: set[_Sign | None]) -> Corners | None:
    if label.corners is None:
        return None
    size = label.size
    if size and size != SHARES and not _has_shape(size, header.upright, header.stored):
        raise ShowtellError("the picture was turned or cut after it was labelled")

    def shaped_as(shape: Size) -> Size:
        return shape if not size else size if _has_shape(size, shape) else size[::-1]

    box = label.corners.within(shaped_as(header.upright))
    if header.orientation != 1 and not label.is_upright and _Sign.OVERHANG not in signs:
        other = header.turned(label.corners.within(shaped_as(header.stored)))
        own = _sign(label, header)
        told = {own} if own else signs - {None}
        if told == {_Sign.STORED}:
            box = other
        elif told != {_Sign.UPRIGHT} and not _are_alike(box, other):
            raise ShowtellError(UNSETTLED)
    box = Corners(*(min(max(edge, 0.0), 1.0) for edge in box))
    width, height = header.upright
    shorter = min((box.right - box.left) * width, (box.bottom - box.top) * height)
    if round(shorter * header.kept) < SMALLEST_BOX:
        raise ShowtellError("the box is too small, or lies outside the picture")
    return box


def _has_shape(size: Size, *shapes: Size) -> bool:
    return any(
        math.isclose(size[0] / size[1], width / height, rel_tol=SHAPE_TOLERANCE)
        for width, height in shapes
    )


def _are_alike(box: Corners, other: Corners) -> bool:
    sides = (box.right - box.left, box.bottom - box.top) * 2
    return all(abs(a - b) <= SLACK * side for a, b, side in zip(box, other, sides, strict=True))
