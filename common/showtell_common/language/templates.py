"""A language's sentence templates. The dialogue matches them, and Vosk is told their sentences."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import islice

from hassil import (
    Intents,
    Sentence,
    WildcardSlotList,
    parse_sentence,
    recognize_all,
    sample_expression,
)
from hassil.intents import Intent, IntentData
from hassil.parser import ParseError

from showtell_common.errors import ShowtellError
from showtell_common.language.phrases import Phrases

SLOTS = ("name", "new_name", "facet", "rest")
MOST_SENTENCES, USUAL_WORDINGS = 2000, 4
"""A template with more sentences is listed with only so many of each rule's first wordings."""


class Templates:
    def __init__(self, phrases: Phrases) -> None:
        self._phrases = phrases
        self._order = list(phrases.hear)
        _refuse_circles(phrases.rules)
        rules = {
            key: self._parse(f"rules.{key}", _any_apostrophe(text))
            for key, text in phrases.rules.items()
        }
        intents = {}
        for intent, texts in phrases.hear.items():
            for text in texts:
                self._parse(f"hear.{intent}", text)
            sentences = [f"({_any_apostrophe(text)})" for text in texts]
            intents[intent] = Intent(intent, [IntentData(sentences)])
        slots = {slot: WildcardSlotList(slot) for slot in SLOTS}
        self._intents = Intents(phrases.language.code, intents, {**slots}, rules)

    def match(self, text: str) -> Iterator[tuple[str, dict[str, str]]]:
        """Each intent that fits, with its slots as they were written. The best comes first."""
        found = []
        for result in recognize_all(text, self._intents):
            spans = {each.name: each.text_span for each in result.entities_list if each.text_span}
            slots = {slot: _whole_words(text, *span) for slot, span in spans.items()}
            found.append((result.intent.name, slots))
        found.sort(key=lambda each: (self._order.index(each[0]), len("".join(each[1].values()))))
        return iter(found)

    def sentences(self, intent: str) -> list[str]:
        """The intent's sentences without their optional parts. Slots stay, as in "{name}"."""
        rules = {key: parse_sentence(f"({text})") for key, text in self._phrases.rules.items()}
        brief = rules | {
            key: parse_sentence(f"({'|'.join(usual)})")
            for key, text in self._phrases.rules.items()
            if all(usual := _sample(text, rules, USUAL_WORDINGS))
        }
        found = []
        for text in self._phrases.hear[intent]:
            whole = _sample(text, rules, MOST_SENTENCES)
            found += whole if len(whole) < MOST_SENTENCES else _sample(text, brief, MOST_SENTENCES)
        return found

    def _parse(self, key: str, text: str) -> Sentence:
        if unknown := set(re.findall("<(.*?)>", text)).difference(self._phrases.rules):
            raise ShowtellError(f"The template {key} uses the unknown rule <{min(unknown)}>.")
        if unknown := set(re.findall("{(.*?)}", text)).difference(SLOTS):
            raise ShowtellError(f"The template {key} has the unknown slot {{{min(unknown)}}}.")
        try:
            return parse_sentence(f"({text})")
        except ParseError:
            raise ShowtellError(f"The brackets of the template {key} do not match.") from None


def _sample(template: str, rules: dict[str, Sentence], most: int) -> list[str]:
    expression = parse_sentence(f"({template})").expression
    sentences = sample_expression(
        expression, expansion_rules=rules, expand_lists=False, skip_optionals=True
    )
    return [" ".join(each.split()) for each in islice(sentences, most)]


def _refuse_circles(rules: dict[str, str]) -> None:
    try:
        TopologicalSorter({key: re.findall("<(.*?)>", rules[key]) for key in rules}).prepare()
    except CycleError as error:
        raise ShowtellError(f"The rule <{error.args[1][0]}> is made of itself.") from None


def _any_apostrophe(template: str) -> str:
    return template.replace("'", "[']")


def _whole_words(text: str, start: int, end: int) -> str:
    """hassil leaves out the punctuation that a word begins with, as in ".NET"."""
    return text[text.rfind(" ", 0, start + 1) + 1 : end].strip()
