"""Counts a station's named things. One that vanishes counts until its place is seen empty."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from showtell_common.imaging.coverage import share_of_people
from showtell_common.imaging.regions import Region
from showtell_memory.knowledge import Knowledge
from showtell_proto.base import Box
from showtell_proto.percepts import ObjectInView
from showtell_proto.sight import MAX_TRACKS, CountState, Track, View

ARRIVAL_SECONDS = 0.5
"""A new thing counts after this long, unless it turns out to be one that has vanished. Raise it
for later counts, and fewer things that count twice while they are moved."""
GONE_SECONDS = 2.0
"""A place must be empty for this long. Raise it, and things are missed later."""
HANDOVER_SECONDS = 2.0
"""A held thing without a name may be one that vanished up to this long after it was picked up."""
OUTRUN_SECONDS = 1.2
"""A hand may outrun the mask of people for this long, until capture's next close look."""
DESCRIBING_SECONDS = 30.0
"""After a start, a track that has no view yet holds up the count for at most this long."""
REACH = 1.4
"""A person may hide or hold a thing if they come into its box, grown by this factor. Raise it, and
a thing that was taken is missed only once the hand is further off."""
UNSURE_CONFIDENCE = 0.1
"""With a best guess this likely, a thing without a name is worth a mention, and goes on counting
where it was named before. Raise it, and more things are left out unsaid."""
MOST_THINGS, PLACES_KEPT = 2 * MAX_TRACKS, 4
SAME_PLACE = 0.5
"""The overlap of two boxes at one place."""


@dataclass(eq=False)
class Counted:
    """Times are the camera's."""

    object: int
    box: Box
    """Where it last lay, or else where it was first held."""
    has_lain: bool
    counts_from: float
    seen_at: float
    possible_at: float
    """When it may last have been there, seen or not."""
    showing: str | None = None
    """In which it was last seen."""
    is_seen: bool = False
    handled_at: float = -math.inf
    was_carried: bool = False
    """It was held or put down, and so may have come from another place."""
    covered: list[Box] = field(default_factory=list)
    """Where it vanished behind someone who is still there. What came since may be its twin."""

    def see(self, showing: str | None, time: float) -> None:
        self.showing, self.is_seen, self.seen_at, self.possible_at = showing, True, time, time


class Tally:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self.state: CountState = "blind"
        self.unsure: list[int] = []
        """The object that each uncounted thing resembles."""
        self.things: list[Counted] = []
        self._time = 0.0
        self._ready_by = -math.inf
        """After a start, it waits until this time for a view of each track."""
        self._held: tuple[int, float] | None = None
        """The held track, and since when it is held."""

    @property
    def counted(self) -> list[Counted]:
        return [each for each in self.things if each.counts_from <= self._time]

    def presume(self, things: Iterable[tuple[int, Box]]) -> None:
        """These objects count at once, and until their places are seen empty."""
        others = sorted(self.things, key=lambda each: not self.is_there(each))
        for object_id, box in things:
            if own := next((each for each in others if each.object == object_id), None):
                own.counts_from = -math.inf
                others.remove(own)
            else:
                self.things.append(Counted(object_id, box, True, -math.inf, self._time, self._time))

    def is_there(self, thing: Counted) -> bool:
        """Whether it is seen or hidden, and not just waiting to be given up."""
        return thing.possible_at == self._time

    def see(
        self, view: View, state: CountState, seen: Sequence[tuple[Track, ObjectInView]], time: float
    ) -> None:
        if "blind" in (self.state, state) or state == "searching":
            self._ready_by = time + DESCRIBING_SECONDS
        self._time = time
        if (held := view.held) and not (self._held and self._held[0] == held.id):
            self._held = held.id, time
        self._held = self._held if held else None
        visible = [(track, each) for track, each in seen if not track.is_hidden]
        self._follow(view, visible)
        self._reunite(view)
        self._note_unsure([each for _, each in visible if each.object is None])
        answered = {track.id for track, _ in seen}
        lacks_view = any(e.state != "held" and e.id not in answered for e in view.tracks)
        if state == "ready" and not lacks_view and len(self.counted) == len(self.things):
            self._ready_by = -math.inf
        self.state = "searching" if state == "ready" and time < self._ready_by else state
        is_named = any(track.state == "held" and each.object for track, each in seen)
        is_in_hand = bool(held and not is_named and _is_touched(held.box, view))
        self.things = [e for e in self.things if e.is_seen or self._may_remain(e, view, is_in_hand)]
        if len(self.things) > MOST_THINGS:
            self.things = sorted(self.things, key=lambda each: each.seen_at)[-MOST_THINGS:]

    def _follow(self, view: View, visible: Sequence[tuple[Track, ObjectInView]]) -> None:
        time, before = self._time, {(each.showing, each.object): each for each in self.things}
        for thing in self.things:
            thing.is_seen = False
            thing.covered = [box for box in thing.covered[:PLACES_KEPT] if _is_touched(box, view)]
        for track, each in visible:
            if each.object is None or not each.settled:
                continue
            if (found := before.get((each.track, each.object))) is None:
                found = Counted(each.object, each.box, False, time + ARRIVAL_SECONDS, time, time)
                self.things.append(found)
            found.see(each.track, time)
            found.was_carried |= track.state != "found"
            if track.state == "held" and _is_touched(each.box, view):
                found.handled_at = time
            # In a bench zone, what lies there is "held" too.
            if track.state != "held" or time - found.handled_at > OUTRUN_SECONDS:
                found.box, found.has_lain = each.box, True

    def _reunite(self, view: View) -> None:
        """A thing that has just come is the nearest of its kind that has vanished."""
        counted = self.counted
        self.things = [each for each in self.things if each.is_seen or each in counted]
        vanished = [each for each in counted if not each.is_seen]
        come = [each for each in self.things if each not in counted]
        pairs = [(old, new) for old in vanished for new in come if new.object == old.object]
        for old, new in sorted(pairs, key=lambda pair: math.dist(*(e.box[:2] for e in pair))):
            if old.is_seen or new not in self.things or any(_is_double(new, e) for e in counted):
                continue
            if old.has_lain and _is_touched(old.box, view) and not _is_same_place(old.box, new.box):
                if not new.was_carried:
                    continue
                old.covered.append(old.box)
            old.see(new.showing, self._time)
            self.things.remove(new)

    def _note_unsure(self, unnamed: Sequence[ObjectInView]) -> None:
        """A thing that was only just recognised must not go missing at each new look."""
        likely = [each for each in unnamed if each.confidence >= UNSURE_CONFIDENCE]
        ids = {name: number for number, name in self._knowledge.names.items()} if likely else {}
        self.unsure = []
        for each in likely:
            if (guess := ids.get(each.guess or "")) is None:
                continue
            for old in self.things:
                is_alike = not old.is_seen and old.object == guess and old.has_lain
                if is_alike and _is_same_place(old.box, each.box):
                    old.see(each.track, self._time)
                    break
            else:
                self.unsure.append(guess)

    def _may_remain(self, thing: Counted, view: View, is_in_hand: bool) -> bool:
        """`is_in_hand` says that someone holds a thing without a name, which may be this one."""
        may_be_held = is_in_hand and self._held and thing.seen_at < self._held[1] + HANDOVER_SECONDS
        cannot_tell = self.state != "ready" if thing.has_lain else self.state == "blind"
        is_covered = thing.covered or _is_touched(thing.box, view)
        if cannot_tell or (thing.has_lain and (may_be_held or is_covered)):
            thing.possible_at = self._time
        elif any(_is_double(thing, each) for each in self.things):
            return False
        # It may have been moved to where only a search finds it.
        searched_at = self._time - view.coverage.lag * thing.has_lain
        return searched_at < thing.possible_at + GONE_SECONDS


def _is_double(thing: Counted, other: Counted) -> bool:
    """Whether it may be only a second track on the other, which is seen."""
    is_alike = other.is_seen and other.object == thing.object
    return is_alike and _is_same_place(other.box, thing.box)


def _is_same_place(one: Box, other: Box) -> bool:
    return Region.of(one).overlap(Region.of(other)) > SAME_PLACE


def _is_touched(box: Box, view: View) -> bool:
    return share_of_people(view, Region.of(box).grown(REACH)) > 0
