"""The object memory as it is searched: each object's representatives, rebuilt from the store."""

from collections.abc import Sequence

import numpy as np

from showtell_common.spaces import FeatureSpace
from showtell_memory.distances import distances, distinct
from showtell_memory.store import Store
from showtell_memory.voting import Match, decide
from showtell_proto.base import FloatMap, Vector
from showtell_proto.knowledge import KnownObject, Verdict


class ObjectMemory:
    """A stored view is a representative if it is farther than T_O from its object's earlier ones.

    The others stay in the store, and take over when the lesson that covered them is undone.
    """

    def __init__(self, store: Store, space: FeatureSpace) -> None:
        self.space = space
        self.version = 0
        """Goes up with each change, which outdates earlier matches."""
        self._store = store
        self._names: dict[int, str] = {}
        self._representatives: dict[int, FloatMap] = {}
        for object_id in store.names():
            self.reload(object_id)

    def reload(self, object_id: int) -> None:
        self.version += 1
        name = self._store.name_of(object_id)
        vectors = list(self._store.vectors(object_id, self.space.name).values())
        if name is None or not vectors:
            self._names.pop(object_id, None)
            self._representatives.pop(object_id, None)
        else:
            stacked = np.stack(vectors)
            self._names[object_id] = name
            self._representatives[object_id] = stacked[distinct(stacked, self.space.object)]

    def listing(self) -> list[KnownObject]:
        return [
            KnownObject(id=each, name=self._names[each], views=len(views), categories=[])
            for each, views in self._representatives.items()
        ]

    def match(self, vector: Vector) -> Match:
        return {
            object_id: float(distances(representatives, vector[None]).min())
            for object_id, representatives in self._representatives.items()
        }

    def known(self, object_id: int, distance: float | None = None) -> Verdict:
        name = self._names[object_id]
        return Verdict(state="known", name=name, object=object_id, distance=distance)

    def verdict(self, matches: Sequence[Match]) -> Verdict:
        decision = decide(matches, self.space)
        if decision.winner is not None:
            return self.known(decision.winner, decision.distance)
        candidates = [self._names[each] for each in decision.candidates]
        return Verdict(state="unknown", candidates=candidates, distance=decision.distance)
