"""One showing: its views, its answer, and the lesson that it may be part of."""

import math
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from showtell_memory.knowledge import Knowledge
from showtell_memory.recognition.observation import Observation
from showtell_memory.recognition.recognizer import SEEN_VIEWS
from showtell_memory.recognition.size import adds_size
from showtell_memory.showings.continuity import Continuity
from showtell_memory.showings.sensory import CAPACITY
from showtell_proto.knowledge import Twin
from showtell_proto.percepts import SETTLE_SECONDS, Verdict
from showtell_proto.requests import new_id
from showtell_proto.sight import Detection

SAMPLE_SHARE, SAMPLE_SECONDS = 0.25, (0.09, 2.0)
"""The views that the answer rests on lie this share of the showing's age apart, within these
limits. Each costs a comparison, and tells less the longer the showing has lasted."""
SURE_CONFIDENCE, STEADY_SECONDS = 0.8, {"known": 1.0, "unknown": 4.0}
"""A showing is steady from this confidence on, or else once it has lasted this long. An unknown
thing is likely to be named, and its lesson then begins with these views."""
LESSON_SECONDS = 120.0
RETEST_VIEWS = 2
"""A lesson is tested for twins again after so many new views. Raise it for less work."""


@dataclass
class OpenLesson:
    id: int
    object: int | None
    """None if the lesson gave categories alone."""
    began: float
    stored: int
    learning: bool = True
    unstored: list[Detection] = field(default_factory=list)


class Showing:
    """In seconds of capture time, views fitted from `start` to `end` and came till `seen_until`."""

    def __init__(self, knowledge: Knowledge, first: Detection, time: float) -> None:
        self.id = new_id()
        self.continuity = Continuity(knowledge.space, first, time)
        self.sensory = self.continuity.sensory
        self.lesson: OpenLesson | None = None
        self.latest = first
        self.start = self.end = self.seen_until = self._sampled_at = time
        self.is_over = False
        self.has_lain = False
        """It has been seen without a hand, for which one view is enough."""
        self.doubt = 0.0
        """Seconds' worth of views that did not fit, less those that have fitted since."""
        self._held: deque[tuple[Detection, float]] = deque(maxlen=CAPACITY)
        self._settled = False
        self._knowledge = knowledge
        self._samples = deque([Observation(first)], maxlen=SEEN_VIEWS)
        self._verdict = Verdict(state="unknown")
        self._decided_with: object = None
        self._twins: list[Twin] = []
        self._tested_with: object = None

    @property
    def named(self) -> int | None:
        """The object that the teacher has said this is."""
        return self.lesson.object if self.lesson else None

    @property
    def settled(self) -> bool:
        if not self._settled:
            self._settled = self.seen_until - self.start >= SETTLE_SECONDS[self.verdict().state]
        return self._settled or self.named is not None

    @property
    def steady(self) -> bool:
        """More views would neither be stored nor be likely to change the answer."""
        if self.doubt or (self.lesson and self.lesson.learning) or not self.settled:
            return False
        verdict, age = self.verdict(), self.end - self.start
        return verdict.confidence >= SURE_CONFIDENCE or age >= STEADY_SECONDS[verdict.state]

    def see(self, detection: Detection, time: float) -> None:
        """A view that fits counts for the answer at once, and is held back from all else."""
        self.latest, self.end = detection, time
        self.continuity.follow(detection, time)
        self._held.append((detection, time))
        pause = np.clip(SAMPLE_SHARE * (time - self.start), *SAMPLE_SECONDS)
        sampled = [each.detection for each in self._samples]
        if time - self._sampled_at >= pause or adds_size(detection, sampled):
            self._samples.append(Observation(detection))
            self._sampled_at = time

    def admit(self, until: float = math.inf) -> None:
        """The held views up to that time may now be stored, and may vouch for later ones."""
        while self._held and self._held[0][1] <= until and not self.doubt:
            detection, _ = self._held.popleft()
            if self.sensory.add(detection) and self.lesson and self.lesson.learning:
                self.lesson.unstored.append(detection)

    def take_unstored(self, now: float) -> list[Detection]:
        lesson = self.lesson
        if lesson is None or not lesson.learning:
            return []
        taken, lesson.unstored = lesson.unstored[: CAPACITY - lesson.stored], []
        if now - lesson.began > LESSON_SECONDS or lesson.stored + len(taken) >= CAPACITY:
            self.stop_learning()
        return taken

    def stop_learning(self) -> None:
        if self.lesson:
            self.lesson.learning = False
            self.lesson.unstored.clear()

    def lay_down(self) -> None:
        self.has_lain = self._settled = True

    def close(self) -> None:
        self.is_over = True
        self.stop_learning()

    def samples(self) -> list[Observation]:
        """The views that the answer rests on."""
        return list(self._samples)

    def twins(self) -> list[Twin]:
        """The objects that look the same as the one that its lesson names."""
        lesson = self.lesson
        growth = lesson and (lesson.stored // RETEST_VIEWS, lesson.learning)
        if self._tested_with != (basis := (self._knowledge.revision, self.named, growth)):
            self._tested_with, self._twins = basis, self._knowledge.twins_of(self.named)
        return self._twins

    def verdict(self) -> Verdict:
        basis = self._knowledge.version, self._sampled_at, self.named
        if self._decided_with != basis:
            self._decided_with = basis
            self._verdict = self._knowledge.verdict(self.samples(), self.id, self.named)
        return self._verdict
