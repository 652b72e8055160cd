"""Label files in formats that are not read. Their pictures must not be taught whole."""

import re
from collections.abc import Iterator

from showtell_common.media.file import File
from showtell_common.media.lessons import naming
from showtell_common.media.lessons.labels.data_set import DataSet, start_of
from showtell_common.media.lessons.labels.matching import place_of

_BOX = r'"(bbox|bndbox|xmin|shape_attributes|classTitle|(rectangle|polygon|brush)labels)"'
_NAMES_PICTURE = r"(?is)\A(?=.*?\.(jpe?g|png|webp|heic|bmp|tiff?)\b)"
_BOXES = {
    ".json": _BOX + r'|"coordinates"\s*:\s*\{\s*"(x|y|width|height)"',  # The last is Create ML's.
    ".jsonl": _BOX,
    ".xml": r"<annotations[\s>]",
    ".csv": _NAMES_PICTURE + r".*?(x_?min|bbox|shape_attributes|(rectangle|polygon)labels)",
    ".txt": r"(?i)\A[^\n]{1,300}\.(jpe?g|png) \d+,\d+,\d+,\d+,\d+",
}
_PREDICTIONS = r'\s*\[\s*\{[^{}]*"score"'
_CLASSES = {
    ".json": _NAMES_PICTURE + r'.*?"(label|choices?)"\s*:',
    ".csv": _NAMES_PICTURE + r"[^\n]*\b(label|class|category|choice)",
}


def find(data_set: DataSet) -> Iterator[File]:
    """A table of classes is left alone where the pictures are sorted into folders anyway."""
    places = {place_of(picture.above)[-1:] for picture in data_set.pictures.all}
    is_sorted = sum(not naming.is_split(name) for place in places for name in place) > 1
    for patterns in [_BOXES] if is_sorted else [_BOXES, _CLASSES]:
        for suffix, pattern in patterns.items():
            for _, file in data_set.holding(suffix, pattern):
                if not re.match(_PREDICTIONS, start_of(file)):
                    yield file
