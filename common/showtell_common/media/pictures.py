"""A picture file into pixels, the way a viewer shows it."""

import importlib
import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

import cv2
import numpy as np
import PIL.Image
from PIL import ImageCms, ImageOps
from pillow_heif import HeifImageFile, is_supported

from showtell_common.errors import ShowtellError
from showtell_common.media.file import Content, File
from showtell_common.media.frame import Frame
from showtell_common.media.size import MAX_PHOTO_PIXELS, MAX_PIXELS, kept_size
from showtell_proto.base import Image

PLUGINS = ("Jpeg", "Png", "WebP", "Avif", "Tiff", "Bmp", "Gif", "Ppm")
PICTURE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".heic", ".heif", ".avif", ".tif", ".tiff"}
    | {".bmp", ".gif", ".ppm", ".pgm"}
)
WHITES = (1, 2**8 - 1, 2**10 - 1, 2**12 - 1, 2**14 - 1, 2**16 - 1)
"""What stands for white in a grey picture of floats or wide integers. The file does not say."""
LEAST_CONTRAST = 1 / 8
"""Such a picture is stretched if it spans less of that range, as a thermal camera's does."""
_LARGE_PICTURE = threading.Lock()
"""One is decoded at a time, so that uploads side by side do not multiply the memory."""

for _plugin in PLUGINS:
    importlib.import_module(f"PIL.{_plugin}ImagePlugin")
_READERS = [*(PIL.Image.OPEN[each.upper()] for each in PLUGINS), (HeifImageFile, is_supported)]


class NoPictureError(ShowtellError):
    """The data is an animation, or does not even begin like a picture, so it may be a video."""


@contextmanager
def open_picture(content: Content, name: str) -> Iterator[PIL.Image.Image]:
    """Reads only the header. Any error in the block becomes a sentence about the file.

    `PIL.Image.open` would need a pixel limit and a HEIF plugin that are set for the whole program.
    """
    try:
        with (
            content.open("rb") if isinstance(content, Path) else nullcontext(content) as file,
            _identified(file, name) as opened,
        ):
            yield opened
    except ShowtellError:
        raise
    except PermissionError:
        raise ShowtellError(f"{name} may not be read by this user.") from None
    except PIL.Image.DecompressionBombError:
        raise ShowtellError(f"{name} has too many pixels.", "too_large") from None
    except Exception as error:  # Each decoder has its own kinds of error for a damaged file.
        raise ShowtellError(f"{name} is a damaged picture.") from error


def is_animated(opened: PIL.Image.Image) -> bool:
    """The further pictures in a TIFF or HEIF file are pages and previews."""
    return opened.format in ("GIF", "PNG", "WEBP", "AVIF") and getattr(opened, "is_animated", False)


def holds_picture(file: File | Path) -> bool:
    """Whether it begins like a still one, whatever its name."""
    opening = nullcontext(file) if isinstance(file, Path) else file.open()
    try:
        with opening as content, open_picture(content, file.name) as opened:
            return not is_animated(opened)
    except ShowtellError as error:  # The other errors are those of a damaged picture.
        return not isinstance(error, NoPictureError)


def read_picture(path: Path) -> Image:
    return read_photo(path, str(path)).image


def read_photo(content: Content, name: str) -> Frame:
    with open_picture(content, name) as opened:
        stored = opened.size
        size = kept_size(*stored, name, _pixel_limit(opened))
        if is_animated(opened):
            raise NoPictureError(f"{name} is an animation, and not a picture.")
        is_large = size != stored
        opened.draft(None, size)
        with _LARGE_PICTURE if is_large else nullcontext():
            picture = shrunk(opened, size)
            if picture is not opened:
                PIL.Image.Image.close(opened)  # Frees the pixels, and leaves the file open.
        return replace(frame_of(picture, stored), source=name)


def frame_of(picture: PIL.Image.Image, stored: tuple[int, int], time: float = 0.0) -> Frame:
    """`stored` is its size before it was shrunk."""
    image, (short, long) = to_pixels(picture), sorted(stored)
    own_size = (long, short) if image.shape[1] > image.shape[0] else (short, long)
    return Frame(image, time, scale=long / max(picture.size), own_size=own_size)


def to_pixels(picture: PIL.Image.Image) -> Image:
    """A PIL image of any mode as a new BGR array: upright, in sRGB, and at its own size."""
    upright = ImageOps.exif_transpose(picture)
    return cv2.cvtColor(np.asarray(_in_srgb(upright)), cv2.COLOR_RGB2BGR)


def shrunk(picture: PIL.Image.Image, size: tuple[int, int]) -> PIL.Image.Image:
    """Comes before all else, since each other step copies the picture."""
    if picture.size == size:
        return picture
    is_indexed = picture.mode in ("1", "P") or "transparency" in picture.info
    if is_indexed and not _is_wide_grey(picture):  # These cannot be averaged.
        picture = picture.convert("RGBA")
    return picture.resize(size, PIL.Image.Resampling.BOX)


def _identified(file: IO[bytes], name: str) -> PIL.Image.Image:
    file.seek(0)
    start = file.read(16)
    for reader, accepts in _READERS:
        if accepts and accepts(start):
            file.seek(0)
            with suppress(SyntaxError):  # How a plugin says that the format is not its own.
                return reader(file, "")
    raise NoPictureError(f"{name} is not a picture.")


def _pixel_limit(opened: PIL.Image.Image) -> int:
    """A JPEG is shrunk while it is decoded, unless it is progressive."""
    is_photo = opened.format in ("JPEG", "MPO", "HEIF") and not opened.info.get("progressive")
    return MAX_PHOTO_PIXELS if is_photo else MAX_PIXELS


def _is_wide_grey(picture: PIL.Image.Image) -> bool:
    return picture.mode.startswith(("I", "F"))


def _in_8_bits(picture: PIL.Image.Image) -> PIL.Image.Image:
    """Pillow would clip the values at 255, not scale them."""
    values = np.nan_to_num(np.asarray(picture, np.float32), posinf=0, neginf=0)
    low, high = np.quantile(values, (0.001, 0.999))  # A few pixels of a sensor are dead or hot.
    black, white = 0.0, next((each for each in WHITES if high <= each), high)
    if low < high and (low < 0 or high - low < LEAST_CONTRAST * white):
        black, white = low, high
    levels = (values - black) * (255 / (white - black))
    return PIL.Image.fromarray(levels.round().clip(0, 255).astype(np.uint8))


def _in_srgb(picture: PIL.Image.Image) -> PIL.Image.Image:
    profile = picture.info.get("icc_profile")
    if _is_wide_grey(picture):
        return _in_8_bits(picture).convert("RGB")
    if picture.has_transparency_data:
        paper = PIL.Image.new("RGBA", picture.size, "white")
        picture = PIL.Image.alpha_composite(paper, picture.convert("RGBA")).convert("RGB")
    if profile and picture.mode in ("RGB", "CMYK"):
        with suppress(OSError, ImageCms.PyCMSError):  # A viewer, too, ignores a bad profile.
            own = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if "sRGB" not in ImageCms.getProfileDescription(own):
                srgb = ImageCms.createProfile("sRGB")
                picture = ImageCms.profileToProfile(picture, own, srgb, outputMode="RGB") or picture
    return picture.convert("RGB")
