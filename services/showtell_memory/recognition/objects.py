"""The object memory as it is searched: a short-term store of views, and long-term prototypes."""

import zlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from showtell_common.features.distances import distinct
from showtell_common.features.spaces import FeatureSpace
from showtell_memory.recognition.consolidation import (
    BATCH_VIEWS,
    batches,
    consolidated,
    recipe,
    rivals_of,
)
from showtell_memory.recognition.evidence import Reference, reference_from
from showtell_memory.recognition.lvq import Steps, finish
from showtell_memory.recognition.shortlist import FULL_SEARCH, Shortlist
from showtell_memory.storage.prototypes import Prototypes
from showtell_memory.storage.vectors import Summary, VectorStore
from showtell_proto.base import FloatMap, Vector

SHORT_TERM_CAPACITY = 3000


@dataclass
class _Held:
    summary: Summary
    blocks: list[Prototypes] = field(default_factory=list)
    """One, and one more for each view that a lesson has added since."""

    def nearest(self, vector: Vector) -> tuple[float, int]:
        return min(block.nearest(vector) for block in self.blocks)


class ObjectMemory:
    """A stored view is a representative if it is farther than T_O from its object's earlier ones.

    The others stay in the store, and take over when the lesson that covered them is undone.
    An object that changes is in short-term memory, with all its representatives, until it is
    consolidated. What comes out depends on the stored views alone, never on their history.
    """

    def __init__(self, vectors: VectorStore, space: FeatureSpace, consolidating: bool) -> None:
        self.space = space
        self.version = 0
        """Goes up with each change, which outdates earlier matches."""
        self._vectors = vectors
        self._consolidating = consolidating
        self._short_term: dict[int, _Held] = {}
        self._long_term: dict[int, _Held] = {}
        self._shortlist: Shortlist | None = None

    def loading(self, objects: Collection[int]) -> Steps[None]:
        for object_id in objects:
            saved = self._vectors.prototypes(object_id, self.space, recipe(self.space))
            if saved and self._consolidating:
                self._long_term[object_id] = _Held(saved[0], [saved[1]])
            else:
                self.reload(object_id)
            yield

    def reload(self, object_id: int) -> None:
        self._drop(object_id)
        views, rows = self._vectors.of_object(object_id, self.space)
        if views:
            kept = [
                batch.start + row
                for batch in batches(len(views))
                for row in distinct(rows[batch], self.space.object)
            ]
            mark = zlib.crc32(np.array(views, "<i8").tobytes())
            summary = Summary(len(kept), rows[kept].mean(axis=0), mark)
            block = Prototypes([views[row] for row in kept], rows[kept])
            self._short_term[object_id] = _Held(summary, [block])
            self._make_room()

    def extend(self, object_id: int, added: Mapping[int, Vector]) -> None:
        """Quicker than `reload`, for a lesson that goes on. Its end calls for a `reload`."""
        if (held := self._short_term.get(object_id)) is None:
            return self.reload(object_id)
        self.version += 1
        for view, vector in added.items():
            if held.nearest(vector)[0] > self.space.object:
                held.blocks.append(Prototypes([view], vector[None]))
        return None

    def representatives(self, object_id: int) -> int:
        if held := self._long_term.get(object_id):
            return held.summary.representatives
        return _rows([self._short_term[object_id]]) if object_id in self._short_term else 0

    @property
    def short_term(self) -> int:
        return _rows(self._short_term.values())

    @property
    def long_term(self) -> int:
        return _rows(self._long_term.values())

    def nearest(self, object_id: int, vector: Vector) -> tuple[float, int] | None:
        """The distance to the object, and the stored view that is the reason for it."""
        held = self._short_term.get(object_id) or self._long_term.get(object_id)
        return held.nearest(vector) if held else None

    def reference(self, objects: Collection[int], vectors: FloatMap) -> Reference:
        """The objects' representatives or prototypes that lie nearest to any of the vectors."""
        held = (self._short_term.get(each) or self._long_term[each] for each in objects)
        return reference_from([block for each in held for block in each.blocks], vectors)

    def match(self, vector: Vector) -> dict[int, float]:
        """The distance to each object; among very many, to those that could be the nearest."""
        listed = list(self._long_term)
        if len(listed) > FULL_SEARCH:
            if self._shortlist is None:
                self._shortlist = Shortlist(
                    {each: held.blocks[0] for each, held in self._long_term.items()}
                )
            listed = self._shortlist(vector)
        return {each: self._distance(each, vector) for each in sorted([*listed, *self._short_term])}

    def consolidating(self, learning: Collection[int]) -> Steps[None]:
        """Brings all prototypes up to date, but for those that hang on an unfinished lesson."""
        if not self._consolidating:
            return
        summaries = {
            each: held.summary
            for each, held in sorted((self._long_term | self._short_term).items())
        }
        rivals = yield from rivals_of(summaries)
        for each in [*self._short_term, *self._long_term]:
            involved = [each, *rivals[each]]
            basis = " ".join(str(summaries[one].mark) for one in involved)
            is_current = each in self._long_term and summaries[each].basis == basis
            if not is_current and not any(one in learning for one in involved):
                made = yield from consolidated(self._vectors, self.space, each, rivals[each])
                summary = summaries[each]._replace(basis=basis)
                self._vectors.save_prototypes(each, recipe(self.space), summary, *made)
                self._settle(each, summary, Prototypes(*made))
                yield

    def _make_room(self) -> None:
        """Taught faster than it consolidates, it condenses the oldest now, and refines later."""
        while self._consolidating and self._short_term_load() > SHORT_TERM_CAPACITY:
            oldest, held = next(iter(self._short_term.items()))
            made = finish(consolidated(self._vectors, self.space, oldest, rivals=[]))
            self._settle(oldest, held.summary, Prototypes(*made))

    def _short_term_load(self) -> int:
        """A large object counts as one batch, or each of its lessons would wait for condensing."""
        return sum(min(_rows([held]), BATCH_VIEWS) for held in self._short_term.values())

    def _settle(self, object_id: int, summary: Summary, prototypes: Prototypes) -> None:
        self._drop(object_id)
        self._long_term[object_id] = _Held(summary, [prototypes])
        self._shortlist = None

    def _drop(self, object_id: int) -> None:
        self.version += 1
        self._short_term.pop(object_id, None)
        if self._long_term.pop(object_id, None):
            self._shortlist = None

    def _distance(self, object_id: int, vector: Vector) -> float:
        return (self._short_term.get(object_id) or self._long_term[object_id]).nearest(vector)[0]


def _rows(objects: Collection[_Held]) -> int:
    return sum(len(block.views) for held in objects for block in held.blocks)
