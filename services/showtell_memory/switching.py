"""Which feature space memory answers in, and the switch to another."""

import math
from collections.abc import Callable

from showtell_common.features.spaces import FeatureSpace, Spaces, features_of, space_of
from showtell_memory.embedding import Embedding
from showtell_memory.knowledge import Knowledge
from showtell_memory.recognition.lvq import Steps, finish
from showtell_memory.storage.store import Store

FIRST_VIEWS = 8
"""Memory names nothing until each object has so many vectors, or all of its own. If it is higher,
the first name after an upgrade comes later, and is less often that of a look-alike."""


class Switching:
    """If this release has the stored features, they answer until the new ones are complete.

    Otherwise the new ones answer from the vectors that exist, and are read again whenever those
    have doubled.
    """

    def __init__(
        self,
        store: Store,
        spaces: Spaces,
        rescue: str | None,
        knowledge_in: Callable[[FeatureSpace], Knowledge],
        on_switch: Callable[[], None],
    ) -> None:
        """`rescue` names the features to change to if the stored ones are not among `spaces`."""
        self._store, self._spaces = store, spaces
        self._knowledge_in, self._on_switch = knowledge_in, on_switch
        self.embedding: Embedding | None = None
        """The change of features that is under way. Its driver feeds it with vectors."""
        self._rounds_read = math.inf
        """The rounds of the embedding that `knowledge` has read. Infinite if it lacks nothing."""
        store.vectors.begin_with(next(iter(spaces.values())).name)
        if rescue and features_of(store.vectors.spaces()[1]) not in spaces:
            self.ask_for(rescue)
        self.knowledge = knowledge_in(self._answering_space())
        self._load()

    def reload(self) -> None:
        """Reads everything from the store again."""
        if (space := self._answering_space()) == self.knowledge.space:
            self.knowledge.unload()
        else:
            self._switch_to(self._knowledge_in(space))
        self._load()

    @property
    def is_ready(self) -> bool:
        """Whether enough vectors have come for `steps` to do something."""
        enough = FIRST_VIEWS if self.knowledge.is_blind else 2 * self._rounds_read
        return self.embedding is not None and self.embedding.rounds >= enough

    def ask_for(self, features: str) -> bool:
        """Stores the wish. False if it was the wish already."""
        stored, wanted = self._store.vectors.spaces()
        if features_of(wanted) != features:
            self._store.vectors.set_spaces(stored, space_of(features, self._spaces).name)
        return features_of(wanted) != features

    def follow(self) -> None:
        """Finds what is left to embed, after a new wish, or an undo that may bring views back."""
        if self._answering_space() != self.knowledge.space:
            return self.reload()
        stored, wanted = self._store.vectors.spaces()
        own, space = Embedding(self._store, self.knowledge.space), self._latest(wanted)
        self._note_read(min(self._rounds_read, own.rounds))
        if self.knowledge.is_partial or own.space.name != stored:
            self.embedding = own
        else:
            self.embedding = None if space == own.space else Embedding(self._store, space)
        if not self._store.count_views():
            finish(self.steps())
        return None

    def steps(self) -> Steps[None]:
        """Reads the vectors that have come, and ends the change if they are all."""
        if (embedding := self.embedding) is None:
            return
        knowledge = self.knowledge
        if embedding.space != knowledge.space:
            embedding.count()  # lessons since have vectors of the old space alone
            if not embedding.is_complete:
                return
            knowledge = self._knowledge_in(embedding.space)
            yield from knowledge.loading()
            yield from knowledge.categories.consolidating()
        elif knowledge.is_partial:
            rounds = embedding.rounds  # more arrive between the steps
            yield from knowledge.loading()
            self._note_read(rounds)
            if knowledge.is_partial:
                return
            knowledge.categories.refresh(knowledge.names, self._store.first_lessons())
        vectors = self._store.vectors
        with self._store.database.transaction():
            vectors.set_spaces(embedding.space.name, self._latest(vectors.spaces()[1]).name)
            vectors.keep_only([each.name for each in self._spaces.values()])
        if knowledge is not self.knowledge:
            self._switch_to(knowledge)
        self.follow()

    def _note_read(self, rounds: float) -> None:
        self._rounds_read = rounds
        self.knowledge.is_partial = rounds < math.inf
        self.knowledge.is_blind = rounds < FIRST_VIEWS

    def _switch_to(self, knowledge: Knowledge) -> None:
        self._on_switch()
        knowledge.min_confidence = self.knowledge.min_confidence
        self.knowledge = knowledge

    def _answering_space(self) -> FeatureSpace:
        """The stored space if this release has it, and otherwise the wanted one."""
        stored, wanted = self._store.vectors.spaces()
        latest, in_use = self._latest(wanted), self._spaces.get(features_of(stored))
        return in_use if in_use and in_use.name == stored else latest

    def _load(self) -> None:
        finish(self.knowledge.loading())
        self._rounds_read = math.inf
        self.follow()

    def _latest(self, space: str) -> FeatureSpace:
        """This release's version of a space."""
        return space_of(features_of(space), self._spaces)
