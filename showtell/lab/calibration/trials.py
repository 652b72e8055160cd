"""Questions with known answers, made from evaluation sets with memory's own cues."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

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

TAUGHT_ODDS = 2.0
"""What is shown is taken to be a taught object this many times as often as an untaught one."""
LARGE_SET = 40
"""A set counts by the root of its number of showings, up to this many."""
SWAP_COST = 2.0
"""To take a view of another object counts this many times as much as to doubt a right one."""


class Trial(NamedTuple):
    cues: Cues
    """With one value for each candidate."""
    right: int | None
    """The place of the right candidate, if it is among them."""
    weight: float


class Trials(NamedTuple):
    naming: list[Trial]
    continuity: list[Trial]


def trials_of(clips: Clips, space: FeatureSpace) -> Trials:
    rng = np.random.default_rng(0)
    worth = min(len(clips.test), LARGE_SET) ** 0.5
    made = _Naming(clips, space, rng).trials(), _continuity(clips.unspared, space, rng)
    return Trials(*(_weighing(list(some), worth) for some in made))


def _weighing(trials: list[Trial], worth: float) -> list[Trial]:
    total = sum(each.weight for each in trials)
    return [each._replace(weight=each.weight * worth / total) for each in trials]


class _Naming:
    """Each showing, whole and in part, against many objects and few, well and barely taught."""

    def __init__(self, clips: Clips, space: FeatureSpace, rng: Generator) -> None:
        self._clips, self._space, self._rng = clips, space, rng
        self._objects: dict[str, tuple[Prototypes, Prototypes]] = {}
        for name in clips.names:
            if own := [each for clip in clips.only([name]).teach for each in clip.detections]:
                rows = np.stack([each.vector for each in own])
                kept = distinct(rows, space.object)
                few = [kept[at] for at in spread_over(len(kept), 1 + len(self._objects) % 2)]
                self._objects[name] = Prototypes(kept, rows[kept]), Prototypes(few, rows[few])

    def trials(self) -> Iterator[Trial]:
        for clip in (each for each in self._clips.test if each.name and each.detections):
            seen = sample_of(clip.detections)
            yield from self._about(clip, seen, barely=False, weight=1)
            yield from self._about(clip, seen, barely=True, weight=0.4)
            yield from self._about(clip, seen[: self._rng.choice([1, 3])], barely=False, weight=0.4)

    def _about(
        self, clip: Clip, seen: Sequence[Observation], barely: bool, weight: float
    ) -> Iterator[Trial]:
        uneven = self._rng.random() < 0.3
        blocks = [
            both[int(self._rng.integers(2)) if uneven and weight < 1 else barely]
            for both in self._objects.values()
        ]
        own = [place for place, name in enumerate(self._objects) if name == clip.name]
        others = [int(at) for at in self._rng.permutation(len(blocks)) if at not in own]
        vectors = vectors_of(seen)
        matches = [[block.nearest(vector)[0] for block in blocks] for vector in vectors]
        for rivals, share in ((others, 1), (others[: self._rng.choice([0, 1, 3])], 0.6)):
            for taught, odds in ((own and own + rivals, TAUGHT_ODDS), (rivals, 1)):
                if listed := shortlist([{at: match[at] for at in taught} for match in matches]):
                    references = [reference_from([blocks[at]], vectors) for at in listed]
                    cues = naming_cues(vectors, references, self._space)
                    right = next((place for place, at in enumerate(listed) if at in own), None)
                    yield Trial(cues, right, weight * share * odds)


def _continuity(clips: Clips, space: FeatureSpace, rng: Generator) -> Iterator[Trial]:
    """At each view of a take: that view, and one of another object in its place."""
    takes = [each for each in clips.teach + clips.test if each.name and each.is_film]
    for clip in takes:
        strangers = [view for each in takes if each.name != clip.name for view in each.detections]
        timed = [(view.detection, view.header.time) for view in clip.views if view.detection]
        if not strangers or not timed:
            continue
        continuity, held = Continuity(space, *timed[0]), deque[tuple[Detection, float]]()
        for detection, time in timed[1:]:
            other = strangers[rng.integers(len(strangers))]
            yield Trial(continuity.cues(detection, time), 0, 1)
            yield Trial(continuity.cues(other, time), None, SWAP_COST)
            continuity.follow(detection, time)
            held.append((detection, time))
            while time - held[0][1] >= TIMING.hold_back:
                continuity.sensory.add(held.popleft()[0])
