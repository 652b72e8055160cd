"""What the teacher means by a sentence, given what is known and how the sentence arrived."""

import re
from dataclasses import dataclass, field, replace

from showtell_dialogue.lexicon import Lexicon
from showtell_dialogue.parser import LOOSE, MAX_BARE_WORDS, Sentence
from showtell_proto.talk import Heard

_SAME_AS = {
    "typed_yes": "yes",
    "is_it": "what",
    "hello": "help",
}
_EVERYDAY = ("typed_yes", "hello", "thanks", "no_name", "remark", "invite", "maybe_kit")
"""People say these to each other all the time."""
_WATCHING = ("watch", "watch_gone", "watch_kit")
_COUNTING = ("count_in_view", "missing")
_ASKING = ("where", "show", "knows", "unwatch", *_COUNTING, *_WATCHING)
_ABOUT_THE_KNOWN = ("is_it", "label", "also", "rename", *_ASKING)
"""These are meant for the system only if they name something that it knows."""
_ABOUT_AN_OBJECT = ("forget", "where", "show", "knows", *_WATCHING)
_LETTER_BY_LETTER = re.compile(r"[^\W\d_](?:[-., ]+[^\W\d_]){2,}")


@dataclass(frozen=True)
class Meaning:
    intent: str
    """`other` if it is not understood, or is talk among people."""
    name: str = ""
    facet: str = ""
    categories: list[str] = field(default_factory=list)
    new_name: str = ""
    is_tentative: bool = False
    """The words may have been meant in another way."""
    is_correction: bool = field(default=False, compare=False)
    """It rejects the system's answer, and so may replace that unasked."""
    is_spelling: bool = False


OTHER = Meaning("other")


def is_overheard(heard: Heard) -> bool:
    """An open microphone also picks up what is not meant for the system."""
    return heard.spoken and not heard.direct


def meaning_of(heard: Heard, lexicon: Lexicon, name_wanted: bool = False) -> Meaning:
    sentence = lexicon.language.parse(heard.text)
    if is_spelling := sentence.intent == "spelled":
        sentence = replace(sentence, intent="called", name=_from_letters(sentence.name))
    if sentence.intent == "unwatch":  # its slot holds a whole clause
        sentence = replace(sentence, name=lexicon.name_in(sentence.name) or sentence.name)
    if is_overheard(heard) and _is_chatter(sentence, lexicon, name_wanted):
        return OTHER
    intent, name = sentence.intent, _as_written(sentence.name, heard, lexicon)
    if intent in LOOSE:
        return OTHER if is_overheard(heard) else _gist(sentence, heard, lexicon)
    if intent == "also" and lexicon.object_named(name) and not lexicon.categories_in(name):
        intent = "name"
    match intent:
        case "name" | "called" | "bare":
            if not sentence.has_more and (found := _description(sentence, lexicon, name_wanted)):
                return Meaning("label", categories=found)
            if not name:
                return Meaning("no_name")
            is_plain = _is_plainly_a_name(sentence, sentence.name, heard, lexicon)
            is_plain &= sentence.is_quoted or not is_spelling  # "this is spelt flour"
            if intent == "bare" and not (is_plain or is_overheard(heard)):
                gist = _gist(sentence, heard, lexicon)
                if len(name.split()) <= 2 and not (gist.name and gist.intent in _COUNTING):
                    gist = OTHER  # "screw count" asks for a count, and "shopping list" for no list
                if gist != OTHER or _has_chatter(name, lexicon):
                    return gist
            return Meaning(
                "name",
                name,
                is_tentative=not is_plain,
                is_correction=sentence.rejects_answer,
                is_spelling=is_spelling,
            )
        case "rename":
            is_plain = _is_plainly_a_name(sentence, sentence.new_name, heard, lexicon)
            new_name = _as_written(sentence.new_name, heard, lexicon)
            return Meaning(intent, name, new_name=new_name, is_tentative=not is_plain)
        case "label" | "also":
            categories = lexicon.categories_in(name)
            intent = intent if categories else "no_such_category"
            return Meaning(intent, name, categories=categories, is_tentative=sentence.has_more)
        case "category":
            facet = lexicon.facet_named(sentence.facet)
            return OTHER if sentence.facet and not facet else Meaning(intent, facet=facet or "")
        case "watch" if not lexicon.object_asked_for(name):  # "if you see someone take the keys"
            if (gist := _gist(sentence, heard, lexicon)).intent == "watch_gone":
                return gist
        case "count_in_view" | "missing" if _is_any_thing(name, lexicon):
            return Meaning(intent)
        case "watch_gone" if _is_any_thing(name, lexicon):
            return Meaning("watch_kit")
        case "missing" | "watch_kit" if _is_any_part(name, lexicon):
            return Meaning(intent)
        case "maybe_kit":
            return Meaning("set_kit", is_tentative=True)
        case "add_category":
            return _new_category(name, sentence.facet, lexicon)
    return Meaning(_SAME_AS.get(intent, intent), name)


def _gist(sentence: Sentence, heard: Heard, lexicon: Lexicon) -> Meaning:
    """What single words suggest, where no template fits. Nothing here acts without a question."""
    language = lexicon.language
    words, name = set(language.words_of(heard.text)), lexicon.name_in(heard.text)
    cued = [
        intent
        for intent, cues in language.phrases.cues.items()
        if any(words.issuperset(language.words_of(cue)) for cue in cues)
    ]
    is_vague = not (name or words.isdisjoint(language.phrases.words.any_thing))
    for intent in cued:
        if intent in _COUNTING:
            return Meaning(intent, name)
        if intent in ("set_kit", "end_kit"):
            return Meaning(intent, is_tentative=True)
        if intent == "watch_gone" and "watch" in cued and is_vague:
            return Meaning("watch_kit")
        if intent not in _ABOUT_AN_OBJECT:
            return Meaning(intent)
        if name and (intent != "watch_gone" or "watch" in cued):
            return Meaning(intent, name, is_tentative=intent == "watch")
    if sentence.intent == "maybe_name" and not heard.text.rstrip().endswith("?"):
        reading = language.nouns.read(sentence.name, sentence.has_article, lexicon.is_taught)
        if reading == "thing":
            return Meaning("name", _as_written(sentence.name, heard, lexicon), is_tentative=True)
    return OTHER


def _from_letters(name: str) -> str:
    """The word that "M-U-G" spells, or else the name as it is."""
    return re.sub("[-., ]", "", name).lower() if _LETTER_BY_LETTER.fullmatch(name) else name


def _as_written(name: str, heard: Heard, lexicon: Lexicon) -> str:
    """An engine's capitals and punctuation mean nothing."""
    if not heard.spoken or not name:
        return name
    known = lexicon.object_like(name)
    return known.name if known else " ".join(lexicon.language.words_of(name))


def _is_plainly_a_name(sentence: Sentence, name: str, heard: Heard, lexicon: Lexicon) -> bool:
    """It takes evidence that the words are a name. No list of remarks could ever be complete."""
    if sentence.has_more:
        return False
    if sentence.is_quoted or lexicon.is_familiar(name):
        return True
    owner = name.partition(" ")[0].lower() in lexicon.language.phrases.words.possessives
    is_noun = sentence.has_article or owner
    is_christening = sentence.intent in ("called", "rename")
    may_be_remark = sentence.is_aside and not (sentence.is_correction or is_christening)
    # "It's a match" has an article, yet the opening takes away what that would show.
    reading = lexicon.language.nouns.read(name, is_noun and not may_be_remark, lexicon.is_taught)
    if reading == "thing":
        return is_noun or not may_be_remark  # "it's plastic"
    if sentence.intent == "bare":
        return reading == "unlisted" and sentence.has_article and sentence.is_correction
    if may_be_remark:
        return False
    is_proper = name.istitle() and not (heard.text.istitle() or _has_chatter(name, lexicon))
    is_marked = is_christening or is_noun or not re.fullmatch("[a-z ]+", name)
    return is_proper or (reading == "unlisted" and is_marked and not _is_shouted(name))


def _is_shouted(name: str) -> bool:
    return name.isupper() and name.isalpha()


def _new_category(name: str, facet: str, lexicon: Lexicon) -> Meaning:
    if len(name.split()) > 2 or " " in facet or _has_chatter(name, lexicon):
        return OTHER
    known = lexicon.facet_named(facet)
    return Meaning("add_category", name, known or facet.lower(), is_tentative=not known)


def _is_chatter(sentence: Sentence, lexicon: Lexicon, name_wanted: bool) -> bool:
    if sentence.intent in _EVERYDAY or sentence.has_more:
        return True
    if sentence.intent == "add_category" and not lexicon.facet_named(sentence.facet):
        return True
    if not sentence.name or lexicon.is_familiar(sentence.name):
        return False
    if sentence.intent in _ASKING and lexicon.similar_objects(sentence.name):
        return False
    if sentence.intent in (*_COUNTING, "watch_gone", "watch_kit"):
        return not _is_any_thing(sentence.name, lexicon)
    return (
        sentence.intent in _ABOUT_THE_KNOWN
        or (sentence.intent == "bare" and not (name_wanted or sentence.is_correction))
        or len(lexicon.language.words_of(sentence.name)) > MAX_BARE_WORDS
        or _has_chatter(sentence.name, lexicon)
    )


def _is_any_thing(name: str, lexicon: Lexicon) -> bool:
    is_vague = name.lower().rpartition(" ")[2] in lexicon.language.phrases.words.any_thing
    return is_vague and not lexicon.object_asked_for(name)


def _is_any_part(name: str, lexicon: Lexicon) -> bool:
    words = lexicon.language.phrases.words
    is_vague = name.lower().rpartition(" ")[2] in (*words.any_thing, *words.any_part)
    return is_vague and not lexicon.objects_of_kind(name)


def _has_chatter(name: str, lexicon: Lexicon) -> bool:
    language = lexicon.language
    return not set(language.words_of(name)).isdisjoint(language.phrases.words.chatter)


def _description(sentence: Sentence, lexicon: Lexicon, name_wanted: bool) -> list[str]:
    """The categories, if the sentence describes the object and does not name it."""
    categories = lexicon.categories_in(sentence.name)
    is_noun = sentence.has_article or sentence.is_quoted
    if is_noun or sentence.intent == "called" or lexicon.has_noun(categories):
        return []
    is_thing = sentence.name.lower() in lexicon.language.phrases.words.also_nouns
    if sentence.intent == "bare" and (
        (is_thing and name_wanted) or lexicon.object_named(sentence.name)
    ):
        return []
    return categories
