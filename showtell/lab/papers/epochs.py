"""Fischer's figures 3 and 4: categories as objects are taught one by one, for each feature."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import numpy as np

from showtell.lab.evaluation.categories import count_facets, with_words_of
from showtell.lab.evaluation.clips import Clip, Clips, progress
from showtell.lab.evaluation.plots import plotted
from showtell.lab.evaluation.scores import Tally, tallies
from showtell_common.config.perception import Cue
from showtell_common.config.settings import Settings
from showtell_common.features.distances import spread_over, squared_distances
from showtell_common.imaging.codecs import decode_view
from showtell_memory.categories.cues import ViewCues, cues_of, witnesses_for
from showtell_memory.categories.facets import Facets, Labels
from showtell_memory.categories.learner import EXAMPLE_VIEWS, CategoryLearner
from showtell_proto.base import FloatMap, Vector
from showtell_vision.features.deep import DEEP
from showtell_vision.features.hierarchy import HIERARCHY, HierarchyFeatures

CUES: tuple[Cue, ...] = get_args(Cue)
LAYERS: dict[Cue, str] = {"vector": "fc6, the deep vector", "fc7": "fc7", "fc8": "fc8"}
EARLIER_CUES: tuple[Cue, ...] = ("form", "colour")
"""With the hierarchy, these are the shape maps and the colour histogram that Kirstein used."""
RUNS = 10
SHORT_TERM_OBJECTS = 3
TEST_VIEWS = 12
"""Of each test showing, for the curves."""
Curve = dict[str, list[float]]
"""By facet: the share of test views that are right after each epoch."""


@dataclass(frozen=True)
class Example:
    labels: Labels
    cues: dict[Cue, FloatMap]

    def views(self, features: Sequence[Cue]) -> list[tuple[Vector, ...]]:
        return list(zip(*(self.cues[name] for name in features), strict=True))


class Epochs:
    def __init__(self, clips: Clips, settings: Settings) -> None:
        self._settings = settings
        self._facets = Facets(with_words_of(clips, settings.categories).facets)
        self._lessons, self._tests = (
            [clip for clip in part if clip.name and clip.detections]
            for part in (clips.teach, clips.test)
        )
        self._teach = [self._example(clip) for clip in self._lessons]
        self._test = [self._example(clip) for clip in self._tests]
        self._sample = [self._example(clip, TEST_VIEWS) for clip in self._tests]
        rng = np.random.default_rng(0)
        self._orders = [rng.permutation(len(self._teach)).tolist() for _ in range(RUNS)]

    def by_layer(self) -> dict[str, Curve]:
        """Figure 3."""
        return {
            f"nearest neighbour on {label}": self._nearest(self._teach, self._sample, layer)
            for layer, label in LAYERS.items()
        }

    def by_learner(self) -> dict[str, Curve]:
        """Figure 4 is the first against the last. The others change the learner or the features."""
        default, deep = self._settings.categories.features, (self._teach, self._sample)
        earlier = self._by_hierarchy()
        return {
            "category learner on the hierarchy": self._learned(*earlier, EARLIER_CUES),
            "nearest neighbour on the hierarchy": self._nearest(*earlier, "vector"),
            f"category learner on {' and '.join(default)}": self._learned(*deep, default),
            "nearest neighbour on fc8": self._nearest(*deep, "fc8"),
        }

    def compared(self) -> dict[str, dict[str, Tally]]:
        """The product's learner with all taught, on each layer alone and with the colour cue."""
        table = {}
        choices: list[list[Cue]] = [[cue] for cue in CUES if cue != "colour"]
        choices += [[*alone, "colour"] for alone in choices]
        for features in progress(choices, "Layers"):
            learner = CategoryLearner(witnesses_for(features))
            showings, frames = tallies(), tallies()
            for index, example in enumerate(self._teach):
                learner.add(f"{index:06}", example.views(features), example.labels)
            learner.consolidate()
            for example in self._test:
                detections = [learner.detect(view) for view in example.views(features)]
                count_facets(showings, example.labels, learner.decide(detections))
                for detected in detections:
                    count_facets(frames, example.labels, detected)
            table[" and ".join(features)] = {
                f"{facet}, {unit}": counts[facet]
                for facet in showings
                for unit, counts in (("showings", showings), ("frames", frames))
            }
        return table

    def _example(
        self, clip: Clip, most: int | None = None, hierarchy: HierarchyFeatures | None = None
    ) -> Example:
        found, views = clip.detections, []
        space, cues = (HIERARCHY, (*EARLIER_CUES, "vector")) if hierarchy else (DEEP, CUES)
        for each in (found[row] for row in spread_over(len(found), most or len(found))):
            vector = hierarchy(*decode_view(each.picture, each.mask)) if hierarchy else each.vector
            views.append(cues_of(ViewCues(space, vector, each.picture, each.mask), cues))
        columns = map(np.stack, zip(*views, strict=True))
        return Example(self._facets.in_name(str(clip.name)), dict(zip(cues, columns, strict=True)))

    def _by_hierarchy(self) -> tuple[list[Example], list[Example]]:
        """The examples to teach and to test, from the same pictures and masks."""
        hierarchy = HierarchyFeatures(self._settings)
        teach = [self._example(clip, EXAMPLE_VIEWS, hierarchy) for clip in self._lessons]
        test = [self._example(clip, TEST_VIEWS, hierarchy) for clip in self._tests]
        # Coordinates in the views' own span keep all distances, and are far fewer.
        forms = [each.cues["form"] for each in teach + test]
        short = np.linalg.qr(np.vstack(forms).T, mode="r").T
        ends = np.cumsum([len(each) for each in forms])
        for example, rows in zip(teach + test, np.split(short, ends[:-1]), strict=True):
            example.cues["form"] = np.ascontiguousarray(rows)
        return teach, test

    def _learned(self, teach: list[Example], test: list[Example], cues: Sequence[Cue]) -> Curve:
        def run(order: list[int]) -> Iterator[dict[str, Tally]]:
            learner = CategoryLearner(witnesses_for(cues))
            for epoch, index in enumerate(order):
                if epoch % SHORT_TERM_OBJECTS == 0:
                    learner.consolidate()
                learner.add(f"{epoch:06}", teach[index].views(cues), teach[index].labels)
                counts = tallies()
                for example in test:
                    for view in example.views(cues):
                        count_facets(counts, example.labels, learner.detect(view))
                yield counts

        return _mean([list(run(order)) for order in progress(self._orders, "Runs")])

    def _nearest(self, teach: list[Example], test: list[Example], layer: Cue) -> Curve:
        views = np.vstack([each.cues[layer] for each in test])
        truths = [each.labels for each in test for _ in each.cues[layer]]
        apart = np.array([squared_distances(views, e.cues[layer]).min(axis=1) for e in teach])

        def after(taught: list[int]) -> dict[str, Tally]:
            counts = tallies()
            for facet in dict.fromkeys(facet for truth in truths for facet in truth):
                # An object whose name leaves a facet open has no say in it.
                voters = [index for index in taught if facet in teach[index].labels]
                said = [teach[index].labels[facet] for index in voters]
                winners = apart[voters].argmin(axis=0) if voters else [None] * len(truths)
                counts[facet].add(
                    winner is not None and said[winner] == truth[facet]
                    for winner, truth in zip(winners, truths, strict=True)
                    if facet in truth
                )
            return counts

        epochs = range(1, len(teach) + 1)
        return _mean([[after(order[:epoch]) for epoch in epochs] for order in self._orders])


def _mean(runs: list[list[dict[str, Tally]]]) -> Curve:
    curve = defaultdict(list)
    for epoch in zip(*runs, strict=True):
        for facet in epoch[0]:
            curve[facet].append(float(np.mean([run[facet].share or 0 for run in epoch])))
    return dict(curve)


def plot_epochs(curves: dict[str, Any], title: str, path: Path) -> None:
    with plotted(path, 4.2 * len(curves), 4.2) as plot:
        plot.suptitle(f"{title} (mean of {RUNS} runs)")
        panels = plot.subplots(1, len(curves), sharey=True)
        for axes, (label, curve) in zip(panels, curves.items(), strict=True):
            for facet, shares in curve.items():
                axes.plot(range(1, len(shares) + 1), np.multiply(shares, 100), ".-", label=facet)
            axes.set(xlabel="objects taught", ylim=(0, 101))
            axes.set_title(label, fontsize=10)
            axes.grid(alpha=0.3)
        panels[0].set_ylabel("test views right (%)")
        panels[0].legend(loc="upper left")
