"""What the teacher means by a sentence, given what is known and how the sentence arrived."""

import re
from dataclasses import dataclass, field

from showtell_dialogue.language import MAX_BARE_WORDS, Sentence
from showtell_dialogue.lexicon import Lexicon
from showtell_proto.talk import Heard

_BREAK = re.compile(r"[.,;:!?…]\s")


@dataclass(frozen=True)
class Meaning:
    intent: str
    """`other` if it is not understood, or is talk among people."""
    name: str = ""
    facet: str = ""
    categories: list[str] = field(default_factory=list)
    is_tentative: bool = False
    """The words may have been meant in another way."""
    is_aside: bool = False
    """If the object has a name already, they may be a remark on it."""


OTHER = Meaning("other")


def is_overheard(heard: Heard) -> bool:
    """An open microphone also picks up what is not meant for the system."""
    return heard.spoken and not heard.direct


def meaning_of(heard: Heard, lexicon: Lexicon, name_wanted: bool = False) -> Meaning:
    sentence = lexicon.language.parse(heard.text)
    intent, name = sentence.intent, sentence.name
    is_new = bool(name) and not lexicon.is_familiar(name)
    if is_overheard(heard) and _is_chatter(sentence, is_new, lexicon, name_wanted):
        return OTHER
    if heard.spoken:
        known = lexicon.object_named(name, by_sound=True) if name else None
        name = known.name if known else " ".join(lexicon.language.words_of(name))
    match intent:
        case "name" | "called" | "other_name" | "bare":
            is_answer = intent == "bare" and name_wanted
            if categories := _description(sentence, lexicon, name_wanted):
                return Meaning("label", categories=categories)
            is_remark = is_new and not sentence.is_noun and _has_chatter(name, lexicon)
            is_plain = intent == "called" or ((intent == "name" or is_answer) and not is_remark)
            if is_overheard(heard):
                first = name.partition(" ")[0]
                is_noun = sentence.is_noun or first in lexicon.language.phrases.words.possessives
                is_plain = is_noun or is_answer or not is_new or intent == "called"
            if not name:
                return Meaning("no_name")
            is_aside = sentence.is_aside and is_new and intent != "called"
            return Meaning("name", name, is_tentative=not is_plain, is_aside=is_aside)
        case "label" | "also":
            categories = lexicon.categories_in(name)
            return Meaning(intent if categories else "no_such_category", name, "", categories)
        case "category":
            facet = lexicon.facet_named(sentence.facet)
            return OTHER if sentence.facet and not facet else Meaning(intent, facet=facet or "")
        case "add_category":
            facet = lexicon.facet_named(sentence.facet)
            return Meaning(intent, name, facet or sentence.facet.lower(), is_tentative=not facet)
    same_as = {"typed_yes": "yes", "is_it": "what", "hello": "help", "question": "other"}
    return Meaning(same_as.get(intent, intent), name)


def _is_chatter(sentence: Sentence, is_new: bool, lexicon: Lexicon, name_wanted: bool) -> bool:
    if sentence.intent in ("typed_yes", "hello", "thanks", "no_name"):
        return True
    if sentence.intent == "add_category" and not lexicon.facet_named(sentence.facet):
        return True
    if not is_new:
        return False
    if sentence.intent in ("is_it", "label", "also"):
        return True
    return (
        (sentence.intent == "bare" and not name_wanted)
        or len(lexicon.language.words_of(sentence.name)) > MAX_BARE_WORDS
        or _BREAK.search(sentence.name) is not None
        or _has_chatter(sentence.name, lexicon)
    )


def _has_chatter(name: str, lexicon: Lexicon) -> bool:
    language = lexicon.language
    return not set(language.words_of(name)).isdisjoint(language.phrases.words.chatter)


def _description(sentence: Sentence, lexicon: Lexicon, name_wanted: bool) -> list[str]:
    """The categories, if the sentence describes the object and does not name it."""
    categories = lexicon.categories_in(sentence.name)
    if sentence.is_noun or sentence.intent == "called" or lexicon.has_noun(categories):
        return []
    is_thing = sentence.name.lower() in lexicon.language.phrases.words.also_nouns
    if sentence.intent != "name" and (
        (is_thing and name_wanted) or lexicon.object_named(sentence.name)
    ):
        return []
    return categories
