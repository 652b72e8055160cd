"""A folder, a zip or an upload as one kind of tree. A zip is read in place, never unpacked."""

import lzma
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO

from showtell_common.errors import ShowtellError
from showtell_common.media.animations import is_animation
from showtell_common.media.file import File, unreadable
from showtell_common.media.folders import is_hidden, natural_order
from showtell_common.media.pictures import PICTURE_SUFFIXES
from showtell_common.media.videos import VIDEO_SUFFIXES

ARCHIVE_SUFFIXES = (".zip", ".tm")
MAX_BYTES = 8 * 2**30
"""Of a zip's content."""
MAX_FILES = 100_000
MAX_DEPTH = 32
IN_MEMORY_BYTES = 32 * 2**20
"""A larger entry of a zip is read through a file with no name, which not even a kill leaves."""

Parts = tuple[str, ...]


@dataclass
class Folder:
    name: str
    shown: str
    files: list[File] = field(default_factory=list)
    folders: dict[str, "Folder"] = field(default_factory=dict)

    @property
    def pictures(self) -> list[File]:
        return _ordered(
            file
            for file in self.files
            if file.suffix in PICTURE_SUFFIXES and not is_animation(file)
        )

    @property
    def videos(self) -> list[File]:
        return _ordered(
            file for file in self.files if file.suffix in VIDEO_SUFFIXES or is_animation(file)
        )

    @property
    def subfolders(self) -> list["Folder"]:
        return [self.folders[name] for name in sorted(self.folders, key=natural_order)]

    @property
    def has_footage(self) -> bool:
        suffixes = PICTURE_SUFFIXES | VIDEO_SUFFIXES
        return any(file.suffix in suffixes for file in self.files) or any(
            folder.has_footage for folder in self.folders.values()
        )

    def walk(self, above: Parts = ()) -> Iterator[tuple[Parts, File]]:
        """Each file, with the folders that lead to it."""
        yield from ((above, file) for file in _ordered(self.files))
        for folder in self.subfolders:
            yield from folder.walk((*above, folder.name))

    def add(self, folders: Sequence[str], file: File) -> None:
        if len(folders) > MAX_DEPTH:
            raise _too_deep(file.shown)
        inner = self
        for name in folders:
            shown = f"{inner.shown}/{name}" if inner.shown else name
            inner = inner.folders.setdefault(name, Folder(name, shown))
        inner.files.append(file)


def split_path(path: str) -> list[str]:
    """Zips, uploads and label files use either slash."""
    return [part for part in re.split(r"[/\\]", path) if part not in ("", ".")]


def from_disk(top: Path, notes: list[str]) -> Folder:
    count = 0

    def read(path: Path, above: tuple[Path, ...]) -> Folder:
        nonlocal count
        if len(above) > MAX_DEPTH:
            raise _too_deep(str(path))
        folder, real = Folder(path.name, str(path)), path.resolve()
        if real in above:  # A link leads back up.
            return folder
        with os.scandir(path) as entries:
            for entry in (each for each in entries if not is_hidden(each.name)):
                if (count := count + 1) > MAX_FILES:
                    raise ShowtellError(f"{top} holds more than {MAX_FILES:,} files.", "too_large")
                try:
                    if entry.is_dir():
                        folder.folders[entry.name] = read(path / entry.name, (*above, real))
                    else:
                        folder.files.append(File.at(path / entry.name))
                except OSError as error:
                    notes.append(str(unreadable(path / entry.name, error)))
        return folder

    try:
        return read(top, ())
    except OSError as error:
        raise unreadable(top, error) from None


def from_zip(archive: File, cleanup: ExitStack) -> Folder:
    with _reading(archive.shown):
        content = cleanup.enter_context(archive.open())
        # macOS writes UTF-8 names and does not say so.
        packed = cleanup.enter_context(zipfile.ZipFile(content, metadata_encoding="utf-8"))
    entries = packed.infolist()
    if len(entries) > MAX_FILES or sum(entry.file_size for entry in entries) > MAX_BYTES:
        limits = f"{MAX_FILES:,} files or {MAX_BYTES // 2**30} GB"
        raise ShowtellError(f"{archive.shown} holds more than {limits}.", "too_large")
    if any(entry.flag_bits & 1 for entry in entries):
        raise ShowtellError(f"{archive.shown} is encrypted; unpack it with its password first.")
    is_project = "manifest.json" in packed.namelist()
    top = Folder(archive.stem, archive.shown)
    for entry in entries:
        # A Teachable Machine project has no folders, and its classes may have a slash.
        is_whole = is_project and "-!-" in entry.filename
        parts = [entry.filename] if is_whole else split_path(entry.filename)
        if parts and not entry.is_dir() and not any(map(is_hidden, parts)):
            shown = "/".join([archive.shown, *parts])
            top.add(parts[:-1], File(parts[-1], shown, partial(_extracted, packed, entry, shown)))
    return top


@contextmanager
def _extracted(packed: zipfile.ZipFile, entry: zipfile.ZipInfo, shown: str) -> Iterator[IO[bytes]]:
    """Decoders jump about in a file, which is very slow in a compressed one."""
    with tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES) as copy:
        with _reading(shown), packed.open(entry) as source:
            shutil.copyfileobj(source, copy)
        copy.seek(0)
        yield copy


@contextmanager
def _reading(shown: str) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise ShowtellError(
            f"The names in {shown} are not UTF-8, and a zip does not say which code page they "
            "are in; unpack it on the computer that made it, and teach the folder."
        ) from None
    except NotImplementedError:
        raise ShowtellError(f"{shown} is compressed in an unusual way; unpack it first.") from None
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError) as error:
        raise ShowtellError(f"{shown} is damaged, or is no zip file.") from error
    except OSError as error:
        raise unreadable(shown, error) from None


def _ordered(files: Iterable[File]) -> list[File]:
    return sorted(files, key=lambda file: natural_order(file.name))


def _too_deep(shown: str) -> ShowtellError:
    return ShowtellError(f"{shown} lies more than {MAX_DEPTH} folders deep.", "too_large")
