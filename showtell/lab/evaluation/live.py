"""What a person at a station gets: views played to memory in real time, some late and some lost."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, permutations
from statistics import median
from typing import Any

import numpy as np

from showtell.lab.evaluation.clips import Clip, Clips, progress
from showtell.lab.evaluation.scores import Tally, tallies
from showtell.lab.evaluation.scratch_memory import ScratchMemory
from showtell_capture.parameters import LIVE_PACE, TRACKING
from showtell_common.features.distances import spread_over
from showtell_memory.knowledge import Knowledge
from showtell_memory.showings.station import StationMemory
from showtell_proto.percepts import Percept
from showtell_proto.sight import View

RATES = (3, 10, 30)
"""Views a second."""
LOST_SHARE = 0.1
LATENCY_SECONDS = (0.03, 0.1)
"""From the camera to memory. At 30 views a second some overtake others."""
SHORTEST_SECONDS = 0.89
"""A shorter clip may end before an answer is due."""
SWAP_VIEWS = 20
"""Of each of the two objects."""
GLIMPSE = slice(2, 2)
"""Where among the second object's views the first comes back, for two frames."""
MOST_SWAPS = 100


@dataclass
class LiveScores:
    counts: dict[str, dict[str, Tally]] = field(default_factory=lambda: defaultdict(tallies))
    """By measure, then by rate."""
    delays: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    """By rate: seconds from the first frame with the object to the first spoken answer."""
    swaps: dict[str, Tally] = field(default_factory=tallies)

    def record(self) -> dict[str, Any]:
        return {
            **{k: {r: t.record() for r, t in by.items()} for k, by in self.counts.items()},
            "median_delay": {rate: median(delays) for rate, delays in self.delays.items()},
            **{key: tally.record() for key, tally in self.swaps.items()},
        }


class _Station:
    """When `sparing`, views are as few as if capture never noticed that a thing has changed."""

    def __init__(self, knowledge: Knowledge, sparing: bool) -> None:
        self.memory, self._sparing = StationMemory("main", knowledge), sparing
        self._viewed_at = -math.inf

    def see(self, view: View, now: float) -> bool:
        if self._sparing and view.detection:
            if view.header.time < self._viewed_at + self._pause():
                view = _with_held(view, detection=None)
            else:
                self._viewed_at = view.header.time
        return self.memory.see(view, now)

    def _pause(self) -> float:
        if (showing := self.memory.showing) and self.memory.feedback().steady:
            return LIVE_PACE.pause(showing.seen_until - showing.start)
        return TRACKING.least_view_seconds


def score_live(clips: Clips, scratch: ScratchMemory) -> LiveScores:
    """`scratch` has been taught. Photos are left out, since no camera gives such a run."""
    scores, knowledge = LiveScores(), scratch.memory.knowledge
    for clip in progress([each for each in clips.test if each.is_film], "Playing live"):
        is_right = scratch.recognize(clip).name == clip.name if clip.name in clips.names else None
        for rate in RATES:
            _score_showing(clip.unspared or clip, rate, knowledge, is_right, scores)
    films = [each for each in clips.unspared.teach if each.is_film and each.detections]
    for clip in films:
        showings = {each.showing for _, each in _played(clip.views, knowledge) if each.showing}
        scores.swaps["turn_stays_whole"].add([len(showings) == 1])
    pairs = [(a, b) for a, b in permutations(films, 2) if a.name != b.name]
    for place in progress(spread_over(len(pairs), MOST_SWAPS), "Swapping"):
        first, second = ([v for v in c.views if v.detection][:SWAP_VIEWS] for c in pairs[place])
        glimpsed = list(second)
        glimpsed[GLIMPSE] = first[-2:]
        for key, after in (("swap", second), ("swap_with_glimpse", glimpsed)):
            scores.swaps[f"{key}_stores_wrong"].add(_stores_wrong(first, after, knowledge))
        unnamed = _stores_wrong(first, second, knowledge, sparing=True)
        scores.swaps["steady_swap_stores_wrong"].add(unnamed)
    return scores


def _score_showing(
    clip: Clip, rate: int, knowledge: Knowledge, is_right: bool | None, scores: LiveScores
) -> None:
    """`is_right` is about the answer to the whole file, and None if its object is not taught."""
    percepts, column = list(_played(clip.views, knowledge, rate)), f"{rate}/s"
    spoken = [(time, each.name) for time, each in percepts if each.settled]
    times = [view.header.time for view in clip.views]
    if clip.name is None:
        scores.counts["false_showing"][column].add([any(each.showing for _, each in percepts)])
    elif is_right is not None and times[-1] - times[0] >= SHORTEST_SECONDS:
        scores.counts["whole_clip_right"][column].add([is_right])
        names = [name for name, _ in groupby(name for _, name in spoken)]
        scores.counts["first_answer_right"][column].add([names[:1] == [clip.name]])
        scores.counts["first_answer_wrong"][column].add(
            [names[:1] not in ([], [None], [clip.name])]
        )
        scores.counts["changes_its_mind"][column].add([len(names) > 1])
        if spoken:
            appeared = next((view.header.time for view in clip.views if view.held), times[0])
            scores.delays[column].append(spoken[0][0] - appeared)


def _played(
    views: Sequence[View], knowledge: Knowledge, rate: int | None = None
) -> Iterator[tuple[float, Percept]]:
    """Each percept with its time. Without a `rate`, every view arrives at once."""
    station = _Station(knowledge, sparing=rate is not None)
    for time, view in _arrivals(views, rate) if rate else ((v.header.time, v) for v in views):
        if station.see(view, time):
            yield time, station.memory.percept(time)


def _arrivals(views: Sequence[View], rate: int) -> list[tuple[float, View]]:
    """At a rate above the footage's own, a frame is seen more than once."""
    rng = np.random.default_rng([rate, *(v.detection.box[0] % 997 for v in views if v.detection)])
    times = np.array([view.header.time for view in views])
    arrivals = []
    for seq, time in enumerate(np.arange(times[0], times[-1] + 1e-6, 1 / rate).tolist()):
        view = _stamped(views[np.searchsorted(times, time + 1e-6) - 1], seq, time)
        if rng.random() >= LOST_SHARE:
            arrivals.append((time + rng.uniform(*LATENCY_SECONDS), view))
    return sorted(arrivals, key=lambda each: each[0])


def _stores_wrong(
    first: Sequence[View], after: Sequence[View], knowledge: Knowledge, sparing: bool = False
) -> list[bool]:
    """Whether a lesson about the first object would get a view of the second, if there is one.

    Both are on one track, as if capture had not noticed the swap.
    """
    station, period = _Station(knowledge, sparing), 0.1
    named = None
    for seq, view in enumerate([*first, *after]):
        station.see(_stamped(_with_held(view, id=0), seq, seq * period), seq * period)
        named = station.memory.showing if seq < len(first) else named
    own = {id(view.detection) for view in first}
    return [any(id(each) not in own for each in named.sensory.detections)] if named else []


def _with_held(view: View, **changes: object) -> View:
    """The view with only its held track, in which those fields are changed."""
    assert view.held is not None
    return view.model_copy(update={"tracks": [view.held.model_copy(update=changes)]})


def _stamped(view: View, seq: int, time: float) -> View:
    header = view.header.model_copy(update={"run": "live", "seq": seq, "time": time})
    return view.model_copy(update={"header": header})
