"""The tracker: gives the detector's instances to the tracks, and starts and ends those."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations, count

import numpy as np

from showtell_capture.attention.measurement import Measurement, Scan
from showtell_capture.parameters import HOLDING, TRACKING, WINDOWS
from showtell_capture.preprocessor import PreparedFrame
from showtell_capture.tracking.track import TrackedThing, affinity
from showtell_common.imaging.masks import dilated
from showtell_common.imaging.regions import Map, Region
from showtell_common.imaging.resampling import sample, size_of
from showtell_proto.sight import MAX_TRACKS, TrackState


class Tracker:
    def __init__(
        self, first: PreparedFrame, field: Region, objection: Callable[[Region], str | None]
    ) -> None:
        """A held track goes on with nothing to which there is an `objection`."""
        self.tracks: list[TrackedThing] = []
        self.people: Map = np.zeros(first.grey.shape, bool)
        """As the detector last saw them, at the size of the maps."""
        self.is_crowded = False
        """Since the last search began, a clear thing has had no room among the tracks."""
        self._dormant: dict[TrackedThing, float] = {}
        """Lying things that were lost, and when each was last hidden."""
        self._numbers = count(1)
        self._prepared, self._field, self._objection = first, field, objection
        self._foreground: Map = np.zeros(first.grey.shape, np.float32)
        self._camera_moves = False

    @property
    def occupied(self) -> Map:
        """Where things are that move or have arrived, and so are no part of the room."""
        things = (e.mask for e in self.tracks if e.has_moved or not e.is_still)
        return np.asarray(np.any([np.zeros_like(self.people), *things], axis=0))

    def advance(
        self, prepared: PreparedFrame, foreground: Map, shift: tuple[float, float] | None
    ) -> None:
        """Carries the tracks to a new frame. `shift` is None if the camera stands still."""
        before, self._prepared, self._foreground = self._prepared, prepared, foreground
        self._camera_moves = shift is not None
        for track in self.tracks:
            track.check_stillness(prepared, self.people)
            track.carry(before, prepared, shift or (0, 0))
        self._wake()

    def interrupt(self) -> None:
        """Ends all tracks, as the camera is covered."""
        for track in list(self.tracks):
            self._end(track)
        self._dormant = dict.fromkeys(self._dormant, math.inf)

    def take_search(self, things: Sequence[Measurement]) -> None:
        """A search sees small things better than the scan that may have begun their tracks."""
        self.is_crowded = False
        self.tracks = [
            each
            for each in self.tracks
            if each.views or not each.lies or not any(_are_one(e, each) for e in things)
        ]
        for thing in things:
            self.start(thing)

    def take_scan(self, scan: Scan) -> None:
        """What belongs to no track starts one."""
        pairs = self._pairs(scan)
        for track in self.tracks:
            if track in pairs:
                self.update(track, pairs[track], is_wide=True)
            elif _share_in(track.box, scan.window) > WINDOWS.same_area:
                self.miss(track)
        for thing in scan.things:
            if thing.score >= TRACKING.least_score and thing not in pairs.values():
                self.start(thing)

    def take_close_look(self, scan: Scan, track: TrackedThing) -> Measurement | None:
        return self._pairs(scan).get(track)

    def start(self, thing: Measurement) -> TrackedThing | None:
        """None for a part or a double of a thing that has its track."""
        return None if any(_are_one(thing, each) for each in self._present()) else self._add(thing)

    def impose(self, thing: Measurement) -> TrackedThing:
        """The user says that a thing lies there. It replaces all that was tracked at its place."""
        self.tracks = [e for e in self.tracks if thing.box.overlap(e.box) <= TRACKING.same_place]
        track = self._add(thing, "placed")
        track.has_moved = track.rests = True
        return track

    def _add(self, thing: Measurement, state: TrackState = "found") -> TrackedThing:
        track = TrackedThing(next(self._numbers), thing, self._prepared, self._foreground)
        track.state = state
        novelty = self._novelty(thing)
        track.has_moved, track.rests = novelty > TRACKING.novelty, novelty < -TRACKING.novelty
        self._admit(track)
        return track

    def _admit(self, track: TrackedThing) -> None:
        self.tracks.append(track)
        if len(self.tracks) > MAX_TRACKS:
            self.tracks.remove(least := min(self.tracks, key=_worth))
            self.is_crowded |= least.views > 0 or least.score >= TRACKING.least_described_score

    def _end(self, track: TrackedThing) -> None:
        self.tracks.remove(track)
        if track.lies and track.views:
            self._dormant[track] = self._prepared.time
        if len(self._dormant) > MAX_TRACKS:
            del self._dormant[next(iter(self._dormant))]

    def _wake(self) -> None:
        """What comes back is found anew, or else a name for another thing might go to it."""
        time = self._prepared.time
        for track, hidden_at in list(self._dormant.items()):
            track.check_stillness(self._prepared, self.people)
            self._dormant[track] = time if track.is_still is None else min(hidden_at, time)
            if track.is_still or time - self._dormant[track] > TRACKING.dormant_seconds:
                del self._dormant[track]
            if track.is_still and not any(_are_one(track.measured, e) for e in self._present()):
                track.resume(next(self._numbers))
                self._admit(track)

    def update(self, track: TrackedThing, measured: Measurement, is_wide: bool) -> None:
        """A thing that rests keeps its outline, even if it is covered or a scan cuts it off."""
        track.rate(measured, is_wide)
        is_part = track.is_touched or (is_wide and measured.reaches(self._field)[0].any())
        if track.is_still is False or (track.is_still is None and not track.rests):
            track.has_moved |= track.is_still is False and not self._camera_moves
            track.rests = False
            track.move_to(measured, self._prepared, self._foreground)
        elif not (track.rests and is_part):
            track.outline_as(measured, self._prepared)
        if track.state == "found" and self._novelty(measured) < -TRACKING.novelty:
            track.has_moved, track.rests = False, True

    def miss(self, track: TrackedThing) -> None:
        """The pixels of a still thing vouch for it."""
        if track.is_still and track.state == "held":
            track.rate_miss()
        elif track.state == "placed" and track.is_still is False and track.is_only_shifted:
            track.move_to(track.carried(), self._prepared, self._foreground)
        elif not track.is_still and track.lost_at is None:
            track.lost_at = track.changed_at = self._prepared.time

    def finish(self, busy_seconds: float) -> None:
        """At the end of a frame, in which something has moved for that long."""
        time = self._prepared.time
        for track in list(self.tracks):
            if track.is_still:
                track.lost_at = None
                track.busy_for += busy_seconds
                track.rests |= time - track.moved_at >= TRACKING.rest_seconds
            is_hidden = track.is_still is None
            patience = TRACKING.hidden_seconds if is_hidden else TRACKING.gone_seconds
            if track.lost_at is not None and time - track.lost_at >= patience:
                self._end(track)
        self._drop_doubles()

    def _present(self) -> list[TrackedThing]:
        """The tracks whose outlines hold for this frame."""
        time = self._prepared.time
        return [each for each in self.tracks if each.is_still or each.measured_at == time]

    def _drop_doubles(self) -> None:
        """Two tracks come to one thing if it is first seen in parts, or if one jumps to a twin."""
        time = self._prepared.time
        placed = [each for each in self._present() if each.state == "placed"]
        for older, newer in combinations(sorted(placed, key=lambda each: each.moved_at), 2):
            is_near = math.dist(*((e.box.x, e.box.y) for e in (older, newer))) < older.box.side / 4
            is_double = is_near and older.box.overlap(newer.box) > WINDOWS.same_area
            if is_double and newer in self.tracks and _are_one(newer.measured, older):
                self.tracks.remove(newer)
        present = self._present()
        present.sort(key=lambda each: (each.state != "found", each.views > 0, each.score))
        for lesser, better in combinations(present, 2):
            is_news = time in (lesser.measured_at, better.measured_at) and lesser in self.tracks
            is_double = is_news and lesser.measured.covered(better.measured) > WINDOWS.same_area
            if is_double and lesser.state == "found":
                self.tracks.remove(lesser)

    def _pairs(self, scan: Scan) -> dict[TrackedThing, Measurement]:
        """The best pair first, and then the best of the rest. The held track counts double."""
        self._note_people(scan)
        is_room = {each: self._novelty(each) < -TRACKING.novelty for each in scan.things}
        merits = {
            (track, thing): near * thing.score**0.5 * (1 + (track.state == "held"))
            for track in self.tracks
            for thing in scan.things
            if thing.score >= TRACKING.least_score
            and (near := _nearness(track, thing, is_room[thing])) >= TRACKING.least_affinity
            and not (track.state == "held" and self._objection(thing.box))
        }
        pairs: dict[TrackedThing, Measurement] = {}
        for track, thing in sorted(merits, key=merits.__getitem__, reverse=True):
            if track not in pairs and thing not in pairs.values():
                pairs[track] = thing
        return pairs

    def _novelty(self, thing: Measurement) -> float:
        """From -1 if all of it is the learned room, to 1 if none of it is."""
        place = thing.window.scaled(self._prepared.scale)
        return float(sample(self._foreground, place, size_of(thing.mask))[thing.mask].mean())

    def _note_people(self, scan: Scan) -> None:
        prepared = self._prepared
        frame = prepared.frame.relative_to(scan.window, scan.people.shape)
        seen = dilated(sample(scan.people, frame, size_of(prepared.grey)) > 127, 1)
        inside = scan.window.scaled(prepared.scale).slices
        self.people[inside] = seen[inside]
        for track in self.tracks:
            if track.measured_at < prepared.time:
                track.check_stillness(prepared, self.people)
        self._wake()


def _are_one(thing: Measurement, track: TrackedThing) -> bool:
    return thing.covered(track.measured) > WINDOWS.same_area


def _worth(track: TrackedThing) -> tuple[bool, bool, bool, float]:
    may_be_shown = not track.rests and track.evidence >= HOLDING.candidate_evidence
    return track.state == "held", may_be_shown, track.state == "placed", track.score


def _nearness(track: TrackedThing, thing: Measurement, is_room: bool) -> float:
    """What is still has not jumped, so it takes only what is at its very place."""
    resemblance = track.measured.likeness(thing)
    if resemblance < TRACKING.least_resemblance:
        return 0
    if track.is_still or (track.rests and track.is_still is None):
        overlap = track.measured.box.overlap(thing.box)
        return 2 * overlap if overlap > TRACKING.same_place else 0
    if is_room and track.state != "found" and resemblance < TRACKING.room_resemblance:
        return 0
    return resemblance * affinity(track.box, thing.box)


def _share_in(box: Region, window: Region) -> float:
    inside = box.intersection(window)
    return inside.width * inside.height / (box.width * box.height)
