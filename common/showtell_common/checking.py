"""Memory's health, asked for in pieces so that memory goes on answering its stations."""

from collections.abc import Sequence
from typing import get_args

from showtell_common.language.twins import with_final_twins
from showtell_proto.commands import LESSONS_PER_CHECK, Asker, CheckLessons, ListLessons
from showtell_proto.knowledge import Change, Finding, Problem

_SENTENCES: dict[Problem, str] = {
    "misnamed": "Lesson {lesson}, taught as “{name}”, looks like “{other_name}”.",
    "duplicate": "The pictures of lesson {lesson}, “{name}”, were also taught as “{other_name}”.",
    "stray_view": "View {view} of lesson {lesson}, taught as “{name}”, looks like “{other_name}”.",
    "twins": "“{name}” and “{other_name}” look the same, so neither is named.",
    "alike": "Lesson {lesson}, taught as “{name}”, looks much like “{other_name}”.",
    "twins_by_size": "Only their size tells “{name}” from “{other_name}”.",
}


def check(memory: Asker, lessons: Sequence[int] | None = None) -> list[Finding]:
    """Gives the findings about these lessons or all, worst first."""
    if lessons is None:
        lessons = [each.id for each in memory.ask(ListLessons()).lessons]
    found = []
    for start in range(0, len(lessons), LESSONS_PER_CHECK):
        order = CheckLessons(lessons=list(lessons[start : start + LESSONS_PER_CHECK]))
        found += memory.ask(order).findings
    found.sort(key=lambda each: (get_args(Problem).index(each.problem), -each.score, -each.lesson))
    # A wrong lesson makes its two objects look alike from both sides, which is no further problem.
    worst: dict[frozenset[int], Finding] = {}
    kept = []
    for each in found:
        first = worst.setdefault(frozenset((each.object, each.other)), each)
        if (
            first is each
            or each.problem == "misnamed"
            or each.problem == first.problem == "stray_view"
        ):
            sentence = _SENTENCES[each.problem].format_map(dict(each))
            kept.append(each.model_copy(update={"sentence": sentence}))
    return kept


def with_warnings(lessons: Sequence[Change], memory: Asker) -> list[Change]:
    """Adds what the teacher should know about lessons from files, once all of them are stored."""
    final = with_final_twins(lessons, memory)
    numbers = list(dict.fromkeys(each.lesson for each in lessons if each.lesson))
    found = [each for each in check(memory, numbers) if not each.problem.startswith("twins")]
    for at, lesson in enumerate(final):
        sentences = [*(e.sentence for e in found if e.lesson == lesson.lesson), lesson.warning]
        final[at] = lesson.model_copy(update={"warning": " ".join(filter(None, sentences)) or None})
    return final
