"""What the formats of labelled data sets have in common."""

import csv
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from showtell_common.errors import ShowtellError
from showtell_common.media.file import File, first_fault, unreadable
from showtell_common.media.lessons.labels.matching import Located, Pictures, Reference
from showtell_common.media.lessons.tree import Folder

MAX_MEGABYTES = 100
LABEL_STUDIO = "Label Studio"
SHARES = (1.0, 1.0)

Size = tuple[float, float]


class Corners(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, points: Iterable[Sequence[float]]) -> Self:
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    def within(self, size: Size) -> "Corners":
        """In shares of a picture of that size."""
        return Corners(*(edge / side for edge, side in zip(self, size * 2, strict=True)))


@dataclass(frozen=True)
class Label:
    name: str
    corners: Corners | None = None
    """None means the whole picture."""
    size: Size | None = None
    """The picture's width and height in the units of `corners`. None means its own pixels."""
    is_upright: bool = False
    """The tool that wrote it is known to turn a photo as its EXIF tag says."""


@dataclass(frozen=True)
class Entry:
    """What one file says about one picture."""

    about: Reference
    labels: list[Label]


class Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


class DataSet:
    """The files of a folder, and what its readers have found wrong."""

    def __init__(self, top: Folder) -> None:
        self.shown = top.shown or "the upload"
        while len(top.folders) == 1 and not top.files:  # The name of a zip's folder says nothing.
            (top,) = top.folders.values()
        self.files = [Located(*each) for each in top.walk()]
        self.pictures = Pictures(self.files)
        self.classes: set[str] = set()
        """Those that its lists name, with a label or without."""
        self.claimed: set[File] = set()
        """The files that a reader has read, or has reported."""
        self.faults: list[str] = []
        """A sentence for each label or label file that cannot be read."""
        self.unused: dict[str, list[str]] = {}
        """For each reason, what is passed over."""

    def ending(self, *suffixes: str) -> list[Located]:
        return [each for each in self.files if each.file.suffix in suffixes]

    def holding(self, suffix: str, pattern: str) -> Iterator[Located]:
        """Label files are told by their content, so that an unrelated one is no fault."""
        for each in (each for each in self.ending(suffix) if each.file not in self.claimed):
            try:
                if re.search(pattern, start_of(each.file)):
                    yield each
            except ShowtellError as error:
                if suffix == ".json" or self.pictures.have_stem(each.file.stem):  # It may be one.
                    self.faults.append(str(error))
                    self.claimed.add(each.file)

    def pass_over(self, what: str, why: str) -> None:
        self.unused.setdefault(why, []).append(what)

    @contextmanager
    def reading(self, file: File, kind: str, part: str = "") -> Iterator[None]:
        """An error in the block becomes a fault, and the rest of the set is still read."""
        try:
            yield
        except ShowtellError as error:
            if error.reason == "too_large" and file.suffix == ".json":  # It may be most of the set.
                raise
            fault = str(error)
        except (ValueError, SyntaxError, LookupError, RecursionError, csv.Error) as error:
            cause = first_fault(error) if isinstance(error, ValidationError) else error
            fault = f"{part}{file.shown} is not valid {kind}: {cause}."
        else:
            return
        self.faults.append(fault)
        self.claimed.add(file)


def start_of(file: File) -> str:
    """Without its zeros UTF-16 is recognised too, and can then be refused by name."""
    try:
        with (
            file.open() as content,
            content.open("rb") if isinstance(content, Path) else content as opened,
        ):
            return opened.read(2**18).replace(b"\0", b"").decode("ascii", "ignore")
    except OSError as error:
        raise unreadable(file.shown, error) from None


def read_json(file: File) -> dict[str, Any]:
    """Empty for a list, such as a model's predictions, and for JSON lines."""
    if re.match(r"\s*(\[|\{.*\}[ \r]*\n\s*\{)", start_of(file)):
        return {}
    content = json.loads(file.read_text(MAX_MEGABYTES))
    return content if isinstance(content, dict) else {}


def stated_size(width: float | None, height: float | None) -> Size | None:
    return (width, height) if width and height and min(width, height) > 0 else None


def number(text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise ValueError(f'"{text[:20]}" is not a number')
