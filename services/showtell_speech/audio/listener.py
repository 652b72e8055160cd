"""Decides which sound the ear gets: one microphone at a time, and never the system's voice."""

import math

from showtell_common.media.sound import Samples, from_pcm
from showtell_proto.talk import Audio, Say
from showtell_speech.audio.segmenter import Moment, Segmenter, Utterance

GAP_SECONDS = 2.0
"""A stream that has paused for this long has ended."""
LETTERS_A_SECOND = 12
LOCAL = "local"


class Listener:
    def __init__(self) -> None:
        self.segmenter: Segmenter | None = None
        """None until an engine is loaded."""
        self.showing: str | None = None
        self.questions = 0
        self._source = LOCAL
        self._fed_at = -math.inf
        self._browser_quiet_at = -math.inf

    def note(self, say: Say, now: float) -> None:
        self.questions += say.yes_or_no and not say.repeated
        if say.aloud:
            # A browser tells only its own microphone's stream when it speaks, so for the
            # station's microphone the time is estimated.
            self._browser_quiet_at = now + 0.5 + len(say.text) / LETTERS_A_SECOND

    def from_browser(self, audio: Audio, now: float, muted: bool) -> list[Utterance]:
        ended = self._feed(audio.sender, from_pcm(audio.pcm), audio.push, now, muted)
        if self.segmenter and audio.mark:
            ended += self.segmenter.end() if audio.mark == "end" else self.segmenter.interrupt()
        return ended

    def from_station(self, samples: Samples, now: float, muted: bool) -> list[Utterance]:
        """A browser's microphone goes first, or one sentence would be heard twice."""
        if not len(samples) or (self._source != LOCAL and now - self._fed_at < GAP_SECONDS):
            return []
        return self._feed(LOCAL, samples, False, now, muted or now < self._browser_quiet_at)

    def after_gap(self, now: float) -> list[Utterance]:
        return self.segmenter.end() if self.segmenter and now - self._fed_at > GAP_SECONDS else []

    def _feed(
        self, source: str, samples: Samples, push: bool, now: float, muted: bool
    ) -> list[Utterance]:
        is_same, self._source, self._fed_at = source == self._source, source, now
        if self.segmenter is None:
            return []
        ended = [] if is_same and not muted else self.segmenter.interrupt()
        if not muted:
            ended += self.segmenter.feed(samples, Moment(self.showing, self.questions, now), push)
        return ended
