"""Which files of a folder are footage, and how they group into showings."""

import re
import unicodedata
from pathlib import Path

from showtell_common.errors import ShowtellError
from showtell_common.media.animations import is_animation
from showtell_common.media.file import File
from showtell_common.media.pictures import PICTURE_SUFFIXES
from showtell_common.media.videos import VIDEO_SUFFIXES

SYSTEM_FOLDERS = frozenset(
    {"__macosx", "$recycle.bin", "recycler", "system volume information", "found.000", "lost+found"}
    | {"@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot", "__pycache__"}
)
"""What operating systems and network drives put into other people's folders."""
FOOTAGE_SUFFIXES = PICTURE_SUFFIXES | VIDEO_SUFFIXES


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name.casefold() in SYSTEM_FOLDERS


def find_showings(folder: Path) -> dict[str, list[Path]]:
    """Each name of a FOLDER, with its showings. An empty folder is one that cannot be read."""
    found: dict[str, list[Path]] = {}
    entries = _footage_in(folder)
    # A picture beside folders or videos is a stray one, and its file name is no object's name.
    for entry in [each for each in entries if not _is_picture(each)] or entries:
        # macOS stores an accent apart from its letter.
        name = unicodedata.normalize("NFC", entry.name if entry.is_dir() else entry.stem)
        found.setdefault(name, []).extend(showings_of(entry))
    if not found:
        raise ShowtellError(f"{folder} holds no picture, video or folder.")
    return found


def showings_of(path: Path) -> list[Path]:
    """A file is one showing. So are the loose pictures of each folder, however deep."""
    if not path.is_dir():
        return [path]
    entries = _footage_in(path)
    others = [entry for entry in entries if not _is_picture(entry)]
    below = [showing for entry in others for showing in showings_of(entry)]
    return below if others and others == entries else [path, *below]


def pictures_in(folder: Path) -> list[Path]:
    return [entry for entry in _footage_in(folder) if _is_picture(entry)]


def files_in(folder: Path) -> list[Path]:
    """Its pictures and videos, of which there must be some."""
    if not (files := [entry for entry in _footage_in(folder) if not entry.is_dir()]):
        raise ShowtellError(f"{folder} holds no picture or video.")
    return files


def _is_picture(path: Path) -> bool:
    is_file = path.suffix.lower() in PICTURE_SUFFIXES and not path.is_dir()
    return is_file and not is_animation(File.at(path))


def _footage_in(folder: Path) -> list[Path]:
    try:
        entries = [entry for entry in folder.iterdir() if not is_hidden(entry.name)]
    except FileNotFoundError:
        raise ShowtellError(f"{folder} does not exist.", "missing") from None
    except NotADirectoryError:
        raise ShowtellError(f"{folder} is not a folder.") from None
    except OSError as error:
        raise ShowtellError(f"{folder} cannot be read: {error.strerror}.") from None
    footage = (each for each in entries if each.suffix.lower() in FOOTAGE_SUFFIXES or each.is_dir())
    return sorted(footage, key=lambda entry: natural_order(entry.name))


def natural_order(name: str) -> tuple[list[int | str], str]:
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name
