"""Gathers a data set in a draft, which appears in its folder only when it is whole."""

import errno
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from showtell.labelling.doubts import NOTHING, doubt_about, doubt_gaps
from showtell.labelling.formats import Format
from showtell.labelling.picture import Picture, inside
from showtell.labelling.review import review_page
from showtell.labelling.sampling import Duplicates, Stems, as_text, sampled
from showtell.labelling.splits import split_up
from showtell_common.errors import ShowtellError
from showtell_common.files import draft_in, unused_path
from showtell_common.imaging.codecs import encode_jpeg
from showtell_common.imaging.resampling import size_of
from showtell_common.media.folders import is_hidden
from showtell_common.media.frame import Frame
from showtell_proto.work import Found

REVIEW, SET_ASIDE = "review.html", "set-aside"
QUALITY = 95
NO_VALIDATION = (
    "Nothing is held out for validation, since a video is never split and each object must be "
    "trained. Add a second video or more photos of an object."
)


@dataclass(frozen=True)
class Choices:
    every: float
    """The seconds between the frames of a video that are searched."""
    sure: float
    """The confidence that each label of a picture needs."""
    doubt: float
    """The confidence above which a thing without a name may be a taught object."""
    keep_empty: bool


class DataSet:
    """Pictures are written as they come, anew and so without their files' metadata."""

    def __init__(self, root: Path, files: Sequence[Path], choices: Choices) -> None:
        self._root, self._choices = root, choices
        self._stems, self._duplicates = Stems(files), Duplicates()
        self._of_file: dict[Path, list[Picture]] = {}
        self._left_out = 0
        (root / SET_ASIDE).mkdir(parents=True)

    @property
    def pictures(self) -> list[Picture]:
        return [each for own in self._of_file.values() for each in own]

    def add(self, file: Path, frames: Iterable[Frame], find: Callable[[Frame], list[Found]]) -> str:
        """Says what has come of the file. If it raises, the frames so far stay in the set."""
        own = self._of_file.setdefault(file, [])
        try:
            for number, frame in sampled(frames, self._choices.every):
                if self._duplicates.is_new(frame.image):
                    # A new frame has a scale of 1, so boxes are in the pixels that are written.
                    own.append(self._picture(file, number, frame, find(Frame(frame.image, 0))))
                else:
                    self._left_out += 1
        finally:
            doubt_gaps(own)
        if len(own) == 1:
            doubt, names = own[0].doubt, own[0].names
            return f"set aside. {doubt}" if doubt else ", ".join(names) or "nothing"
        kept = [each for each in own if not each.doubt]
        told = f"{_count(len(kept), 'frame')} labelled, {len(own) - len(kept)} set aside"
        return told if own else "left out as a near-duplicate"

    def finish(self, classes: Sequence[str], kind: Format) -> list[str]:
        """Writes the labels and the page. Gives sentences that sum the set up."""
        split_up([[each for each in own if not each.doubt] for own in self._of_file.values()])
        kept = [each for each in self.pictures if each.split]
        # Someone may have taught or renamed an object meanwhile.
        classes = list(dict.fromkeys([*classes, *(name for e in kept for name in e.names)]))
        for folder in kind.folders.values():
            (self._root / folder).mkdir(parents=True)
        for picture in kept:
            assert picture.split
            aside, picture.path = picture.path, f"{kind.folders[picture.split]}/{picture.file_name}"
            (self._root / aside).rename(self._root / picture.path)
        if len(kept) == len(self.pictures):
            (self._root / SET_ASIDE).rmdir()
        kind.write(self._root, classes, kept)
        notes = self._summary(classes, kept)
        page = review_page(classes, self.pictures, notes, self._choices.doubt)
        (self._root / REVIEW).write_text(page, "utf-8")
        return notes

    def _picture(self, file: Path, number: int, frame: Frame, found: list[Found]) -> Picture:
        is_video, size = frame.source is None, size_of(frame.image)
        stem = self._stems.give(file, number if is_video else None)
        things = [inside(each, size) for each in found]
        picture = Picture(stem, size, as_text(file.name), frame.time if is_video else None, things)
        picture.doubt = doubt_about(picture, self._choices.sure, self._choices.doubt)
        if not (picture.doubt or picture.labels or self._choices.keep_empty):
            picture.doubt = NOTHING
        picture.path = f"{SET_ASIDE}/{picture.file_name}"
        with (self._root / picture.path).open("xb") as written:
            written.write(encode_jpeg(frame.image, QUALITY))
        return picture

    def _summary(self, classes: Sequence[str], kept: Sequence[Picture]) -> list[str]:
        names = [name for each in kept for name in each.names]
        held_out = sum(each.split == "val" for each in kept)
        notes = [
            f"{_count(len(names), 'label')} in {_count(len(kept), 'picture')}: "
            f"{len(kept) - held_out} for training and {held_out} for validation. "
            f"{len(self.pictures) - len(kept)} set aside, and "
            f"{_count(self._left_out, 'near-duplicate')} left out."
        ]
        if kept and (missing := sorted(set(classes) - set(names))):
            more = f" and {len(missing) - 10} more" if len(missing) > 10 else ""
            notes.append(f"No picture has a label of {', '.join(missing[:10])}{more}.")
        return [*notes, NO_VALIDATION] if kept and not held_out else notes


@contextmanager
def draft_for(out: Path) -> Iterator[Path]:
    """Refuses a folder that is in use. An empty one holds the draft, as it may be a disk's top."""
    if not _is_vacant(out):
        raise ShowtellError(f"{out} exists already; name a new or empty folder.")
    out.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft_in(out if out.is_dir() else out.parent) as draft:
            yield draft
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise ShowtellError(f"There is no room for {out}: {error.strerror}.") from None


def publish(draft: Path, out: Path) -> Path:
    """Gives the data set's folder, which lies beside `out` if that has been filled meanwhile."""
    if not _is_vacant(out):
        out = unused_path(out.parent, out.name or "labels", "")
    if not out.exists():
        return draft.rename(out)
    for entry in sorted(draft.iterdir(), key=Path.is_file):  # data.yaml comes after its folders
        entry.rename(out / entry.name)
    return out


def _is_vacant(out: Path) -> bool:
    if out.is_dir():
        return all(is_hidden(each.name) for each in out.iterdir())
    return not (out.exists() or out.is_symlink())


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
