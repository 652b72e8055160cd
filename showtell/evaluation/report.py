"""Runs measurements on a set's takes, and gathers them as a record, as text and as plots."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from showtell.evaluation import plots
from showtell.evaluation.pupil import new_pupil
from showtell.evaluation.scores import MEASURES, score
from showtell.evaluation.takes import Takes
from showtell_vision.vision import Vision


class Report:
    def __init__(self, takes: Takes, vision: Vision, out: Path | None) -> None:
        self._takes = takes
        self._vision = vision
        self._space = vision.features.space
        self._out = out
        self.record: dict[str, Any] = {"features": vision.space, "objects": len(takes.names)}
        self.lines = [
            f"Objects taught: {len(takes.names)}. Test showings: {len(takes.test)}. "
            f"Features: {vision.space}."
        ]

    def add_objects(self) -> None:
        with new_pupil(self._space) as pupil:
            scores = score(self._takes, pupil)
        self.record |= scores.record()
        rows = [
            (label, str(scores.showings[key]), str(scores.frames[key]))
            for key, label in MEASURES.items()
            if scores.showings[key].of or scores.frames[key].of
        ]
        self._table([("", "showings", "frames"), *rows])
        misses = [(take, "too little seen to learn from") for take in scores.not_learned]
        misses += [(each.take, plots.caption(each)) for each in scores.answers if not each.right]
        if misses:
            self.lines += ["", "Misses:", *(f"  {take.source}: {why}" for take, why in misses)]
        if self._out:
            plots.plot_confusion(scores.answers, self._takes.names, self._out / "confusion.png")
            plots.plot_misses(misses, self._out / "misses.png")

    def _table(self, rows: Sequence[Sequence[str]]) -> None:
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        self.lines += ["", *("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)]
