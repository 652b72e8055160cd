"""The showings that wait for a name, in groups that look like one object."""

from collections.abc import Mapping

import numpy as np

from showtell_common.features.distances import distances, unit
from showtell_memory.knowledge import GUESSES, Knowledge
from showtell_memory.recognition.recognizer import sample_of
from showtell_memory.showings.showing import SURE_CONFIDENCE
from showtell_memory.storage.history import History
from showtell_proto.base import FloatMap
from showtell_proto.outcomes import Review, ReviewGroup
from showtell_proto.percepts import Guess

NEWEST = 150
"""So many waiting showings are grouped at a time. If it is higher, memory pauses for longer."""
MOST_GROUPS, MOST_IN_GROUP = 12, 12
"""A group is small enough for the user to see all that one tap names."""
ALIKE = 0.75
"""As a share of the space's `unrelated`. If it is higher, more groups mix two objects."""


def review(history: History, knowledge: Knowledge) -> Review:
    waiting, space = history.waiting(SURE_CONFIDENCE), knowledge.space
    vectors = {number: history.vectors(number, space.name) for number in waiting[:NEWEST]}
    groups = grouped({n: rows for n, rows in vectors.items() if len(rows)}, ALIKE * space.unrelated)
    groups += [[number] for number, rows in vectors.items() if not len(rows)]  # earlier features
    return Review(
        waiting=len(waiting),
        groups=[
            ReviewGroup(showings=history.rows(group), guesses=_guesses(group, history, knowledge))
            for group in sorted(groups, key=len, reverse=True)[:MOST_GROUPS]
        ],
    )


def grouped(vectors: Mapping[int, FloatMap], limit: float) -> list[list[int]]:
    """Each showing joins the nearest group whose members are all within the limit."""
    if not vectors:
        return []
    numbers, centres = list(vectors), unit(np.stack([e.mean(axis=0) for e in vectors.values()]))
    groups: list[list[int]] = []
    for at, apart in enumerate(distances(centres, centres).tolist()):
        spans = [(max(apart[e] for e in g), g) for g in groups if len(g) < MOST_IN_GROUP]
        span, nearest = min(spans, default=(np.inf, []))
        if span <= limit:
            nearest.append(at)
        else:
            groups.append([at])
    return [[numbers[at] for at in group] for group in groups]


def _guesses(group: list[int], history: History, knowledge: Knowledge) -> list[Guess]:
    """These come from today's lessons, so a name that was given a moment ago is among them."""
    views = [view for number in group for view in history.views(number)]
    if knowledge.is_blind or any(view.space != knowledge.space.name for view in views):
        return []
    return [
        Guess(name=knowledge.names[each.object], confidence=round(each.probability, 4))
        for each in knowledge.recognizer.rank(sample_of(views))[:GUESSES]
    ]
