"""Questions with known answers, made from evaluation sets with memory's own cues."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator

from showtell.lab.evaluation.clips import Clip, Clips
from showtell_common.features.distances import distinct, spread_over
from showtell_common.features.spaces import Cues, FeatureSpace
from showtell_memory.recognition.evidence import naming_cues, reference_from
from showtell_memory.recognition.observation import Observation
from showtell_memory.recognition.recognizer import sample_of, shortlist, vectors_of
from showtell_memory.showings.continuity import Continuity
from showtell_memory.showings.cutter import TIMING
from showtell_memory.storage.prototypes import Prototypes
from showtell_proto.sight import Detection

TAUGHT_ODDS = 2.5
"""What is shown is taken to be a taught object this many times as often as an untaught one."""
LARGE_SET = 40
"""A set counts by the root of its number of showings, up to this many."""
SWAP_COST = 2.0
"""To take a view of another object counts this many times as much as to doubt a right one."""
SHORTEST_TAKE = 8
"""Fewer views are photos that happen to agree, and say nothing about how a thing is turned."""
STRIDES = (1, 2, 4)
"""A take is also played with only every so many views, as a quick turn or a slow worker gives."""
STRANGERS = 12
"""So many showings of another set stand for the things that are like none of those taught."""
BRIEF_SHARE = 0.25
"""A brief lesson is the start of a take. It has many views, and yet lacks most sides."""

Teaching = Literal["well", "briefly", "barely"]


class Trial(NamedTuple):
    cues: Cues
    """With one value for each candidate."""
    right: int | None
    """The place of the right candidate, if it is among them."""
    weight: float
    odds: float = 1
    """The factor in `weight` that stands for the object having been taught."""


class Trials(NamedTuple):
    naming: list[Trial]
    strangers: list[Trial]
    """Naming as well, but of another set's things."""
    continuity: list[Trial]


def trials_of(clips: Clips, space: FeatureSpace, strangers: Sequence[Clip] = ()) -> Trials:
    rng = np.random.default_rng(0)
    worth, naming = min(len(clips.test), LARGE_SET) ** 0.5, _Naming(clips, space, rng)
    others = [strangers[at] for at in spread_over(len(strangers), STRANGERS)]
    return Trials(
        naming=_weighing([*naming.trials(each for each in clips.test if each.name)], worth),
        continuity=_weighing([*_continuity(clips.unspared, space, rng)], worth),
        # Last, so that another set's showings do not shift the random numbers of the rest.
        strangers=_weighing(
            [*naming.trials(each for each in others if each.name not in clips.names)], worth / 4
        ),
    )


def _weighing(trials: list[Trial], worth: float) -> list[Trial]:
    total = sum(each.weight for each in trials)
    return [each._replace(weight=each.weight * worth / total) for each in trials]


class _Naming:
    """Each showing, whole and in part, against many objects and few, well and barely taught."""

    def __init__(self, clips: Clips, space: FeatureSpace, rng: Generator) -> None:
        self._space, self._rng = space, rng
        self._objects: dict[str, dict[Teaching, Prototypes]] = {}
        for name in clips.names:
            if own := [each for clip in clips.only([name]).teach for each in clip.detections]:
                rows = np.stack([each.vector for each in own])
                kept = distinct(rows, space.object)
                chosen: dict[Teaching, list[int]] = {
                    "well": kept,
                    "briefly": [row for row in kept if row <= BRIEF_SHARE * len(rows)],
                    "barely": [
                        kept[at] for at in spread_over(len(kept), 1 + len(self._objects) % 2)
                    ],
                }
                self._objects[name] = {how: Prototypes(at, rows[at]) for how, at in chosen.items()}

    def trials(self, tests: Iterable[Clip]) -> Iterator[Trial]:
        for clip in (each for each in tests if each.detections):
            seen = sample_of(clip.detections)
            yield from self._about(clip, seen, "well", weight=1)
            yield from self._about(clip, seen, "briefly", weight=0.4)
            yield from self._about(clip, seen, "barely", weight=0.4)
            yield from self._about(clip, seen[: self._rng.choice([1, 3])], "well", weight=0.4)

    def _about(
        self, clip: Clip, seen: Sequence[Observation], how: Teaching, weight: float
    ) -> Iterator[Trial]:
        uneven = self._rng.random() < 0.3 and weight < 1
        blocks = [
            [*ways.values()][self._rng.integers(len(ways))] if uneven else ways[how]
            for ways in self._objects.values()
        ]
        own = [place for place, name in enumerate(self._objects) if name == clip.name]
        others = [int(at) for at in self._rng.permutation(len(blocks)) if at not in own]
        vectors = vectors_of(seen)
        nearest = [min(block.nearest(vector)[0] for vector in vectors) for block in blocks]
        for rivals, share in ((others, 1), (others[: self._rng.choice([0, 1, 3])], 0.6)):
            for taught, odds in ((own and own + rivals, TAUGHT_ODDS), (rivals, 1)):
                if listed := shortlist({at: nearest[at] for at in taught}):
                    references = [reference_from([blocks[at]], vectors) for at in listed]
                    cues = naming_cues(vectors, references, self._space)
                    right = next((place for place, at in enumerate(listed) if at in own), None)
                    yield Trial(cues, right, weight * share * odds, odds)


def _continuity(clips: Clips, space: FeatureSpace, rng: Generator) -> Iterator[Trial]:
    """At each view of a take: that view, and one of another object in its place."""
    films = (each for each in clips.teach + clips.test if each.name and each.is_film)
    takes = [each for each in films if len(each.detections) >= SHORTEST_TAKE]
    for clip, stride in product(takes, STRIDES):
        strangers = [view for each in takes if each.name != clip.name for view in each.detections]
        timed = [(view.detection, view.header.time) for view in clip.views if view.detection]
        timed = timed[::stride]
        if not strangers:
            continue
        continuity, held = Continuity(space, *timed[0]), deque[tuple[Detection, float]]()
        for detection, time in timed[1:]:
            other = strangers[rng.integers(len(strangers))]
            yield Trial(continuity.cues(detection, time), 0, stride)
            yield Trial(continuity.cues(other, time), None, stride * SWAP_COST)
            continuity.follow(detection, time)
            held.append((detection, time))
            while time - held[0][1] >= TIMING.hold_back:
                continuity.sensory.add(held.popleft()[0])
