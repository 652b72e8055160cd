"""LabelMe: a JSON file for each picture holds its shapes, in pixels of the upright picture."""

import math
from collections.abc import Iterator
from pathlib import PureWindowsPath

from pydantic import Field

from showtell_common.media.lessons.labels.data_set import (
    Corners,
    DataSet,
    Entry,
    Label,
    Record,
    read_json,
    stated_size,
)
from showtell_common.media.lessons.labels.matching import Reference

WITHOUT_AREA = ("point", "points", "line", "linestrip")


class _Shape(Record):
    label: str
    points: list[tuple[float, float]] = Field(min_length=1)
    shape_type: str | None = None
    group_id: str | None = None
    """Shapes that share it are pieces of one object."""

    @property
    def extremes(self) -> list[tuple[float, float]]:
        if self.shape_type != "circle":
            return self.points
        (x, y), radius = self.points[0], math.dist(self.points[0], self.points[-1])
        return [(x - radius, y - radius), (x + radius, y + radius)]


class _LabelMe(Record):
    shapes: list[_Shape]
    flags: dict[str, bool] | None = None
    """Classes of the whole picture."""
    path: str = Field(alias="imagePath")
    width: float | None = Field(None, alias="imageWidth")
    height: float | None = Field(None, alias="imageHeight")


def read(data_set: DataSet) -> Iterator[Entry]:
    for source in data_set.holding(".json", r'"(imagePath|imageData|shape_type)"'):
        file = source.file
        with data_set.reading(file, "LabelMe"):
            if "shapes" not in (content := read_json(file)):
                continue
            labelled = _LabelMe.model_validate(content)
            about = Reference(source, labelled.path)
            is_renamed = PureWindowsPath(labelled.path).stem != file.stem
            if is_renamed and data_set.pictures.have_stem(file.stem):
                about = Reference(source, file.stem)
            yield Entry(about, _labels(data_set, labelled, file.shown))


def _labels(data_set: DataSet, labelled: _LabelMe, shown: str) -> list[Label]:
    if not labelled.shapes:
        return [Label(name) for name, is_set in (labelled.flags or {}).items() if is_set]
    objects: dict[tuple[str, str | int], list[tuple[float, float]]] = {}
    for count, shape in enumerate(labelled.shapes):
        if shape.shape_type in WITHOUT_AREA:
            data_set.pass_over(f"{shape.label} in {shown}", "a point or line outlines no object")
        else:
            objects.setdefault((shape.label, shape.group_id or count), []).extend(shape.extremes)
    size = stated_size(labelled.width, labelled.height)
    return [
        Label(name, Corners.around(points), size, is_upright=True)
        for (name, _), points in objects.items()
    ]
