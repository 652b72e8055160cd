"""Answers that keep their picture, so that they can give a mask and draw themselves.

OpenCV and Pillow are loaded late, as the launcher uses `Client` and needs neither.
"""

import base64
import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from showtell_common.errors import ShowtellError
from showtell_common.footage.inventory import Inventory, as_csv
from showtell_common.media.file import File
from showtell_proto.base import Box, Image, Message, Point
from showtell_proto.percepts import FileVerdict, Percept
from showtell_proto.work import Found

if TYPE_CHECKING:
    from showtell.api.inputs import Input

PREVIEW_SIDE = 640
"""The longer side of a picture in a notebook, in pixels. Larger ones swell its file."""


@dataclass
class Picture:
    """A file's content, which is decoded when it is first needed, or the pixels themselves."""

    content: bytes | Image = field(compare=False, repr=False)
    size: tuple[int, int] | None = None
    """Width and height of the user's own picture, if the pixels were shrunk as it was read."""

    @classmethod
    def of(cls, file: File) -> Self:
        with file.stream() as content:
            return cls(content.read())

    @cached_property
    def pixels(self) -> Image:
        from showtell.api.inputs import pixels_of
        from showtell_common.imaging.resampling import resized

        if isinstance(self.content, bytes):
            return pixels_of(self.content)
        return resized(self.content, self.size) if self.size else self.content


class Result(Message):
    """In Jupyter it shows as its picture, with the outlines and names drawn in."""

    _picture: Picture | None = None

    @property
    def picture(self) -> Image | None:
        """What it is about, in BGR order. None for a video or for several pictures."""
        return self._picture.pixels if self._picture else None

    def draw(self, frame: "Input | None" = None) -> Image:
        """A copy of its picture, or of `frame`, with the outlines and names, in BGR order.

        cv2.imwrite("answer.jpg", answer.draw())
        """
        from showtell.api.inputs import pixels_of
        from showtell_common.imaging.drawing import annotated

        own = self.picture
        canvas = own if frame is None else pixels_of(frame)
        if canvas is None:
            raise ShowtellError("This answer is not about one picture, so give one to draw on.")
        scale = 1.0 if own is None else own.shape[1] / canvas.shape[1]
        return annotated(canvas, self._outlined(), scale)

    def about(self, picture: Picture | None) -> Self:
        self._picture = picture
        return self

    def _outlined(self) -> Sequence[Found]:
        raise NotImplementedError

    def _repr_jpeg_(self) -> bytes | None:
        from showtell_common.imaging.codecs import encode_jpeg
        from showtell_common.imaging.resampling import fitted, resized, size_of

        if (own := self.picture) is None:
            return None
        size = fitted(size_of(own), min(PREVIEW_SIDE, max(size_of(own))))
        return encode_jpeg(self.draw(resized(own, size)))

    def __repr_args__(self) -> Iterable[tuple[str | None, Any]]:
        """Without the outline's hundreds of points."""
        return [(key, value) for key, value in super().__repr_args__() if key != "outline"]


class _OneObject(Result):
    if TYPE_CHECKING:  # the fields are those of the message that it is mixed with
        name: str | None
        confidence: float
        box: Box | None
        outline: list[Point]

    @property
    def mask(self) -> NDArray[np.bool_] | None:
        """True inside the outline, at the size of `picture`. None without either."""
        import cv2

        if not self.outline or (own := self.picture) is None:
            return None
        mask = np.zeros(own.shape[:2], np.uint8)
        cv2.fillPoly(mask, [np.array(self.outline, np.int32)], 1)
        return mask.astype(np.bool_)

    def _outlined(self) -> Sequence[Found]:
        if self.box is None:
            return []
        return [
            Found(name=self.name, confidence=self.confidence, box=self.box, outline=self.outline)
        ]


class Answer(FileVerdict, _OneObject):
    """What `recognize` says about one showing.

    (answer,) = memory.recognize(frame)
    if answer.name == "cup":
        print(answer.confidence, answer.box, frame[answer.mask].mean(axis=0))
    """

    source: str


class Thing(Found, _OneObject):
    """One object that `find` has found. Its `name` is None if it is unknown."""


class Scene(Inventory, Result):
    """All that `find` has found in one picture or video.

    (scene,) = memory.find("desk.jpg")
    cups = [thing.box for thing in scene.objects if thing.name == "cup"]
    """

    objects: list[Thing]

    def about(self, picture: Picture | None) -> Self:
        for thing in self.objects:
            thing.about(picture)
        return super().about(picture)

    def _outlined(self) -> Sequence[Found]:
        return self.objects


class LivePercept(Percept, _OneObject):
    """What `watch` sees in one frame, which is its `picture`."""


Each = TypeVar("Each", bound=Result)


class Results(list[Each]):
    """An ordinary list, which Jupyter shows as pictures."""

    def _repr_html_(self) -> str:
        return "".join(map(_as_html, self))


class Scenes(Results[Scene]):
    def to_csv(self) -> str:
        """Gives the counts, as `showtell find --csv` prints them."""
        return as_csv(self)


def _as_html(result: Result) -> str:
    text, jpeg = html.escape(repr(result)), result._repr_jpeg_()
    if jpeg is None:
        return f"<p><code>{text}</code></p>"
    return f'<img alt="{text}" src="data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}">'
