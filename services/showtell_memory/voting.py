"""From nearest neighbours to an answer: a majority vote, and when to say "unknown"."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from showtell_common.spaces import FeatureSpace

VOTES = 10
CLEAREST = 0.35
"""This share of the views decides. The others show an untaught side, or have a faulty mask."""
MARGIN = 0.025
"""Two objects match about equally if their distances differ by less than this share."""

Match = Mapping[int, float]
"""One view's distance to the nearest representative of each object, by the object's id."""


@dataclass(frozen=True)
class Decision:
    winner: int | None = None
    candidates: tuple[int, ...] = ()
    distance: float | None = None


def nearest(match: Match) -> int:
    return min(match, key=match.__getitem__)


def decide(matches: Sequence[Match], space: FeatureSpace) -> Decision:
    if not matches or not matches[0]:
        return Decision()
    voters = sorted(matches, key=lambda match: min(match.values()))
    voters = voters[: math.ceil(CLEAREST * len(voters))]
    leader, count = Counter(nearest(match) for match in voters).most_common(1)[0]
    means = {each: fmean(match[each] for match in voters) for each in matches[0]}
    distance = means.pop(leader)
    if distance > space.unknown:
        return Decision(distance=distance)
    if means:
        rival = nearest(means)
        if 2 * count < len(voters) or means[rival] <= distance * (1 + MARGIN) + 1e-3:
            return Decision(candidates=(leader, rival), distance=distance)
    return Decision(winner=leader, distance=distance)
