"""Label files in formats that are not read. Their pictures must not be taught whole."""

import re
from collections.abc import Iterator

from showtell_common.media.file import File
from showtell_common.media.lessons import naming
from showtell_common.media.lessons.labels.data_set import DataSet, start_of
from showtell_common.media.lessons.labels.matching import Located, holds_labels, place_of, words

_BOX = r'"(bbox|bndbox|xmin|shape_attributes|classTitle|(rectangle|polygon|brush)labels)"'
_NAMES_PICTURE = r"(?is)\A(?=.*?\.(jpe?g|png|webp|heic|bmp|tiff?)\b)"
_BOXES = {
    ".json": _BOX + r'|"coordinates"\s*:\s*\{\s*"(x|y|width|height)"',  # The last is Create ML's.
    ".jsonl": _BOX,
    ".xml": r"<annotations[\s>]",
    ".csv": _NAMES_PICTURE + r".*?(x_?min|bbox|shape_attributes|(rectangle|polygon)labels)",
    ".txt": r"(?i)\A[^\n]{1,300}\.(jpe?g|png) \d+,\d+,\d+,\d+,\d+",
}
_OF_LABELS = r'(?i)"(im(age|g)_?id|image|frame|\w*labels?|bndbox|shape_attributes|classTitle)"'
_NO_LABELS = r'\A\s*\[\s*\{[^{}]*"score"|"type"\s*:\s*"(Feature|FeatureCollection|Topology)"'
"""A model's predictions, and maps."""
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
            for each in data_set.holding(suffix, pattern):
                if "json" not in suffix or _labels_pictures(data_set, each):
                    yield each.file


def _labels_pictures(data_set: DataSet, source: Located) -> bool:
    """JSON about anything may have a key such as "bbox"."""
    text = start_of(source.file)
    names = [source.file.stem, *words(source.file.stem), *re.findall(r'"([^"]*)"', text)]
    return not re.search(_NO_LABELS, text) and bool(
        re.search(_NAMES_PICTURE, text)
        or re.search(_OF_LABELS, text)
        or holds_labels((*source.above[-1:], source.file.stem))
        or any(data_set.pictures.have_stem(name) for name in names)
    )
