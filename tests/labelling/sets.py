"""Data sets from made-up pictures and findings."""

from itertools import count
from pathlib import Path

import numpy as np

from showtell.labelling.data_set import Choices, DataSet
from showtell.labelling.formats import Yolo
from showtell_common.media.frame import Frame
from showtell_proto.work import Found

NAMES = ["cup", 'Sam\'s "big": mug', "007", "no", "1e3", "茶碗 🍵", "<b>#1, [x]</b>"]
USUAL = Choices(every=0.5, sure=0.6, doubt=0.15, keep_empty=False)
_seeds = count()


def thing(name="cup", box=(20, 30, 40, 20), confidence=0.9, **more):
    x, y, width, height = box
    outline = [(x, y), (x + width, y), (x, y + height)]
    return Found(name=name, box=box, confidence=confidence, **{"outline": outline} | more)


def new_image():
    cells = np.random.default_rng(next(_seeds)).integers(0, 256, (6, 8, 3), np.uint8)
    return np.kron(cells, np.ones((20, 20, 1), np.uint8))


def build(root, files, kind=None, classes=NAMES, choices=USUAL):
    """`files` gives for each name the things of each frame. One frame is a photo."""
    data_set = DataSet(root, [*map(Path, files)], choices)
    for name, findings in files.items():
        source, answers = name if len(findings) == 1 else None, iter(findings)
        frames = [Frame(new_image(), time, source=source) for time in range(len(findings))]
        data_set.add(Path(name), frames, lambda frame, answers=answers: next(answers))
    return data_set, data_set.finish(classes, kind or Yolo())
