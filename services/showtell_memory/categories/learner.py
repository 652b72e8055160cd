"""Learns categories from labelled vectors, after Kirstein et al. as Fischer et al. describe it."""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np

from showtell_common.features.distances import energies, spread_over, squares_from_products
from showtell_memory.categories.facets import Labels
from showtell_memory.categories.held_out import distance_of, held_out, predicted_examples
from showtell_memory.categories.relevance import learn_weights
from showtell_memory.recognition.lvq import Steps, condense, finish
from showtell_proto.base import FloatMap, Vector

EXAMPLE_VIEWS = 24
CLASS_PROTOTYPES = 32
RIVAL_VIEWS = 200
SLACK = 0.2
NEAR = 0.9
"""Until the lessons have predicted a facet, a view must be within this share of each part's reach.
Raise it, and a single example's category spreads to things that are less like it."""
LEADING_SHARE = 0.3
"""A facet's most often detected category is told if this share of the views has it..."""
FURTHER_SHARE = 0.7
"""...and a further one if this share has."""

Parts = Sequence[Vector]
"""One view: a vector for each kind of feature. Each is scaled so that a view farther than 1
from all that were taught is like none of them."""
Class = frozenset[str]
"""The categories of one facet that an example has."""


@dataclass(frozen=True)
class _Example:
    parts: list[FloatMap]
    labels: Labels
    individual: Hashable
    doubted: Collection[str]


@dataclass(frozen=True)
class _Block:
    """The prototypes of one class, by part."""

    rows: dict[int, FloatMap]
    bias: dict[int, Vector]


@dataclass
class _Facet:
    blocks: dict[Class, _Block] = field(default_factory=dict)
    weights: dict[str, Vector] = field(default_factory=dict)
    """For each category, how much each part counts. They add up to one."""
    predicted: set[str] = field(default_factory=set)
    """The keys of the examples whose categories the others predicted."""
    is_consolidated: bool = False
    table: "_Table | None" = None

    def parts(self, count: int) -> list[int]:
        """Those that some category has selected."""
        weights = self.weights.values()
        return [part for part in range(count) if not weights or any(w[part] for w in weights)]


class _Table:
    """All prototypes of a facet, laid out for a quick search."""

    def __init__(self, facet: _Facet, parts: int) -> None:
        used, blocks = facet.parts(parts), facet.blocks.values()
        self._rows = {part: np.concatenate([b.rows[part] for b in blocks]) for part in used}
        self._bias = np.array([np.concatenate([b.bias[part] for b in blocks]) for part in used])
        self._classes = [own for own, b in facet.blocks.items() for _ in b.bias[used[0]]]
        self._categories = sorted(frozenset().union(*facet.blocks))
        even = np.ones(parts, np.float32) / len(used)
        self._weights = np.array([facet.weights.get(each, even)[used] for each in self._categories])
        self._radius = 1 if facet.predicted else NEAR

    def __call__(self, view: Parts) -> Class:
        by_part = np.array(
            [
                squares_from_products(rows @ view[at], bias, energies(view[at]))
                for (at, rows), bias in zip(self._rows.items(), self._bias, strict=True)
            ]
        )
        found = []
        for category, weights in zip(self._categories, self._weights, strict=True):
            winner = int((weights @ by_part).argmin())
            distance = float(distance_of(by_part[:, winner], weights))
            if category in self._classes[winner] and distance <= self._radius:
                found.append((distance, category, self._classes[winner]))
        # Two categories of a facet go together only if one example had both.
        return min(found)[2] & {category for _, category, _ in found} if found else frozenset()


class CategoryLearner:
    """An example counts at once, with its views as prototypes: the short-term memory.

    Consolidation then weighs the parts for each category, tests whether the examples predict each
    other, and condenses each class. Its result depends on the examples and the order of their keys
    alone.
    """

    def __init__(self, witnesses: Sequence[int]) -> None:
        """For each part, so many individuals must be predicted before a facet may rest on it."""
        self._witnesses = witnesses
        self._examples: dict[str, _Example] = {}
        self._facets: dict[str, _Facet] = {}

    def __bool__(self) -> bool:
        return bool(self._examples)

    def add(
        self,
        key: str,
        views: Sequence[Parts],
        labels: Labels,
        individual: Hashable = None,
        doubted: Collection[str] = (),
    ) -> None:
        """Examples of one `individual` say nothing about what carries over to other objects.

        In a `doubted` facet, the example counts only once other individuals predict its labels.
        """
        self.remove(key)
        kept = [views[row] for row in spread_over(len(views), EXAMPLE_VIEWS)]
        parts = [np.stack(part) for part in zip(*kept, strict=True)]
        self._examples[key] = _Example(parts, labels, individual or key, doubted)
        self._back_to_short_term(key, labels)

    def remove(self, key: str) -> None:
        if example := self._examples.pop(key, None):
            self._back_to_short_term(key, example.labels)

    def detect(self, view: Parts) -> Labels:
        """A category is present if the nearest prototype has it, and is near enough."""
        for facet in self._facets.values():
            if facet.blocks and not facet.table:
                facet.table = _Table(facet, len(view))
        return {name: facet.table(view) for name, facet in self._facets.items() if facet.table}

    @staticmethod
    def decide(detections: Sequence[Labels]) -> Labels:
        """Over the views of a showing. A facet without an answer is left out."""
        decided = {}
        for facet in {facet for detected in detections for facet in detected}:
            counts = Counter(c for each in detections for c in sorted(each.get(facet, ())))
            if told := frozenset(
                category
                for rank, (category, count) in enumerate(counts.most_common())
                if count >= (FURTHER_SHARE if rank else LEADING_SHARE) * len(detections)
            ):
                decided[facet] = told
        return decided

    def consolidate(self) -> None:
        finish(self.consolidating())

    def consolidating(self) -> Steps[None]:
        """Drop these steps when an example is added or removed."""
        for name in [name for name, facet in self._facets.items() if not facet.is_consolidated]:
            facet = yield from self._tested(name)
            examples, used = self._trusted(name, facet), facet.parts(len(self._witnesses))
            for own in dict.fromkeys(each.labels[name] for each in examples):
                mine = _joined([each for each in examples if each.labels[name] == own], used)
                rivals = [each for each in examples if not each.labels[name] & own]
                metric = np.mean([facet.weights[category] for category in sorted(own)], axis=0)
                facet.blocks[own] = yield from _condensed(mine, rivals, metric)
            self._facets[name] = facet

    def _tested(self, name: str) -> Steps[_Facet]:
        """A facet without prototypes. Its parts count alike until the lessons predict it."""
        labelled = self._labelled(name)
        examples = labelled.values()
        classes = [each.labels[name] for each in examples]
        held = yield from held_out([e.parts for e in examples], [e.individual for e in examples])
        weights = yield from learn_weights(held, classes)
        needed = self._witnesses[int(np.sum([*weights.values()], axis=0).argmax())]
        if predicted := (yield from predicted_examples(held, classes, weights, needed)):
            keys = list(labelled)
            return _Facet({}, weights, {keys[row] for row in predicted}, is_consolidated=True)
        even = np.full(len(self._witnesses), 1 / len(self._witnesses), np.float32)
        return _Facet({}, dict.fromkeys(weights, even), is_consolidated=True)

    def _labelled(self, name: str) -> dict[str, _Example]:
        return {key: each for key, each in sorted(self._examples.items()) if name in each.labels}

    def _trusted(self, name: str, facet: _Facet) -> list[_Example]:
        labelled = self._labelled(name).items()
        return [
            each for key, each in labelled if name not in each.doubted or key in facet.predicted
        ]

    def _back_to_short_term(self, key: str, labels: Labels) -> None:
        for name, own in labels.items():
            facet = self._facets.setdefault(name, _Facet())
            facet.is_consolidated, facet.table = False, None
            facet.blocks.pop(own, None)
            facet.predicted.discard(key)
            if examples := [e for e in self._trusted(name, facet) if e.labels[name] == own]:
                rows = _joined(examples, facet.parts(len(examples[0].parts)))
                facet.blocks[own] = _Block(rows, {part: energies(rows[part]) for part in rows})
            elif not self._labelled(name):
                del self._facets[name]


def _joined(examples: Sequence[_Example], parts: Sequence[int]) -> dict[int, FloatMap]:
    return {part: np.concatenate([each.parts[part] for each in examples]) for part in parts}


def _condensed(
    mine: dict[int, FloatMap], rivals: Sequence[_Example], metric: Vector
) -> Steps[_Block]:
    share = max(1, RIVAL_VIEWS // max(1, len(rivals)))
    own = len(next(iter(mine.values())))
    views = {
        part: np.concatenate(
            [rows] + [e.parts[part][spread_over(len(e.parts[part]), share)] for e in rivals]
        )
        for part, rows in mine.items()
    }
    weighted = np.hstack([views[part] * metric[part] ** 0.5 for part in views])
    made = yield from condense(weighted[:own], [weighted[own:]], CLASS_PROTOTYPES)
    rows = {part: made.shares @ views[part] for part in views}
    return _Block(rows, {part: energies(rows[part]) + SLACK * made.gaps for part in rows})
