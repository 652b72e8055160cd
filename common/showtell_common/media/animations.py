"""An animated GIF, PNG, WebP or AVIF, which is a video under a picture's suffix."""

from collections.abc import Generator
from contextlib import suppress
from weakref import WeakKeyDictionary

from PIL import ImageSequence

from showtell_common.errors import ShowtellError
from showtell_common.media.file import Content, File
from showtell_common.media.frame import Frame
from showtell_common.media.pictures import frame_of, is_animated, open_picture, shrunk
from showtell_common.media.size import kept_size

SUFFIXES = (".gif", ".png", ".webp", ".avif")
SHORTEST_MS, USUAL_MS = 10, 100
"""Browsers show a frame for the usual time if it asks for the shortest or less."""
_known: WeakKeyDictionary[File, bool] = WeakKeyDictionary()


def is_animation(file: File) -> bool:
    """For sorting a folder's files. Each is opened once at most, since it may lie in a zip."""
    if file.suffix in SUFFIXES and file not in _known:
        _known[file] = False
        with suppress(ShowtellError), file.open() as content:  # Reading it reports the error.
            _known[file] = holds_animation(content)
    return _known.get(file, False)


def holds_animation(content: Content) -> bool:
    try:
        with open_picture(content, "The file") as opened:
            return is_animated(opened)
    except ShowtellError:
        return False


def read_animation(content: Content, name: str) -> Generator[Frame]:
    """One pass, however often it asks to be repeated."""
    with open_picture(content, name) as opened:
        milliseconds = 0.0
        for picture in ImageSequence.Iterator(opened):
            size = kept_size(*picture.size, name)
            if picture.tell() == 0 and picture.info.get("default_image"):
                continue  # A PNG's stand-in, for viewers that cannot play it.
            yield frame_of(shrunk(picture, size), picture.size, milliseconds / 1000)
            duration = picture.info.get("duration", 0)
            milliseconds += duration if duration > SHORTEST_MS else USUAL_MS
