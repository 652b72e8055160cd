"""The stored views that still need a vector in a feature space, and the order they get it in."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice, zip_longest
from typing import TypeVar

from showtell_common.features.spaces import FeatureSpace
from showtell_memory.storage.store import Store
from showtell_proto.base import Vector
from showtell_proto.work import Pictures

Item = TypeVar("Item")


class Embedding:
    """It goes in rounds. In each, every object gets one more view, from its lessons in turn.

    Vectors are stored as they arrive, so an interrupted embedding goes on from there.
    """

    def __init__(self, store: Store, space: FeatureSpace) -> None:
        self.space = space
        self._store = store
        self.count()

    def count(self) -> None:
        """Reads again which views lack a vector, since edits add and remove views."""
        lacking = self._store.vectors.lacking(self.space.name)
        queues = map(_queue, self._store.vectors.views_by_subject() if lacking else [])
        places = [(at, view) for queue in queues for at, view in enumerate(queue)]
        self._lacking = {view: at for at, view in sorted(places) if view in lacking}
        self._total = len(places)

    @property
    def is_complete(self) -> bool:
        return not self._lacking

    @property
    def rounds(self) -> float:
        """The number of finished rounds, which is infinite once no view lacks a vector."""
        return next(iter(self._lacking.values()), math.inf)

    @property
    def progress(self) -> float:
        return 1 - len(self._lacking) / max(self._total, 1)

    def batch(self, most: int, under_way: Collection[int] = ()) -> dict[int, Pictures]:
        """The next views that lack a vector, by their ids."""
        batch = {}
        for view in list(islice((v for v in self._lacking if v not in under_way), most)):
            if stored := self._store.pictures(view):
                batch[view] = Pictures(picture=stored[0], mask=stored[1])
            else:
                del self._lacking[view]
        return batch

    def take(self, vectors: Mapping[int, Vector | None]) -> None:
        """None is for a picture that cannot be read. It is kept, and matches nothing."""
        with self._store.database.transaction():
            for view, vector in vectors.items():
                self._store.vectors.add(view, self.space.name, vector)
        for view in vectors:
            self._lacking.pop(view, None)


def _queue(lessons: Sequence[Sequence[int]]) -> list[int]:
    """An object's views, in an order whose every beginning is spread over its lessons."""
    turns = zip_longest(*map(_coarse_to_fine, _coarse_to_fine(lessons)))
    return [view for turn in turns for view in turn if view is not None]


def _coarse_to_fine(items: Iterable[Item]) -> list[Item]:
    """The first, then one half way, then those at the quarters, and so on: by reversed bits."""
    return [item for _, item in sorted(enumerate(items), key=lambda each: f"{each[0]:b}"[::-1])]
