"""What a program hands in, as files. They are then read as a command or an upload reads them."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import cv2
import numpy as np
import PIL.Image
from numpy.typing import NDArray

from showtell.api.failures import as_path
from showtell_common.errors import ShowtellError
from showtell_common.imaging.resampling import resized
from showtell_common.media.file import File
from showtell_common.media.lessons.tree import ARCHIVE_SUFFIXES, from_disk
from showtell_common.media.pictures import read_photo, to_pixels
from showtell_proto.base import Image

Encoded = bytes | bytearray | memoryview
Input = str | os.PathLike[str] | Encoded | PIL.Image.Image | NDArray[Any]
"""A path, a file's content, a PIL image, or an array in OpenCV's order: blue, green, red."""
LONGEST_SIDE = 2**15 - 1
"""Of a picture in memory, in pixels. OpenCV cannot resample a longer one."""
MOST_MEGABYTES = 1024
"""Of all that one call is given in memory, as for an upload. A generator may have no end."""
UNPACKED_MEGABYTES = 128
"""So much of it is left uncompressed, since packing can take as long as recognising."""


@dataclass
class Inputs:
    files: list[File] = field(default_factory=list)
    collections: list[Path] = field(default_factory=list)
    """Folders, zips and projects."""

    def groups(self, listing: Callable[[Path], list[Path]]) -> list[tuple[Path | None, list[File]]]:
        """The loose files together, then each folder with the files that `listing` takes of it."""
        groups: list[tuple[Path | None, list[File]]] = [(None, self.files)] if self.files else []
        for folder in self.collections:
            if not (paths := listing(folder)):
                raise ShowtellError(f"{folder} holds no picture.")
            files = [File.at(each, shown=f"{folder.name}/{each.name}") for each in paths]
            groups.append((folder, files))
        return groups


def gathered(given: Iterable[object], is_upload: bool = False) -> Inputs:
    """Pictures in memory stay there, without loss."""
    inputs, held = Inputs(), 0
    for number, item in enumerate(_flattened(given), start=1):
        if not isinstance(item, str | os.PathLike):
            packed = is_upload or held > UNPACKED_MEGABYTES * 2**20
            content = _encoded(item, name := f"picture {number}", packed)
            if (held := held + len(content)) > MOST_MEGABYTES * 2**20:
                sentence = f"One call takes up to {MOST_MEGABYTES} MB of pictures in memory."
                raise ShowtellError(sentence, "too_large")
            inputs.files.append(File.holding(content, name))
        elif os.path.isdir(path := as_path(item)):  # noqa: PTH112 (`is_dir` can raise)
            inputs.collections.append(path)
        else:
            with File.at(path).open():  # it refuses what is missing, or no regular file
                if path.suffix.lower() in ARCHIVE_SUFFIXES:
                    inputs.collections.append(path)
                else:
                    inputs.files.append(File.at(path, shown=path.name))
    if not (inputs.files or inputs.collections):
        raise ShowtellError("No picture or video was given.")
    return inputs


def pixels_of(item: object, name: str = "The frame") -> Image:
    """One picture as a new array, upright and at its own size."""
    if isinstance(item, np.ndarray) and _checked(item, name).shape[2:] == (3,):
        return item.copy()
    is_path = isinstance(item, str | os.PathLike)
    with File.at(as_path(item)).open() if is_path else io.BytesIO(_encoded(item, name)) as file:
        photo = read_photo(file, str(item) if is_path else name)
    return resized(photo.image, photo.own_size) if photo.own_size else photo.image


def is_sequence(item: object) -> bool:
    """Whether it is several pictures, such as a list, a generator or a stack of arrays."""
    if isinstance(item, np.ndarray):
        return item.ndim == 4
    return isinstance(item, Iterable) and not isinstance(item, str | Encoded | io.IOBase)


def zipped(folder: Path, into: Path, notes: list[str]) -> Path:
    """A folder as one file, since an upload may have only so many. Hidden files are left out."""
    name = folder.resolve().name or "folder"
    with ZipFile(into / f"{name}.zip", "w", strict_timestamps=False) as archive:
        for above, file in from_disk(folder, notes).walk((name,)):
            try:
                with file.open() as path:
                    archive.write(str(path), "/".join((*above, file.name)))
            except (ShowtellError, PermissionError) as error:
                notes.append(str(error))
    return into / f"{name}.zip"


def _flattened(given: Iterable[Any]) -> Iterator[object]:
    for item in given:
        yield from item if is_sequence(item) else [item]


def _encoded(item: object, name: str, packed: bool = False) -> bytes:
    if isinstance(item, Encoded):
        return bytes(item)
    if isinstance(item, np.ndarray):
        return _as_file(_checked(item, name), packed)
    if isinstance(item, PIL.Image.Image):
        _check_size(*item.size, name)
        try:
            return _as_file(to_pixels(item), packed)
        except Exception as error:  # PIL decodes only now, and each decoder has its own errors.
            raise ShowtellError(f"{name} is a closed, empty or damaged PIL image.") from error
    kind = "None" if item is None else f"of the type {type(item).__name__}"
    raise ShowtellError(f"{name} is {kind}; give a path, bytes, a PIL image or an array.")


def _as_file(pixels: NDArray[Any], packed: bool) -> bytes:
    has_alpha = pixels.shape[2:] == (4,)  # which a BMP may lose
    return cv2.imencode(".png" if packed or has_alpha else ".bmp", pixels)[1].tobytes()


def _checked(array: NDArray[Any], name: str) -> NDArray[Any]:
    """Other types are refused, since nothing says which of their values is white."""
    is_picture = array.ndim >= 2 and array.shape[2:] in ((), (1,), (3,), (4,)) and array.size
    if array.dtype != np.uint8 or not is_picture:
        raise ShowtellError(
            f"{name} is an array of {array.dtype} with the shape {array.shape}; give one of uint8 "
            "that is height x width x 3, in OpenCV's order: blue, green, red."
        )
    _check_size(array.shape[1], array.shape[0], name)
    return array


def _check_size(width: int, height: int, name: str) -> None:
    if max(width, height) > LONGEST_SIDE:
        raise ShowtellError(
            f"{name} is {width} x {height} pixels, and the limit is {LONGEST_SIDE} a side.",
            "too_large",
        )
