"""From a sentence to what the teacher means, and from a key to a sentence."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files

MAX_BARE_WORDS = 5
_CLOSING = " .!?,;:…"
_QUOTED = re.compile(r"""["“„'‘](.+)["”“'’]""")  # noqa: RUF001


@dataclass(frozen=True)
class Meaning:
    intent: str
    """A key of the language file's `hear` table; else `bare` for what may be a name, or `other`."""
    name: str = ""


class Language:
    def __init__(self, code: str = "en") -> None:
        file = files("showtell_dialogue") / "languages" / f"{code}.toml"
        table = tomllib.loads(file.read_text(encoding="utf-8"))
        self._phrases: dict[str, str] = table["say"]
        self._patterns = [
            (intent, re.compile(pattern.replace("'", "['\u2019]"), re.IGNORECASE))
            for intent, patterns in table["hear"].items()
            for pattern in patterns
        ]
        fillers, articles = "|".join(table["fillers"]), "|".join(table["articles"])
        self._fillers = re.compile(rf"^(?:(?:{fillers})[,.!]? )+", re.IGNORECASE)
        self._article = re.compile(rf"^(?:{articles}) ", re.IGNORECASE)

    def say(self, key: str, **values: object) -> str:
        return self._phrases[key].format(**values)

    def understand(self, text: str) -> Meaning:
        whole = " ".join(text.split()).rstrip(_CLOSING)
        sentence = self._fillers.sub("", whole)
        asks = text.rstrip().endswith("?")
        for intent, pattern in self._patterns:
            if match := pattern.fullmatch(sentence):
                if intent == "name" and asks:
                    return Meaning("what")
                return Meaning(intent, self._name_in(match.groupdict().get("name", "")))
        if whole and not asks and len(whole.split()) <= MAX_BARE_WORDS:
            return Meaning("bare", self._name_in(whole))
        return Meaning("other")

    def _name_in(self, words: str) -> str:
        name = self._article.sub("", words)
        quoted = _QUOTED.fullmatch(name)
        return quoted[1] if quoted else name
