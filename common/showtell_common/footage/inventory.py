"""What `find` reports of a file: the counts, and how they differ from those that are expected."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Self

from showtell_common.counts import compare
from showtell_common.errors import ShowtellError
from showtell_common.language.names import loose_key, name_key
from showtell_common.tables import csv_text
from showtell_proto.base import Message
from showtell_proto.knowledge import KnownObject
from showtell_proto.work import Found

Counts = dict[str, int]


class Inventory(Message):
    source: str
    objects: Sequence[Found] = []
    """In a picture the surest come first, and in a video the earliest."""
    counts: Counts = {}
    """How many things have each name. Unknown things are not counted."""
    missing: Counts | None = None
    """Only with `expect`: how many of each name are too few."""
    extra: Counts | None = None
    """Only with `expect`: how many are too many, also of a name that was not expected at all."""
    error: str | None = None
    """Why the file could not be searched, or why its counts may be too low."""

    @classmethod
    def of(
        cls, source: str, found: Sequence[Found], expected: Counts | None, error: str | None = None
    ) -> Self:
        counts = dict(sorted(Counter(each.name for each in found if each.name).items()))
        difference = {} if expected is None else compare(expected, counts)._asdict()
        return cls(source=source, objects=found, counts=counts, error=error, **difference)


def expected_counts(entries: Iterable[str], taught: Sequence[KnownObject]) -> Counts:
    """Each entry is NAME or NAME=COUNT. The result spells the names as they were taught."""
    names, expected = {name_key(each.name): each.name for each in taught}, Counter[str]()
    for entry in entries:
        name, _, count = entry.rpartition("=")
        is_count = re.fullmatch(r"\s*[0-9]{1,9}\s*", count)
        if is_count and name_key(name) in names:
            expected[names[name_key(name)]] += int(count)
        elif name_key(entry) in names:
            expected[names[name_key(entry)]] += 1
        elif name_key(name) in names:
            raise ShowtellError(f"The count in {entry!r} must be a whole number, 0 or more.")
        else:
            raise _never_taught(name if is_count and name else entry, names.values())
    return dict(expected)


def _never_taught(name: str, names: Iterable[str]) -> ShowtellError:
    alike = [repr(each) for each in names if loose_key(each) == loose_key(name)]
    hint = f"did you mean {' or '.join(alike)}?" if alike else "`showtell objects` lists the names."
    return ShowtellError(f"{name!r} is expected, but has never been taught; {hint}")


def as_csv(inventories: Sequence[Inventory]) -> str:
    """One row for each file and name. A file in which nothing is found has a row without a name."""
    compares = any(each.missing is not None for each in inventories)
    header = ["source", "name", "count", *(["missing", "extra"] if compares else []), "error"]
    rows = (row for each in inventories for row in _rows(each))
    return csv_text(header, ([row.get(column) for column in header] for row in rows))


def _rows(told: Inventory) -> Iterator[Mapping[str, object]]:
    about = {"source": told.source, "error": told.error}
    numbers = {"count": told.counts, "missing": told.missing or {}, "extra": told.extra or {}}
    names = sorted({*told.counts, *numbers["missing"]})
    if told.error and not names:
        yield about  # a zero would say that it was searched
        return
    for name in names or [""]:
        yield {**about, "name": name, **{key: each.get(name, 0) for key, each in numbers.items()}}
