"""Cuts a microphone's stream into utterances. Its only clock is the sound itself."""

from collections import deque
from dataclasses import dataclass, field, replace

import numpy as np

from showtell_common.media.sound import Samples
from showtell_speech.audio.detector import (
    BEGINS,
    EDGE_FRAMES,
    FEWEST_FRAMES,
    FRAME,
    FRAME_SECONDS,
    GOES_ON,
    Detector,
)

PAUSE = round(0.7 / FRAME_SECONDS)
"""This many silent frames end an utterance."""
SHORT_PAUSE = round(0.25 / FRAME_SECONDS)
LONGEST = round(10 / FRAME_SECONDS)
"""Nothing that one says to the system takes longer."""
PERCEPT_LAG = round(0.6 / FRAME_SECONDS)
"""A showing is reported about this long after the object went up."""
CONTEXT = 40
"""Earlier frames that the detector is given along with the new ones."""


@dataclass(frozen=True)
class Moment:
    """How things stood at the station when a piece of sound arrived."""

    showing: str | None = None
    questions: int = 0
    """How many the system has asked so far."""
    time: float = 0.0


@dataclass
class Utterance:
    began: Moment
    push: bool
    frames: list[Samples] = field(default_factory=list)
    length: int = 0
    voiced: int = 0
    silent: int = 0
    """Frames since the last voiced one."""

    @property
    def samples(self) -> Samples:
        return np.concatenate(self.frames)


class Segmenter:
    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._past: deque[Samples] = deque(maxlen=CONTEXT)
        self._rest: Samples = np.zeros(0, np.float32)
        self._utterance: Utterance | None = None

    @property
    def hears_speech(self) -> bool:
        return self._utterance is not None and self._is_worth_hearing(self._utterance)

    def feed(self, samples: Samples, moment: Moment, push: bool = False) -> list[Utterance]:
        """The utterances that end in this piece. With `push`, only `end` ends one."""
        sound = np.concatenate([self._rest, samples])
        whole = len(sound) // FRAME * FRAME
        frames, self._rest = sound[:whole].reshape(-1, FRAME), sound[whole:]
        if not whole:
            return []
        chances = self._detector.chances(np.concatenate([*self._past, *frames]))[-len(frames) :]
        ended = []
        for frame, chance in zip(frames, chances, strict=True):
            if self._utterance is None and chance >= BEGINS:
                self._utterance = Utterance(moment, push, list(self._past)[-EDGE_FRAMES:])
            self._past.append(frame)
            if self._utterance:
                self._extend(self._utterance, frame, chance, moment)
                if self._utterance.silent >= PAUSE and not push:
                    ended += self._finish()
        return ended

    def end(self) -> list[Utterance]:
        """The stream stops here."""
        self._past.clear()
        self._rest = self._rest[:0]
        return self._finish()

    def interrupt(self) -> list[Utterance]:
        """The system begins to speak. Half a sentence may mean something else, and is dropped."""
        if self._utterance and self._utterance.silent < SHORT_PAUSE:
            self._utterance = None
        return self.end()

    def _finish(self) -> list[Utterance]:
        utterance, self._utterance = self._utterance, None
        return [utterance] if utterance and self._is_worth_hearing(utterance) else []

    @staticmethod
    def _extend(utterance: Utterance, frame: Samples, chance: float, moment: Moment) -> None:
        utterance.length += 1
        utterance.voiced += int(chance >= BEGINS)
        utterance.silent = 0 if chance >= GOES_ON else utterance.silent + 1
        if moment.showing and utterance.length <= PERCEPT_LAG:
            utterance.began = replace(utterance.began, showing=moment.showing)
        if utterance.length - utterance.silent > LONGEST:
            utterance.frames.clear()
        elif utterance.silent <= EDGE_FRAMES:
            utterance.frames.append(frame)

    @staticmethod
    def _is_worth_hearing(utterance: Utterance) -> bool:
        return utterance.voiced >= FEWEST_FRAMES and bool(utterance.frames)
