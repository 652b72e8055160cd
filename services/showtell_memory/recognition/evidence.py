"""The cues for and against each candidate. The space's calibration says how much each counts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from showtell_common.features import colour
from showtell_common.features.distances import distances, hull_residuals, unit
from showtell_common.features.spaces import FeatureSpace
from showtell_memory.storage.prototypes import Prototypes
from showtell_proto.base import FloatMap, Vector

# A change to any of these calls for a new calibration.
NEIGHBOURS = 24
"""Of each candidate's views, so many of the nearest are compared."""
KERNEL_SHARPNESS, KERNEL_RIDGE = 1.5, 0.01
NOISE_FLOOR = 0.1
"""Added to a distance before its logarithm, since no two frames of one thing are nearer."""
NOUN_FLOOR = 1e-3
"""Added likewise to the chance that two things are called by the same noun."""


class Reference(NamedTuple):
    """The part of a taught object that a showing is compared with."""

    rows: FloatMap
    views: Sequence[int]
    """The stored view of each row, nearest first."""
    distance: float
    """From the first row to the nearest of the showing's views."""


def reference_from(blocks: Sequence[Prototypes], vectors: FloatMap) -> Reference:
    found = [each for block in blocks for each in block.neighbours(vectors, NEIGHBOURS)]
    squares, views, rows = zip(*sorted(found, key=lambda each: each[:2])[:NEIGHBOURS], strict=True)
    return Reference(np.stack(rows), views, squares[0] ** 0.5)


def naming_cues(
    seen: FloatMap, references: Sequence[Reference], space: FeatureSpace
) -> dict[str, Vector]:
    """`seen` has the vector of each view. Each cue has one value for each reference."""
    taught, same = [each.rows for each in references], np.ones(len(references))
    residuals = np.stack([hull_residuals(seen, rows) for rows in taught])
    # The other half may show an untaught side, or have a faulty mask.
    nearer = np.argsort(np.linalg.norm(residuals, axis=2))[:, : -(-len(seen) // 2), None]
    left = np.take_along_axis(residuals, nearer, axis=1)
    whole, meaning, texture, colours = (
        np.linalg.norm(left[..., part], axis=2).mean(axis=1)
        for part in (slice(None), space.meaning, space.texture, space.colouring)
    )
    # Fingers and a new angle move each view another way. A look-alike differs alike in all.
    steady = np.linalg.norm(residuals.mean(axis=1), axis=1)
    centres = unit(np.stack([rows[:, space.meaning].mean(axis=0) for rows in taught]))
    kind = distances(centres, unit(seen[:, space.meaning].mean(axis=0)))
    crowding = _nearness(_gaps(taught), space)
    usual = np.array([_spread(rows[:, space.meaning], space) for rows in taught])
    return {
        "distance": whole,
        "colour_distance": _log(colours),
        "vote": votes(seen, taught).mean(axis=0),
        "steady_lead": _lead(-_log(steady), -_log(0.92 * space.unrelated)),
        "texture_lead": _lead(-_log(texture), -_log(0.56 * space.unrelated)),
        "kind_lead": _lead(-_log(kind), -_log(0.96 * space.unrelated)),
        "alone": same * (len(taught) == 1),
        "alone_distance": whole * (len(taught) == 1),
        # Among close look-alikes, other print changes the meaning and other light the texture.
        "crowding": crowding,
        "crowded_meaning": crowding * (_log(meaning) - _log(texture)),
        # There, an untaught one differs by more than the taught views do from each other.
        "close_crowding": crowding**2,
        "crowded_novelty": crowding**2 * (_log(meaning) - _log(usual)),
        "few_taught_views": np.array([len(rows) ** -0.5 for rows in taught]),
        # Views that repeat each other count as one, so a thing that is held still loses nothing.
        "few_seen_views": same * _nearness(distances(seen, seen), space).mean() ** 0.5,
        **_colour_cues(seen, taught, space),
        **_noun_cues(seen, taught, space),
    }


def probabilities(log_odds: Vector) -> Vector:
    """Of each candidate. What they leave of 1 is the chance that it is none of them."""
    return np.asarray(np.exp(log_odds - np.logaddexp.reduce(log_odds, initial=0)))


def votes(seen: FloatMap, taught: Sequence[FloatMap]) -> FloatMap:
    """For each view and object: kernel ridge regression, which heeds what sets objects apart."""
    rows = np.concatenate(taught, dtype=np.float64)
    owners = np.eye(len(taught)).repeat([len(each) for each in taught], axis=0)
    among, with_seen = (np.exp(KERNEL_SHARPNESS * (some @ rows.T - 1)) for some in (rows, seen))
    return np.asarray(with_seen @ np.linalg.solve(among + KERNEL_RIDGE * np.eye(len(rows)), owners))


def _colour_cues(
    seen: FloatMap, taught: Sequence[FloatMap], space: FeatureSpace
) -> dict[str, Vector]:
    if space.colours != colour.SIZE:
        return {}
    ours, *theirs = (colour.hues(unit(rows[:, space.colouring])) for rows in (seen, *taught))
    # Only the pixels that have a colour in both count, so dim light is no other hue.
    other_hue = np.array([np.median(_unshared(ours, hues).min(axis=1)) for hues in theirs])
    # Lessons from many sides or of many things have shown more of the hues that can be expected.
    variety = np.array([unit(rows[:, space.meaning]).var(axis=0).sum() ** 0.5 for rows in taught])
    return {
        "other_hue": other_hue,
        "varied_other_hue": other_hue * variety,
        "colourfulness": np.array([hues.sum(axis=1).mean() for hues in theirs]),
    }


def _noun_cues(
    seen: FloatMap, taught: Sequence[FloatMap], space: FeatureSpace
) -> dict[str, Vector]:
    """Whether people would call both by one noun, and how clear each noun is."""
    if space.nouns is None:
        return {}
    ours, theirs = np.split(space.nouns.shares([seen, *taught]), [1])
    agreement = np.log(theirs @ ours[0] + NOUN_FLOOR)
    return {
        "same_noun": agreement,
        "same_noun_lead": _lead(agreement, np.log(2 * NOUN_FLOOR)),
        "noun_overlap": np.sqrt(theirs * ours).sum(axis=1),
        "clear_taught_noun": np.log((theirs**2).sum(axis=1)),
        "clear_seen_noun": np.log((ours**2).sum()).repeat(len(taught)),
    }


def _gaps(taught: Sequence[FloatMap]) -> Vector:
    """For each object, how near its views typically come to those of its nearest rival."""
    rows = np.concatenate(taught)
    starts = np.cumsum([0] + [len(each) for each in taught[:-1]])
    nearest = np.minimum.reduceat(distances(rows, rows), starts, axis=1)
    gaps = np.stack([np.median(own, axis=0) for own in np.split(nearest, starts[1:])])
    np.fill_diagonal(gaps, np.inf)
    return np.asarray(gaps.min(axis=1))


def _spread(rows: FloatMap, space: FeatureSpace) -> float:
    """How near an object's views typically come to each other."""
    if len(rows) < 2:
        return space.sensory
    apart = distances(rows, rows)
    np.fill_diagonal(apart, np.inf)
    return float(np.median(apart.min(axis=1)))


def _unshared(first: FloatMap, second: FloatMap) -> FloatMap:
    """For each pair of histograms, how far their overlap falls short of what their sums allow."""
    most = np.sqrt(np.outer(first.sum(axis=1), second.sum(axis=1)))
    return np.asarray(most - np.sqrt(first) @ np.sqrt(second).T)


def _nearness(distance: FloatMap, space: FeatureSpace) -> FloatMap:
    return np.asarray(np.exp(-((2 * distance / space.unrelated) ** 2)))


def _log(distance: Vector | float) -> Vector:
    return np.asarray(np.log(distance + NOISE_FLOOR))


def _lead(scores: Vector, stranger: Vector | float) -> Vector:
    """Each score less the best other. A `stranger` always competes, so one object has a lead."""
    second, first = np.sort(np.hstack([scores, stranger]))[-2:]
    return np.asarray(scores - np.where(scores == first, second, first))
