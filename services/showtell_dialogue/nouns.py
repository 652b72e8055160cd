"""Tells the name of a thing from other words: "rubber duck" from "good guess".

The list of English words is made by scripts/build_word_list.py. In another language every word is
unlisted.
"""

import gzip
import re
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Literal

from showtell_common.language.phrases import Phrases

Reading = Literal["thing", "unlisted", "other"]
"""`unlisted` is built like a name, but on a word that no dictionary has, such as a brand."""

_PLURALS = (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("mice", "mouse"))
_OTHER_ENDINGS = ("ed", "d", "ing", "er", "est", "ly")
_NUMBERING = re.compile(r"(?: (?:#?\d+|[a-z]))+$")


class Nouns:
    """The sections of the list say how far a word can be trusted to mean a thing:

    thing                 always: "banana"
    thing_after_article   unless it may be a verb or an adjective: "a match"
    noun_or_thing         only after another noun: "board game"
    thing_after_noun      the same, and it is more often no noun at all: "pen drive"
    noun, other           never
    """

    def __init__(self, phrases: Phrases) -> None:
        words = phrases.words
        self._code = phrases.language.code
        self._words = words
        self._function_words = {
            *words.chatter,
            *words.interjections,
            *words.articles,
            *words.fillers,
            *words.agreeing,
            *words.correcting,
        }

    def read(self, name: str, has_article: bool, is_taught: Callable[[str], bool]) -> Reading:
        """`is_taught` says whether some words are a known name or category."""
        plain = name.lower().replace("\u2019", "'").replace("_", " ")
        words = _NUMBERING.sub("", plain).split()
        if len(words) > 1 and words[-1] in self._words.numbers[2:]:
            del words[-1]
        if len(words) > 1 and words[0] in self._words.possessives:
            words, has_article = words[1:], True
        return self._phrase(words, has_article, is_taught) if words else "other"

    def _phrase(
        self, words: list[str], has_article: bool, is_taught: Callable[[str], bool]
    ) -> Reading:
        if len(words) > 1 and (section := self._section(" ".join(words))):
            return "thing" if section == "thing" else "other"  # "tape measure", "hot potato"
        for at, word in enumerate(words[1:-1], 1):
            if word in ("of", *self._words.conjunctions):
                left, right = words[:at], words[at + 1 :]
                is_portion = word == "of" and left[-1] in self._words.portions
                parts = [right] if is_portion else [left, right]
                are_things = all(self._phrase(part, True, is_taught) == "thing" for part in parts)
                return "thing" if are_things else "other"
        for start in range(len(words)):
            head = " ".join(words[start:])
            is_own = is_taught(head) and words[start] not in self._words.articles  # "watch the mug"
            section = "thing" if is_own else self._section(head)
            if section or start == len(words) - 1:
                break
        before = words[:start]
        if not all(self._modifies(word, has_article) or is_taught(word) for word in before):
            return "other"
        if section is None:
            return "unlisted" if any(map(str.isalnum, head)) or has_article else "other"
        follows_thing = bool(before) and self._section(before[-1]) == "thing"
        is_thing = {
            "thing": True,
            "thing_after_article": has_article or bool(before),
            "noun_or_thing": follows_thing,
            "thing_after_noun": follows_thing,
        }
        return "thing" if is_thing.get(section) else "other"

    def _modifies(self, word: str, has_article: bool) -> bool:
        if word in self._words.describing:
            return True
        if word in self._function_words or word.endswith(":"):
            return False
        section = self._section(word)
        is_noun = section in ("thing", "noun", "noun_or_thing", None)
        return is_noun or (has_article and section in ("thing_after_article", "thing_after_noun"))

    def _section(self, text: str) -> str | None:
        if text in self._function_words or text in self._words.possessives:
            return "other"
        text, listed = text.replace("-", " "), _word_list(self._code)
        if any(form in self._words.things for form in forms_of(text)):
            return "thing"
        if section := next((listed[form] for form in forms_of(text) if form in listed), None):
            return section
        is_inflected = len(text) > 4 and any(
            text.removesuffix(end) in listed for end in _OTHER_ENDINGS
        )
        return "other" if is_inflected else None


def forms_of(text: str) -> list[str]:
    """The text itself, and each singular that it could be the plural of."""
    endings = [(end, stem) for end, stem in _PLURALS if text.endswith(end)]
    return [text, *(text.removesuffix(end) + stem for end, stem in endings)]


@cache
def _word_list(code: str) -> dict[str, str]:
    """Each word's section."""
    if code != "en":
        return {}
    packed = (files(__package__) / "en-words.txt.gz").read_bytes()
    sections, section = {}, ""
    for line in gzip.decompress(packed).decode().splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif section:
            sections[line] = section
    return sections
