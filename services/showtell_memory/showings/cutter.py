"""Cuts a run of views into showings, with one test for "is this still the same object?"."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from showtell_memory.knowledge import Knowledge
from showtell_memory.showings.showing import Showing
from showtell_proto.sight import Detection


@dataclass(frozen=True)
class Timing:
    """All in seconds of capture time, so that a faster worker changes nothing."""

    begin: float = 0.19
    """Views must agree for this long to be a showing. Longer gives fewer false ones, later."""
    hold_back: float = 0.29
    """A view waits this long to be admitted, since those just before a swap may show both
    objects. Longer is safer, and breaks more quick turns."""
    swap: float = 0.29
    """Views that are surely of another object end the showing after this long, and doubtful ones
    after longer. Longer keeps more turns whole, and gives the old name to a new object longer."""
    gone: float = 0.59
    """The showing ends after this long without an object."""
    longest_view: float = 0.2
    """No single view counts for longer than this, so one faulty mask never ends a showing."""
    skipped: float = 0.69
    """Frames this far apart, as a slow machine gives them, do not show how steadily a thing is
    held. Longer ends more lessons when a still thing is turned."""


TIMING = Timing()
SURE_LOG_ODDS = 3.0
"""Log odds beyond this, either way, count as certainty."""


class _Timed(NamedTuple):
    detection: Detection
    time: float


class Cutter:
    """Doubt grows while views do not fit, shrinks while they do, and ends the showing at a limit.

    A view that arrives in doubt is never admitted, and so never vouches for a later one.
    """

    def __init__(self, knowledge: Knowledge, on_end: Callable[[Showing], None]) -> None:
        self._knowledge, self._on_end = knowledge, on_end
        self._current: Showing | None = None
        self._doubted: deque[_Timed] = deque(maxlen=64)
        self._seen_at = 0.0
        self._has_just_lain = False

    @property
    def showing(self) -> Showing | None:
        current = self._current
        if current and (current.has_lain or current.end - current.start >= TIMING.begin):
            return current
        return None

    @property
    def has_candidate(self) -> bool:
        """Something is being held up, even if it is no showing yet."""
        return self._current is not None

    def see(self, detection: Detection | None, time: float, lies: bool = False) -> None:
        """Takes a frame's view, if it has one. `time` never goes back.

        A thing that lies gives few views, so each of them decides alone. So does the first view
        after it is picked up, or else a name for another thing would go to it.
        """
        if detection is None:
            if time - self._seen_at >= (TIMING.gone if self.showing else TIMING.begin):
                self.end()
            return
        view, current = _Timed(detection, time), self._current
        has_skipped = time - self._seen_at >= TIMING.skipped
        decides_alone, self._has_just_lain, self._seen_at = lies or self._has_just_lain, lies, time
        if current and not decides_alone:
            if has_skipped:
                current.continuity.skip()
            self._judge(current, view)
        elif current and not current.doubt and current.continuity.log_odds(*view) > 0:
            current.see(*view)
        else:
            self.end()
            self._current = Showing(self._knowledge, *view)
        if lies and self._current:
            self._current.lay_down()

    def carry(self, time: float, lies: bool = False) -> None:
        """Capture has followed the last view's object up to this time, which makes no showing."""
        self._seen_at = time
        self._has_just_lain |= lies
        if (showing := self.showing) and not showing.doubt:
            showing.end = showing.seen_until = time
            showing.continuity.carry()
            if lies:  # No later view will come to admit the one that has its size.
                showing.admit(until=time - TIMING.hold_back)

    def end(self) -> None:
        if showing := self.showing:
            showing.close()
            self._on_end(showing)
        self._current = None
        self._doubted.clear()

    def _judge(self, current: Showing, view: _Timed) -> None:
        duration = min(view.time - current.seen_until, TIMING.longest_view)
        current.seen_until = view.time
        log_odds = current.continuity.log_odds(*view)
        certainty = min(max(log_odds / SURE_LOG_ODDS, -1), 1)
        current.doubt = max(current.doubt - certainty * duration, 0)
        if log_odds > 0 and not current.doubt:
            self._doubted.clear()
            current.see(*view)
            current.admit(until=view.time - TIMING.hold_back)
            return
        self._doubted.append(view)
        if current.doubt >= TIMING.swap or self.showing is None:
            following = list(self._doubted)
            self.end()
            for each in following:
                self.see(*each)
