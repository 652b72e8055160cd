"""The label files of YOLO and COCO. No path in them leaves the folder, so that it can be moved."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np
import yaml

from showtell.labelling.picture import NOTICE, SPLITS, Picture, Split
from showtell_common.imaging.regions import Region
from showtell_proto.work import Found


class Format(Protocol):
    @property
    def folders(self) -> Mapping[Split, str]:
        """Where the pictures of each split lie."""

    def write(self, root: Path, classes: Sequence[str], pictures: Sequence[Picture]) -> None: ...


class Yolo:
    """As Ultralytics reads it, which takes a box from an outline where it needs one."""

    folders: Mapping[Split, str] = {"train": "images/train", "val": "images/val"}

    def __init__(self, boxes: bool = False) -> None:
        self._boxes = boxes

    def write(self, root: Path, classes: Sequence[str], pictures: Sequence[Picture]) -> None:
        for split in SPLITS:
            (root / "labels" / split).mkdir(parents=True)
        for picture in pictures:
            rows = []
            for name, label in zip(picture.names, picture.labels, strict=True):
                box = Region.of(label.box)
                pairs = [(box.x, box.y), (box.width, box.height)] if self._boxes else label.outline
                shares = " ".join(f"{each:.6f}" for each in np.divide(pairs, picture.size).flat)
                rows.append(f"{classes.index(name)} {shares}\n")
            (root / f"labels/{picture.split}/{picture.stem}.txt").write_text("".join(rows))
        has_validation = any(each.split == "val" for each in pictures)
        instead = "images/train  # Nothing is held out, so a score on these pictures flatters."
        # Without `path`, Ultralytics starts from this file's folder. It refuses an empty `val`.
        # The quotes keep a name such as 007 or "no" text for every reader.
        names = yaml.safe_dump(list(classes), default_style='"', allow_unicode=True, width=2**16)
        (root / "data.yaml").write_text(
            f"# {NOTICE}\ntrain: images/train\nval: {'images/val' if has_validation else instead}\n"
            f"nc: {len(classes)}\nnames:\n{names}",
            encoding="utf-8",
        )


class Coco:
    """Each split is a folder with its pictures and one JSON file, as Roboflow lays it out."""

    folders: Mapping[Split, str] = {"train": "train", "val": "valid"}

    def write(self, root: Path, classes: Sequence[str], pictures: Sequence[Picture]) -> None:
        categories = [
            {"id": number, "name": name, "supercategory": "object"}
            for number, name in enumerate(classes, 1)
        ]
        annotated = 0  # Ids count from 1, since pycocotools takes 0 for "no match".
        for split, folder in self.folders.items():
            images, annotations = [], []
            for number, picture in enumerate(pictures, 1):
                if picture.split != split:
                    continue
                size = dict(zip(("width", "height"), picture.size, strict=True))
                images.append({"id": number, "file_name": picture.file_name, **size})
                for name, label in zip(picture.names, picture.labels, strict=True):
                    annotated += 1
                    ids = {"id": annotated, "image_id": number}
                    annotations.append(
                        ids | {"category_id": classes.index(name) + 1} | _shape(label)
                    )
            about = {"info": {"description": NOTICE}, "licenses": [], "categories": categories}
            content = json.dumps({**about, "images": images, "annotations": annotations})
            (root / folder / "_annotations.coco.json").write_text(content)


def _shape(label: Found) -> dict[str, object]:
    return {
        "bbox": label.box,
        "segmentation": [[value for point in label.outline for value in point]],
        "area": cv2.contourArea(np.array(label.outline, np.float32)),
        "iscrowd": 0,
    }
