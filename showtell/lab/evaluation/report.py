"""Runs measurements on a set's clips, and gathers them as a record, as text and as plots."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from statistics import median
from typing import Any

from showtell.lab.evaluation import plots
from showtell.lab.evaluation.baseline import baseline
from showtell.lab.evaluation.categories import score_categories, with_words_of
from showtell.lab.evaluation.clips import Clip, Clips
from showtell.lab.evaluation.experiments import Experiment
from showtell.lab.evaluation.live import score_live
from showtell.lab.evaluation.scenes import Scenes, score_scenes
from showtell.lab.evaluation.scores import MEASURES, Scores, Tally, reliability, score
from showtell.lab.evaluation.scratch_memory import scratch_memory
from showtell.lab.papers import retention
from showtell.lab.papers.curves import Ablation, plot_curves
from showtell.lab.papers.dialogue import Dialogue, plot_dialogue
from showtell.lab.papers.epochs import Epochs, plot_epochs
from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.features.spaces import FeatureSpace
from showtell_common.footage.watcher import FileWatcher
from showtell_common.media.showings import OnBroken
from showtell_memory.showings.footage import lesson_of
from showtell_vision.features.extractor import Extractor


class Report:
    def __init__(
        self, clips: Clips, features: Extractor, space: FeatureSpace, settings: Settings
    ) -> None:
        self._clips, self._every_frame = clips, clips.every_frame
        self._features = features
        self._space = space
        self._settings = settings
        self.record: dict[str, Any] = {"features": self._space.name, "objects": len(clips.names)}
        self.lines = [
            f"Names taught: {len(clips.names)}. Test showings: {len(clips.test)}. "
            f"Features: {self._space.name}."
        ]
        self.scores = Scores()
        self.plots: dict[str, Callable[[Path], None]] = {}

    def add_objects(self, live: bool = False) -> None:
        with scratch_memory(self._space) as scratch:
            scratch.memory.knowledge.min_confidence = self._settings.min_confidence
            self.scores = scores = score(self._clips, scratch)
            knowledge = scratch.memory.knowledge
            stored = [lesson_of(clip.footage, knowledge)[0] for clip in self._clips.teach]
            played = score_live(self._clips, scratch) if live else None
        self.record |= scores.record()
        both = {"showings": scores.showings, "frames": scores.frames}
        self._table(
            "",
            {
                label: {unit: counts[key] for unit, counts in both.items()}
                for key, label in MEASURES.items()
                if scores.showings[key].of or scores.frames[key].of
            },
        )
        if played:
            self.record["live"] = played.record()
            delays = {rate: f"{median(some):.2f} s" for rate, some in played.delays.items()}
            self._print("live", {**played.counts, **({"median_delay": delays} if delays else {})})
            self._print("turns and swaps", {key: {"": t} for key, t in played.swaps.items()})
        self.plots["confidence"] = partial(plots.plot_confidence, reliability(scores.answers))
        self._misses(
            [(clip, "too little seen to learn from") for clip in scores.not_learned]
            + [(each.clip, plots.caption(each)) for each in scores.answers if not each.right]
        )
        self.plots["lessons"] = partial(plots.plot_lessons, stored)
        self.plots["confusion"] = partial(plots.plot_confusion, scores.answers, self._clips.names)

    def add_scenes(self, scenes: Scenes, watcher: FileWatcher, on_broken: OnBroken) -> None:
        with scratch_memory(self._space) as scratch:
            scratch.memory.knowledge.min_confidence = self._settings.min_confidence
            scratch.teach(self._clips.teach)
            table = score_scenes(scenes, self._clips, scratch, watcher, on_broken)
        self.record["scenes"] = self._table("scenes", table)

    def add_categories(self) -> None:
        settings = with_words_of(self._clips, self._settings.categories)
        scores = score_categories(self._clips, self._space, settings)
        self.record |= scores.record()
        both = {"showings": scores.showings, "frames": scores.frames}
        self._table("", {f: {unit: c[f] for unit, c in both.items()} for f in scores.showings})
        told = [(clip, " ".join(words)) for clip, words, right in scores.answers if not right]
        self._misses([(clip, words or "unknown category") for clip, words in told])

    def add_experiment(self, experiment: Experiment) -> None:
        taught = {clip.name for clip in self._clips.teach if clip.detections}
        if not any(t.detections and t.name in taught for t in self._clips.test):
            raise ShowtellError("An experiment needs a name that is seen in teach and in test.")
        self.record.setdefault("experiments", {})[experiment] = self._run(experiment)

    def save(self, folder: Path, record: str) -> None:
        folder.mkdir(exist_ok=True)
        (folder / "results.json").write_text(record, encoding="utf-8")
        for name, plot in self.plots.items():
            plot(folder / f"{name}.png")

    def _run(self, name: Experiment) -> dict[str, Any]:
        match name:
            case Experiment.WERSING_5:
                return self._dialogue(name)
            case Experiment.WERSING_6:
                record = self._ablation.over_time()
                return self._curves(name, record, "seconds", "Teaching the last object")
            case Experiment.WERSING_7:
                record = self._ablation.over_objects()
                return self._curves(name, record, "objects", "More and more objects")
            case Experiment.FISCHER_3:
                return self._by_epoch(name, self._epochs.by_layer(), "Categories by layer")
            case Experiment.FISCHER_4:
                return self._by_epoch(name, self._epochs.by_learner(), "Categories by learner")
            case Experiment.LAYERS:
                return self._table(name, self._epochs.compared())
            case Experiment.BASELINE:
                return self._table(name, {"nearest": baseline(self._clips, self._settings)})
            case Experiment.CONSOLIDATION:
                return self._table(name, retention.consolidation(self._every_frame, self._space))
            case Experiment.FORGETTING:
                return self._table(name, retention.forgetting(self._every_frame, self._space))

    @cached_property
    def _ablation(self) -> Ablation:
        return Ablation(self._every_frame, self._features, self._space)

    @cached_property
    def _epochs(self) -> Epochs:
        return Epochs(self._every_frame, self._settings)

    def _dialogue(self, name: str) -> dict[str, Any]:
        with scratch_memory(self._space) as scratch:
            record = Dialogue(scratch).hold(self._every_frame)
        phases: dict[str, dict[str, Tally]] = {}
        for turn in record["turns"]:
            phases.setdefault(turn["phase"], {"right": Tally()})["right"].add([turn["right"]])
        self._table(name, phases)
        self.plots[name] = partial(plot_dialogue, record)
        return record

    def _curves(self, name: str, record: dict[str, Any], along: str, title: str) -> dict[str, Any]:
        self._ends(name, record["curves"])
        self.plots[name] = partial(plot_curves, record[along], record["curves"], along, title)
        return record

    def _by_epoch(self, name: str, curves: dict[str, Any], title: str) -> dict[str, Any]:
        self._ends(name, curves)
        self.plots[name] = partial(plot_epochs, curves, title)
        return curves

    def _ends(self, name: str, curves: Mapping[str, Mapping[str, Sequence[float]]]) -> None:
        ends = {row: {k: f"{c[-1]:.1%}" for k, c in some.items()} for row, some in curves.items()}
        self._print(f"{name}, at the end", ends)

    def _misses(self, misses: list[tuple[Clip, str]]) -> None:
        if misses:
            self.lines += ["", "Misses:", *(f"  {clip.source}: {why}" for clip, why in misses)]
        self.plots["misses"] = partial(plots.plot_misses, misses)

    def _table(self, title: str, table: Mapping[str, Mapping[str, Tally]]) -> dict[str, Any]:
        self._print(title, table)
        return {row: {k: t.record() for k, t in cells.items()} for row, cells in table.items()}

    def _print(self, title: str, table: Mapping[str, Mapping[str, object]]) -> None:
        self.lines += ["", *lines_of(title, table)] if table else []


def lines_of(title: str, table: Mapping[str, Mapping[str, object]]) -> list[str]:
    heads = dict.fromkeys(head for cells in table.values() for head in cells)
    rows = [
        [title, *heads],
        *([row, *(str(table[row].get(e, "")) for e in heads)] for row in table),
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
