"""A station's counts and its kit: what belongs there, and what of that is missing."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress

from showtell_common.counts import compare
from showtell_common.errors import ShowtellError
from showtell_memory.edits import Edits
from showtell_memory.knowledge import Knowledge
from showtell_memory.showings.tally import Counted, Tally
from showtell_memory.storage.kits import KitStore, KitThing
from showtell_proto.commands import EndKit, SetKit
from showtell_proto.percepts import HiddenThing, Kit, ObjectInView
from showtell_proto.sight import MAX_TRACKS, CountState, Track, View

ROAMING_SECONDS = 30.0
"""A station that is still searching after this long has a moving camera. Unless it has a kit, it
then counts only what it sees."""
_CANNOT_COUNT = {
    "blind": "The camera cannot see now.",
    "searching": "I am still looking at what is there; keep still, and try again in a moment.",
    "crowded": f"There are more things than the {MAX_TRACKS} that I can follow.",
}


class StationKit:
    """Without a store, it only counts."""

    def __init__(self, station: str, knowledge: Knowledge, store: KitStore | None) -> None:
        self._station, self._knowledge, self._store = station, knowledge, store
        self._tally = Tally(knowledge)
        self._kit: list[KitThing] = []
        self._was_ready = False
        self._stood_at = 0.0
        self.follow_edit()

    @property
    def needs_searches(self) -> bool:
        """Whether there is something to keep count of, or may be."""
        has_lying = any(each.has_lain for each in self._tally.things)
        return bool(self._kit) or has_lying or not self._was_ready

    def see(self, view: View, seen: Sequence[tuple[Track, ObjectInView]], time: float) -> None:
        state: CountState = "blind" if self._knowledge.is_blind else view.coverage.state
        self._was_ready |= state == "ready"
        self._tally.see(view, state, seen, time)
        if state != "searching":
            self._stood_at = time
        elif not self._kit and time - self._stood_at > ROAMING_SECONDS:
            self._tally.things = [each for each in self._tally.things if each.is_seen]
        self._note_missing()

    def go_blind(self) -> None:
        self._tally.state = "blind"
        for each in self._tally.things:
            each.is_seen = False

    def carry_out(self, order: SetKit | EndKit, edits: Edits) -> None:
        kits, tally = edits.store.kits, self._tally
        if isinstance(order, EndKit):
            if not kits.things_at(self._station):
                raise ShowtellError("This station has no kit.", "missing")
            kits.replace(self._station, [])
            edits.log("end_kit")
            return
        if tally.state != "ready":
            raise ShowtellError(_CANNOT_COUNT[tally.state], "conflict")
        if not (things := [each for each in self._known(tally.things) if tally.is_there(each)]):
            raise ShowtellError("I see nothing that I know; teach me the things first.", "conflict")
        kits.replace(self._station, [(each.object, each.box) for each in things])
        edits.log("set_kit")

    def follow_edit(self) -> None:
        """Reads the kit again. If it has changed, its things are as it says until the next view."""
        before, tally = self._kit, self._tally
        self._kit = self._store.things_at(self._station) if self._store else []
        if self._kit and [each[:2] for each in before] != [each[:2] for each in self._kit]:
            tally.presume([(e.object, e.box) for e in self._kit if not e.is_missing])

    def in_percept(self) -> dict[str, object]:
        """The percept's fields."""
        names, things = self._knowledge.names, self._known(self._tally.counted)
        counts = self._by_name(each.object for each in things)
        hidden = [
            HiddenThing(object=each.object, name=names[each.object], box=each.box)
            for each in things
            if not each.is_seen
        ]
        kit = None
        if expected := self._by_name(each.object for each in self._kit):
            missing = self._by_name(each.object for each in self._kit if each.is_missing)
            extra = compare(expected, counts).extra
            kit = Kit(expected=expected, missing=missing, extra=extra, complete=not missing)
        unsure = self._by_name(each for each in self._tally.unsure if each in names)
        tally = {"counting": self._tally.state, "unsure": unsure}
        return {"counts": counts, "hidden": hidden, "kit": kit, **tally}

    def _note_missing(self) -> None:
        tally, noted, is_sure = self._tally, [], True
        counted = sorted(tally.counted, key=lambda each: not tally.is_there(each))
        for each in self._kit:
            if found := next((thing for thing in counted if thing.object == each.object), None):
                counted.remove(found)
                is_sure &= tally.is_there(found)
            noted.append(each._replace(box=found.box if found else each.box, is_missing=not found))
        missing = [each.is_missing for each in noted]
        if tally.state != "ready" or not (is_sure or any(missing)):
            return  # one thing may have come back just as another has gone
        if self._store and missing != [each.is_missing for each in self._kit]:
            self._kit = noted
            with suppress(ShowtellError):  # a full disk must not stop the counting
                self._store.update(noted)

    def _known(self, things: Iterable[Counted]) -> list[Counted]:
        return [each for each in things if each.object in self._knowledge.names]

    def _by_name(self, objects: Iterable[int]) -> dict[str, int]:
        return dict(sorted(Counter(self._knowledge.names[each] for each in objects).items()))
