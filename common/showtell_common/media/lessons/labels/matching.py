"""Which picture a label is about. Many folders have a 1.jpg, so a name alone never decides."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from showtell_common.media.file import File
from showtell_common.media.lessons import naming
from showtell_common.media.lessons.tree import Parts, split_path
from showtell_common.media.pictures import PICTURE_SUFFIXES

_LABELS = re.compile(r"labels?|annotations?|anno?s?|xmls?|txts?|jsons?")
_PICTURES = re.compile(r"(?:jpeg)?images?|imgs?|photos|pictures|pics|frames")
_KINDS = re.compile(rf"{_LABELS.pattern}|{_PICTURES.pattern}|yolo|voc|coco|labelme|obj|data")
_IN_NAMES = ("label", "image", "ann", "anno", "coco", "obj", "data")
"""Of the kinds, those that the name of a thing may have: label maker, data cable."""
_RENDERINGS = re.compile(r"segmentation|preview|visuali[sz]|thumbnail|^(masks?|overlays?|thumbs)$")
_UPLOAD_PREFIX = re.compile(r"^(?!20[0-3]\d[01]\d[0-3]\d)[0-9a-f]{8}(?:-|__)")
"""Label Studio puts it before a picture's name. A date is not one."""


class Located(NamedTuple):
    above: Parts
    file: File


class Reference(NamedTuple):
    source: Located
    """The label file."""
    path: str
    """What it calls the picture."""
    is_listed: bool = False
    """The file lists many pictures, and so need not lie with them."""

    @property
    def shown(self) -> str:
        file = self.source.file
        return f"{self.path} in {file.shown}" if self.is_listed else file.shown


class Fit(IntEnum):
    """Of several references to one picture, the best counts."""

    BESIDE = 0
    SAME_PLACE = 1
    INFERRED = 2


class Pictures:
    def __init__(self, files: Iterable[Located]) -> None:
        self.all = [each for each in files if each.file.suffix in PICTURE_SUFFIXES]
        self._at: dict[Parts, dict[str, list[Located]]] = defaultdict(lambda: defaultdict(list))
        self._below: dict[Parts, dict[str, Located]] = defaultdict(dict)
        self._repeating: set[Parts] = set()
        """Places below which two pictures have one name."""
        self._stems = {_key(each.file.stem) for each in self.all}
        for picture in self.all:
            place, stem = place_of(picture.above), _key(picture.file.stem)
            self._at[place][stem].append(picture)
            for outer in () if is_rendering(picture) else outwards(place):
                if self._below[outer].setdefault(stem, picture) is not picture:
                    self._repeating.add(outer)

    def have_stem(self, stem: str) -> bool:
        return not self._stems.isdisjoint(_spellings(stem))

    def lie_below(self, place: Parts) -> bool:
        return place in self._below

    def find(self, reference: Reference) -> tuple[Located, Fit] | None:
        """It looks in one place only: the first that the reference may mean and has pictures."""
        *folders, name = split_path(reference.path) or [""]
        path = PurePosixPath(name)
        stem = path.stem if path.suffix.lower() in PICTURE_SUFFIXES else name
        folder = _joined(reference.source.above, folders)
        for place, fit in _places(reference, folders):
            if place not in self._at:
                continue
            for count, spelling in enumerate(_spellings(stem)):
                if not (found := self._at[place].get(spelling)):
                    continue
                if picture := _best(_within_reach(found, reference, folder), folder, name):
                    is_beside = picture.above == folder
                    return picture, Fit.INFERRED if count else Fit.BESIDE if is_beside else fit
                return None
            return None
        picture = self._elsewhere(reference, place_of(tuple(folders)), stem)
        return (picture, Fit.INFERRED) if picture else None

    def _elsewhere(self, reference: Reference, stated: Parts, stem: str) -> Located | None:
        """For labels that lie apart from the pictures, where names are unique."""
        above, file = reference.source
        below = place_of(above)
        if not (reference.is_listed or holds_labels(above)) or below in self._repeating:
            return None
        pictures = self._below.get(below, {})
        picture = next(filter(None, map(pictures.get, _spellings(stem))), None)
        if picture is None:
            return None
        place = place_of(picture.above)
        parts = {is_held_out(place), is_held_out(words(file.stem)) if reference.is_listed else None}
        # A count starts again in each folder, so its own picture may have been deleted.
        is_count = stem.isdigit() and len(self._at[place]) < len(pictures)
        is_as_stated = place[len(place) - len(stated) :] == stated
        return picture if is_as_stated and not is_count and len(parts - {None}) < 2 else None


@lru_cache(maxsize=4096)
def place_of(folders: Parts) -> Parts:
    """Without the words that say what kind of file is inside: labels/train is train/images."""
    return tuple(filter(None, (_without(_kinds(name), name) for name in folders)))


def _kinds(name: str) -> set[str]:
    """The words of a folder's name that say what kind of file is inside."""
    kinds = set(filter(_KINDS.fullmatch, words(name)))
    rest = _without(kinds, name)
    return kinds.difference(_IN_NAMES) if rest and not naming.is_split(rest) else kinds


def _without(dropped: Container[str], name: str) -> str:
    return " ".join(word for word in words(name) if word not in dropped)


def outwards(place: Parts) -> Iterator[Parts]:
    """The place, and each one around it."""
    return (place[:length] for length in range(len(place), -1, -1))


def words(name: str) -> list[str]:
    return re.findall(r"[^\s_.-]+", unicodedata.normalize("NFC", name).casefold())


def holds_labels(folders: Parts) -> bool:
    return any(_LABELS.fullmatch(word) for name in folders[-2:] for word in _kinds(name))


def is_rendering(picture: Located) -> bool:
    """Whether it is a mask or preview, which has the name of its photo. A face mask is neither."""
    own = words(" ".join(place_of(picture.above[-1:])))
    rest = " ".join(word for word in own if not naming.is_split(word))
    return bool(_RENDERINGS.search(rest)) or ("masks" in own and picture.file.suffix == ".png")


def is_held_out(names: Iterable[str]) -> bool | None:
    """By the last of them that names a data set's part. None if none does."""
    parts = list(filter(naming.is_split, names))
    return naming.is_held_out(parts[-1]) if parts else None


def _places(reference: Reference, folders: list[str]) -> Iterator[tuple[Parts, Fit]]:
    above, file = reference.source
    stated = place_of(_joined(above, folders))
    if reference.is_listed:  # COCO has instances_train.json for the folder train.
        for word in (" ".join(words(file.stem)), *words(file.stem)[::-1]):
            yield (*place_of(above), word, *place_of(tuple(folders))), Fit.SAME_PLACE
    yield stated, Fit.SAME_PLACE
    for start in range(1, len(folders) + 1):  # A path may begin on the labeller's computer.
        yield place_of((*above, *folders[start:])), Fit.INFERRED


def _joined(above: Parts, folders: list[str]) -> Parts:
    for name in folders:
        above = above[:-1] if name == ".." else (*above, name)
    return above


def _within_reach(pictures: list[Located], reference: Reference, folder: Parts) -> list[Located]:
    """A label that lies in a folder for pictures, such as "glasses frames", stays in it."""
    own = folder[-1:] if folder == reference.source.above else ()
    if holds_labels(own) or not any(_PICTURES.fullmatch(w) for name in own for w in _kinds(name)):
        return pictures
    return [each for each in pictures if each.above[: len(folder)] == folder]


def _best(pictures: list[Located], folder: Parts, name: str) -> Located | None:
    """Of those with one stem in one place."""

    def rank(picture: Located) -> tuple[bool, ...]:
        above, file = picture
        # One among the labels is probably a mask, but a JPEG in "wine labels" is a photo.
        own = above[-2:] if file.suffix == ".png" else [n for n in above[-2:] if not place_of((n,))]
        return holds_labels(tuple(own)), above != folder, file.name != name

    best = min(map(rank, pictures), default=None)
    chosen = [each for each in pictures if rank(each) == best]
    return chosen[0] if len(chosen) == 1 else None


def _spellings(stem: str) -> Iterator[str]:
    yield _key(stem)
    stem = unquote(stem)
    for _ in range(2):  # One prefix is from the upload, and one from the export.
        yield _key(stem := _UPLOAD_PREFIX.sub("", stem))


def _key(stem: str) -> str:
    """An upload replaces the spaces in a name, and macOS stores an accent apart."""
    return unicodedata.normalize("NFC", stem).replace(" ", "_")
