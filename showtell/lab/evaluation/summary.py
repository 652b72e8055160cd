"""Several sets side by side."""

from pathlib import Path

from showtell.lab.evaluation.plots import plot_confidence
from showtell.lab.evaluation.report import lines_of
from showtell.lab.evaluation.scores import ScoredAnswer, Scores, Tally, reliability

COLUMNS = ("named", "wrong_name", "missed", "left_untaught", "nothing", "best_guess")


class Summary:
    def __init__(self) -> None:
        self._rows: dict[str, dict[str, Tally]] = {}
        self._answers: list[ScoredAnswer] = []

    def add(self, name: str, scores: Scores) -> None:
        self._rows[name] = {key: scores.showings[key] for key in COLUMNS}
        self._answers += scores.answers

    def lines(self) -> list[str]:
        rows = self._rows.values()
        total = {
            key: Tally(sum(row[key].count for row in rows), sum(row[key].of for row in rows))
            for key in COLUMNS
        }
        by_confidence = {k: {"best guess right": t} for k, t in reliability(self._answers).items()}
        return [
            *lines_of("showings", self._rows | {"all": total}),
            "",
            *lines_of("confidence", by_confidence),
        ]

    def plot(self, path: Path) -> None:
        plot_confidence(reliability(self._answers), path)
