"""The loop's part for frames that follow each other: changed? - detect - track."""

import math

from showtell_capture import hints
from showtell_capture.attention.depth_range import objection_to, within_range
from showtell_capture.attention.gate import Gate
from showtell_capture.attention.motion import Motion
from showtell_capture.attention.room import Room
from showtell_capture.attention.rulers import Rulers
from showtell_capture.attention.searches import Searches
from showtell_capture.attention.windows import Steps, Windows
from showtell_capture.gaze.control import Gaze
from showtell_capture.gaze.pan_tilt import PanTiltHead
from showtell_capture.parameters import GATE, HOLDING, TRACKING, WINDOWS
from showtell_capture.preprocessor import PreparedFrame
from showtell_capture.tracking.holding import Holding
from showtell_capture.tracking.track import TrackedThing
from showtell_capture.tracking.tracker import Tracker
from showtell_common.config.stations import StationSettings
from showtell_common.imaging.coverage import packed
from showtell_common.imaging.masks import dilated
from showtell_common.imaging.regions import Map, Region
from showtell_proto.sight import CountState, Coverage, Feedback, Roi, Ruler

LONGEST_STEP = 0.5
"""Seconds. A camera that stalls has not shown that the room stood still."""
OTHERS_PER_FRAME = 2
"""So many things that nobody holds are described in one frame, so that a showing hardly waits."""


class Film:
    """It lasts as long as the frames keep their size."""

    def __init__(
        self,
        station: StationSettings,
        head: PanTiltHead | None,
        first: PreparedFrame,
        of_pictures: bool,
    ) -> None:
        """Picture files may lie far apart in time, and only their held thing is described."""
        self._station, self._of_pictures = station, of_pictures
        x, y, across, down = station.zone or (0, 0, 1, 1)
        width, height = first.frame.width, first.frame.height
        self._field = Region.of((x * width, y * height, across * width, down * height))
        self._prepared = first
        self._room, self._gate = Room(first.grey.shape), Gate(self._field)
        self._holding = Holding(self._field, station.zone is not None)
        self._searches = Searches(first.time)
        self.motion = Motion(first.grey.shape)
        self.gaze = Gaze(self._field.scaled(first.scale), None if station.zone else head)
        self.tracker = Tracker(first, self._field)
        self.windows = Windows(first, self._field, None)
        self.hint: str | None = None

    @property
    def held(self) -> TrackedThing | None:
        return next((each for each in self.tracker.tracks if each.state == "held"), None)

    @property
    def is_idle(self) -> bool:
        """Nothing is held, and nothing has changed for a while."""
        return not self.held and self._prepared.time - self._gate.changed_at > GATE.idle_seconds

    def look(
        self, prepared: PreparedFrame, feedback: Feedback, drawn: Region | None
    ) -> Steps[dict[TrackedThing, Roi]]:
        """Gives the tracks that are to be described."""
        elapsed = min(max(prepared.time - self._prepared.time, 0), LONGEST_STEP)
        self._prepared = prepared
        self._sense(elapsed)
        held = self.held
        is_due = held and (not feedback.steady or held.view_is_due(prepared.time))
        if window := self._gate.window(prepared, self._expected(), eager=self._of_pictures):
            yield from self._scan(window)
            if feedback.counting:
                self._searches.note_change(prepared.time)
        if held and is_due and not (yield from self._follow(held)) and not window:
            yield from self._scan(window := self._field)
            if held.measured_at == prepared.time:
                yield from self._follow(held)
        if window:
            yield from self._choose()
        viewed = [self.held] if self.held and (is_due or self.held is not held) else []
        viewed = [each for each in viewed if self._gives_view(each)]
        if not (self._of_pictures or feedback.steady):  # A steady showing has its own pauses.
            viewed = [each for each in viewed if not each.was_just_viewed(prepared.time)]
        if drawn and min((box := drawn.intersection(self._field)).width, box.height) >= 2:
            viewed.append(self.tracker.impose((yield from self.windows.in_box(box))))
        self._finish(elapsed)
        if not self._of_pictures:
            viewed += yield from self._look_at_others(feedback)
        for track in viewed:
            track.note_view(prepared.time)
        return {track: self.windows.portrait(track.measured) for track in viewed}

    def ruler(self, track: TrackedThing, portrait: Roi, camera: str | None) -> Ruler | None:
        """Gives the ruler for a track that is being described. `camera` is None for a file."""
        thing, is_zone = track.measured, self._station.zone is not None
        is_fixed = is_zone or (track.rests and bool(track.is_still) and not self._of_pictures)
        is_free = not (track.is_touched or thing.is_touched) and (is_fixed or thing.is_alone)
        hidden = self.tracker.people | self.tracker.occupied
        rulers = Rulers(self._prepared, self._field, hidden, camera)
        return rulers.for_thing(thing, portrait, is_free, is_fixed)

    def coverage(self) -> Coverage:
        state: CountState = "crowded" if self.tracker.is_crowded else "ready"
        if hints.light_hint(self._prepared.smooth):
            state = "blind"
        elif self._searches.is_first:
            state = "searching"
        lag = self._searches.lag(self._prepared.time)
        return Coverage(state=state, lag=lag, people=packed(self.tracker.people))

    def interrupt(self, time: float) -> None:
        """The camera is covered, so nothing that it saw before holds any longer."""
        self.tracker.interrupt()
        self._gate.reset()
        self._room.forget()
        self._searches.restart(time)
        self.hint = None

    def _sense(self, elapsed: float) -> None:
        prepared, motion = self._prepared, self.motion
        turn = self.gaze.turn(prepared.time)
        motion.update(prepared.smooth, elapsed, turn, self.gaze.focal)
        self.gaze.carry(motion.shift)
        camera_moves = turn is not None or motion.changed.mean() > GATE.moved_share
        if camera_moves:
            self._room.forget()
            self._searches.restart(prepared.time)
        foreground = self._room.foreground(prepared, self.tracker.people)
        self.windows = Windows(
            prepared, self._field, within_range(foreground, prepared, self._station)
        )
        self.tracker.advance(prepared, foreground, motion.shift if camera_moves else None)

    def _expected(self) -> Map | None:
        """Where things may change without any news."""
        if (held := self.held) is None or held.lost_at is not None:
            return None
        around = held.box.grown(WINDOWS.close_margin).scaled(self._prepared.scale)
        return dilated(self.tracker.people, 6) | around.mask(self.tracker.people.shape)

    def _scan(self, window: Region) -> Steps[None]:
        self.tracker.take_scan((yield from self.windows.scan(window, WINDOWS.scan_patches)))
        self._gate.note_scan(self._prepared)

    def _follow(self, track: TrackedThing) -> Steps[bool]:
        """Gives it a close look in this frame. False if it is not there."""
        measured = track.measured if track.measured_at == self._prepared.time else None
        if measured is None:
            (scan,) = yield from self.windows.close_looks({track.measured: track.box})
            if (measured := self.tracker.take_close_look(scan, track)) is None:
                self.tracker.miss(track)
                return False
            self.tracker.update(track, measured, is_wide=False)
        (again,) = yield from self.windows.closer([measured])
        if again is None:
            track.rate_miss()
        elif again is not measured:
            self.tracker.update(track, again, is_wide=False)
        return True

    def _choose(self) -> Steps[None]:
        """After a scan: whether another thing is the one that is shown."""
        holding, prepared, held = self._holding, self._prepared, self.held
        self.hint = None
        for track in holding.candidates(self.tracker.tracks, prepared.time)[:2]:
            if held and holding.prominence(track) * HOLDING.switch_ratio < holding.prominence(held):
                return
            yield from self._follow(track)
            if not holding.is_shown(track):
                continue
            to_beat = HOLDING.switch_ratio * holding.prominence(held) if held else 0
            if objection := self._objection(track):
                self.hint = None if held else objection
            elif holding.prominence(track) < to_beat:
                self.hint = hints.TWO_OBJECTS
            else:
                if held:
                    holding.release(held)
                track.state, track.changed_at, self.hint = "held", math.inf, None
                return

    def _gives_view(self, held: TrackedThing) -> bool:
        """Not while it slides into or out of the field, since a view would show only a part."""
        time = self._prepared.time
        if held.measured_at < time:
            return False
        if self._objection(held):
            self.tracker.tracks.remove(held)
            return False
        is_cut = held.measured.reaches(self._field)[1].any()
        held.cut_at = min(held.cut_at, time) if is_cut else math.inf
        is_sliding = held.has_moved and not (held.is_touched or self._of_pictures)
        return not (is_cut and is_sliding and time - held.cut_at < TRACKING.crossing_seconds)

    def _objection(self, track: TrackedThing) -> str | None:
        return objection_to(track.box, self._prepared, self._station)

    def _finish(self, elapsed: float) -> None:
        prepared, tracker = self._prepared, self.tracker
        tracker.finish(elapsed * (self.motion.changed.mean() > TRACKING.busy_share))
        for track in tracker.tracks:
            self._holding.settle(track, elapsed)
        self._room.learn(prepared, self.motion.changed, tracker.occupied, elapsed)
        if held := self.held:
            self.gaze.hold(held.box.scaled(prepared.scale), prepared.time, elapsed)
        elif self.gaze.has_head:
            depth = prepared.depth.small if prepared.depth else None
            self.gaze.wander(prepared.smooth, self.motion.map, depth, prepared.time, elapsed)

    def _look_at_others(self, feedback: Feedback) -> Steps[list[TrackedThing]]:
        self.hint = None if self.is_idle else self.hint
        time, searches = self._prepared.time, self._searches
        is_urgent = feedback.counting and (feedback.steady or not self.held)
        if searches.is_due(time, self.is_idle, is_urgent):
            searches.begin(time)
            self.tracker.take_search((yield from self.windows.search()))
        elif (begun := searches.begun_at) is not None and not any(
            each.viewed_at < begun and self._awaits_view(each) for each in self.tracker.tracks
        ):
            searches.finish()
        due = [each for each in self.tracker.tracks if self._needs_view(each, feedback)]
        viewed = []
        for track in sorted(due, key=lambda each: each.viewed_at)[:OTHERS_PER_FRAME]:
            track.viewed_at = time
            is_there = (yield from self._follow(track)) or track.is_still
            if is_there and self._is_worth_a_view(track):
                viewed.append(track)
        return viewed

    def _needs_view(self, track: TrackedThing, feedback: Feedback) -> bool:
        """A thing that nobody holds is described as it passes, and once it has come to rest."""
        time = self._prepared.time
        if track.state == "held" or time - track.viewed_at < GATE.scan_seconds:
            return False
        if track.id in feedback.lacking:
            return time - track.viewed_at >= TRACKING.view_seconds
        if track.is_touched or track.lost_at is not None or not self._is_worth_a_view(track):
            return False
        if track.rests:
            return bool(track.is_still) and not track.was_viewed_lying
        is_whole = not track.measured.reaches(self._field)[1].any()
        is_passing = track.born_at < track.moved_at == time
        return is_passing and is_whole and track.views < TRACKING.passing_views

    def _awaits_view(self, track: TrackedThing) -> bool:
        is_free = track.state != "held" and bool(track.is_still) and not track.is_touched
        return is_free and not track.was_viewed_lying and self._is_worth_a_view(track)

    def _is_worth_a_view(self, track: TrackedThing) -> bool:
        is_clear = track.score >= TRACKING.least_described_score and not self._objection(track)
        return is_clear or track.state == "placed" or track.views > 0
