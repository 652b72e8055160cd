"""Memory's check of its own lessons: which look misnamed, and which objects it confuses."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from showtell_common.features.distances import distances, spread_over
from showtell_memory.knowledge import Knowledge
from showtell_memory.recognition.evidence import naming_cues, probabilities, reference_from
from showtell_memory.recognition.recognizer import SEEN_VIEWS, nearest_of, shortlist
from showtell_memory.storage.prototypes import Prototypes
from showtell_memory.storage.store import Store
from showtell_proto.base import FloatMap
from showtell_proto.commands import CheckLessons
from showtell_proto.knowledge import Finding, Lesson, Problem
from showtell_proto.outcomes import Findings

MOST_VIEWS = 48
"""So many views of a lesson are examined, and as many of its object's other lessons."""
SUSPECT = 0.5
"""A lesson looks misnamed from this probability of another object on."""
SURE = 0.75
"""The same for a single view, and for a lesson whose object has no other to compare it with."""
NEARER = 0.85
"""The other object must also be nearer than this share of the distance to the lesson's own. If it
is higher, more lessons of look-alikes are reported."""


class _Rival(NamedTuple):
    object: int
    view: int
    score: float
    distance: float


def check(order: CheckLessons, store: Store, knowledge: Knowledge) -> Findings:
    lessons = (store.lesson(number) for number in order.lessons)
    found = [_findings(each, store, knowledge) for each in lessons if each]
    return Findings(findings=[finding for findings in found for finding in findings])


def _findings(lesson: Lesson, store: Store, knowledge: Knowledge) -> Iterator[Finding]:
    if (own := lesson.object) is None:
        return
    members = store.views_of_lesson(lesson.id)
    views, rows = _sample(members, store, knowledge)
    _, siblings = _sample(sorted({*store.views_of(own)} - {*members}), store, knowledge)
    if not views:
        return

    def finding(problem: Problem, rival: _Rival, view: int = views[len(views) // 2]) -> Finding:
        return Finding(
            problem=problem,
            score=round(rival.score, 4),
            object=own,
            name=knowledge.names[own],
            lesson=lesson.id,
            view=view,
            other=rival.object,
            other_name=knowledge.names[rival.object],
            other_view=rival.view,
        )

    rival = _rival(own, rows, siblings, knowledge)
    if rival and len(siblings) and _is_likelier(rival, SUSPECT, rows, siblings):
        yield finding("misnamed", rival)
        return
    for copy in store.same_pictures(lesson.id):
        if copy.object not in (own, None) and (theirs := store.views_of_lesson(copy.id)):
            yield finding("duplicate", _Rival(copy.object or 0, theirs[len(theirs) // 2], 1, 0))
    for twin in knowledge.twins_of(own) if store.is_last_lesson(lesson) else []:
        nearest = knowledge.objects.reference([twin.object], rows[:SEEN_VIEWS])
        likeness = max(1 - _apart(rows, nearest.rows) / knowledge.space.unrelated, 0)
        problem: Problem = "twins_by_size" if twin.by_size else "twins"
        yield finding(problem, _Rival(twin.object, nearest.views[0], likeness, 0))
    if rival and rival.score >= SURE and not knowledge.twins.are(own, rival.object):
        yield finding("alike", rival)
    if stray := _stray(own, rows, siblings, knowledge):
        yield finding("stray_view", stray[1], views[stray[0]])


def _sample(views: Sequence[int], store: Store, knowledge: Knowledge) -> tuple[list[int], FloatMap]:
    sample = [views[at] for at in spread_over(len(views), MOST_VIEWS)]
    return store.vectors.of_views(sample, knowledge.space)


def _rival(
    own: int, rows: FloatMap, rest: FloatMap, knowledge: Knowledge, within: float = np.inf
) -> _Rival | None:
    """The likeliest other object for the rows, if the own one had been taught from `rest` alone.

    None is judged unless one lies `within` this distance.
    """
    seen, objects = rows[spread_over(len(rows), SEEN_VIEWS)], knowledge.objects
    matches = [objects.match(seen[at]) for at in spread_over(len(seen), 2)]
    if not (others := shortlist(nearest_of(matches), without=[own])):
        return None
    references = [objects.reference([each], seen) for each in others]
    if all(_apart(seen, each.rows) >= within for each in references):
        return None
    if len(rest):
        references.append(reference_from([Prototypes(range(len(rest)), rest)], seen))
    calibration = knowledge.space.calibration
    chances = probabilities(calibration.naming(naming_cues(seen, references, knowledge.space)))
    best = int(chances[: len(others)].argmax())
    probability, theirs = calibration.confidence(float(chances[best])), references[best]
    return _Rival(others[best], theirs.views[0], probability, _apart(seen, theirs.rows))


def _stray(
    own: int, rows: FloatMap, siblings: FloatMap, knowledge: Knowledge
) -> tuple[int, _Rival] | None:
    """The view that is least like the object's others, if it is surely of another object."""
    every = np.vstack([rows, siblings])
    if len(every) < 3:
        return None
    at = int(np.sort(distances(rows, every), axis=1)[:, 1].argmax())
    view, rest = rows[at : at + 1], np.delete(every, at, axis=0)
    rival = _rival(own, view, rest, knowledge, within=NEARER * _apart(view, rest))
    return (at, rival) if rival and _is_likelier(rival, SURE, view, rest) else None


def _is_likelier(rival: _Rival, least: float, rows: FloatMap, rest: FloatMap) -> bool:
    return rival.score >= least and rival.distance < NEARER * _apart(rows, rest)


def _apart(rows: FloatMap, others: FloatMap) -> float:
    return float(np.median(distances(rows, others).min(axis=1)))
