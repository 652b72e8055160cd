"""The names and categories that memory knows, as the teacher says them and the system does."""

from collections.abc import Callable
from difflib import get_close_matches
from functools import cached_property

from showtell_common.language.categories import categories_among
from showtell_common.language.names import name_key
from showtell_dialogue.language import Language
from showtell_dialogue.nouns import forms_of
from showtell_proto.knowledge import KnownObject, Vocabulary

LONGEST_CATEGORY, LONGEST_MENTION = 4, 6
"""In words."""
NAMES_LISTED = 12
TYPO_LIKENESS = 0.8
"""The share of their letters that two spellings of one name have in common."""


class Lexicon:
    def __init__(self, language: Language, vocabulary: Vocabulary | None = None) -> None:
        vocabulary = vocabulary or Vocabulary(objects=[])
        self.language = language
        self.objects = vocabulary.objects
        self.facets = vocabulary.facets
        sound = language.sound_of
        self._categories = {sound(each): each for facet in self.facets.values() for each in facet}
        nouns = {sound(facet) for facet in language.phrases.words.noun_facets}
        self._nouns = {
            each for facet in self.facets if sound(facet) in nouns for each in self.facets[facet]
        }

    def object_named(self, name: str) -> KnownObject | None:
        return self._by_key.get(name_key(name))

    def object_with(self, object_id: int | None) -> KnownObject | None:
        return next((known for known in self.objects if known.id == object_id), None)

    def object_like(self, name: str) -> KnownObject | None:
        """The object of that name, or the only one whose name sounds the same, "my" aside."""
        if known := self.object_named(name):
            return known
        sound, unowned = self.language.sound_of(name), self._unowned(name)
        same = self._by_sound.get(sound, [])
        if not same:  # "his mug" is not "my mug", so only one of the two may have an owner
            same = self._by_sound.get(unowned, []) if unowned else self._by_unowned.get(sound, [])
        return same[0] if len(same) == 1 else None

    def object_asked_for(self, name: str) -> KnownObject | None:
        """As `object_like`, but a singular and its plural count as the same."""
        if known := self.object_like(name):
            return known
        forms = forms_of(self._unowned(name) or self.language.sound_of(name))
        same = {known.id: known for form in forms for known in self._by_form.get(form, [])}
        return next(iter(same.values())) if len(same) == 1 else None

    def similar_objects(self, name: str) -> list[KnownObject]:
        """Those whose names share the most words with this one, typing slips aside."""
        asked = self._words_in(name)
        if asked.isdisjoint(self._telling_words):
            for word in list(asked):
                asked.update(get_close_matches(word, self._telling_words, cutoff=TYPO_LIKENESS))
        shared = [(known, asked & self._words_in(known.name)) for known in self.objects]
        shared = [(known, words) for known, words in shared if words & self._telling_words]
        most = max((len(words) for _, words in shared), default=0)
        return [known for known, words in shared if len(words) == most] or self.spelled_like(name)

    def objects_of_kind(self, name: str) -> list[KnownObject]:
        """Those that count as that: "screws" are all screws, and "red cups" are no blue ones."""
        if known := self.object_asked_for(name):
            return [known]
        described = self._words_in(name).intersection(self.language.phrases.words.describing)
        return [e for e in self.similar_objects(name) if described <= self._words_in(e.name)]

    def spelled_like(self, name: str) -> list[KnownObject]:
        sound = self._unowned(name) or self.language.sound_of(name)
        close = get_close_matches(sound, self._by_sound, cutoff=TYPO_LIKENESS)
        return [known for each in close for known in self._by_sound[each]]

    def name_in(self, text: str) -> str:
        """The longest known name that a sentence mentions, or else a word of one, or nothing."""
        words = self.language.words_of(text)
        for count in range(min(LONGEST_MENTION, len(words)), 0, -1):
            for start in range(len(words) - count + 1):
                # "The mug's gone" sounds like the plural.
                if known := self.object_asked_for(" ".join(words[start : start + count])):
                    return known.name
        return next((word for word in words if self._telling_words & set(forms_of(word))), "")

    @cached_property
    def _telling_words(self) -> set[str]:
        """The words of known names that can stand for an object, as "mug" can and "red" cannot."""
        words = {word for known in self.objects for word in self._words_in(known.name)}
        return words.difference(self.language.phrases.words.describing)

    def _words_in(self, name: str) -> set[str]:
        """The name's words with their singulars, and without the likes of "the" and "my"."""
        known = self.language.phrases.words
        idle = {*known.articles, *known.possessives, *known.conjunctions, *known.numbers}
        words = set(self.language.words_of(name)).difference(idle, known.chatter)
        return {form for word in words if len(word) > 2 for form in forms_of(word)}

    def is_taught(self, words: str) -> bool:
        sound = self.language.sound_of(words)
        return sound in self._by_sound or sound in self._by_unowned or sound in self._categories

    @cached_property
    def _by_key(self) -> dict[str, KnownObject]:
        return {name_key(known.name): known for known in self.objects}

    @cached_property
    def _by_sound(self) -> dict[str, list[KnownObject]]:
        return self._index(self.language.sound_of)

    @cached_property
    def _by_unowned(self) -> dict[str, list[KnownObject]]:
        return self._index(self._unowned)

    @cached_property
    def _by_form(self) -> dict[str, list[KnownObject]]:
        index: dict[str, list[KnownObject]] = {}
        for sound, same in self._by_sound.items():
            for form in forms_of(sound):
                index.setdefault(form, []).extend(same)
        return index

    def _index(self, key_of: Callable[[str], str]) -> dict[str, list[KnownObject]]:
        index: dict[str, list[KnownObject]] = {}
        for known in self.objects:
            if key := key_of(known.name):
                index.setdefault(key, []).append(known)
        return index

    def _unowned(self, name: str) -> str:
        """The sound of what follows a possessive, if the name begins with one."""
        first, _, rest = name.partition(" ")
        is_owned = first.lower() in self.language.phrases.words.possessives
        return self.language.sound_of(rest) if is_owned else ""

    def facet_named(self, word: str) -> str | None:
        sound = self.language.sound_of
        return next((facet for facet in self.facets if sound(facet) == sound(word)), None)

    def is_familiar(self, name: str) -> bool:
        """A known name, a wildcard, or nothing but categories."""
        sound = self.language.sound_of
        is_wildcard = sound(name) in map(sound, self.language.phrases.wildcards)
        return is_wildcard or bool(self.object_like(name) or self.categories_in(name))

    def categories_in(self, text: str) -> list[str]:
        """Empty unless the text is nothing but categories: "yellow and green box"."""
        joining = self.language.phrases.words.conjunctions
        words = [word for word in self.language.words_of(text) if word not in joining]
        found = list(categories_among(words, self._category_like, LONGEST_CATEGORY))
        return list(dict.fromkeys(filter(None, found))) if all(found) else []

    def _category_like(self, words: str) -> str | None:
        return self._categories.get(self.language.sound_of(words))

    def has_noun(self, categories: list[str]) -> bool:
        return not self._nouns.isdisjoint(categories)

    def describe(self, categories: list[str]) -> str:
        """ "a green car", or "green"."""
        words = " ".join(sorted(categories, key=lambda each: each in self._nouns))
        return self.with_article(words) if self.has_noun(categories) else words

    def with_article(self, words: str) -> str:
        is_vowel = words[0].lower() in self.language.phrases.say["vowels"]
        return self.language.say("thing_before_vowel" if is_vowel else "thing", words=words)

    def liken(self, categories: list[str]) -> str:
        """What follows "it looks": "like a green car", or "green"."""
        thing = self.describe(categories)
        return self.language.say("like", thing=thing) if self.has_noun(categories) else thing

    def not_known(self, name: str) -> str:
        """The reply about a name that no object has."""
        if similar := self.similar_objects(name):
            return self.language.say("similar_objects", name=name, names=self.list_of(similar))
        return self.language.say("no_such_object", name=name)

    def list_of(self, objects: list[KnownObject]) -> str:
        listed = objects[:NAMES_LISTED]
        return ", ".join(self.language.say("listed", name=known.name) for known in listed)
