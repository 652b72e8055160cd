"""Names are free text. Two are equal if they differ only in case or typography."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from showtell_common.errors import ShowtellError

MAX_NAME = 80
_ARTICLE = re.compile(r"^(?:a|an|the) (?=\S)")
_SELECTOR = r"[\u180b-\u180d\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]"
_EMOJI = r"[\u2190-\u2bff\U0001f000-\U0001faff]"
_IN_CONTEXT = re.compile(
    rf"""
    (?<=[\u0600-\u109f\u1780-\u18af]) [\u200c\u200d]  # joiners of Arabic and Asian scripts
    | (?<={_EMOJI}) \ufe0f? \u200d (?={_EMOJI})       # an emoji made of several
    | (?<=\U0001f3f4) [\U000e0030-\U000e007a]{{3,6}} \U000e007f  # a region's flag
    | (?<=[^\sA-Za-z]) (?<!{_SELECTOR}) {_SELECTOR}   # the emoji or variant form of a character
    | (?P<other>.)
    """,
    re.VERBOSE | re.DOTALL,
)
"""Where a character that has no shape of its own changes how its neighbours look."""
_BLANK = re.compile(rf"{_SELECTOR}|[\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0]")
"""Invisible, although Unicode does not class them as format characters."""
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u201b\u02bc\u2032\u00b4`", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u201f\u2033", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | {"\u2026": "..."}
)
_OTHER_WIDTH = re.compile(r"[\uff01-\uffee]+")


def clean_name(text: str) -> str:
    """The name as it is stored and shown, without invisible or direction-changing characters."""
    name = _visible(text)
    if not name_key(name):
        raise ShowtellError("The name is empty.")
    if len(name) > MAX_NAME:
        raise ShowtellError(f"The name is longer than {MAX_NAME} characters.")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise ShowtellError("The name holds a control character or is not valid Unicode.")
    return name


def name_key(name: str) -> str:
    """Equal for two ways to type one name: "SAM'S  MUG", and the same with a curly apostrophe."""
    text = re.sub(_SELECTOR, "", _visible(name))
    # NFKC on the whole name would also make a square metre equal to "m2".
    text = _OTHER_WIDTH.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return unicodedata.normalize("NFC", text.casefold()).translate(_TYPOGRAPHY)


def loose_key(name: str) -> str:
    """Equal for names that resemble each other: "The Tea Cup" and "teacup".

    They may mean different things, as "A pillar" and "pillar" do, so this must merge nothing.
    """
    # A space between digits counts: "part 1 12" is not "part 11 2".
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(name_words(name_key(name))))


def name_words(name: str) -> list[str]:
    """In lower case, and without a leading article."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    visible = "".join(letter for letter in folded if unicodedata.category(letter) != "Cf")
    return _ARTICLE.sub("", " ".join(visible.split())).split()


def is_mentioned(noun: str, names: Iterable[str]) -> bool:
    """Whether a name has the noun's last word, as "my red keys" has that of "car key"."""
    word = re.compile(rf"\b{re.escape(noun.split()[-1])}(?:e?s)?(?![^\W\d_])", re.IGNORECASE)
    return any(word.search(name.replace("_", " ")) for name in names)


def distinct_names(stored: Mapping[int, str]) -> dict[int, str]:
    """Cleans names that were stored under other rules. Of equal ones, the later get a number."""
    names = {each: _visible(name) if name_key(name) else "unnamed" for each, name in stored.items()}
    owners = {name_key(name): each for each, name in reversed(names.items())}
    for each, name in names.items():
        number = 1
        while owners.setdefault(name_key(names[each]), each) != each:
            number += 1
            suffix = f" ({number})"
            names[each] = name[: MAX_NAME - len(suffix)].rstrip() + suffix
    return names


def _visible(text: str) -> str:
    def kept(found: re.Match[str]) -> str:
        other = found["other"]
        is_hidden = other and (unicodedata.category(other) == "Cf" or _BLANK.match(other))
        return "" if is_hidden else found[0]

    # Taking one character out can leave another without the neighbour that it needed.
    while (shown := _IN_CONTEXT.sub(kept, text)) != text:
        text = shown
    return " ".join(unicodedata.normalize("NFC", text).split())
