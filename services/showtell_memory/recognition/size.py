"""Size as a cue for the name, wherever a seen size can be compared with taught ones.

Sizes are handled as logarithms, so a difference of 0.03 is about 3%.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from showtell_common.features.distances import spread_over
from showtell_common.imaging.light import PEDESTAL
from showtell_common.imaging.regions import Map
from showtell_proto.sight import PLACE_CELLS, Detection, ObjectSize


@dataclass(frozen=True)
class SizeParameters:
    layout: float = 0.1
    """Three quarters of a place's cells differ by less, once the light is taken out. Raise it, and
    shadows matter less, but so does a camera that has moved."""
    tint: float = 0.15
    """The same for the colour of the whole. Raise it, and mats of two colours are one place."""
    brightness: float = math.log(2)
    """The same for its brightness. Raise it, and a grey and a white table are one place."""
    steady_views: int = 3
    """So many photos can show that their camera is fixed. Raise it, and chance does so less."""
    steady_spread: float = 0.06
    """Their sizes must spread by less. Raise it, and a hand-held phone passes for fixed."""
    least_spread: float = 0.03
    """The spread of a lying thing's size, however well its lessons agree. Raise it, and twins must
    differ more."""
    least_depth_spread: float = 0.05
    """The same for sizes in metres, which are mostly of things that a hand holds and turns."""
    fitting_spreads: float = 2
    """A size fits within so many spreads of a taught one. Raise it, and an untaught size between
    two twins is named more often."""
    separate_spreads: float = 3
    """Twins can be told apart from so many spreads on. Raise it for more `unknown` answers."""
    misfit: float = 0.03
    """The likelihood of a size that does not fit. Raise it, and size gives less confidence."""
    rival_share: float = 0.1
    """A candidate with this share of the best one's probability is its rival. Raise it, and size
    overrules the looks less often."""
    gross: float = math.log(1.6)
    """A known size that is so far from all taught ones halves the probability. Raise it, and a
    model passes for the real thing more often."""
    steepest_slope: float = 2.0
    """Until lessons show otherwise, a thing may grow by this much from the top of the frame to its
    bottom, as it does if the camera looks down by 25 degrees. Raise it for more `unknown`."""
    same_row: float = 0.1
    """A share of the frame's height. Raise it, and a lesson keeps fewer views for their size."""
    other_size: float = 0.15
    """A lying thing that is scaled by more has been swapped. Raise it, and twins share showings."""


SIZES = SizeParameters()
PROBES = 24
"""So many of an object's sizes stand for all wherever each is compared with each."""


class _Sizes(NamedTuple):
    """Many sizes, with one row of each array for each."""

    logs: Map
    rows: Map
    aspects: Map
    """Zero for a size in metres."""
    colours: Map
    is_fixed: Map
    stations: Map

    @classmethod
    def of(cls, sizes: Sequence[ObjectSize]) -> Self:
        places = [each.place for each in sizes]
        colours = "".join(each.colours if each else "0" * 6 * PLACE_CELLS**2 for each in places)
        return cls(
            np.log([(each.length, each.root_area) for each in sizes]).reshape(-1, 2),
            np.array([each.row if each else 0.0 for each in places]),
            np.array([each.aspect if each else 0.0 for each in places]),
            np.frombuffer(bytes.fromhex(colours), np.uint8).reshape(-1, PLACE_CELLS**2, 3),
            np.array([each is not None and each.is_fixed for each in places], bool),
            np.array([(each.station or "") if each else "" for each in places], str),
        )

    @property
    def number(self) -> int:
        return len(self.logs)

    @property
    def in_metres(self) -> bool:
        return not self.aspects.any()

    def only(self, chosen: Map | list[int]) -> "_Sizes":
        return _Sizes(*(each[chosen] for each in self))

    def probes(self) -> "_Sizes":
        return self.only(spread_over(self.number, PROBES))

    def comparable_with(self, one: "_Sizes") -> "_Sizes":
        """Gives those in metres if the one size is, and else those from its place."""
        (station,), (aspect,) = one.stations, one.aspects
        is_other_station = (self.stations != station) & (self.stations != "") & bool(station)
        near = self.only(np.isclose(self.aspects, aspect, rtol=0.01) & ~is_other_station)
        if one.in_metres or not near.number:
            return near
        return near.only(_look_alike(near.colours, one.colours[0]))


class _Perspective(NamedTuple):
    """By how much each measure grows from the top of the frame to its bottom."""

    likeliest: Map
    least: Map
    most: Map

    @classmethod
    def shown_by(cls, objects: Sequence[_Sizes]) -> Self:
        """Each object that lay at several heights of the frame has a say, by how well it fits."""
        weighted, precision = np.zeros(2), np.full(2, 1e-9)
        for each in objects:
            rows, logs = each.rows - each.rows.mean(), each.logs - each.logs.mean(axis=0)
            slope = rows @ logs / (rows @ rows + 1e-9)
            squares = ((logs - np.outer(rows, slope)) ** 2).sum(axis=0)
            variance = (squares + 2 * SIZES.least_spread**2) / max(each.number - 1, 1)
            weighted += rows @ logs / variance
            precision += rows @ rows / variance
        slopes = weighted / precision + np.outer([0, -2, 2], precision**-0.5)
        return cls(*slopes.clip(0, SIZES.steepest_slope))

    def gaps(self, seen: _Sizes, taught: _Sizes) -> Map:
        """Gives what it leaves unexplained, for each seen size, taught size and measure."""
        lower = np.subtract.outer(seen.rows, taught.rows)[..., None]
        larger = seen.logs[:, None] - taught.logs
        explained = np.sort([lower * self.least, lower * self.most], axis=0)
        return np.asarray(np.abs(larger - larger.clip(*explained)))

    def spread(self, taught: _Sizes) -> Map:
        """Estimates each measure's standard deviation, whatever a few faulty outlines say."""
        probes = taught.probes()
        levelled = probes.logs - np.outer(probes.rows, self.likeliest)
        first, second = np.triu_indices(probes.number, 1)
        apart = np.abs(levelled[first] - levelled[second])
        return np.asarray(np.median(apart, axis=0) / 0.954) if len(apart) else np.zeros(2)

    def is_steady(self, taught: _Sizes) -> bool:
        """One steady measure will do: a slant changes a length, and another side an area."""
        if taught.in_metres or taught.is_fixed.any():
            return True
        at_most = self.spread(taught).min() * (1 + 3 / taught.number)  # A few may agree by chance.
        return taught.number >= SIZES.steady_views and bool(at_most <= SIZES.steady_spread)

    def spreads_between(self, seen: _Sizes, taught: _Sizes) -> float:
        """Measures from the seen sizes to the nearest taught ones, which may be of any side."""
        least = SIZES.least_depth_spread if taught.in_metres else SIZES.least_spread
        # The more sizes were taught, the less room lies between them (Scott's rule).
        spread = (self.spread(taught) * taught.number**-0.2).clip(least)
        apart = (self.gaps(seen, taught) / spread).max(axis=2)
        return float(np.median(np.quantile(apart, 0.1, axis=1, method="lower")))

    def separates(self, one: _Sizes, other: _Sizes) -> bool:
        apart = (self.spreads_between(a.probes(), b) for a, b in ((one, other), (other, one)))
        return all(map(self.is_steady, (one, other))) and min(apart) >= SIZES.separate_spreads


class SizeMemory:
    """The taught sizes of the objects, which are read from the store when they are first needed."""

    def __init__(self, read: Callable[[int], Sequence[ObjectSize]]) -> None:
        self._read = read
        self._taught: dict[int, _Sizes] = {}

    def outdate(self, object_id: int) -> None:
        """Takes note that the object's stored views have changed."""
        self._taught.pop(object_id, None)

    def weigh(self, views: Sequence[Detection], chances: dict[int, float]) -> dict[int, float]:
        """Gives each candidate's probability once the size of the views is taken into account."""
        sizes = _Sizes.of([each.size for each in views if each.size])
        if not sizes.number:
            return chances
        latest = sizes.only([int(sizes.is_fixed.argsort(kind="stable")[-1])])
        seen = latest if latest.is_fixed[0] else sizes.comparable_with(latest)
        taught = {each: self._of(each).comparable_with(latest) for each in chances}
        taught = {each: found for each, found in taught.items() if found.number}
        if not (taught and seen.number):
            return chances
        perspective = _Perspective.shown_by(list(taught.values()))
        weighed = chances | _shared_among_twins(seen, taught, chances, perspective)
        for each, found in taught.items():
            if latest.in_metres or (latest.stations[0] and latest.stations[0] in found.stations):
                gap = np.median(perspective.gaps(seen, found).min(axis=(1, 2)))
                weighed[each] /= 1 + float(gap / SIZES.gross) ** 8
        return weighed

    def separates(self, first: int, second: int) -> bool:
        """Whether their taught sizes tell two objects apart, in metres or at some place."""
        ours, theirs = self._of(first), self._of(second)
        for probe in spread_over(ours.number, PROBES):
            both = [each.comparable_with(ours.only([probe])) for each in (ours, theirs)]
            if all(each.number for each in both) and _Perspective.shown_by(both).separates(*both):
                return True
        return False

    def _of(self, object_id: int) -> _Sizes:
        if object_id not in self._taught:
            self._taught[object_id] = _Sizes.of(self._read(object_id))
        return self._taught[object_id]


def adds_size(view: Detection, kept: Sequence[Detection]) -> bool:
    """Whether a lying thing's view is worth keeping for its size, even if it looks like another."""
    if view.size is None or (place := view.size.place) is None:
        return False
    alike = sum(
        each.size.place.is_fixed >= place.is_fixed
        and abs(each.size.place.row - place.row) < SIZES.same_row
        and abs(math.log(each.size.length / view.size.length)) < SIZES.steady_spread
        for each in kept
        if each.size and each.size.place
    )
    is_copy = any(each.picture == view.picture and each.size == view.size for each in kept)
    return alike < (1 if place.is_fixed else SIZES.steady_views) and not is_copy


def best_measured(views: Sequence[Detection]) -> int | None:
    """Gives the index of the last view before a fixed camera, or else of the last lying one."""
    places = {row: each.size.place for row, each in enumerate(views) if each.size}
    lying = [(place.is_fixed, row) for row, place in places.items() if place]
    return max(lying)[1] if lying else None


def is_scaled(before: Detection, now: Detection) -> bool:
    """Whether a thing that lay before a fixed camera has kept its shape and changed its size."""
    lying = [each.size for each in (before, now) if each.size and each.size.place]
    if len(lying) < 2 or not (sizes := _Sizes.of(lying)).is_fixed[0]:
        return False
    gaps = _Perspective.shown_by([]).gaps(sizes.only([1]), sizes.only([0]))
    has_kept_shape = np.ptp(sizes.logs[1] - sizes.logs[0]) < SIZES.other_size / 2
    return bool(has_kept_shape and gaps.min() > SIZES.other_size)


def _shared_among_twins(
    seen: _Sizes, taught: dict[int, _Sizes], chances: dict[int, float], perspective: _Perspective
) -> dict[int, float]:
    """Moves probability to the rivals whose size fits, from those that size can tell from them."""
    least = SIZES.rival_share * max(chances.values())
    weighed = {each: chance for each, chance in chances.items() if chance > least}
    total = sum(weighed.values())  # A rival of unknown size gains as much as one that fits.
    rivals = [e for e in weighed if e in taught and perspective.is_steady(taught[e])]
    misses = np.array([perspective.spreads_between(seen, taught[each]) for each in rivals])
    misses /= SIZES.fitting_spreads
    if not (fitting := list(compress(rivals, misses <= 1))):
        return {}
    for each, miss in zip(rivals, misses.tolist(), strict=True):
        if all(perspective.separates(taught[each], taught[other]) for other in fitting):
            weighed[each] *= SIZES.misfit + (1 - SIZES.misfit) / (1 + miss**8)
    gain = total / sum(weighed.values())
    return {each: gain * chance for each, chance in weighed.items()}


def _look_alike(places: Map, place: Map) -> Map:
    """Whether each of the places has the colours of the one, in the cells that both show."""
    shown = places.all(axis=2) & place.all(axis=1)
    is_alike: Map = shown.mean(axis=1) >= 0.25
    shown = shown[is_alike]
    ratios = np.log((places[is_alike] + PEDESTAL) / (place + PEDESTAL))
    ordered = np.sort(np.where(shown[..., None], ratios, np.inf), axis=1)
    light = ordered[np.arange(len(shown)), shown.sum(axis=1) // 2]
    agrees = shown & (np.abs(ratios - light[:, None]).max(axis=2) <= SIZES.layout)
    is_alike[is_alike.copy()] = (
        (agrees.sum(axis=1) >= 0.75 * shown.sum(axis=1))
        & (np.ptp(light, axis=1) <= SIZES.tint)
        & (np.abs(light.mean(axis=1)) <= SIZES.brightness)
    )
    return is_alike
