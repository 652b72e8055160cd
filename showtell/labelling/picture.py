"""One picture of a data set, with what was found in it."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from showtell_common.imaging.resampling import Size
from showtell_proto.work import Found

Split = Literal["train", "val"]
SPLITS: tuple[Split, ...] = ("train", "val")
NOTICE = "Model-labelled by showtell. No person has checked these labels."


@dataclass(eq=False)
class Picture:
    stem: str
    size: Size
    source: str
    """The name of its file, without the folders, which may be private."""
    time: float | None
    """Its second in a video. None for a photo."""
    things: list[Found]
    """Named or not, in pixels of the picture that is written."""
    doubt: str | None = None
    """Why it is set aside."""
    split: Split | None = None
    path: str = ""
    """Where it lies in the data set's folder."""

    @property
    def file_name(self) -> str:
        return f"{self.stem}.jpg"

    @property
    def labels(self) -> list[Found]:
        return [each for each in self.things if each.name]

    @property
    def names(self) -> list[str]:
        """One for each label."""
        return [each.name for each in self.things if each.name]


def inside(thing: Found, size: Size) -> Found:
    """The thing with its box and outline cut to the picture, since trainers refuse any overhang.

    An outline that has no area gives way to the box's corners.
    """
    x, y, width, height = thing.box
    left, top = np.clip((x, y), 0, np.subtract(size, 1)).tolist()
    right, bottom = np.clip((x + width, y + height), (left + 1, top + 1), size).tolist()
    points = np.clip(np.reshape(thing.outline, (-1, 2)), (left, top), (right, bottom))
    if len(points) < 3 or not cv2.contourArea(points.astype(np.float32)):
        points = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    box, outline = (left, top, right - left, bottom - top), [(x, y) for x, y in points.tolist()]
    return thing.model_copy(update={"box": box, "outline": outline})
