"""The category vocabulary, and what a name or a label says in it."""

from collections.abc import Iterable, Mapping, Sequence

from showtell_common.errors import ShowtellError
from showtell_common.language.categories import categories_among
from showtell_common.language.names import clean_name, name_words

MAX_FACETS = 20
MAX_CATEGORIES = 500

Labels = Mapping[str, frozenset[str]]
"""By facet, the categories that are present. The facet's others are absent, and the categories
of a facet that is not listed are unknown."""


def plain(text: str) -> str:
    """A category or facet as it is stored and shown."""
    return " ".join(name_words(clean_name(text)))


def plain_words(name: str) -> list[str]:
    """A name's words, without those that have no letter, such as a running number."""
    return [word for word in name_words(name) if any(map(str.isalpha, word))]


class Facets:
    def __init__(
        self, given: Mapping[str, Sequence[str]], added: Iterable[tuple[str, str]] = ()
    ) -> None:
        self.categories: dict[str, list[str]] = {}
        self._facet_of: dict[str, str] = {}
        pairs = [(plain(facet), plain(each)) for facet in given for each in given[facet]]
        for facet, category in [*pairs, *added]:
            if category not in self._facet_of:
                self._facet_of[category] = facet
                self.categories.setdefault(facet, []).append(category)
        self._place = {category: place for place, category in enumerate(self._facet_of)}
        self._longest = max((each.count(" ") + 1 for each in self._facet_of), default=0)

    def facet_of(self, category: str) -> str | None:
        return self._facet_of.get(category)

    def including(self, facet: str, category: str) -> "Facets":
        pairs = [(own, each) for each, own in self._facet_of.items()]
        larger = Facets({}, [*pairs, (facet, category)])
        if len(larger.categories) > MAX_FACETS or len(larger._facet_of) > MAX_CATEGORIES:
            raise ShowtellError(
                f"There can be no more than {MAX_FACETS} facets and {MAX_CATEGORIES} categories.",
                "too_large",
            )
        return larger

    def checked(self, given: Iterable[str]) -> list[str]:
        categories = list(map(plain, given))
        for category in categories:
            if category not in self._facet_of:
                raise ShowtellError(f"There is no category “{category}”; add it first.", "missing")
        return self.listed(self.labels(categories))

    def labels(self, categories: Iterable[str]) -> Labels:
        """Words that are no category (any more) are passed over."""
        found: dict[str, frozenset[str]] = {}
        for category in categories:
            if facet := self._facet_of.get(category):
                found[facet] = found.get(facet, frozenset()) | {category}
        return found

    def in_name(self, name: str) -> Labels:
        found = categories_among(
            name_words(name), lambda run: run if run in self._facet_of else None, self._longest
        )
        return self.labels(filter(None, found))

    def describes(self, name: str) -> bool:
        """Whether a name has only categories, and one of a facet at most, as "red car 2" does."""
        found = self.in_name(name)
        is_all = sorted(" ".join(self.listed(found)).split()) == sorted(plain_words(name))
        return is_all and all(len(each) == 1 for each in found.values())

    def relabelled(self, labels: Labels, categories: Iterable[str], also: bool) -> Labels:
        given = self.labels(categories)
        if also:
            given = {facet: given[facet] | labels.get(facet, frozenset()) for facet in given}
        return {**labels, **given}

    def listed(self, labels: Labels) -> list[str]:
        """In the order of the facets, so that they read as "green car"."""
        present = (labels.get(facet, ()) for facet in self.categories)
        return [each for some in present for each in sorted(some, key=self._place.__getitem__)]
