"""Which feature space memory answers in, and the switch to another."""

from collections.abc import Callable

from showtell_common.features.spaces import FeatureSpace, Spaces, features_of, space_of
from showtell_memory.embedding import Embedding
from showtell_memory.knowledge import Knowledge
from showtell_memory.recognition.lvq import Steps, finish
from showtell_memory.storage.store import Store


class Switching:
    """The old features answer until the new ones are ready to."""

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
        self.embedding = None
        self._load()

    @property
    def is_ready(self) -> bool:
        return self.embedding is not None and self.embedding.is_complete

    def ask_for(self, features: str) -> bool:
        """Stores the wish. False if it was the wish already."""
        stored, wanted = self._store.vectors.spaces()
        if features_of(wanted) != features:
            self._store.vectors.set_spaces(stored, space_of(features, self._spaces).name)
        return features_of(wanted) != features

    def follow(self) -> None:
        """Begins or ends a change, as the stored wish says."""
        stored, wanted = self._store.vectors.spaces()
        space = self._latest(wanted)
        if space.name == stored:
            self.embedding = None
        elif self.embedding is None or self.embedding.space != space:
            self.embedding = Embedding(self._store, space)
        if not self._store.count_views():
            finish(self.steps())

    def steps(self) -> Steps[None]:
        """Switches, if every view has its new vector."""
        if self.embedding is None:
            return
        self.embedding.count()
        if self.embedding.is_complete:
            space = self.embedding.space
            knowledge = self._knowledge_in(space)
            yield from knowledge.loading()
            yield from knowledge.categories.consolidating()
            with self._store.database.transaction():
                self._store.vectors.set_spaces(space.name, space.name)
                self._store.history.erase_pictures(older_than=0)  # they have no new vectors
                self._store.vectors.keep_only([each.name for each in self._spaces.values()])
            self._switch_to(knowledge)

    def _switch_to(self, knowledge: Knowledge) -> None:
        self._on_switch()
        knowledge.min_confidence = self.knowledge.min_confidence
        self.knowledge, self.embedding = knowledge, None

    def _answering_space(self) -> FeatureSpace:
        """The stored space if this release has it, and otherwise the wanted one."""
        stored, wanted = self._store.vectors.spaces()
        latest, in_use = self._latest(wanted), self._spaces.get(features_of(stored))
        return in_use if in_use and in_use.name == stored else latest

    def _load(self) -> None:
        self.knowledge.is_blind = self.knowledge.space.name != self._store.vectors.spaces()[0]
        finish(self.knowledge.loading())
        self.follow()

    def _latest(self, space: str) -> FeatureSpace:
        """This release's version of a space."""
        return space_of(features_of(space), self._spaces)
