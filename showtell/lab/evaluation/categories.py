"""Whether the words of taught names carry over to other objects."""

from dataclasses import dataclass, field, replace
from typing import Any

from showtell.lab.evaluation.clips import Clip, Clips, progress
from showtell.lab.evaluation.scores import Tally, tallies
from showtell.lab.evaluation.scratch_memory import scratch_memory
from showtell_common.config.perception import CategorySettings
from showtell_common.features.spaces import FeatureSpace
from showtell_common.language.names import MAX_NAME, name_words
from showtell_memory.categories.facets import Facets, Labels


@dataclass
class CategoryScores:
    showings: dict[str, Tally] = field(default_factory=tallies)
    """By facet. An answer is right if it has the name's categories of that facet, and no more."""
    frames: dict[str, Tally] = field(default_factory=tallies)
    answers: list[tuple[Clip, list[str], bool]] = field(default_factory=list)

    def record(self) -> dict[str, Any]:
        return {
            "showings": {facet: tally.record() for facet, tally in self.showings.items()},
            "frames": {facet: tally.record() for facet, tally in self.frames.items()},
            "answers": [
                {"source": clip.source, "shown": clip.name, "categories": told, "right": right}
                for clip, told, right in self.answers
            ],
        }


def with_words_of(clips: Clips, settings: CategorySettings) -> CategorySettings:
    """A word that is no category yet becomes one: a shape if it is a name's last, else `other`."""
    known = Facets(settings.facets)
    facets = {facet: list(categories) for facet, categories in known.categories.items()}
    for name in dict.fromkeys(clip.name for clip in clips.teach + clips.test if clip.name):
        words = [word for word in name_words(name) if not word.isdecimal()]
        used = " ".join(known.listed(known.in_name(name))).split()
        for word in (word for word in words if word not in used):
            facets.setdefault("shape" if word == words[-1] else "other", []).append(word)
    return settings.model_copy(update={"facets": facets})


def count_facets(counts: dict[str, Tally], truth: Labels, told: Labels) -> None:
    for facet, categories in truth.items():
        counts[facet].add([told.get(facet) == categories])


def score_categories(
    clips: Clips, space: FeatureSpace, settings: CategorySettings
) -> CategoryScores:
    scores, facets = CategoryScores(), Facets(settings.facets)
    with scratch_memory(space, settings) as scratch:
        scratch.teach(
            replace(clip, name=f"{clip.name} #{number}"[-MAX_NAME:])
            for number, clip in enumerate(clips.teach)
        )
        for clip in progress([clip for clip in clips.test if clip.name], "Testing"):
            truth = facets.in_name(str(clip.name))
            told = scratch.recognize(clip).categories
            answer = facets.labels(told)
            count_facets(scores.showings, truth, answer)
            scores.answers.append((clip, told, all(answer.get(f) == truth[f] for f in truth)))
            for detection in clip.detections:
                count_facets(
                    scores.frames, truth, facets.labels(scratch.glimpse(detection).categories)
                )
    return scores
