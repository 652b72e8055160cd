"""Answers that keep their picture, so that they can give a mask and draw themselves.

OpenCV and Pillow are loaded late, as the launcher uses `Client` and needs neither.
"""

import base64
import html
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from showtell_common.errors import ShowtellError
from showtell_common.footage.inventory import Inventory, as_csv
from showtell_common.media.file import File
from showtell_proto.base import Box, Image, Message, Point
from showtell_proto.percepts import FileVerdict, ObjectInView, Percept
from showtell_proto.work import Found

if TYPE_CHECKING:
    from supervision import Detections

    from showtell.api.inputs import Input

PREVIEW_SIDE = 640
"""The longer side of a picture in a notebook, in pixels. Larger ones swell its file."""


@dataclass
class Picture:
    """A file's content, which is decoded when it is first needed, or the pixels themselves."""

    content: bytes | Image | None = field(compare=False, repr=False)
    """None for a station's frame, of which a client knows only the size."""
    size: tuple[int, int] | None = None
    """Width and height of the user's own picture, unless the content has that size."""

    @classmethod
    def of(cls, file: File) -> Self:
        with file.stream() as content:
            return cls(content.read())

    @cached_property
    def pixels(self) -> Image | None:
        from showtell.api.inputs import pixels_of
        from showtell_common.imaging.resampling import resized

        if isinstance(self.content, bytes):
            return pixels_of(self.content)
        if self.content is not None and self.size:
            return resized(self.content, self.size)
        return self.content

    def masks(self, outlines: Sequence[Sequence[Point]]) -> NDArray[np.bool_]:
        import cv2

        height, width = self.size[::-1] if self.size else cast(Image, self.pixels).shape[:2]
        masks = np.zeros((len(outlines), height, width), np.uint8)
        for mask, outline in zip(masks, outlines, strict=True):
            if outline:
                cv2.fillPoly(mask, [np.array(outline, np.int32)], 1)
        return masks.view(np.bool_)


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

    def to_supervision(self) -> "Detections":
        """Its things as `Detections` of the package supervision, which you install yourself.

        marked = supervision.MaskAnnotator().annotate(frame, percept.to_supervision())
        """
        try:
            from supervision import Detections
        except ImportError as error:
            sentence = f"This needs the package supervision; install it ({error})."
            raise ShowtellError(sentence, "unavailable") from error

        things, tracks = self._outlined(), self._tracker_ids()
        boxes = np.array([each.box for each in things], np.float32).reshape(-1, 4)
        return Detections(
            xyxy=np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]),
            mask=self._picture.masks([each.outline for each in things]) if self._picture else None,
            confidence=np.array([each.confidence for each in things], np.float32),
            # Objects count from 1, and the annotators refuse a negative class.
            class_id=np.array([each.object or 0 for each in things], int),
            tracker_id=None if tracks is None else np.array(tracks, int),
            data={"class_name": np.array([each.name or "unknown" for each in things], str)},
        )

    def about(self, picture: Picture | None) -> Self:
        self._picture = picture
        for each in self._outlined():
            each._picture = picture
        return self

    def _outlined(self) -> Sequence["_Boxed"]:
        raise NotImplementedError

    def _tracker_ids(self) -> list[int] | None:
        return None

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
        object: int | None
        confidence: float
        outline: list[Point]

    @property
    def mask(self) -> NDArray[np.bool_] | None:
        """True inside the outline, at the size of the picture. None without either."""
        return self._picture.masks([self.outline])[0] if self._picture and self.outline else None

    def _outlined(self) -> Sequence["_Boxed"]:
        return [cast(_Boxed, self)] if getattr(self, "box", None) else []


class _Boxed(_OneObject):
    if TYPE_CHECKING:
        box: Box


class Answer(FileVerdict, _OneObject):
    """What `recognize` says about one showing.

    (answer,) = memory.recognize(frame)
    if answer.name == "cup":
        print(answer.confidence, answer.box, frame[answer.mask].mean(axis=0))
    """

    source: str


class Thing(Found, _Boxed):
    """One object that `find` has found. Its `name` is None if it is unknown."""


class Scene(Inventory, Result):
    """All that `find` has found in one picture or video.

    (scene,) = memory.find("desk.jpg")
    cups = [thing.box for thing in scene.objects if thing.name == "cup"]
    """

    objects: list[Thing]

    def _outlined(self) -> Sequence[Thing]:
        return self.objects


class LiveObject(ObjectInView, _Boxed):
    """One of the things that are in view. `memory.name` can name it."""

    _station: str = ""

    def _tracker_ids(self) -> list[int]:
        """A checksum stays the same from frame to frame, and nothing has to be kept for it."""
        return [zlib.crc32(self.track.encode()) >> 1]


class LivePercept(Percept, _OneObject):
    """What is seen in one frame. From `watch`, that frame is its `picture`.

    for thing in percept.objects:
        print(thing.track, thing.name, thing.confidence, thing.box, thing.position)
    """

    objects: list[LiveObject] = []  # type: ignore[assignment]  # narrowed, as a message is frozen
    """All that is in view, the attended object first."""

    def model_post_init(self, _: Any) -> None:
        for each in self.objects:
            each._station = self.station
        self.about(Picture(None, self.frame_size) if self.frame_size else None)

    def _outlined(self) -> Sequence[LiveObject]:
        return self.objects

    def _tracker_ids(self) -> list[int]:
        return [number for each in self.objects for number in each._tracker_ids()]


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
