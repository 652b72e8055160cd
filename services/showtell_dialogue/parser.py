"""From a sentence to its intent: clause by clause, with the language's templates."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from showtell_common.language.phrases import Phrases
from showtell_common.language.templates import Templates

MAX_BARE_WORDS = 5
MAX_CLAUSES = 8
NAMING = ("name", "called", "spelled", "bare", "label", "also")
LOOSE = ("comment", "question", "maybe_name", "other")
"""These say little about what was meant."""
_BY_CLAUSE = (*NAMING, *LOOSE, "no", "thanks", "is_it", "remark", "add_category")
"""They could swallow another clause."""
_BEFORE_A_NAME = ("yes", "typed_yes", "no", "thanks", "hello", "invite", "cancel")
_CLOSING = " .!?,;:…"
_PAUSE = "[,.!…]"
_BREAK_OR_QUOTE = '(?P<quoted>["“„][^"”“]*["”“])|(?<=[,;.!?…]) '
_QUOTED = re.compile(r"""["“„'‘](.+)["”“'’]""")  # noqa: RUF001


@dataclass(frozen=True)
class Sentence:
    intent: str
    """A key of the language file's `hear` table; else `bare` for what may be a name, or `other`."""
    name: str = ""
    new_name: str = ""
    facet: str = ""
    has_article: bool = False
    """It shows that `name` is a noun: "an orange", as against "orange"."""
    is_quoted: bool = False
    is_aside: bool = False
    """It opens as a remark does: "that's heavy"."""
    is_correction: bool = False
    """It rejects what was said before: "no, a cup"."""
    corrects_itself: bool = False
    """What it rejects is only its own first name: "a mug. no wait, a cup"."""
    has_more: bool = False
    """Other clauses were not understood, and may change what this one means."""

    @property
    def rejects_answer(self) -> bool:
        return self.is_correction and not self.corrects_itself


OTHER = Sentence("other")


class Parser:
    def __init__(self, phrases: Phrases) -> None:
        words = phrases.words
        self._templates = Templates(phrases)
        self._fillers = _opening(words.fillers)
        self._openers = _opening(
            words.fillers + words.agreeing + words.correcting + words.contrasting
        )
        self._correcting, self._aside = _word(words.correcting), _opening(words.asides)
        self._request = _opening(words.requests)
        self._contrasting = _word(words.contrasting)
        hesitation = rf",? {_any_of(words.hesitations)}(?:,|\.\.\.|…)(?= )"
        closer = rf"{_PAUSE}? {_any_of(words.closers)}$"
        self._padding = re.compile(f"{hesitation}|{closer}", re.IGNORECASE)
        self._article = re.compile(rf"^{_any_of(words.articles)} ", re.IGNORECASE)
        self._breaks = re.compile(
            rf"{_BREAK_OR_QUOTE}| (?={_any_of(words.clause_starts)} )", re.IGNORECASE
        )

    def parse(self, text: str) -> Sentence:
        asks = text.rstrip().endswith("?")
        text = self._padding.sub("", " ".join(text.split()).rstrip(_CLOSING))
        sentence, clauses = self._clause(text), self._split(text)
        if len(clauses) > 1 and sentence.intent in _BY_CLAUSE:
            sentence = self._combine(clauses) if len(clauses) <= MAX_CLAUSES else OTHER
        if asks and sentence.intent in ("set_kit", "maybe_kit") and not self._request.match(text):
            return Sentence("missing")  # "everything is here?"
        if asks and sentence.intent in ("name", "bare"):
            return replace(sentence, intent="is_it") if sentence.intent == "name" else OTHER
        return sentence

    def _split(self, text: str) -> list[str]:
        cuts = [found.start() for found in self._breaks.finditer(text) if not found["quoted"]]
        return [text[a:b].strip() for a, b in zip([0, *cuts], [*cuts, None], strict=True)]

    def _clause(self, text: str) -> Sentence:
        whole = text.rstrip(_CLOSING)
        core = self._openers.sub("", whole)
        opening = whole.removesuffix(core)
        corrects = bool(self._correcting.search(opening))
        for attempt in dict.fromkeys([whole, self._fillers.sub("", whole), core]):
            for intent, slots in self._templates.match(attempt):
                if intent in ("yes", "typed_yes") and corrects:
                    continue
                if intent in LOOSE and attempt != core:
                    continue  # "I mean a mug" only opens as a comment does
                if (rest := slots.pop("rest", "")) and intent == "no":
                    slots["name"] = rest
                is_aside = bool(self._aside.match(core))
                found = self._sentence(intent, **slots)
                return replace(found, is_aside=is_aside, is_correction=corrects)
        # "Well, a plate" opens with a filler, and "well plate" does not.
        is_set_off = bool(re.search(_PAUSE, opening) or self._article.match(core))
        bare = core if is_set_off else whole
        if not bare or len(bare.split()) > MAX_BARE_WORDS:
            return OTHER
        return replace(self._sentence("bare", bare), is_correction=corrects and is_set_off)

    def _combine(self, texts: list[str]) -> Sentence:
        """The first name counts, unless a correction follows: "a mug. no wait, a cup"."""
        named: Sentence | None = None
        others: list[Sentence] = []
        corrects = contradicts = False
        for place, text in enumerate(self._rejoined(texts)):
            clause = self._clause(text)
            is_opener = not self._openers.sub("", f"{text} ")
            is_open = named is None or named.intent == "bare"
            contrasts = bool(is_open and self._contrasting.match(text))
            contradicts |= contrasts
            corrects |= clause.is_correction or contrasts
            corrects |= bool(is_opener and self._correcting.search(text))
            if is_opener and clause.intent not in ("yes", "no"):
                continue
            if clause.intent not in NAMING:
                corrects |= clause.intent == "no" and named is None
                others.append(clause)
                if named and not _fits_after_name(clause):
                    named = replace(named, has_more=True)
            elif corrects:
                begun = named or next((each for each in others if each.intent == "no_name"), None)
                is_slip = begun is not None and not (contradicts or begun.rejects_answer)
                named = replace(clause, is_correction=True, corrects_itself=is_slip)
                corrects = False
            elif named is None:
                # Without an article, a word after "thanks" or "okay" is someone being addressed.
                is_address = _is_bare_word(clause) and place > 0
                is_explained = all(each.intent in _BEFORE_A_NAME for each in others)
                named = replace(clause, has_more=is_address or not is_explained)
            elif named.intent == "bare" and clause.intent != "bare":
                named = replace(clause, has_more=True)
            elif clause.name != named.name and (clause.has_article or not clause.is_aside):
                named = replace(named, has_more=True)  # a second name, and no mere description
        if named is None:
            return _last_word(others)
        return replace(named, has_more=named.has_more or corrects)

    def _rejoined(self, texts: list[str]) -> list[str]:
        """A pause does not always end a clause: "this is, a mug", "a big, red ball"."""
        joined = texts[:1]
        for before, text in pairwise(texts):
            intent = self._clause(before).intent
            are_words = all(self._openers.sub("", f"{each} ") for each in (before, text))
            runs_on = intent in NAMING and are_words and _is_bare_word(self._clause(text))
            lacks_name = intent == "no_name" and not self._correcting.match(text)
            if lacks_name or (runs_on and not self._openers.match(text)):
                joined[-1] += f" {text}"
            else:
                joined.append(text)
        return joined

    def _sentence(
        self, intent: str, name: str = "", new_name: str = "", facet: str = ""
    ) -> Sentence:
        subject = new_name or name
        bare = self._article.sub("", subject)
        quoted = _QUOTED.fullmatch(bare)
        return Sentence(
            intent,
            self._unwrapped(name),
            self._unwrapped(new_name),
            facet,
            has_article=bare != subject,
            is_quoted=bool(quoted),
        )

    def _unwrapped(self, name: str) -> str:
        bare = self._article.sub("", name)
        quoted = _QUOTED.fullmatch(bare)
        return quoted[1] if quoted else bare


def _is_bare_word(clause: Sentence) -> bool:
    return clause.intent == "bare" and not clause.has_article


def _fits_after_name(clause: Sentence) -> bool:
    is_contrast = clause.intent == "no" and clause.has_article  # "a mug, not a cup"
    return is_contrast or clause.intent in ("comment", "thanks", "invite")


def _last_word(clauses: list[Sentence]) -> Sentence:
    """Of clauses without a name the last counts, but a yes only if nothing else was said."""
    meant = [each for each in clauses if each.intent not in ("thanks", "hello")] or clauses
    intents = {each.intent for each in meant}
    if intents and intents <= {"yes", "typed_yes"}:
        return meant[0]
    if not meant or meant[-1].intent in ("yes", "typed_yes") or "other" in intents:
        return OTHER
    return meant[-1]


def _opening(words: list[str]) -> re.Pattern[str]:
    return re.compile(rf"^(?:{_any_of(words)}{_PAUSE}* )+", re.IGNORECASE)


def _word(words: list[str]) -> re.Pattern[str]:
    return re.compile(rf"\b{_any_of(words)}\b", re.IGNORECASE)


def _any_of(words: list[str]) -> str:
    longest_first = sorted(words, key=len, reverse=True)
    choice = "|".join(re.escape(word).replace("'", "['\u2019]?") for word in longest_first)
    return f"(?:{choice or '(?!)'})"
