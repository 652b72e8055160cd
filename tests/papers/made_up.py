"""Clips with made-up vectors, so that what memory must answer is known."""

import cv2
import numpy as np

from showtell.lab.evaluation.clips import Clip
from showtell_common.features.colour import colours
from showtell_common.imaging.codecs import decode_view
from showtell_proto.sight import Detection, FrameHeader, Track, View
from showtell_vision.features.deep import DEEP

PLAIN = (0, 0, 200)
MASK = cv2.imencode(".png", np.full((32, 32), 255, np.uint8))[1].tobytes()


def jpeg(colour):
    return cv2.imencode(".jpg", np.full((32, 32, 3), colour, np.uint8))[1].tobytes()


def direction(seed):
    """A number with a fraction lies that far from its whole part's towards a stranger's."""
    if isinstance(seed, float):
        return (1 - seed % 1) * direction(int(seed)) + seed % 1 * direction([int(seed), 0, 0, 0, 9])
    vector = np.random.default_rng(seed).standard_normal(DEEP.size)
    return vector / np.linalg.norm(vector)


def clip(name, looks, views=12, empty=0, seed=0, colour=PLAIN):
    """`looks` numbers what it looks like; two takes of one number are within "known"."""
    made = Clip(name, f"made/{name}", still=jpeg(colour))
    for seq in range(views + empty):
        header = FrameHeader(station="main", run="r", seq=seq, frame_size=(64, 48), time=seq / 10)
        tracks = []
        if seq < views:
            vector = direction(looks) + DEEP.object * direction([int(looks), seed, seq, 1])
            if colour != PLAIN:  # as the real features end with the picture's colours
                vector[-DEEP.colours :] = 0.4 * colours(*decode_view(jpeg(colour), MASK))
            detection = Detection(
                picture=jpeg(colour),
                mask=MASK,
                space=DEEP.name,
                vector=(vector / np.linalg.norm(vector)).astype(np.float32),
                box=(0, 0, 32, 32),
                outline=[(0, 0), (32, 0), (0, 32)],
            )
            tracks = [Track(id=1, state="held", box=detection.box, detection=detection)]
        made.views.append(View(header=header, tracks=tracks))
    return made
