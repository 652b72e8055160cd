"""Small labelled sets. Each picture is 200 x 100, and all formats label the same two boxes."""

import json
import zipfile

import numpy as np
import pytest

from showtell_common.errors import ShowtellError
from showtell_common.media.lessons import open_lessons
from tests import scenes

BOXES = {"fig": [(20, 10, 40, 50)], "no": [(100, 20, 80, 60)]}
YOLO = "0 0.2 0.35 0.2 0.5\n1 0.7 0.5 0.4 0.6\n"
NAMES = "names: [fig, no]\n"


def voc(boxes=BOXES, size=(200, 100), more=""):
    objects = "".join(
        f"<object><name>{name}</name><bndbox><xmin>{x}</xmin><ymin>{y}</ymin>"
        f"<xmax>{x + width}</xmax><ymax>{y + height}</ymax></bndbox></object>"
        for name, own in boxes.items()
        for x, y, width, height in own
    )
    sides = "<size><width>{}</width><height>{}</height></size>".format(*size)
    return f"<annotation>{more}{sides}{objects}</annotation>"


def coco(*paths, boxes=BOXES, size=(200, 100), each=(), **changes):
    """`each` is added to every annotation."""
    paths = paths or ["1.jpg"]
    content = {
        "images": [
            {"id": at, "file_name": at, "width": size[0], "height": size[1]} for at in paths
        ],
        "categories": [{"id": number, "name": name} for number, name in enumerate(boxes)],
        "annotations": [
            {"image_id": path, "category_id": number, "bbox": box, **dict(each)}
            for path in paths
            for number, own in enumerate(boxes.values())
            for box in own
        ],
    }
    return json.dumps(content | changes)


def labelme(path="1.jpg", shapes=None, **changes):
    shapes = (
        shapes
        if shapes is not None
        else [
            {"label": name, "shape_type": "rectangle", "points": [[x + width, y + height], [x, y]]}
            for name, [(x, y, width, height)] in BOXES.items()
        ]
    )
    content = {"shapes": shapes, "imagePath": path, "imageWidth": 200, "imageHeight": 100}
    return json.dumps(content | changes)


def write(root, files, size=(200, 100)):
    """A number stands for a picture of that grey."""
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, int):
            content = scenes.jpeg(np.full((*size[::-1], 3), content, np.uint8))
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def as_folder(root, files):
    return {"paths": [write(root / "set", files)]}


def as_zip(root, files):
    """Around it is a folder whose name would mean something inside a set."""
    folder = write(root / "set", files)
    with zipfile.ZipFile(root / "set.zip", "w") as packed:
        for name in files:
            packed.write(folder / name, f"test labels/{name}")
    return {"paths": [root / "set.zip"]}


def as_upload(root, files):
    write(root, {str(number): content for number, content in enumerate(files.values())})
    sent_as = {root / str(number): f"set/{name}" for number, name in enumerate(files)}
    return {"paths": list(sent_as), "sent_as": sent_as}


each_form = pytest.mark.parametrize("form", [as_folder, as_zip, as_upload])


def read(source, name=None):
    """The frames of each name, or None if its lesson fails, and the notes."""
    frames = {}
    with open_lessons(**source, name=name) as found:
        for lesson in found.lessons:
            assert lesson.name not in frames
            try:
                frames[lesson.name] = list(lesson.frames(pytest.fail))
            except ShowtellError:
                frames[lesson.name] = None
    return frames, " ".join(found.notes)


def boxes(frames):
    return {name: own and [frame.box for frame in own] for name, own in frames.items()}


def greys(frames):
    """Which pictures each name is taught from."""
    return {
        name: own and [round(each.image.mean()) for each in own] for name, own in frames.items()
    }
