"""Counts a station's named things. One that vanishes counts until its place is seen empty."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from showtell_common.imaging.coverage import share_of_people
from showtell_common.imaging.regions import Region
from showtell_proto.base import Box
from showtell_proto.kits import CountState
from showtell_proto.percepts import ObjectInView
from showtell_proto.sight import Track, View

ARRIVAL_SECONDS = 0.5
"""A new thing counts after this long, unless it turns out to be one that has vanished. Raise it
for later counts, and fewer things that count twice while they are moved."""
GONE_SECONDS = 2.0
"""A place must be empty for this long. Raise it, and things are missed later."""
HANDOVER_SECONDS = 2.0
"""A held thing without a name may be one that vanished up to this long after it was picked up."""
DESCRIBING_SECONDS = 30.0
"""After a start, a track that has no view yet holds up the count for at most this long."""
COVERED_SHARE = 0.15
"""People hide a place if they cover this much of it. Raise it, and a hand makes things missing."""
REACH = 1.5
"""A hand holds a thing if it comes into the thing's box, grown by this factor."""
UNSURE_CONFIDENCE = 0.2
"""A thing without a name is worth a mention if its best guess is this likely."""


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
    """None once it has vanished."""


class Tally:
    def __init__(self) -> None:
        self.state: CountState = "blind"
        self.unsure = 0
        """Things without a name that resemble a taught object."""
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
        unnamed = [each for _, each in visible if each.object is None]
        self.unsure = sum(each.confidence >= UNSURE_CONFIDENCE for each in unnamed)
        self._follow(view, visible)
        self._reunite()
        answered = {track.id for track, _ in seen}
        lacks_view = any(e.state != "held" and e.id not in answered for e in view.tracks)
        if state == "ready" and not lacks_view and len(self.counted) == len(self.things):
            self._ready_by = -math.inf
        self.state = "searching" if state == "ready" and time < self._ready_by else state
        is_named = any(track.state == "held" and each.object for track, each in seen)
        is_in_hand = bool(held and not is_named and _is_touched(held.box, view))
        self.things = [e for e in self.things if e.showing or self._may_remain(e, view, is_in_hand)]

    def _follow(self, view: View, visible: Sequence[tuple[Track, ObjectInView]]) -> None:
        time, before = self._time, {(each.showing, each.object): each for each in self.things}
        for thing in self.things:
            thing.showing = None
        for track, each in visible:
            if each.object is None or not each.settled:
                continue
            if (found := before.get((each.track, each.object))) is None:
                found = Counted(each.object, each.box, False, time + ARRIVAL_SECONDS, time, time)
                self.things.append(found)
            found.showing, found.seen_at, found.possible_at = each.track, time, time
            # In a bench zone, what lies there is "held" too.
            if track.state != "held" or not _is_touched(each.box, view):
                found.box, found.has_lain = each.box, True

    def _reunite(self) -> None:
        """A thing that has just come is the nearest of its kind that has vanished."""
        counted = self.counted
        self.things = [each for each in self.things if each.showing or each in counted]
        pairs = [
            (old, new)
            for old in counted
            if old.showing is None
            for new in self.things
            if new.object == old.object and new not in counted
        ]
        for old, new in sorted(pairs, key=lambda pair: math.dist(*(e.box[:2] for e in pair))):
            if old.showing is None and new in self.things:
                old.showing, old.seen_at, old.possible_at = new.showing, self._time, self._time
                self.things.remove(new)

    def _may_remain(self, thing: Counted, view: View, is_in_hand: bool) -> bool:
        """`is_in_hand` says that someone holds a thing without a name, which may be this one."""
        may_be_held = is_in_hand and self._held and thing.seen_at < self._held[1] + HANDOVER_SECONDS
        is_covered = share_of_people(view, Region.of(thing.box)) >= COVERED_SHARE
        cannot_tell = self.state != "ready" if thing.has_lain else self.state == "blind"
        if cannot_tell or (thing.has_lain and (is_covered or may_be_held)):
            thing.possible_at = self._time
        # It may have been moved to where only a search finds it.
        searched_at = self._time - view.coverage.lag * thing.has_lain
        return searched_at < thing.possible_at + GONE_SECONDS


def _is_touched(box: Box, view: View) -> bool:
    return share_of_people(view, Region.of(box).grown(REACH)) > 0
