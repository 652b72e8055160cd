"""Which files and frames are searched, and what their pictures are called."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain, count
from pathlib import Path

import cv2
import numpy as np

from showtell.labelling.picture import NOTICE
from showtell_common.errors import ShowtellError
from showtell_common.imaging.light import CHANGED
from showtell_common.imaging.resampling import resized
from showtell_common.language.names import name_key
from showtell_common.media.folders import pictures_in, showings_of
from showtell_common.media.frame import Frame
from showtell_common.media.showings import OnBroken
from showtell_proto.base import Image

MOST_FILES = 10_000
MOST_FRAMES = 1000
"""Of one video. A longer one is sampled more thinly."""
THUMBNAIL = (64, 64)
"""Pictures are compared at this size. If it is larger, a smaller change makes a new picture."""
REMEMBERED = 1000
"""A picture is compared with so many before it."""
STEM_BYTES = 230
"""File systems allow 255, and a frame's number and a suffix are added."""
MARKED = ("review.html", "data.yaml", "train/_annotations.coco.json")
"""The files of a data set that have the notice near their beginning."""


def files_in(paths: Iterable[Path], on_broken: OnBroken, tell: Callable[[str], None]) -> list[Path]:
    """A folder stands for its photos and videos, however deep, but not for earlier data sets.

    Their frames would count as photos, and so be split between training and validation.
    """

    @cache
    def is_passed_over(entry: Path, top: Path) -> bool:
        if entry == top:
            return False
        if is_passed_over(entry.parent, top):
            return True
        if is_own := _is_data_set(entry):
            tell(f"{entry}: passed over, since it is a data set that showtell made")
        return is_own

    files = []
    for path in paths:
        try:
            showings = [each for each in showings_of(path) if not is_passed_over(each, path)]
            found = [file for showing in showings for file in _files_of(showing)]
            if not found:
                raise ShowtellError(f"{path} holds no picture or video.")
            files += found
        except ShowtellError as error:
            on_broken(error)
    if len(files := list(dict.fromkeys(files))) > MOST_FILES:
        raise ShowtellError(f"These are {len(files)} files, and the limit is {MOST_FILES}.")
    return files


def _is_data_set(folder: Path) -> bool:
    for name in MARKED:
        with suppress(OSError), (folder / name).open("rb") as file:
            if NOTICE.encode() in file.read(4096):
                return True
    return False


def _files_of(showing: Path) -> list[Path]:
    return pictures_in(showing) if os.path.isdir(showing) else [showing]  # noqa: PTH112 (long names)


def sampled(frames: Iterable[Frame], every: float) -> Iterator[tuple[int, Frame]]:
    """One frame in each span of so many seconds, with its number."""
    due = -math.inf
    for number, frame in enumerate(frames):
        if frame.time >= due:
            due = frame.time + max(every, (frame.length or 0) / MOST_FRAMES) - 1e-3
            yield number, frame


class Duplicates:
    """Tells pictures in which nothing has moved by more than a thumbnail's pixel."""

    def __init__(self) -> None:
        self._seen = deque[tuple[Image, Image, Image]](maxlen=REMEMBERED)
        """Thumbnails, with the lowest and highest values that count as no change."""

    def is_new(self, image: Image) -> bool:
        small, near = cv2.blur(resized(image, THUMBNAIL), (2, 2)), np.ones((3, 3), np.uint8)
        low = (cv2.erode(small, near) - CHANGED).clip(0).astype(np.uint8)
        high = (cv2.dilate(small, near) + CHANGED).clip(0, 255).astype(np.uint8)
        for other, least, most in self._seen:
            if cv2.inRange(small, least, most).all() and cv2.inRange(other, low, high).all():
                return False
        self._seen.appendleft((small, low, high))
        return True


class Stems:
    """Gives each picture a name of its own, also on a disk that ignores case."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._reserved = {_key(_stem(file)) for file in files}
        self._given: set[str] = set()

    def give(self, file: Path, frame: int | None) -> str:
        """A photo keeps its stem, unless an earlier photo has it. A frame adds its number."""
        own = _stem(file)
        wanted = own if frame is None else f"{own}_{frame:06d}"
        for stem in chain([wanted], (f"{wanted}-{number}" for number in count(2))):
            if _key(stem) not in self._given and (stem == own or _key(stem) not in self._reserved):
                break
        self._given.add(_key(stem))
        return stem


def as_text(file_name: str) -> str:
    """Bytes of a file's name that are not UTF-8 become underscores."""
    return "".join("_" if "\ud800" <= letter <= "\udfff" else letter for letter in file_name)


def _stem(file: Path) -> str:
    """Trainers pass over a file that begins with a dot."""
    return as_text(file.stem).encode()[:STEM_BYTES].decode(errors="ignore").lstrip(".") or "_"


def _key(stem: str) -> str:
    return name_key(stem).replace(" ", "_")  # Labelling tools replace spaces.
