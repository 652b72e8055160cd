"""The category memory: which labels the lessons give to what, and a learner fed with them."""

from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

from showtell_common.config.perception import CategorySettings
from showtell_common.features.distances import spread_over
from showtell_common.features.spaces import FeatureSpace
from showtell_memory.categories.cues import ViewCues, cues_of, witnesses_for
from showtell_memory.categories.facets import Facets, Labels, plain_words
from showtell_memory.categories.learner import EXAMPLE_VIEWS, CategoryLearner
from showtell_memory.recognition.lvq import Steps, finish
from showtell_memory.storage.store import Labelling, Store

FIRST_EXAMPLES = 4
LATEST_EXAMPLES = 8
"""A category is learned from the first and the latest objects that have it."""

Subject = int | str
"""An object, or a showing that has labels and no name."""


class _Taught(NamedTuple):
    labels: Labels
    individual: Hashable
    doubted: frozenset[str] = frozenset()
    """The facets whose categories are mere words of a longer name."""


class CategoryMemory:
    """Labels are derived from the present names and vocabulary, so a rename relabels."""

    def __init__(self, store: Store, space: FeatureSpace, settings: CategorySettings) -> None:
        self.version = 0
        self.facets = Facets({})
        self.learner = CategoryLearner(witnesses_for(settings.features))
        self._store, self._space, self._settings = store, space, settings
        self._in_name: dict[str, Labels] = {}
        self._nouns: dict[str, str | None] = {}
        """The last word of each name, or None if categories alone make up the name."""
        self._of_object: dict[int, Labels] = {}
        self._in_showing: dict[str, list[Labelling]] = {}
        self._chosen: dict[Subject, _Taught] = {}
        self._keys: dict[Subject, str] = {}
        self._unread: set[Subject] = set()

    def refresh(self, names: dict[int, str], changed: Collection[Subject] = ()) -> None:
        """After any edit. `changed` are those whose views are not the same."""
        facets = Facets(self._settings.facets, self._store.categories())
        if facets.categories != self.facets.categories:
            self.facets, self._in_name, self._nouns = facets, {}, {}
        cached, nouns = self._in_name, self._nouns
        self._nouns = {n: nouns[n] if n in nouns else self._noun_of(n) for n in names.values()}
        self._in_name = {n: cached[n] if n in cached else facets.in_name(n) for n in names.values()}
        self._in_showing = {}
        about: dict[int | None, list[Labelling]] = {}
        for each in self._store.labellings():
            self._in_showing.setdefault(each.showing, []).append(each)
            about.setdefault(each.about, []).append(each)
        taught: dict[Subject, _Taught] = {}
        self._of_object = {}
        for object_id, name in names.items():
            given = about.get(object_id, [])
            self._of_object[object_id] = self._combined(self._in_name[name], given)
            # What was said on memory's own guess is listed with the object, but its views
            # do not teach it.
            taught[object_id] = self._taught(object_id, name, [e for e in given if e.named])
        for showing, given in self._in_showing.items():
            if not given[0].named:
                taught[showing] = _Taught(self._combined({}, given), given[0].about or showing)
        began = self._store.first_lessons()
        self._choose(dict(sorted(taught.items(), key=lambda item: began[item[0]])), changed)

    def of_object(self, object_id: int) -> Labels:
        return self._of_object[object_id]

    def of_showing(self, showing: str | None) -> Labels:
        return self._combined({}, self._in_showing.get(showing or "", []))

    def detect(self, seen: ViewCues) -> Labels:
        while self._unread:
            self._read(self._unread.pop())
        if not self.learner:
            return {}
        return self.learner.detect(cues_of(seen, self._settings.features))

    def consolidate(self) -> None:
        finish(self.consolidating())

    def consolidating(self) -> Steps[None]:
        while self._unread:
            self._read(self._unread.pop())
            yield
        yield from self.learner.consolidating()
        self.version += 1

    def _taught(self, object_id: int, name: str, given: Sequence[Labelling]) -> _Taught:
        """A label and "red car" describe a thing, but the "orange" of "orange juice" may not."""
        labels = self._combined(self._in_name[name], given)
        if not self._in_name[name] or (noun := self._nouns[name]) is None:
            return _Taught(labels, object_id)
        stated = self._combined({}, given)
        doubted = frozenset(
            each for each in labels if labels[each].isdisjoint(stated.get(each, ()))
        )
        # Three brands of apple juice look alike, and yet are no evidence of what apples look like.
        return _Taught(labels, object_id if self.facets.facet_of(noun) else ("noun", noun), doubted)

    def _noun_of(self, name: str) -> str | None:
        return None if self.facets.describes(name) else "".join(plain_words(name)[-1:])

    def _combined(self, in_name: Labels, given: Sequence[Labelling]) -> Labels:
        """In each facet the last word counts."""
        labels = in_name
        for each in given:
            # Confirming the object that a label was about takes nothing back.
            is_overruled = each.before_name and each.recognised != each.named
            kept = {facet: labels[facet] for facet in in_name if is_overruled}
            labels = {**self.facets.relabelled(labels, each.categories, each.also), **kept}
        return labels

    def _choose(self, taught: dict[Subject, _Taught], changed: Collection[Subject]) -> None:
        having: dict[str, list[Subject]] = {}
        for subject, each in taught.items():
            for category in frozenset().union(*each.labels.values()):
                having.setdefault(category, []).append(subject)
        chosen = {
            subject: taught[subject]
            for subjects in having.values()
            for subject in subjects[:FIRST_EXAMPLES] + subjects[-LATEST_EXAMPLES:]
        }
        for subject in self._chosen.keys() | chosen.keys():
            if subject in changed or chosen.get(subject) != self._chosen.get(subject):
                self.learner.remove(self._keys.pop(subject, ""))
                self._unread.add(subject)
        self._chosen = chosen
        self._unread &= chosen.keys()
        self.version += 1

    def _read(self, subject: Subject) -> None:
        store = self._store
        stored = store.views_of(subject) if isinstance(subject, int) else store.views_in(subject)
        views = []
        for view in (stored[row] for row in spread_over(len(stored), EXAMPLE_VIEWS)):
            vector, pictures = store.vectors.of_view(view, self._space), store.pictures(view)
            if vector is not None and pictures:
                views.append(
                    cues_of(ViewCues(self._space, vector, *pictures), self._settings.features)
                )
        if views:
            self._keys[subject] = f"{stored[0]:020}"  # so the learner's order is that of teaching
            self.learner.add(self._keys[subject], views, *self._chosen[subject])
