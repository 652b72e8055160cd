"""Compares the things that are expected with those that are seen."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple


class Difference(NamedTuple):
    """Both map a name to a number above zero, in the order of the names."""

    missing: dict[str, int]
    extra: dict[str, int]


def compare(expected: Mapping[str, int], seen: Mapping[str, int]) -> Difference:
    """Whatever is seen and not expected at all is extra too."""
    wanted, there = Counter(expected), Counter(seen)
    missing, extra = (dict(sorted(each.items())) for each in (wanted - there, there - wanted))
    return Difference(missing, extra)
