"""Vosk, in two passes: one with the grammar, and one without it for all that is new."""

import json
from dataclasses import dataclass
from pathlib import Path

from showtell_common.errors import ShowtellError
from showtell_common.phrases import Phrases
from showtell_common.sound import Samples, to_pcm
from showtell_proto.sound import RATE
from showtell_speech.engine import Expected
from showtell_speech.grammar import Grammar

UNKNOWN = "[unk]"
SURE = 0.9
BLOCK = 8000
TAIL = bytes(RATE // 2)
"""A quarter of a second of silence, without which the last word is often lost."""


@dataclass(frozen=True)
class Reading:
    words: list[str]
    confidence: float
    """That of its weakest word."""

    @property
    def text(self) -> str:
        return " ".join(self.words)


class VoskEngine:
    name = "vosk"

    def __init__(self, folder: Path, phrases: Phrases) -> None:
        self.model = folder.name
        self._phrases = phrases
        try:
            import vosk
        except OSError as error:
            raise ShowtellError(f"Vosk does not run here: {error}.", "unavailable") from error
        vosk.SetLogLevel(-1)
        self._recognizer = vosk.KaldiRecognizer
        try:
            self._model = vosk.Model(str(folder))
        except Exception as error:  # Vosk raises nothing narrower
            raise ShowtellError(f"The Vosk model in {folder} is damaged.", "unavailable") from error
        self._expected = Expected()
        self._grammar = Grammar(phrases, self._expected, self._knows)

    def transcribe(self, speech: Samples, expected: Expected) -> str:
        if expected != self._expected:
            self._expected = expected
            self._grammar = Grammar(self._phrases, expected, self._knows)
        pcm, grammar = to_pcm(speech) + TAIL, self._grammar
        free = self._read(pcm)
        if not grammar.sentences:  # an empty grammar would crash the process
            return free.text
        bound = self._read(pcm, json.dumps([*grammar.sentences, UNKNOWN], ensure_ascii=False))
        return choose(bound, free, grammar).text

    def _knows(self, word: str) -> bool:
        return bool(self._model.vosk_model_find_word(word) >= 0)

    def _read(self, pcm: bytes, *grammar: str) -> Reading:
        # Changing the grammar of a recogniser in use aborts the process, so each is used once.
        recognizer = self._recognizer(self._model, RATE, *grammar)
        recognizer.SetWords(True)
        results = []
        for start in range(0, len(pcm), BLOCK):
            if recognizer.AcceptWaveform(pcm[start : start + BLOCK]):
                results.append(recognizer.Result())
        results.append(recognizer.FinalResult())
        words = [word for result in results for word in json.loads(result).get("result", [])]
        confidence = min((word["conf"] for word in words), default=0.0)
        return Reading([word["word"] for word in words], confidence)


def choose(bound: Reading, free: Reading, grammar: Grammar) -> Reading:
    """The grammar hears its own sentences best, but it hears them in everything else too."""
    if not grammar.covers(bound.text) or len(free.words) > len(bound.words) + 1:
        return free
    is_new_name = not grammar.is_fixed(bound.text) and free.confidence >= SURE
    return free if is_new_name else bound
