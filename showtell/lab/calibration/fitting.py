"""A conditional logistic regression: one of the candidates, or none of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from showtell.lab.calibration.trials import Trial, Trials, trials_of
from showtell.lab.evaluation.clips import Clips, progress
from showtell_common.errors import ShowtellError
from showtell_common.features.spaces import FeatureSpace, LogOdds, SpaceCalibration
from showtell_memory.recognition.recognizer import CANDIDATES

RIDGE = 0.1
"""On the weights of the standardised cues. Higher trusts a few sets less."""
NEWTON_STEPS = 12


def calibration_from(sets: Sequence[Trials]) -> SpaceCalibration:
    naming, continuity = ([trial for each in sets for trial in each[part]] for part in (0, 1))
    if not naming or not continuity:
        raise ShowtellError("Fitting needs a set with takes of at least two objects.")
    return SpaceCalibration(cues=2, naming=fit(naming), continuity=fit(continuity))


def left_out(sets: Sequence[Clips], space: FeatureSpace) -> list[FeatureSpace]:
    """For each set, the space with a calibration that was fitted on the others alone."""
    trials = [trials_of(clips, space) for clips in progress(sets, "Making trials")]
    return [
        replace(space, calibration=calibration_from(trials[:place] + trials[place + 1 :]))
        for place in range(len(sets))
    ]


def fit(trials: Sequence[Trial]) -> LogOdds:
    names, none = list(trials[0].cues), CANDIDATES
    cues = np.zeros((len(trials), none + 1, len(names) + 1))
    for row, trial in zip(cues, trials, strict=True):
        values = np.column_stack([trial.cues[name] for name in names])
        row[: len(values)] = np.column_stack([values, np.ones(len(values))])
    is_candidate = cues[..., -1] > 0
    mean, spread = cues[is_candidate].mean(axis=0), cues[is_candidate].std(axis=0).clip(1e-3)
    mean[-1], spread[-1] = 0, 1
    cues = (cues - mean) / spread * is_candidate[..., None]
    absent = np.where(is_candidate | (np.arange(none + 1) == none), 0, -np.inf)
    rights = cues[range(len(trials)), [none if t.right is None else t.right for t in trials]]
    shares, weights = np.array([trial.weight for trial in trials]), np.zeros(len(names) + 1)
    for _ in range(NEWTON_STEPS):
        scores = cues @ weights + absent
        chances = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
        expected = np.einsum("tc,tcf->tf", chances, cues)
        apart = (cues - expected[:, None]) * np.sqrt(chances * shares[:, None])[..., None]
        flat = apart.reshape(-1, len(weights))
        slope = shares @ (rights - expected) - RIDGE * weights
        weights += np.linalg.solve(flat.T @ flat + RIDGE * np.eye(len(weights)), slope)
    *plain, _ = (weights / spread).round(4).tolist()
    bias = round(float(weights[-1] - (weights / spread) @ mean), 4)
    return LogOdds(bias=bias, weights=dict(zip(names, plain, strict=True)))
