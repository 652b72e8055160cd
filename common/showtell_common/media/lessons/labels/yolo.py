"""YOLO: a text file for each picture holds its boxes, in shares of the picture's sides."""

from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Any

from showtell_common.errors import ShowtellError
from showtell_common.language.names import name_key
from showtell_common.media.file import File
from showtell_common.media.lessons.labels.data_set import (
    SHARES,
    Corners,
    DataSet,
    Entry,
    Label,
    Record,
    number,
    read_json,
)
from showtell_common.media.lessons.labels.matching import (
    Located,
    Reference,
    holds_labels,
    outwards,
    place_of,
)
from showtell_common.media.lessons.tree import Parts

NAME_LISTS = ("classes.txt", "labels.txt", "_darknet.labels")
OVERHANG = 0.1
"""How far outside 0 to 1 a number may lie. Any further, and it is in other units."""
_ROW = r"\A\s*\d+(\.0*)?([ \t]+-?[01]?[.,]\d+(e-?\d+)?|[ \t]+[01]\b){4}"


class _Yaml(Record):
    names: dict[int, str] | list[str]
    kpt_shape: Any = None


@dataclass
class _Classes:
    """From one file. It has no names if that cannot be read."""

    file: File
    names: dict[int, str] = field(default_factory=dict)
    is_upright: bool = False
    has_poses: bool = False


def read(data_set: DataSet) -> Iterator[Entry]:
    rows = set(data_set.holding(".txt", _ROW))
    # A photo called classes.jpg has its labels in a classes.txt.
    own = {each for each in rows if data_set.pictures.have_stem(each.file.stem)}
    texts = [e for e in data_set.ending(".txt") if e in own or e.file.name not in NAME_LISTS]
    contents = (*texts, *data_set.pictures.all)
    places = {outer for each in contents for outer in outwards(place_of(each.above))}
    lists = defaultdict(list)
    for each in data_set.files:
        if each not in own and _is_class_list(each.file):
            # One in a folder such as config counts for those around.
            lists[_nearest(each, places) or ()].append(each)
    classes: dict[Parts, list[_Classes]] = {}
    for source in texts:
        file = source.file
        scope = _nearest(source, lists)
        has_picture = data_set.pictures.have_stem(file.stem)
        if scope is None:
            is_label = holds_labels(source.above)
            if (source in rows) + has_picture + is_label >= 2:  # A caption has only a picture.
                data_set.faults.append(
                    f"{data_set.shown} has YOLO labels, but no data.yaml or classes.txt that names "
                    "the classes; add one, or teach the folder that holds it."
                )
        elif has_picture or source in rows:
            if scope not in classes:
                classes[scope] = [_read_classes(data_set, each) for each in lists[scope]]
            if all(each.names for each in classes[scope]):
                with data_set.reading(file, "YOLO"):
                    yield Entry(Reference(source, file.stem), list(_labels(file, classes[scope])))


def _nearest(file: Located, places: Container[Parts]) -> Parts | None:
    return next((outer for outer in outwards(place_of(file.above)) if outer in places), None)


def _is_class_list(file: File) -> bool:
    if file.suffix not in (".yaml", ".yml"):
        return file.name in NAME_LISTS or file.suffix == ".names"
    try:
        return "names" in file.read_yaml()
    except ShowtellError:  # It may be about something else.
        return file.stem in ("data", "dataset")


def _read_classes(data_set: DataSet, source: Located) -> _Classes:
    file, classes = source.file, _Classes(source.file)
    with data_set.reading(file, "as a list of classes"):
        if file.suffix in (".yaml", ".yml"):  # Ultralytics' format, which it reads upright.
            stated = _Yaml.model_validate(file.read_yaml())
            names = (
                dict(enumerate(stated.names)) if isinstance(stated.names, list) else stated.names
            )
            classes.is_upright, classes.has_poses = True, bool(stated.kpt_shape)
        else:
            names = dict(enumerate(file.read_text().rstrip().splitlines()))
            if not all(map(str.strip, names.values())):
                raise ShowtellError(f"{file.shown} has an empty line, which may be a class or not.")
            if ids := _label_studios_ids(data_set, source.above):
                names, classes.is_upright = dict(zip(ids, names.values(), strict=False)), True
        if not names:
            raise ShowtellError(f"{file.shown} names no class.")
        classes.names = names
        data_set.classes.update(names.values())
    return classes


class _Category(Record):
    id: int


def _label_studios_ids(data_set: DataSet, above: Parts) -> list[int]:
    """Its classes need not count from 0."""
    for each in data_set.ending(".json"):
        if (each.above, each.file.name) == (above, "notes.json"):
            categories = read_json(each.file).get("categories")
            if isinstance(categories, list):
                return [_Category.model_validate(category).id for category in categories]
    return []


def _labels(file: File, lists: list[_Classes]) -> Iterator[Label]:
    is_upright = any(each.is_upright for each in lists)
    for count, line in enumerate(file.read_text().splitlines(), start=1):
        if not line.strip():
            continue
        where = f"Line {count} of {file.shown}"
        try:
            kind, *values = map(number, line.split())
        except ValueError:
            kind, values = 0, []
        # After the box may come a confidence, or key points.
        if len(values) == 5 or _are_key_points(values[4:]) or any(each.has_poses for each in lists):
            values = values[:4]
        are_shares = all(-OVERHANG <= value <= 1 + OVERHANG for value in values)
        if len(values) < 4 or len(values) % 2 or kind % 1 or not are_shares:
            raise ShowtellError(
                f"{where} is not a class, then x, y, width and height from 0 to 1, as in "
                '"0 0.5 0.5 0.2 0.3".'
            )
        points = list(zip(values[0::2], values[1::2], strict=True))  # More than two are an outline.
        if len(points) == 2:
            x, y, width, height = values
            points = [(x - width / 2, y - height / 2), (x + width / 2, y + height / 2)]
        yield Label(_name(int(kind), lists, where), Corners.around(points), SHARES, is_upright)


def _are_key_points(values: list[float]) -> bool:
    """Each is x, y and a visibility of 0, 1 or 2, and they cannot be the rest of an outline."""
    visibilities = set(values[2::3])
    if len(values) % 3 or not visibilities <= {0, 1, 2}:
        return False
    return 2 in visibilities or len(values) % 2 == 1 or not any(values)


def _name(kind: int, lists: list[_Classes], where: str) -> str:
    names = {name_key(each.names[kind]): each for each in lists if kind in each.names}
    if not names:
        raise ShowtellError(f"{where} has class {kind}, with no name.")
    first, *others = names.values()
    if others:
        raise ShowtellError(
            f"{first.file.shown} and {others[0].file.shown} give class {kind} different names; "
            "remove the wrong file."
        )
    return first.names[kind]
