"""One picture from a camera or a file."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self, cast

from showtell_proto.base import Box, FloatMap, Image


@dataclass(frozen=True)
class Frame:
    image: Image
    """With a calibration: the left and the right eye side by side."""
    time: float
    """Seconds on the camera's own clock: only differences within one run mean anything."""
    depth: FloatMap | None = None
    """From a camera that measures it: metres, aligned with `image`, and 0 where unknown."""
    camera_matrix: FloatMap | None = None
    """The 3 x 3 intrinsics that go with `depth`."""
    box: Box | None = None
    """Where the object is in `image`, if a data set's labels or the user have said so."""
    source: str | None = None
    """For a picture file: its name as the user knows it. None for a video or a camera."""
    scale: float = 1.0
    """Pixels of the user's own picture per pixel of `image`. Above 1 if reading shrank it."""
    length: float | None = None
    """For a file that states it: the seconds of its whole showing."""
    captured: float | None = None
    """From a live feed: when the frame arrived, in Unix seconds."""
    thumbnail: Image | None = None
    """`image` at the size of attention's maps, if that has been made already."""
    own_size: tuple[int, int] | None = None
    """The upright width and height of the user's own picture, if it was decoded from a file or
    stream. `scale` alone is a pixel off."""


class DeferredFrame(Frame):
    """A video's frame, whose pixels are converted when they are first used. Most never are."""

    _convert: Callable[[], Image]

    @classmethod
    def of(
        cls,
        convert: Callable[[], Image],
        time: float,
        scale: float,
        length: float | None,
        own_size: tuple[int, int] | None = None,
    ) -> Self:
        frame = cls(cast(Image, None), time, scale=scale, length=length, own_size=own_size)
        del vars(frame)["image"]
        vars(frame)["_convert"] = convert
        return frame

    @cached_property
    def image(self) -> Image:
        return self._convert()
