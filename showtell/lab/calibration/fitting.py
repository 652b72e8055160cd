"""A conditional logistic regression: one of the candidates, or none of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from showtell.lab.calibration.trials import SHORTEST_TAKE, Trial, trials_of
from showtell.lab.evaluation.clips import Clips, progress
from showtell_common.errors import ShowtellError
from showtell_common.features.spaces import FeatureSpace, LogOdds, SpaceCalibration
from showtell_memory.recognition.evidence import probabilities
from showtell_memory.recognition.recognizer import CANDIDATES

RIDGE = 0.1
"""On the weights of the standardised cues. Higher trusts a few sets less."""
NEWTON_STEPS = 12
TRUSTS = np.arange(20, 5, -1) / 20


class Calibrator:
    """It makes each set's trials once, for fits on all sets and on all but one."""

    def __init__(self, sets: Sequence[tuple[Clips, FeatureSpace]]) -> None:
        # Neighbours in a list of sets are often related, so strangers come from far away in it.
        self._lenders = np.roll(range(len(sets)), len(sets) // 2).tolist()
        self._trials = [
            trials_of(*own, sets[lender][0].test if len(sets) > 1 else [])
            for own, lender in zip(progress(sets, "Making trials"), self._lenders, strict=True)
        ]

    def fitted(self, without: int | None = None) -> SpaceCalibration:
        """`without` is the place of a set that is to have no say."""
        naming: list[Trial] = []
        continuity: list[Trial] = []
        for place, (trials, lender) in enumerate(zip(self._trials, self._lenders, strict=True)):
            if place != without:
                naming += trials.naming + (trials.strangers if lender != without else [])
                continuity += trials.continuity
        if not naming or not continuity:
            raise ShowtellError(
                f"Fitting needs a set with two objects in takes of {SHORTEST_TAKE} views or more."
            )
        names = fit(naming)
        trust = _trust(names, naming)
        return SpaceCalibration(naming=names, trust=trust, continuity=fit(continuity))


def left_out(sets: Sequence[Clips], space: FeatureSpace) -> list[FeatureSpace]:
    """For each set, the space with a calibration that was fitted on the others alone."""
    calibrator = Calibrator([(clips, space) for clips in sets])
    return [replace(space, calibration=calibrator.fitted(place)) for place in range(len(sets))]


def _trust(naming: LogOdds, trials: Sequence[Trial]) -> float:
    """The factor under which the names' log odds are likeliest if only half was taught."""
    margins, weights = [], []
    for trial in trials:
        chances = probabilities(naming(trial.cues))
        if (best := min(chances.max(), 1 - 1e-6)) > 0.5:
            sign = 1 if chances.argmax() == trial.right else -1
            margins.append(sign * np.log(best / (1 - best)))
            weights.append(trial.weight / trial.odds)
    return float(min(TRUSTS, key=lambda each: np.logaddexp(0, -each * np.array(margins)) @ weights))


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
