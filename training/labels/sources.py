"""The manifest of sources, and the pictures and boxes that each one gives."""

import io
import json
import re
import tomllib
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Any, Literal
from xml.etree import ElementTree

import av
import cv2
import numpy as np

from showtell_proto.base import Image
from training.labels.repository import Repository

MANIFEST = Path(__file__).parent.parent / "sources.toml"
COCO_LICENCES = ("Farhana100/Bangla_Image_Captioning", "b295a0f8162f")
COCO_BOXES = ("kevinpruvost/CocoDataset_KFolded", "42bbf0cf7e36")
FREE_LICENCES = {4, 5, 7, 8}
"""COCO's ids for CC BY, CC BY-SA, no known restrictions, and works of the US government."""
VIDEO_STEP = 12

Corners = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the picture."""


@dataclass(frozen=True)
class Box:
    corners: Corners
    kind: int
    """The class's number in the source."""


@dataclass(frozen=True)
class Source:
    """One entry of the manifest, whose head describes the fields."""

    name: str
    repository: str
    commit: str
    terms: str
    files: str
    count: int
    shows: Literal["scene", "empty hands", "things", "held thing", "lone thing"]
    boxes: Literal["coco", "yolo", "voc", "json"] | None = None
    plain: bool = False


def manifest() -> list[Source]:
    entries = tomllib.loads(MANIFEST.read_text(encoding="utf-8"))
    return [Source(name, **entry) for name, entry in entries.items()]


class Reader:
    def __init__(self, clones: Path, source: Source) -> None:
        self._clones, self._source = clones, source
        self._repository = Repository(clones, source.repository, source.commit)

    def pictures(self) -> dict[str, Callable[[], Image | None]]:
        """A loader for each chosen picture, by its path."""
        paths = [p for p in self._repository.paths if re.fullmatch(self._source.files, p)]
        if self._source.boxes == "coco":
            text = Repository(self._clones, *COCO_LICENCES).read("captions_val2017.json")
            listed = json.loads(text)["images"]
            free = {each["file_name"] for each in listed if each["license"] in FREE_LICENCES}
            paths = [path for path in paths if PurePosixPath(path).name in free]
        # Roboflow's copies of a picture differ after ".rf.", and one of them is enough.
        paths = list({path.split(".rf.")[0]: path for path in paths}.values())
        found = [each for path in paths for each in self._inside(path)]
        chosen = np.unique(np.linspace(0, len(found) - 1, self._source.count).astype(int))
        earlier = takewhile(lambda source: source != self._source, manifest())
        same = [source for source in earlier if source.repository == self._source.repository]
        taken = {path for source in same for path in Reader(self._clones, source).pictures()}
        return dict(found[index] for index in chosen if found[index][0] not in taken)

    def _inside(self, path: str) -> Iterator[tuple[str, Callable[[], Image | None]]]:
        read = partial(self._repository.read, path)
        if path.endswith(".zip"):
            if data := read():
                archive = zipfile.ZipFile(io.BytesIO(data))
                for name in archive.namelist():
                    if re.fullmatch(r"[^_].*\.jpe?g", name, re.IGNORECASE):
                        yield f"{path}/{name}", partial(_decoded, partial(archive.read, name))
        elif path.endswith(".mkv"):
            with av.open(io.BytesIO(read()), "r") as video:
                for number, frame in enumerate(video.decode(video=0)):
                    if number % VIDEO_STEP == 0:
                        yield f"{path}/{number}.jpg", frame.to_ndarray(format="bgr24").copy
        else:
            yield path, partial(_decoded, read)

    def boxes(self, path: str) -> list[Box]:
        file, read = PurePosixPath(path), self._repository.read
        match self._source.boxes:
            case "coco":
                labels = Repository(self._clones, *COCO_BOXES)
                return _yolo(labels.read(f"labels/val2017/{file.stem}.txt"))
            case "yolo":
                before, _, after = str(file.with_suffix(".txt")).rpartition("images/")
                return _yolo(read(f"{before}labels/{after}"))
            case "voc":
                return _voc(read(str(file.with_suffix(".xml"))))
            case "json":
                return _listed(self._repository, str(file.parent)).get(file.name, [])
        return []


def _decoded(read: Callable[[], bytes]) -> Image | None:
    data = read()
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR) if data else None


def _yolo(text: bytes) -> list[Box]:
    boxes = []
    for kind, *values in (row.split() for row in text.decode().splitlines() if row.strip()):
        points = np.array(values, float).reshape(-1, 2)
        if len(points) == 2:  # a middle and a size, where more points are an outline
            points = points[0] + np.outer((-0.5, 0.5), points[1])
        (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
        boxes.append(Box((left, top, right, bottom), int(kind)))
    return boxes


def _voc(text: bytes) -> list[Box]:
    if not text:
        return []
    root = ElementTree.fromstring(text)
    width, height = (float(root.findtext(f"size/{side}", "1")) for side in ("width", "height"))
    boxes = []
    for box in root.iterfind("object/bndbox"):
        left, top, right, bottom = (
            float(box.findtext(edge, "0")) for edge in ("xmin", "ymin", "xmax", "ymax")
        )
        boxes.append(Box((left / width, top / height, right / width, bottom / height), 0))
    return boxes


@cache
def _listed(repository: Repository, folder: str) -> dict[str, list[Box]]:
    """The boxes of each picture, from the folder's file in COCO's format."""
    path = next(p for p in repository.paths if p.startswith(f"{folder}/") and p.endswith(".json"))
    listing: Any = json.loads(repository.read(path))
    pictures = {each["id"]: each for each in listing["images"]}
    boxes: dict[str, list[Box]] = {}
    for each in listing["annotations"]:
        picture = pictures[each["image_id"]]
        x, y, width, height = np.divide(each["bbox"], (picture["width"], picture["height"]) * 2)
        box = Box((x, y, x + width, y + height), each["category_id"])
        boxes.setdefault(picture["file_name"], []).append(box)
    return boxes
