"""Writes the labelled pictures of every source into the material folder."""

import re
from pathlib import Path

import cv2
import numpy as np
import torch

from training.labels.labelling import label
from training.labels.sources import Reader, Source
from training.labels.teachers import Teachers

LONGEST_SIDE = 512


def gather(clones: Path, material: Path, sources: list[Source]) -> None:
    """Labels the pictures. It can be resumed.

    A picture becomes `material`/SOURCE/NAME.jpg, and its labels NAME.png, whose blue channel has
    the allowed classes and whose green one the number of the thing.
    """
    torch.set_num_threads(1)  # sums in another order would give other labels
    teachers = Teachers()
    for source in sources:
        reader, folder = Reader(clones, source), material / source.name
        folder.mkdir(parents=True, exist_ok=True)
        for path, load in reader.pictures().items():
            file = folder / f"{short_name(path)}.jpg"
            if file.exists() or (picture := load()) is None:
                continue
            if (scale := LONGEST_SIDE / max(picture.shape)) < 1:
                picture = cv2.resize(picture, None, None, scale, scale, cv2.INTER_AREA)
            cv2.imwrite(str(file), picture, [cv2.IMWRITE_JPEG_QUALITY, 95])
            if labels := label(teachers, source, picture, reader.boxes(path)):
                planes = np.dstack([labels.allowed, labels.instances, 0 * labels.allowed])
                cv2.imwrite(str(file.with_suffix(".png")), planes)


def short_name(path: str) -> str:
    """The file's stem and its folder's name, without what Roboflow has added."""
    parts = re.sub(r"(_[a-zA-Z]+\.rf\.\w+)?\.\w+$", "", path).split("/")[-2:]
    return re.sub(r"[^\w-]", "", "-".join(part for part in parts if part != "images"))
