"""The recent sentences of all stations, for a console that opens later."""

from collections import deque

from showtell_common.language.names import name_key
from showtell_proto.knowledge import Vocabulary
from showtell_proto.talk import Heard, Say

KEPT = 100
LATE_SECONDS = 60.0
"""Sentences with a name may still be on their way for this long after it has gone."""


class RecentSentences:
    """When memory loses a name, each exchange that mentions it goes too."""

    def __init__(self) -> None:
        self._sentences: deque[Heard | Say] = deque(maxlen=KEPT)
        self._noted: deque[tuple[type, str]] = deque(maxlen=KEPT)
        self._names: set[str] = set()
        self._gone_at: dict[str, float] = {}

    def listed(self) -> list[Heard | Say]:
        """Oldest first. Any thread may ask."""
        return list(self._sentences)

    def note(self, sentence: Heard | Say) -> bool:
        """False if it was only sent again."""
        if exchange := _exchange_of(sentence):
            if (type(sentence), exchange) in self._noted:
                return False
            self._noted.append((type(sentence), exchange))
        if sentence.text or exchange:  # else it only opens or closes a question
            self._sentences.append(sentence)
            self._erase()
        return True

    def follow(self, vocabulary: Vocabulary, now: float) -> None:
        before, self._names = self._names, {known.name for known in vocabulary.objects}
        gone_at = self._gone_at | dict.fromkeys(before - self._names, now)
        self._gone_at = {
            name: at
            for name, at in gone_at.items()
            if now - at < LATE_SECONDS and name not in self._names
        }
        if before - self._names:
            self._erase()

    def _erase(self) -> None:
        if not (gone := {_letters(name) or name_key(name) for name in self._gone_at}):
            return
        erased = [each for each in self._sentences if _mentions(each.text, gone)]
        exchanges = {_exchange_of(each) for each in erased} - {None}
        kept = (e for e in self._sentences if e not in erased and _exchange_of(e) not in exchanges)
        self._sentences = deque(kept, maxlen=KEPT)


def _exchange_of(sentence: Heard | Say) -> str | None:
    """The id that a sentence shares with its reply, which has the name if the teacher slipped."""
    return sentence.id if isinstance(sentence, Heard) else sentence.reply_to


def _mentions(text: str, names: set[str]) -> bool:
    forms = _letters(text), name_key(text)
    return any(name in form for name in names for form in forms)


def _letters(text: str) -> str:
    """Equal for "T-Rex" and "t rex"."""
    return "".join(filter(str.isalnum, name_key(text)))
