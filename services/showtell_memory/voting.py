"""From nearest neighbours to an answer: a majority vote, and when to say "unknown"."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from showtell_common.spaces import FeatureSpace

VOTES = 10
MARGIN = 0.04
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
    votes = Counter(nearest(match) for match in matches)
    leader, count = votes.most_common(1)[0]
    voters = [match for match in matches if nearest(match) == leader]
    distance = fmean(match[leader] for match in voters)
    if distance > space.unknown:
        return Decision(distance=distance)
    overall = {each: fmean(match[each] for match in matches) for each in matches[0]}
    own = overall.pop(leader)
    if overall:
        rival = nearest(overall)
        if 2 * count < len(matches) or overall[rival] <= own * (1 + MARGIN) + 1e-3:
            return Decision(candidates=(leader, rival), distance=distance)
    return Decision(winner=leader, distance=distance)
