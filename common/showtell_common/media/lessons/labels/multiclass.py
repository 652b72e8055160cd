"""Roboflow's _classes.csv: a row for each picture, with a 1 in the column of each class in it."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import zip_longest

from showtell_common.errors import ShowtellError
from showtell_common.media.lessons.labels.data_set import MAX_MEGABYTES, DataSet, Entry, Label
from showtell_common.media.lessons.labels.matching import Located, Reference

_HEADER = re.compile(r'(?im)^ *"?filename *"? *([,;\t|])|([,;\t|]) *"?filename\b')
"""The column of the pictures, with the delimiter beside it."""
_MARKS = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False, "": False}


def read(data_set: DataSet) -> Iterator[Entry]:
    for source in data_set.ending(".csv"):
        if source.file.stem.startswith("_classes"):
            with data_set.reading(source.file, "CSV"):
                yield from _entries(data_set, source)


def _entries(data_set: DataSet, source: Located) -> Iterator[Entry]:
    shown = source.file.shown
    text = io.StringIO(source.file.read_text(MAX_MEGABYTES), newline=None).read()
    if not (header := _HEADER.search(text)):
        raise ShowtellError(f'{shown} has no header with the column "filename" and the classes.')
    below = io.StringIO(text[text.rfind("\n", 0, header.start()) + 1 :])
    table = csv.reader(below, delimiter=header[1] or header[2], skipinitialspace=True)
    columns, *rows = ([cell.strip() for cell in row] for row in table)
    at = [name.lower() for name in columns].index("filename")
    data_set.classes.update(columns)
    if not (rows := [row for row in rows if any(row[at : at + 1]) and row != columns]):
        raise ShowtellError(f"{shown} lists no picture.")
    for row in rows:
        about = Reference(source, row[at], is_listed=True)
        cells = enumerate(zip_longest(columns, row))
        marks = [(name, mark) for count, (name, mark) in cells if count != at and name != ""]
        with data_set.reading(source.file, "CSV", f"The row for {about.path} in "):
            yield Entry(about, [Label(name) for name, mark in marks if _is_set(name, mark)])


def _is_set(name: str | None, mark: str | None) -> bool:
    if mark is None or (name is None and mark):
        raise ValueError("it has more or fewer columns than the header")
    if mark.lower() not in _MARKS:
        raise ValueError(f'the column "{name}" holds "{mark[:20]}", and not 0 or 1')
    return _MARKS[mark.lower()]
