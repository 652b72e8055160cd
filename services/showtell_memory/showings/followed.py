"""One of a station's tracks, and the showing that its views make."""

import math
from collections.abc import Callable

from showtell_common.footage.stepping import carried
from showtell_memory.knowledge import Knowledge
from showtell_memory.recognition.recognizer import UNSHOWN_CONFIDENCE
from showtell_memory.showings.cutter import Cutter
from showtell_memory.showings.showing import Showing
from showtell_proto.percepts import ObjectInView, Verdict
from showtell_proto.sight import Detection, Track

REVIEW_SECONDS = 2.0
"""A lesson changes what is known with each view, so other things' answers follow it only this
often. Raise it for less work and older answers."""


class Followed:
    """Times are the camera's."""

    def __init__(
        self, first: Track, knowledge: Knowledge, on_end: Callable[[Showing], None]
    ) -> None:
        """`first` has a detection."""
        self.track = self._described = first
        self.attended_at = -math.inf
        """When it was last held, named, or had its box drawn."""
        self._knowledge, self._on_end = knowledge, on_end
        self._cutter = Cutter(knowledge, self._note_end)
        self._was_shown = False
        self._lesson: int | None = None
        self.verdict = Verdict(state="unknown")
        """The one behind the latest `answer`."""
        self._decided_with: object = None

    @property
    def showing(self) -> Showing | None:
        return self._cutter.showing

    @property
    def place(self) -> Detection:
        return carried(self._described, self.track)

    @property
    def is_clear(self) -> bool:
        """Whether its views have made a showing that is not in doubt."""
        return self.showing is not None and not self.showing.doubt

    def see(self, track: Track | None, time: float) -> bool:
        """None stands for a frame without it. Returns False once it is gone."""
        if track is None:
            self._cutter.see(None, time)
            return self._cutter.has_candidate
        self._note_attention(track, time)
        self._was_shown |= track.state != "found"
        self.track, lies = track, track.state != "held"
        if track.detection:
            self._described, self._decided_with = track, None
            self._cutter.see(track.detection, time, lies)
        else:
            self._cutter.carry(time, lies)
        return True

    def end(self) -> None:
        self._cutter.end()

    def answer(self, time: float, is_attended: bool) -> ObjectInView | None:
        if (showing := self.showing) is None:
            return None
        review = (time - showing.start) // REVIEW_SECONDS
        basis = self._knowledge.revision, self._knowledge.min_confidence, review
        if is_attended or basis != self._decided_with:
            self.verdict, self._decided_with = showing.verdict(), basis
        verdict, place = self.verdict, self.place
        is_sure = is_attended or verdict.confidence >= UNSHOWN_CONFIDENCE
        together = sum(each.confidence for each in verdict.guesses)
        return ObjectInView(
            track=showing.id,
            name=verdict.name if is_sure else None,
            object=verdict.object if is_sure else None,
            guess=verdict.guesses[0].name if verdict.guesses else None,
            confidence=verdict.confidence,
            candidates=verdict.candidates if is_attended or together >= UNSHOWN_CONFIDENCE else [],
            box=place.box,
            outline=place.outline,
            position=self.track.position,
            settled=showing.settled,
        )

    def _note_attention(self, track: Track, time: float) -> None:
        lesson = self.showing.lesson if self.showing else None
        if track.state == "held" or (lesson and lesson.learning and lesson.id != self._lesson):
            self.attended_at, self._lesson = time, lesson.id if lesson else None
        elif track.state == "found" and self.track.state != "found":
            self.attended_at = -math.inf

    def _note_end(self, showing: Showing) -> None:
        """Clutter that comes and goes must not push out the showings that can still be named."""
        if self._was_shown or showing.lesson or self.verdict.name:
            self._on_end(showing)
