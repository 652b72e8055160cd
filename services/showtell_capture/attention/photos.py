"""Chooses the thing that a single photo is about."""

import numpy as np

from showtell_capture import hints
from showtell_capture.attention.measurement import Measurement
from showtell_capture.attention.prominence import plausibility, prominence
from showtell_capture.attention.windows import Steps, Windows
from showtell_capture.parameters import HOLDING, WINDOWS


def subject_of(windows: Windows, teaching: bool) -> Steps[tuple[Measurement | None, str | None]]:
    """Also gives a hint. Whoever is `teaching` says that there is a thing, even if it fills all."""
    field = windows.field
    scan = yield from windows.scan(field, WINDOWS.photo_patches)
    has_person = np.count_nonzero(scan.people) >= HOLDING.person_share * scan.people.size

    def shown(thing: Measurement) -> float:
        return thing.shown * plausibility(thing, field) if has_person else (1 + thing.shown) / 2

    merits = {
        each: prominence(each, each.score * shown(each), field)
        for each in scan.things
        if each.score * shown(each) >= HOLDING.candidate_evidence
    }
    for first in sorted(merits, key=merits.__getitem__, reverse=True)[:2]:
        (again,) = yield from windows.closer([first])
        score = (first.score + (again.score if again else 0)) / 2
        if score * shown(first) >= HOLDING.photo_evidence:
            rivals = sum(each >= HOLDING.rival_share * merits[first] for each in merits.values())
            return again or first, hints.TWO_OBJECTS if rivals > 1 else None
    if has_person:
        return None, hints.ONLY_PERSON
    return ((yield from windows.in_box(field)) if teaching else None), None
