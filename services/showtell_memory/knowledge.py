"""All that memory knows in one feature space, and the answers that follow from it."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from showtell_common.config.perception import DEFAULT_MIN_CONFIDENCE, CategorySettings
from showtell_common.errors import ShowtellError
from showtell_common.features.spaces import FeatureSpace
from showtell_common.footage.timeline import QUITE_DIFFERENT
from showtell_common.language.names import is_mentioned
from showtell_memory.categories.cues import ViewCues
from showtell_memory.categories.facets import Labels
from showtell_memory.categories.memory import CategoryMemory, Subject
from showtell_memory.recognition.hints import PLAUSIBLE, Hints
from showtell_memory.recognition.lvq import Steps
from showtell_memory.recognition.objects import ObjectMemory
from showtell_memory.recognition.observation import Observation
from showtell_memory.recognition.recognizer import (
    UNSHOWN_CONFIDENCE,
    RankedObject,
    Recognizer,
    nearest_of,
    shortlist,
    vectors_of,
)
from showtell_memory.recognition.size import SizeMemory
from showtell_memory.recognition.twins import Twins
from showtell_memory.storage.store import Store
from showtell_proto.knowledge import KnownObject, LookAlike, Twin
from showtell_proto.percepts import Guess, Verdict
from showtell_proto.sight import Detection

GUESSES = 3
LOOK_ALIKE_VIEWS = 6
"""So many of an object's views are tried against the other objects."""
TWIN_VIEWS = 2
"""So many of its views choose the objects that could be its twins."""
NEW_FEATURES = "Memory is computing new features from its pictures; try again soon."


class Knowledge:
    def __init__(
        self, store: Store, space: FeatureSpace, categories: CategorySettings, consolidating: bool
    ) -> None:
        self.space = space
        self.names: dict[int, str] = {}
        self.objects = ObjectMemory(store.vectors, space, consolidating)
        self.categories = CategoryMemory(store, space, categories)
        self.sizes = SizeMemory(store.sizes_of)
        self.twins = Twins(store.vectors, space)
        self.recognizer = Recognizer(self.objects, self.twins, self.sizes)
        self.min_confidence = DEFAULT_MIN_CONFIDENCE
        self.is_partial = False
        """Some stored views lack their vector, as after an upgrade. It guesses no categories."""
        self.is_blind = False
        """Some object has too few vectors so far, and a look-alike could take its place."""
        self.revision = 0
        """Counts the edits. Unlike `version`, it stays while a lesson only gains views."""
        self._store = store
        self._hints = Hints(store.pictures)
        self._settings = categories, consolidating
        self._known: dict[int, KnownObject] = {}
        self._labels: WeakKeyDictionary[Observation, tuple[int, Labels]] = WeakKeyDictionary()

    @property
    def version(self) -> object:
        """Changes with all that outdates earlier answers."""
        return self.objects.version, self.categories.version, self.min_confidence, self.is_blind

    def loading(self) -> Steps[None]:
        self.refresh()
        yield from self.objects.loading(self.names)
        for object_id in self.names:  # After an upgrade, more vectors have come.
            self.twins.outdate(object_id)

    def unload(self) -> None:
        """Drops all that was read from the store. The versions go on, to outdate old answers."""
        categories, consolidating = self._settings
        versions = self.objects.version + 1, self.categories.version + 1
        objects = ObjectMemory(self._store.vectors, self.space, consolidating)
        learned = CategoryMemory(self._store, self.space, categories)
        objects.version, learned.version = versions
        self.objects, self.categories, self._known = objects, learned, {}
        self.sizes = SizeMemory(self._store.sizes_of)
        self.twins = Twins(self._store.vectors, self.space)
        self.recognizer = Recognizer(objects, self.twins, self.sizes)
        self._hints = Hints(self._store.pictures)

    def refresh(self, changed: Collection[Subject] = ()) -> None:
        """After any edit. `changed` are those whose views are not the same."""
        self.names, self.revision = self._store.names(), self.revision + 1
        for object_id in sorted(each for each in changed if isinstance(each, int)):
            self.recount(object_id)
            self.objects.reload(object_id)
        self.categories.refresh(self.names, changed)

    def recount(self, object_id: int) -> None:
        """Its stored views have changed."""
        self._known.pop(object_id, None)
        self.sizes.outdate(object_id)
        self.twins.outdate(object_id)

    def listing(self) -> list[KnownObject]:
        return [self.known(object_id) for object_id in self.names]

    def known(self, object_id: int) -> KnownObject:
        categories = self.categories.facets.listed(self.categories.of_object(object_id))
        facts, last = (self.names[object_id], categories), self._known.get(object_id)
        if last is None or (last.name, last.categories) != facts:
            stored = self._store.views_of(object_id)
            self._known[object_id] = KnownObject(
                id=object_id,
                name=self.names[object_id],
                views=len(stored),
                categories=categories,
                cover=stored[len(stored) // 2] if stored else None,
            )
        return self._known[object_id]

    def check_space(self, detection: Detection) -> None:
        if detection.space != self.space.name or len(detection.vector) != self.space.size:
            raise ShowtellError(
                f"A vision worker computes features of the space {detection.space[:40]}, but "
                f"memory uses {self.space.name}; try again, and run the same version everywhere.",
                "conflict",
            )

    def verdict(
        self, seen: Sequence[Observation], showing: str | None = None, named: int | None = None
    ) -> Verdict:
        """`named` is the object that the teacher has said this showing is."""
        if named is None:
            ranked = [] if self.is_blind else self.recognizer.rank(seen)
        else:
            distance, view = self.objects.nearest(named, seen[-1].detection.vector) or (0.0, 0)
            ranked = [RankedObject(named, 1.0, distance, view)]
        found = self._decided(ranked, seen[len(seen) // 2].detection)
        if self.is_partial and found.state == "unknown":
            found = found.model_copy(update={"hint": NEW_FEATURES})
        elif found.state == "unknown" and not found.candidates and found.confidence < PLAUSIBLE:
            found = found.model_copy(update={"suggestion": self._suggestion(seen)})
        labels = {**self.categories.learner.decide([self._labels_of(each) for each in seen])}
        if found.object is not None:
            labels |= self.categories.of_object(found.object)
        if named is None:
            labels |= self.categories.of_showing(showing)
        return found.model_copy(update={"categories": self.categories.facets.listed(labels)})

    def look_alikes(self, object_id: int) -> list[LookAlike]:
        """What each of its views would be taken for, had the object never been taught."""
        views, rows = self._store.vectors.of_object(object_id, self.space, LOOK_ALIKE_VIEWS)
        taken_for: Counter[int] = Counter()
        for view, row in zip(views, rows, strict=True):
            picture, mask = self._store.pictures(view) or (b"", b"")
            nowhere: dict[str, Any] = {"space": self.space.name, "box": (0, 0, 0, 0), "outline": []}
            seen = Detection(picture=picture, mask=mask, vector=row, **nowhere)
            ranked = self.recognizer.rank([Observation(seen)], without=[object_id])
            taken_for.update(each.object for each in self.contenders(ranked, UNSHOWN_CONFIDENCE))
        return [
            LookAlike(object=other, name=self.names[other], share=count / len(views))
            for other, count in taken_for.most_common()
        ]

    def confused_with(self, object_id: int) -> list[int]:
        """The other objects whose looks the lessons do not separate from this one's."""
        _, rows = self._store.vectors.of_object(object_id, self.space, TWIN_VIEWS)
        rivals = shortlist(nearest_of([self.objects.match(row) for row in rows]), [object_id])
        return [each for each in rivals if self.twins.are(object_id, each)]

    def twins_of(self, object_id: int | None) -> list[Twin]:
        """The same for the teacher, with names. An object that is gone has no twins."""
        if object_id not in self.names or self.is_partial:
            return []
        return [
            Twin(object=each, name=self.names[each], by_size=self.sizes.separates(object_id, each))
            for each in sorted(self.confused_with(object_id))
        ]

    def looks_different(self, object_id: int, seen: Sequence[Observation]) -> bool:
        return any(c.probability < QUITE_DIFFERENT for c in self.recognizer.rank(seen, object_id))

    def contenders(
        self, ranked: Sequence[RankedObject], floor: float = 0
    ) -> Sequence[RankedObject]:
        """The best guess if it is likely enough, else the best two and their twins, if together."""
        second = min((each.probability for each in ranked[:2]), default=0)
        for some in (ranked[:1], [each for each in ranked if each.probability >= second]):
            if sum(each.probability for each in some) >= max(self.min_confidence, floor):
                return some
        return []

    def _decided(self, ranked: Sequence[RankedObject], seen: Detection) -> Verdict:
        if not ranked:
            return Verdict(state="unknown", box=seen.box)
        best, contenders = ranked[0], self.contenders(ranked)
        guesses = [
            Guess(name=self.names[each.object], confidence=round(each.probability, 4))
            for each in ranked[:GUESSES]
        ]
        told: dict[str, object] = {"confidence": guesses[0].confidence, "guesses": guesses}
        if len(contenders) == 1:
            told |= {"state": "known", "name": guesses[0].name, "object": best.object}
            told |= {"nearest_view": best.view or None}
        elif contenders:
            told |= {"state": "unknown", "candidates": [self.names[e.object] for e in contenders]}
        else:
            taught = self._store.views_of(best.object)
            hint = self._hints.why_unknown(seen, taught, best.probability)
            told |= {"state": "unknown", "hint": hint}
        return Verdict.model_validate(told | {"distance": best.distance, "box": seen.box})

    def _suggestion(self, seen: Sequence[Observation]) -> str | None:
        """A word that a taught name has is held back, lest one object get a second name."""
        if self.space.nouns is None:
            return None
        word = self.space.nouns.suggest(vectors_of(seen))
        return None if word and is_mentioned(word, self.names.values()) else word

    def _labels_of(self, seen: Observation) -> Labels:
        version, labels = self._labels.get(seen, (-1, {}))
        if version != self.categories.version and not self.is_partial:
            view = seen.detection
            cues = ViewCues(self.space, view.vector, view.picture, view.mask)
            labels = self.categories.detect(cues)
            self._labels[seen] = self.categories.version, labels
        return labels
