"""Files that were sent together, whose names need not say what they hold, as showings."""

from collections.abc import Iterator, Mapping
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
    """All pictures as one showing, then each other file as one. A showing may have no frame."""
    names = {path: PureWindowsPath(name) for path, name in sent_as.items()}  # it takes both slashes
    # With nothing beside them, hidden files were meant, as one is that a command is given.
    files = [path for path, name in names.items() if not _is_hidden(name)] or list(names)
    pictures = [path for path in files if holds_picture(path)]
    sent = {path: File.at(path, names[path].name, sent_as[path]) for path in files}
    photos = timed(read_pictures([sent[path] for path in pictures], on_broken))
    yield pictures[0] if len(pictures) == 1 else folder, photos
    for path in files:
        if path not in pictures:
            yield path, _read_other(sent[path], on_broken)


def refuse_labelled(sent_as: Mapping[Path, str]) -> None:
    """Teaching the pictures whole would go against the labels that came with them."""
    names = {path: PureWindowsPath(name) for path, name in sent_as.items()}
    refuse_labels(
        File.at(path, name.name, sent_as[path])
        for path, name in names.items()
        if not _is_hidden(name)
    )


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
