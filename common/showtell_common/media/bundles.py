"""Files that were sent together, whose names need not say what they hold, as showings."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PureWindowsPath

from showtell_common.errors import ShowtellError
from showtell_common.media.file import File
from showtell_common.media.folders import FOOTAGE_SUFFIXES, is_hidden
from showtell_common.media.frame import Frame
from showtell_common.media.lessons.labels import refuse_labels
from showtell_common.media.pictures import holds_picture
from showtell_common.media.showings import OnBroken, read_file, read_pictures, timed


def read_bundle(
    folder: Path, sent_as: Mapping[Path, str], on_broken: OnBroken
) -> Iterator[tuple[Path, Iterator[Frame]]]:
    """As `read_together`, with each showing's path. That of several pictures is `folder`."""
    paths = dict(zip(sent_files(sent_as), sent_as, strict=True))
    for file, frames in read_together(list(paths), on_broken):
        yield paths[file] if file else folder, frames


def read_together(
    files: Sequence[File], on_broken: OnBroken
) -> Iterator[tuple[File | None, Iterator[Frame]]]:
    """All pictures as one showing, then each other file as one. A showing may have no frame."""
    # With nothing beside them, hidden files were meant, as one is that a command is given.
    files = visible(files) or files
    pictures = [file for file in files if holds_picture(file)]
    yield pictures[0] if len(pictures) == 1 else None, timed(read_pictures(pictures, on_broken))
    for file in files:
        if file not in pictures:
            yield file, _read_other(file, on_broken)


def refuse_labelled(sent_as: Mapping[Path, str]) -> None:
    """Teaching the pictures whole would go against the labels that came with them."""
    refuse_labels(visible(sent_files(sent_as)))


def sent_files(sent_as: Mapping[Path, str]) -> list[File]:
    return [File.at(path, PureWindowsPath(name).name, name) for path, name in sent_as.items()]


def visible(files: Sequence[File]) -> list[File]:
    return [file for file in files if not _is_hidden(PureWindowsPath(file.shown))]  # either slash


def _is_hidden(name: PureWindowsPath) -> bool:
    folders = (part for part in name.parent.parts if not part.startswith("."))  # such as ".."
    return any(is_hidden(part) for part in (*folders, name.name))


def _read_other(file: File, on_broken: OnBroken) -> Iterator[Frame]:
    try:
        yield from read_file(file, on_broken)
    except ShowtellError as error:
        if error.reason == "too_large":
            raise
        if not file.suffix or file.suffix in FOOTAGE_SUFFIXES:  # Else it is clutter: Thumbs.db.
            on_broken(error)
