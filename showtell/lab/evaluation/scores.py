"""How well taught objects are named, and untaught ones rejected."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from showtell.lab.evaluation.clips import Clip, Clips, progress
from showtell.lab.evaluation.scratch_memory import ScratchMemory
from showtell_common.features.distances import spread_over
from showtell_proto.percepts import Verdict

Trial = Literal["taught", "left_untaught", "never_taught", "nothing"]
MEASURES = {
    "named": "named",
    "wrong_name": "given a wrong name",
    "missed": "nothing, with an object",
    "left_untaught": "unknown when left untaught",
    "never_taught": "unknown, never taught",
    "nothing": "nothing, with no object",
    "best_guess": "right as the best guess",
    "nearest": "nearest to the right object",
    "object_found": "object found",
}
GLIMPSES = 3
"""So many single frames of each showing are recognised alone."""


@dataclass
class Tally:
    count: int = 0
    of: int = 0

    def add(self, outcomes: Iterable[bool]) -> None:
        for outcome in outcomes:
            self.count += outcome
            self.of += 1

    @property
    def share(self) -> float | None:
        return self.count / self.of if self.of else None

    def record(self) -> dict[str, Any]:
        return {"count": self.count, "of": self.of, "share": self.share}

    def __str__(self) -> str:
        return f"{self.count} of {self.of} ({self.share:.1%})" if self.of else ""


def tallies() -> dict[str, Tally]:
    return defaultdict(Tally)


@dataclass(frozen=True)
class ScoredAnswer:
    clip: Clip
    trial: Trial
    verdict: Verdict

    @property
    def right(self) -> bool:
        if self.trial == "taught":
            return self.verdict.name == self.clip.name
        return self.verdict.state == ("nothing" if self.trial == "nothing" else "unknown")

    @property
    def guesses_right(self) -> bool:
        return any(best.name == self.clip.name for best in self.verdict.guesses[:1])

    def record(self) -> dict[str, Any]:
        asked = {"source": self.clip.source, "shown": self.clip.name, "trial": self.trial}
        told = self.verdict.model_dump(
            include={"state", "name", "candidates", "distance", "confidence", "guesses"}
        )
        return asked | told | {"right": self.right}


@dataclass
class Scores:
    showings: dict[str, Tally] = field(default_factory=tallies)
    frames: dict[str, Tally] = field(default_factory=tallies)
    """`nothing` and `object_found` count all frames, and the rest some with a detection."""
    answers: list[ScoredAnswer] = field(default_factory=list)
    not_learned: list[Clip] = field(default_factory=list)

    def record(self) -> dict[str, Any]:
        of_showings = list(MEASURES)[:7]
        return {
            "showings": {key: self.showings[key].record() for key in of_showings},
            "frames": {key: self.frames[key].record() for key in MEASURES if key != "missed"},
            "not_learned": [clip.source for clip in self.not_learned],
            "answers": [answer.record() for answer in self.answers],
        }

    def ask(self, scratch: ScratchMemory, clip: Clip, trial: Trial) -> None:
        answer = ScoredAnswer(clip, trial, scratch.recognize(clip))
        self.answers.append(answer)
        if trial == "nothing":
            self.showings[trial].add([answer.right])
            self.frames[trial].add(view.held is None for view in clip.views)
            return
        if trial != "left_untaught":
            self.showings["missed"].add([answer.verdict.state == "nothing"])
        glimpses = [answer] * len(found := clip.detections)
        if len(found) > 1:
            sample = (found[row] for row in spread_over(len(found), GLIMPSES))
            glimpses = [ScoredAnswer(clip, trial, scratch.glimpse(each)) for each in sample]
        for counts, answers in ((self.showings, [answer]), (self.frames, glimpses)):
            counts["named" if trial == "taught" else trial].add(each.right for each in answers)
            if trial == "taught":
                counts["wrong_name"].add(bool(a.verdict.name) and not a.right for a in answers)
                counts["best_guess"].add(each.guesses_right for each in answers)
        if trial == "taught":
            self.frames["nearest"].add(scratch.is_nearest(clip.name, f) for f in clip.detections)
            self.frames["object_found"].add(view.held is not None for view in clip.views)


def reliability(answers: Iterable[ScoredAnswer]) -> dict[str, Tally]:
    """How often the best guess is right, by the nearest tenth of its confidence."""
    bins = {f"{tenth / 10:.1f}": Tally() for tenth in range(11)}
    for answer in (each for each in answers if each.verdict.guesses):
        bins[f"{answer.verdict.confidence:.1f}"].add([answer.guesses_right])
    return bins


def score(clips: Clips, scratch: ScratchMemory) -> Scores:
    scores, names = Scores(not_learned=scratch.teach(clips.teach)), clips.names
    for clip in progress(clips.test, "Testing"):
        named: Trial = "taught" if clip.name in names else "never_taught"
        scores.ask(scratch, clip, named if clip.name else "nothing")
    for name in progress(names, "Leaving each object untaught"):
        own = clips.only([name])
        if own.test:
            scratch.forget(name)
            for clip in own.test:
                scores.ask(scratch, clip, "left_untaught")
            scratch.teach(own.teach)
    return scores
