"""One language's data file, which the dialogue and the speech service share."""

import re
import tomllib
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from string import Formatter
from typing import Any

from pydantic import ValidationError

from showtell_common.config.fields import Section
from showtell_common.errors import ShowtellError

_SHIPPED = files("showtell_common.language")
_REGULAR_EXPRESSION = re.compile(r"[?*+]")


class About(Section):
    code: str
    piper_voice: str


class Words(Section):
    fillers: list[str]
    hesitations: list[str]
    closers: list[str]
    agreeing: list[str]
    correcting: list[str]
    contrasting: list[str]
    clause_starts: list[str]
    asides: list[str]
    requests: list[str]
    articles: list[str]
    possessives: list[str]
    conjunctions: list[str]
    numbers: list[str]
    spellings: dict[str, str]
    noun_facets: list[str]
    also_nouns: list[str]
    describing: list[str]
    portions: list[str]
    any_thing: list[str]
    any_part: list[str]
    things: list[str]
    interjections: list[str]
    chatter: list[str]


class GrammarPhrases(Section):
    wildcard: str
    prompt: str


class Phrases(Section):
    language: About
    words: Words
    rules: dict[str, str]
    hear: dict[str, list[str]]
    cues: dict[str, list[str]]
    grammar: GrammarPhrases
    say: dict[str, str]
    refusals: dict[str, str]

    @property
    def wildcards(self) -> list[str]:
        return [self.grammar.wildcard.format(number=number) for number in self.words.numbers[1:]]


def load_phrases(language: str = "en") -> Phrases:
    """`language` is the code of one that ships, or the path of a .toml file."""
    is_path = language.endswith(".toml")
    file = Path(language).expanduser() if is_path else _SHIPPED / f"{language}.toml"
    try:
        english, own = _read(_SHIPPED / "en.toml"), _read(file)
        _refuse_regular_expressions(language, own)
        phrases = Phrases.model_validate(
            {table: english.get(table, {}) | own.get(table, {}) for table in english | own}
        )
        _check_against(english, own)
    except OSError:
        raise ShowtellError(f"There is no language or language file named {language}.") from None
    except ValidationError as error:
        key = ".".join(map(str, error.errors()[0]["loc"]))
        raise ShowtellError(f"In the language file {language}, {key} is not valid.") from None
    except (ValueError, TypeError, RecursionError) as error:
        raise ShowtellError(f"The language file {language} is not valid: {error}.") from None
    return phrases


def _refuse_regular_expressions(language: str, own: dict[str, Any]) -> None:
    """Read as templates, the patterns of version 0.1 would silently match nothing."""
    steps = []
    if _REGULAR_EXPRESSION.search(str(own.get("hear", ""))):
        steps.append(
            "rewrite the regular expressions of the table hear as templates, "
            'so that "(?:das|dies) ist (?P<name>.+)" becomes "(das|dies) ist {name}"'
        )
    if "phrases" in own.get("grammar", {}):
        steps.append("delete grammar.phrases, which is now made from the templates")
    if steps:
        raise ShowtellError(f"To upgrade the language file {language}, {'; and '.join(steps)}.")


def _check_against(english: dict[str, Any], own: dict[str, Any]) -> None:
    """A slip in a translation must show at the start, not in the middle of a conversation."""
    for table in ("hear", "cues", "grammar", "say", "refusals"):
        for key, value in own.get(table, {}).items():
            if key not in english[table] and table != "refusals":
                raise ValueError(f"there is no key {table}.{key}")
            model = "{cause}" if table == "refusals" else english[table][key]
            if isinstance(value, str) and _slots(value) - _slots(model):
                raise ValueError(f"{table}.{key} has a {{placeholder}} that English has not")


def _slots(phrase: str) -> set[str]:
    return {slot for _, slot, _, _ in Formatter().parse(phrase) if slot is not None}


def _read(file: Traversable) -> dict[str, Any]:
    return tomllib.loads(file.read_text(encoding="utf-8-sig"))
