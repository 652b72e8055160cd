"""One showing: its views, its votes, and the lesson that it may be part of."""

from collections import deque
from dataclasses import dataclass, field

from showtell_memory.objects import ObjectMemory
from showtell_memory.sensory import CAPACITY, SensoryMemory
from showtell_memory.voting import VOTES, Match, nearest
from showtell_proto.knowledge import Verdict
from showtell_proto.requests import new_id
from showtell_proto.sight import Figure

VOTES_TO_SETTLE = 5
HOLD_BACK = 3
"""A view is stored once this many later ones have fitted too: the ones just before a swap
may show both objects."""
LESSON_SECONDS = 120.0
RIVAL_SHARE = 0.8
"""A view is another known object's if it is this much nearer to that than to the showing."""


@dataclass
class OpenLesson:
    id: int
    object: int
    began: float
    stored: int
    learning: bool = True
    held: deque[tuple[int, Figure]] = field(default_factory=deque)
    """Distinct views not yet stored, each with its number in the showing."""


class Showing:
    def __init__(self, objects: ObjectMemory) -> None:
        self.id = new_id()
        self.sensory = SensoryMemory(objects.space)
        self.lesson: OpenLesson | None = None
        self.latest: Figure | None = None
        self.count = 0
        self._objects = objects
        self._voters: deque[Figure] = deque(maxlen=VOTES)
        self._matches: deque[Match] = deque(maxlen=VOTES)
        self._matched_with = objects.version

    @property
    def settled(self) -> bool:
        return self.lesson is not None or self.count >= VOTES_TO_SETTLE

    def fits(self, figure: Figure, match: Match) -> bool:
        """Could this be a view of the same object?"""
        space = self._objects.space
        own = self.sensory.distance(figure.vector)
        if own > space.swap:
            return False
        mine = self.verdict().object
        if not match or nearest(match) == mine:
            return True
        return min(match.values()) > min(space.unknown, RIVAL_SHARE * own)

    def add(self, figure: Figure, match: Match) -> None:
        self.count += 1
        self.latest = figure
        self._voters.append(figure)
        self._matches.append(match)
        if self.sensory.add(figure) and self.lesson and self.lesson.learning:
            self.lesson.held.append((self.count, figure))

    def take_cleared(self, now: float) -> list[Figure]:
        """The held views that are now safe to store."""
        lesson = self.lesson
        if lesson is None or not lesson.learning:
            return []
        cleared: list[Figure] = []
        while lesson.held and lesson.held[0][0] + HOLD_BACK <= self.count:
            cleared.append(lesson.held.popleft()[1])
        cleared = cleared[: CAPACITY - lesson.stored]
        if now - lesson.began > LESSON_SECONDS or lesson.stored + len(cleared) >= CAPACITY:
            self.stop_learning()
        return cleared

    def stop_learning(self) -> None:
        if self.lesson:
            self.lesson.learning = False
            self.lesson.held.clear()

    def verdict(self) -> Verdict:
        if self.lesson:
            return self._objects.known(self.lesson.object)
        if self._matched_with != self._objects.version:
            self._matched_with = self._objects.version
            self._matches.clear()
            self._matches.extend(self._objects.match(each.vector) for each in self._voters)
        return self._objects.verdict(self._matches)
