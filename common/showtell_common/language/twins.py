"""The warning that memory cannot tell a taught object from others, in the same words everywhere."""

from collections.abc import Mapping, Sequence
from functools import cache

from showtell_common.language.phrases import load_phrases
from showtell_proto.commands import Asker, ListTwins
from showtell_proto.knowledge import Change, Twin

NAMES_LISTED = 5
Sentences = Mapping[str, str]
"""The table `say` of a language file."""


@cache
def _english() -> Sentences:
    return load_phrases("en").say


def any_of(names: Sequence[str], say: Sentences) -> str:
    """The names as alternatives: “a”, “b” or “c”. A long list ends in the number of the rest."""
    listed = [say["listed"].format(name=name) for name in names]
    if len(listed) > NAMES_LISTED:
        listed[NAMES_LISTED - 1 :] = [say["others"].format(count=len(listed) - NAMES_LISTED + 1)]
    *first, last = listed
    return say["or"].format(names=", ".join(first), last=last) if first else last


def warning_about(name: str, twins: Sequence[Twin], say: Sentences | None = None) -> str | None:
    """What the teacher should know and do, or None if there are no twins."""
    say, sentences = say or _english(), []
    for key, by_size in (("twins", False), ("twins_by_size", True)):
        if others := [twin.name for twin in twins if twin.by_size == by_size]:
            sentences.append(say[key].format(name=name, others=any_of(others, say)))
    return " ".join(sentences) or None


def with_twins(lesson: Change, twins: list[Twin]) -> Change:
    warning = warning_about(lesson.name or "", twins)
    return lesson.model_copy(update={"confused_with": twins, "warning": warning})


def with_final_twins(lessons: Sequence[Change], memory: Asker) -> list[Change]:
    """Brings lessons that were taught together up to date, since a later one may add a twin.

    Of the lessons about one group of twins, only the last has a warning.
    """
    objects = {lesson.object for lesson in lessons if lesson.object is not None}
    twins_of = {each: memory.ask(ListTwins(object=each)).twins for each in objects}
    told: set[frozenset[int | None]] = set()
    final = []
    for lesson in reversed(lessons):
        twins = twins_of.get(lesson.object or 0, [])
        pairs = {frozenset((lesson.object, twin.object)) for twin in twins}
        if pairs <= told:
            final.append(lesson.model_copy(update={"confused_with": twins, "warning": None}))
        else:
            final.append(with_twins(lesson, twins))
            group = [lesson.object, *(twin.object for twin in twins)]
            told.update(frozenset((one, other)) for one in group for other in group)
    return final[::-1]
