"""Which pictures are for training, and which for validation."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean

from showtell.labelling.picture import Picture

VALIDATION_SHARE = 0.2
MOST_SHARE = 0.75
"""Validation never takes more of an object's pictures, nor over half of them on average."""


def split_up(files: Sequence[Sequence[Picture]]) -> None:
    """The pictures of one file stay together, since a video's frames give each other away.

    Each object gives its last photos or its shortest videos, which keeps a series together too.
    """
    total = _counted(picture for file in files for picture in file)
    held_out = Counter[str | None]()
    longest_first = sorted(filter(None, files), key=len, reverse=True)
    for file in reversed(longest_first):
        own = _counted(file)
        before = [held_out[name] / total[name] for name in own]
        after = [(held_out[name] + own[name]) / total[name] for name in own]
        is_wanted = not any(before) or fmean(before + after) <= VALIDATION_SHARE
        is_held_out = is_wanted and fmean(after) <= 0.5 and max(after) <= MOST_SHARE
        held_out.update(own if is_held_out else None)
        for picture in file:
            picture.split = "val" if is_held_out else "train"


def _counted(pictures: Iterable[Picture]) -> Counter[str | None]:
    """How many of them show each object. None stands for no object."""
    return Counter(name for each in pictures for name in {*each.names} or [None])
