"""Pascal VOC: an XML file for each picture holds its boxes, in pixels."""

from collections.abc import Iterator
from pathlib import PureWindowsPath
from xml.etree import ElementTree

from showtell_common.media.lessons.labels.data_set import (
    LABEL_STUDIO,
    Corners,
    DataSet,
    Entry,
    Label,
    number,
    stated_size,
)
from showtell_common.media.lessons.labels.matching import Reference
from showtell_common.media.pictures import PICTURE_SUFFIXES


def read(data_set: DataSet) -> Iterator[Entry]:
    for source in data_set.holding(".xml", r"<(\w+:)?annotation[\s/>]"):
        file = source.file
        with data_set.reading(file, "Pascal VOC"):
            top = ElementTree.fromstring(file.read_bytes(1))
            if top.tag.rpartition("}")[2] != "annotation":
                continue
            sides = (_text(top, f"size/{side}") or "0" for side in ("width", "height"))
            size = stated_size(*map(number, sides))
            is_upright = _text(top, "owner/name") == LABEL_STUDIO
            labels = [
                Label(_text(each, "name"), _corners(each), size, is_upright)
                for each in top.findall("{*}object")
            ]
            # The name inside the file is stale once pictures were renamed.
            stated = PureWindowsPath(_text(top, "filename"))
            is_current = stated.stem == file.stem and stated.suffix.lower() in PICTURE_SUFFIXES
            name = stated.name if is_current else file.stem
            yield Entry(Reference(source, name), labels)


def _corners(labelled: ElementTree.Element) -> Corners:
    edges = ("xmin", "ymin", "xmax", "ymax")
    left, top, right, bottom = (number(_text(labelled, f"bndbox/{edge}")) for edge in edges)
    return Corners.around([(left, top), (right, bottom)])


def _text(element: ElementTree.Element, path: str) -> str:
    found = element.find("/".join(f"{{*}}{tag}" for tag in path.split("/")))
    return "" if found is None else "".join(found.itertext()).strip()
