"""What is found in a path."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from showtell_common.media.frame import Frame
from showtell_common.media.showings import OnBroken

NAMED_IN_A_NOTE = 3


@dataclass(frozen=True)
class LessonFiles:
    """One showing, and the name to teach it under."""

    name: str
    source: str
    """The file or folder, as the user knows it."""
    frames: Callable[[OnBroken], Iterator[Frame]]
    """Raises if no frame can be read. Damage that leaves some goes to its argument."""
    may_be_empty: bool = False
    """It is a class of a Teachable Machine project, where one usually shows no object."""
    held_out: bool = False
    """It is from a data set's validation or test part."""


@dataclass(frozen=True)
class Lessons:
    lessons: list[LessonFiles]
    notes: list[str]
    """A sentence for all that was passed over."""


def passed_over(what: Sequence[str], why: str) -> list[str]:
    """One note for all of it, or none."""
    more = len(what) - NAMED_IN_A_NOTE
    which = ", ".join(what[:NAMED_IN_A_NOTE]) + (f" and {more} more" if more > 0 else "")
    return [f"Passed over {which}: {why}."] if what else []
