"""Finds the taught objects in a scene. A worker lists its things, and memory names each.

Things are described a few at a time, so that live stations get their turn in between.
"""

from typing import Protocol

from showtell_common.errors import ShowtellError
from showtell_common.imaging.resampling import fitted, resized, size_of
from showtell_proto.base import Image
from showtell_proto.commands import Asker, Judge
from showtell_proto.work import VIEWS_PER_JOB, Found, Survey, Surveyed

LONGEST_SIDE = 1920
"""A larger picture is shrunk to so many pixels. Raise it for smaller objects and more time."""
LEAST_SIDE = 16
MOST_THINGS = 200
WHOLE_SCORE = 0.7
"""From this score on, a thing is judged as a shown one is, and reported even without a name. Below
it, the odds of a name shrink in step. Raise it for fewer false names, and more misses."""


class Finder(Asker, Protocol):
    """A way to reach memory and a worker."""

    def survey(self, step: Survey) -> Surveyed: ...


def find_objects(picture: Image, finder: Finder, scale: float = 1.0) -> list[Found]:
    """The surest first. It blocks, and stores nothing.

    Boxes and outlines are in pixels of `picture` times `scale`, which is a frame's own `scale`.
    """
    size = size_of(picture)
    image = resized(picture, fitted(size, LONGEST_SIDE)) if max(size) > LONGEST_SIDE else picture
    if min(size_of(image)) < LEAST_SIDE:
        return []
    zoom = scale * max(size) / max(size_of(image))
    proposals, found = finder.survey(Survey(image=image)).proposals, []
    if len(proposals) > MOST_THINGS:
        raise ShowtellError(f"It holds more than {MOST_THINGS} things. Search it part by part.")
    for start in range(0, len(proposals), VIEWS_PER_JOB):
        batch = proposals[start : start + VIEWS_PER_JOB]
        described = finder.survey(Survey(image=image, proposals=batch)).detections
        for proposal, detection in zip(batch, described, strict=True):
            if detection:
                prior = min(proposal.objectness / WHOLE_SCORE, 1)
                judged = finder.ask(Judge(detection=detection, prior=prior)).found
                found += [_scaled(judged, zoom)] if judged.name or prior == 1 else []
    return sorted(found, key=lambda each: -each.confidence)


def _scaled(found: Found, scale: float) -> Found:
    larger = {
        "box": tuple(round(value * scale) for value in found.box),
        "outline": [(round(x * scale), round(y * scale)) for x, y in found.outline],
    }
    return found.model_copy(update=larger)
