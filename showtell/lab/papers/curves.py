"""Wersing's figures 6 and 7: what segmentation, rotation and voting each contribute.

As in the paper, the answer is the nearest representative's object, and is never "unknown".
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from showtell.lab.evaluation.clips import Clip, Clips, progress
from showtell.lab.evaluation.plots import plotted
from showtell_common.features.distances import distinct, squared_distances
from showtell_common.features.spaces import FeatureSpace
from showtell_common.imaging.codecs import decode, decode_view
from showtell_proto.base import FloatMap, Vector
from showtell_vision.features.extractor import Extractor

UNSEGMENTED, ASDF, ROTATED = CONDITIONS = ("no segmentation", "ASDF", "ASDF with rotation")
HISTORY = 10
STEPS = 30
RUNS = 10
Curves = dict[str, dict[str, list[float]]]
"""By condition, then `single` or `voting`: the share of test views that are classified right."""


@dataclass(frozen=True)
class Comparison:
    """One test showing against all that was taught."""

    object: int
    nearest: FloatMap
    """From each view to each object."""
    own: FloatMap
    """From each view to its own object, after each step of that object's teaching."""


class Ablation:
    def __init__(self, clips: Clips, features: Extractor, space: FeatureSpace) -> None:
        self._features, self._space = features.unturned, space
        self._clips = clips
        self._names = list(dict.fromkeys(t.name for t in clips.teach if t.name and t.detections))
        lengths = [sum(len(t.detections) for t in clips.only([n]).teach) for n in self._names]
        self._steps = np.unique(np.linspace(1, max(lengths), STEPS).round().astype(int))
        self._trials = {condition: list(self._compare(condition)) for condition in CONDITIONS}

    def over_time(self) -> dict[str, Any]:
        """Figure 6: each object in turn is the last, and is taught step by step."""
        curves: Curves = {}
        for condition, trials in self._trials.items():
            steps = range(len(self._steps))
            shares = [[_right(trial, trial.own[:, step]) for trial in trials] for step in steps]
            curves[condition] = _named(np.mean(shares, axis=1))
        period = float(np.median([clip.period for clip in self._clips.teach]))
        seconds = (self._steps * period).tolist()
        return {"views": self._steps.tolist(), "seconds": seconds, "curves": curves}

    def over_objects(self) -> dict[str, Any]:
        """Figure 7: each object among so many others, drawn at random."""
        total = len(self._names)
        counts = [*(range(5, total, 5) if total > 10 else range(2, total)), total]
        curves: Curves = {}
        for condition, trials in self._trials.items():
            rng = np.random.default_rng(0)
            orders = [(trial, rng.permutation(total)) for trial in trials for _ in range(RUNS)]
            shares = [
                [
                    _right(t, t.own[:, -1], order[order != t.object][count - 1 :])
                    for t, order in orders
                ]
                for count in counts
            ]
            curves[condition] = _named(np.mean(shares, axis=1))
        return {"objects": counts, "curves": curves}

    def _compare(self, condition: str) -> Iterator[Comparison]:
        space, taught = self._space, []
        for name in progress(self._names, f"Teaching with {condition}"):
            lessons = self._clips.only([name]).teach
            views = np.stack([row for clip in lessons for row in self._vectors(clip, condition)])
            kept = np.array(distinct(views, space.sensory))
            kept = kept[distinct(views[kept], space.object)]
            taught.append((kept, views[kept]))
        for clip in progress(self._clips.only(self._names).test, f"Testing with {condition}"):
            if clip.name and clip.detections:
                views, index = (
                    np.stack(self._vectors(clip, condition)),
                    self._names.index(clip.name),
                )
                between = [squared_distances(views, rows) for _, rows in taught]
                so_far = np.minimum.accumulate(between[index], axis=1)
                own = so_far[:, np.searchsorted(taught[index][0], self._steps) - 1]
                yield Comparison(
                    index, np.column_stack([each.min(axis=1) for each in between]), own
                )

    def _vectors(self, clip: Clip, condition: str) -> list[Vector]:
        if condition == UNSEGMENTED:
            rois = map(decode, clip.rois)
            return [self._features(roi, np.full(roi.shape[:2], 255, np.uint8)) for roi in rois]
        if condition == ASDF:
            return [
                self._features(*decode_view(each.picture, each.mask)) for each in clip.detections
            ]
        return [detection.vector for detection in clip.detections]


def voted(choices: NDArray[Any]) -> NDArray[Any]:
    """At each view, the commonest choice of the last `HISTORY`. A tie goes to the latest."""
    ballots = np.eye(choices.max() + 1)[choices]
    age = np.subtract.outer(np.arange(len(choices)), np.arange(len(choices)))
    weights = ((age >= 0) & (age < HISTORY)) * (1 + 0.25 ** (age.clip(0, HISTORY) + 1))
    return np.asarray((weights @ ballots).argmax(axis=1))


def _right(
    trial: Comparison, own: Vector, untaught: NDArray[Any] | None = None
) -> tuple[float, float]:
    nearest = trial.nearest.copy()
    nearest[:, trial.object] = own
    if untaught is not None:
        nearest[:, untaught] = np.inf
    choices = nearest.argmin(axis=1)
    return np.mean(choices == trial.object), np.mean(voted(choices) == trial.object)


def _named(shares: NDArray[Any]) -> dict[str, list[float]]:
    return {"single": shares[:, 0].tolist(), "voting": shares[:, 1].tolist()}


def plot_curves(along: list[float], curves: Curves, label: str, title: str, path: Path) -> None:
    with plotted(path, 8, 5) as plot:
        axes = plot.add_subplot(xlabel=label, ylabel="test views right (%)", title=title)
        for index, (condition, both) in enumerate(curves.items()):
            for kind, line, note in (("voting", ".-", ", voting"), ("single", ".--", "")):
                shares = np.multiply(both[kind], 100)
                axes.plot(along, shares, line, color=f"C{index}", label=condition + note)
        axes.set(ylim=(0, 101))
        axes.grid(alpha=0.3)
        plot.legend(loc="outside lower center", ncols=3, fontsize=9)
