"""The detector's network: DINOv2, and a small trained head on its patches."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np

from showtell_common.config.settings import Settings
from showtell_common.imaging.regions import Map
from showtell_common.imaging.resampling import size_of
from showtell_proto.base import Image
from showtell_vision.networks.loading import open_graph
from showtell_vision.networks.runtime import HEAD_TAPS, PATCH, Dinov2, patch_tokens

SHIPPED = Path(str(files("showtell_vision") / "weights" / "instances.onnx"))
CELLS, BOX_CELLS = 4, 2
"""A patch has so many cells along each side, for classes and for boxes."""


@dataclass(frozen=True)
class Prediction:
    """The first five are probabilities for each fine cell, and the rest is for each coarse one."""

    room: Map
    person: Map
    """Without the hands."""
    hand: Map
    shown: Map
    """A thing that someone holds, or that the picture is about."""
    loose: Map
    """Any other thing."""
    boxes: Map
    """Left, top, right and bottom of the cell's thing, in fine cells."""
    overlap: Map
    """How well that box is expected to overlap the true one."""
    tokens: Map
    """Rows x columns of the backbone's last layer."""


class Network:
    def __init__(self, settings: Settings, head: Path = SHIPPED) -> None:
        self._backbone = Dinov2(settings)
        self._head = open_graph(head, settings)

    def __call__(self, picture: Image, foreground: Map) -> Prediction:
        """The picture's sides are multiples of `PATCH`.

        `foreground` covers it: 1 on what is new or near, -1 on the room, and else 0.
        """
        cells = [side // PATCH * CELLS for side in size_of(picture)]
        tokens = patch_tokens(self._backbone, picture)
        inputs = {
            "tokens": tokens[None],
            "foreground": cv2.resize(foreground, cells, interpolation=cv2.INTER_AREA)[None],
        }
        (classes,), (sides,), (overlap,) = self._head.run(None, inputs)
        y, x = (np.indices(overlap.shape, np.float32) + 0.5) / BOX_CELLS
        boxes = np.dstack([x - sides[0], y - sides[1], x + sides[2], y + sides[3]]) * CELLS
        room, person, hand, shown, loose = classes
        last = np.split(tokens, len(HEAD_TAPS), axis=-1)[-1]
        return Prediction(room, person, hand, shown, loose, boxes, overlap, last)
