"""COCO: one JSON file holds the boxes of many pictures, in pixels."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from showtell_common.errors import ShowtellError
from showtell_common.media.lessons.labels.data_set import (
    LABEL_STUDIO,
    SHARES,
    Corners,
    DataSet,
    Entry,
    Label,
    Record,
    read_json,
    stated_size,
)
from showtell_common.media.lessons.labels.matching import Located, Reference

_SIGNS = (
    r'(?s)\A(?=.*?"(images|annotations|categories)"\s*:)'
    r'.*?"(category_id|annotations|file_name|supercategory)"'
)


class _Category(Record):
    id: str
    name: str


class _Image(Record):
    id: str
    file_name: str
    width: float | None = None
    height: float | None = None


class _Annotation(Record):
    image_id: str
    category_id: str
    bbox: tuple[float, float, float, float]
    segmentation: Any = None
    keypoints: Any = None
    iscrowd: bool | None = None

    @property
    def corners(self) -> Corners:
        x, y, width, height = self.bbox
        return Corners.around([(x, y), (x + width, y + height)])


class _Coco(Record):
    categories: list[_Category]
    images: list[_Image]
    annotations: list[Any]
    """Checked one by one, so that a bad one costs only itself."""
    info: Any = None


def read(data_set: DataSet) -> Iterator[Entry]:
    for _, file in data_set.holding(".json", r"\A\s*\Z"):  # An export that failed leaves one.
        if re.search(r"annotation|instances|coco|^result$", file.stem):
            data_set.faults.append(f"{file.shown} is empty.")
    for source in data_set.holding(".json", _SIGNS):
        with data_set.reading(source.file, "COCO"):
            content = read_json(source.file)
            if "images" in content and "categories" in content:
                yield from _entries(data_set, source, _Coco.model_validate(content))


def _entries(data_set: DataSet, source: Located, coco: _Coco) -> Iterator[Entry]:
    shown = source.file.shown
    names = {category.id: category.name for category in coco.categories}
    images = {image.id: image for image in coco.images}
    if len(names) < len(coco.categories) or len(images) < len(coco.images):
        raise ShowtellError(f"{shown} gives two categories or two images the same id.")
    data_set.classes.update(names.values())
    of_image = defaultdict(list)
    for count, content in enumerate(coco.annotations, start=1):
        with data_set.reading(source.file, "COCO", f"Annotation {count} of "):
            each = _Annotation.model_validate(content)
            if each.category_id not in names or each.image_id not in images:
                raise ShowtellError(
                    f"{shown} has a box of category {each.category_id} in image "
                    f"{each.image_id}, but does not list both."
                )
            of_image[each.image_id].append(each)
    by_label_studio = isinstance(coco.info, dict) and coco.info.get("contributor") == LABEL_STUDIO
    for image in coco.images:
        about, labels = Reference(source, image.file_name, is_listed=True), []
        for each in of_image[image.id]:
            name, size = names[each.category_id], stated_size(image.width, image.height)
            if _is_crowd(each, of_image[image.id]):
                why = "it is marked as a crowd (iscrowd), and not as one object"
                data_set.pass_over(f"a box of {name} for {about.shown}", why)
            elif by_label_studio and each.segmentation and size:
                # It stretches an outline to the size that it states, even if that is sideways.
                labels.append(Label(name, each.corners.within(size), SHARES, is_upright=True))
            elif not (by_label_studio and each.keypoints):  # These form a class called "default".
                labels.append(Label(name, each.corners, size, is_upright=by_label_studio))
        yield Entry(about, labels)


def _is_crowd(annotation: _Annotation, beside: list[_Annotation]) -> bool:
    """Tools also set `iscrowd` to store any mask by run lengths. A crowd lies around its kind."""
    if not (annotation.iscrowd and isinstance(annotation.segmentation, dict)):
        return bool(annotation.iscrowd)
    left, top, right, bottom = annotation.corners
    singles = (
        each.bbox
        for each in beside
        if each.category_id == annotation.category_id and not each.iscrowd
    )
    return any(left < x + w / 2 < right and top < y + h / 2 < bottom for x, y, w, h in singles)
