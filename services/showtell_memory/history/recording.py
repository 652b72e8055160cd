"""Notes each showing as it goes on, and writes the notes to the history now and then."""

import math
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from showtell_common.errors import ShowtellError
from showtell_common.imaging.codecs import decode_view, encode_jpeg
from showtell_common.imaging.masks import dilated
from showtell_common.imaging.regions import Region
from showtell_memory.recognition.recognizer import UNSHOWN_CONFIDENCE, sample_of
from showtell_memory.showings.showing import SURE_CONFIDENCE, Showing
from showtell_memory.showings.station import Seen, StationMemory
from showtell_memory.storage.disk import Disk
from showtell_memory.storage.history import Row
from showtell_memory.storage.store import Store
from showtell_proto.knowledge import Sighting
from showtell_proto.sight import Detection

SAVE_SECONDS, SAVE_ENDED_SECONDS = 30.0, 2.0
"""Notes are saved this often, and sooner once a showing has ended. A kill loses no more."""
MAX_NOTES = 256
"""The notes of so many ended showings wait while the disk is full, and as many can be resumed."""
RESUME_SECONDS = 60.0
"""A known thing that lies at the same place again within this time goes on in the same row."""
RIM = 8
"""Pixels around the mask that a cut-out keeps, since the features read the object's edge."""
PICTURES_NEED_BYTES = 50 * 2**20
"""With less free disk than this, the history leaves the room to lessons and keeps no pictures."""


@dataclass(eq=False)
class _Note:
    row: Row
    answer: object = None
    """The verdict that the row has been given."""
    views: object = None
    """A mark of the views that were saved."""
    former: str | None = None
    """The showing under whose id the row is stored still, if another has resumed it since."""


class Recorder:
    def __init__(self, store: Store, disk: Disk) -> None:
        self.is_on = True
        self.limits = store.history.limits()
        self._store, self._history, self._disk = store, store.history, disk
        self._notes: WeakKeyDictionary[Showing, _Note | None] = WeakKeyDictionary()
        """None marks a showing that was erased. It is noted again only once it has a name."""
        self._unsaved: dict[_Note, Showing] = {}
        self._lying: deque[_Note] = deque(maxlen=MAX_NOTES)
        self._saved_at = -math.inf
        self._is_within_limits = False
        self._last: dict[int, tuple[int, Sighting]] | None = None
        self._heirs = self._history.heirs()

    def note(self, station: StationMemory) -> None:
        for seen in station.seen() if self.is_on else ():
            if note := self._note_for(seen, station.name):
                self._update(note, seen)
                self._unsaved[note] = seen.showing

    def sightings(self) -> dict[int, Sighting]:
        """The most recent one of each object, saved or not."""
        last = {each: sighting for each, (_, sighting) in self._saved_sightings().items()}
        for note, showing in self._unsaved.items():
            row, known = note.row, self._object_of(note, showing)
            is_sure = showing.named or row.confidence >= UNSHOWN_CONFIDENCE
            if not (known and is_sure and row.location):
                continue
            if known not in last or last[known].time <= row.location.time:
                last[known] = row.location.sighting(known, row.station)
        return last

    def last_picture(self, object_id: int) -> bytes | None:
        self.save()
        last = self._saved_sightings().get(object_id)
        return self._history.picture(last[0]) if last else None

    def tidy(self, now: float) -> None:
        ended = [note for note, showing in self._unsaved.items() if showing.is_over]
        if now - self._saved_at >= (SAVE_ENDED_SECONDS if ended else SAVE_SECONDS):
            self._saved_at, self._is_within_limits = now, False
            self.save()
            for note in ended[:-MAX_NOTES]:
                self._unsaved.pop(note, None)
        if not self._is_within_limits:
            self.prune()

    def save(self) -> None:
        """What the disk refuses is kept, and saved with the next notes."""
        if not self._unsaved or self._disk.is_full():
            return
        has_room, marks = self._disk.free() > PICTURES_NEED_BYTES, {}
        with suppress(ShowtellError):
            with self._store.database.transaction():
                for note, showing in self._unsaved.items():
                    views = _chosen(showing, note.row) if has_room else []
                    marks[note] = hash(tuple(each.picture for each in views))
                    is_new = has_room and marks[note] != note.views
                    if note.former:
                        self._history.hand_over(note.former, note.row.showing)
                    self._history.write(note.row, _cut_out(views) if is_new else None)
            for note, mark in marks.items():
                note.views, note.former = mark, None
            self._unsaved, self._last, self._is_within_limits = {}, None, False

    def save_resumed(self) -> None:
        """Before an edit, since a lesson and its row find each other by the showing's id."""
        if any(note.former for note in self._unsaved):
            self.save()

    def prune(self) -> bool:
        """One step. False once the history is within its limits, or the disk refuses."""
        self._is_within_limits = True
        with suppress(ShowtellError):
            spared = [number for number, _ in self._saved_sightings().values()]
            self._is_within_limits = not self._history.prune(self.limits, spared)
        return not self._is_within_limits

    def follow_edit(self, doubted: set[int]) -> None:
        """The `doubted` objects were perhaps seen under a wrong name."""
        self._last, self._heirs = None, self._history.heirs()
        for showing, note in self._notes.items():
            if note and not showing.named and self._object_of(note, showing) in doubted:
                note.row.location = None

    def erase(self, object_id: int | None = None) -> None:
        """Erases an object's showings, or all."""
        self._drop(lambda note, showing: object_id in (None, self._object_of(note, showing)))
        self._history.erase(object_id)

    def erase_lesson(self, lesson_id: int) -> None:
        """Erases the views of its showing, or all showings of an object that goes with it."""
        if not (lesson := self._store.lesson(lesson_id)) or lesson.object is None:
            return
        if lesson.views == len(self._store.views_of(lesson.object)):
            self.erase(lesson.object)
            return
        _, taught = self._store.subject_of(lesson_id)
        self._drop(lambda _, showing: showing.id == taught)
        with self._store.database.transaction():
            self._history.erase_views(taught)

    def _drop(self, is_erased: Callable[[_Note, Showing], bool]) -> None:
        for showing, note in list(self._notes.items()):
            if note and is_erased(note, showing):
                self._notes[showing] = None
                self._unsaved.pop(note, None)
        self._lying.clear()
        self._last = None

    def _saved_sightings(self) -> dict[int, tuple[int, Sighting]]:
        if self._last is None:
            self._last = self._history.last_sightings()
        return self._last

    def _object_of(self, note: _Note, showing: Showing) -> int | None:
        return showing.named or self._heirs.get(note.row.object or 0)

    def _note_for(self, seen: Seen, station: str) -> _Note | None:
        showing, note = seen.showing, self._notes.get(seen.showing)
        if note is None and (seen.object or showing not in self._notes):
            start = seen.location.time - (0 if showing in self._notes else seen.seconds)
            note = self._resumed(seen, station) or _Note(Row(showing.id, station, start, start))
            self._notes[showing] = note
        return note

    def _resumed(self, seen: Seen, station: str) -> _Note | None:
        """Someone who walks past a lying thing ends its showing, and must not add a row for it."""
        if seen.is_held or seen.showing.named or not seen.object:
            return None
        box, since = Region.of(seen.location.box), seen.location.time - RESUME_SECONDS
        for note in self._lying:
            row = note.row
            is_same = (row.station, row.object) == (station, seen.object) and row.end > since
            if is_same and row.location and Region.of(row.location.box).overlap(box) > 0.5:
                owners = [showing for showing, own in self._notes.items() if own is note]
                is_taught = any(each.object for each in self._store.lessons_in(row.showing))
                if not is_taught and all(each.is_over for each in owners):
                    for each in owners:
                        del self._notes[each]
                    note.former, row.showing = note.former or row.showing, seen.showing.id
                    return note
        return None

    def _update(self, note: _Note, seen: Seen) -> None:
        """A moment of doubt takes no name away, and a lesson leaves the earlier answer as it is."""
        row, verdict = note.row, seen.verdict
        row.end = max(row.end, seen.location.time)
        if not (seen.is_held or note in self._lying) and seen.object:
            self._lying.append(note)
        if not seen.object and row.object in self._heirs:
            return
        if not seen.is_carried_off:
            row.location = seen.location
        if not seen.showing.named and (verdict, seen.object) != note.answer:
            note.answer = verdict, seen.object
            row.object, row.confidence = seen.object, verdict.confidence
            row.guesses = [
                (self._store.object_named(e.name), e.confidence) for e in verdict.guesses
            ]


def _chosen(showing: Showing, row: Row) -> list[Detection]:
    """Spread over the showing, with a middle one first. A sure name needs only half as many."""
    if showing.is_over:
        showing.admit()  # it admits nothing if the showing ended in doubt, as at a swap
    views = [each.detection for each in sample_of(showing.sensory.detections)]
    views = views[len(views) // 2 :] + views[: len(views) // 2]
    return views[::2] if row.object and row.confidence >= SURE_CONFIDENCE else views


def _cut_out(views: list[Detection]) -> list[Detection]:
    """Blanks all but the object. A picture that cannot be decoded is left out."""
    cut = []
    for view in views:
        with suppress(ShowtellError):
            picture, mask = decode_view(view.picture, view.mask)
            # The features take the brightest pixels for the light's colour, so the blank has it.
            small = cv2.resize(picture, (64, 64), interpolation=cv2.INTER_AREA)
            light = np.percentile(small, 99, axis=(0, 1)).astype(np.uint8)
            blanked = np.where(dilated(mask > 0, RIM)[..., None], picture, light)
            cut.append(view.model_copy(update={"picture": encode_jpeg(blanked)}))
    return cut
