"""The loop's part for frames that follow each other: changed? - detect - track."""

import math

from showtell_capture import hints
from showtell_capture.attention.depth_range import objection_to, within_range
from showtell_capture.attention.gate import Expected, Gate
from showtell_capture.attention.motion import Motion
from showtell_capture.attention.room import Room
from showtell_capture.attention.rulers import Rulers
from showtell_capture.attention.searches import Searches
from showtell_capture.attention.windows import Steps, Windows
from showtell_capture.gaze.control import Gaze
from showtell_capture.gaze.pan_tilt import PanTiltHead
from showtell_capture.parameters import FILE_PACE, GATE, HOLDING, TRACKING, WINDOWS, Pace
from showtell_capture.preprocessor import PreparedFrame
from showtell_capture.tracking.holding import Holding
from showtell_capture.tracking.track import TrackedThing
from showtell_capture.tracking.tracker import Tracker
from showtell_capture.tracking.unheld import Unheld
from showtell_common.config.stations import StationSettings
from showtell_common.imaging.coverage import packed
from showtell_common.imaging.masks import dilated
from showtell_common.imaging.regions import Region
from showtell_proto.sight import CountState, Coverage, Feedback, Roi, Ruler

LONGEST_STEP = 0.5
"""Seconds. A camera that stalls has not shown that the room stood still."""


class Film:
    """It lasts as long as the frames keep their size."""

    def __init__(
        self,
        station: StationSettings,
        head: PanTiltHead | None,
        first: PreparedFrame,
        of_pictures: bool,
        pace: Pace,
    ) -> None:
        """Picture files may lie far apart in time, and only their held thing is described."""
        self._station, self._of_pictures, self._pace = station, of_pictures, pace
        x, y, across, down = station.zone or (0, 0, 1, 1)
        width, height = first.frame.width, first.frame.height
        self._field = Region.of((x * width, y * height, across * width, down * height))
        self._prepared = first
        self._room, self._gate = Room(first.grey.shape), Gate(self._field)
        self._holding = Holding(self._field, station.zone is not None)
        self._searches, self._busy_at = Searches(first.time), first.time
        self._unheld = Unheld(self._field, pace, self._objection)
        self.motion = Motion(first.grey.shape)
        self.gaze = Gaze(self._field.scaled(first.scale), None if station.zone else head)
        self.tracker = Tracker(first, self._field, self._objection)
        self.windows = Windows(first, self._field, None)
        self.hint: str | None = None
        self._is_contested = False
        """At the last scan, another thing in a hand seemed to be shown too."""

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
        held, time = self.held, prepared.time
        if window := self._gate.window(prepared, *self._scan_pauses()):
            yield from self._scan(window)
            if feedback.counting:
                self._searches.note_change(time)
        is_due = held and self._needs_look(held, feedback)
        may_scan = not window and (self._pace.alert or not held or held.lost_at is None)
        if held and is_due and not (yield from self._follow(held)) and may_scan:
            yield from self._scan(window := self._field)
            if held.measured_at == time:
                yield from self._follow(held)
        if window:
            yield from self._choose()
        viewed, now = [], self.held
        if now and (now is not held or self._needs_view(now, feedback)):
            if now.lost_at is None:  # or a view that cannot be had is tried in every frame
                now.viewed_at = time
            viewed += [now] if self._gives_view(now) else []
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

    def _needs_view(self, held: TrackedThing, feedback: Feedback) -> bool:
        """A lesson gets as many sides of a quick turn at a station as it does from a file."""
        pace = FILE_PACE if feedback.learning else self._pace
        return self._of_pictures or held.needs_view(self._prepared.time, pace, feedback.steady)

    def _needs_look(self, held: TrackedThing, feedback: Feedback) -> bool:
        """A robot takes its aim from a showing's first boxes."""
        is_robot = self.gaze.has_head or self._prepared.depth is not None
        is_due = self._needs_view(held, feedback) or held.is_stale(self._prepared.time)
        return is_due or (is_robot and not feedback.steady)

    def _scan_pauses(self) -> tuple[float, Expected | None]:
        """The least pause between two scans, and where things may change without any news."""
        if self._of_pictures:
            return -math.inf, None
        if (held := self.held) is None or held.lost_at is not None or self._is_contested:
            return GATE.scan_seconds, None
        people = self.tracker.people
        around = held.box.grown(WINDOWS.close_margin).scaled(self._prepared.scale)
        where = dilated(people, 6) | around.mask(people.shape)
        if held.is_touched or (held.has_moved and not held.is_still):
            return self._pace.scan, Expected(where, self._pace.expected_scan)
        return GATE.scan_seconds, Expected(where, GATE.holding_scan_seconds)

    def _scan(self, window: Region) -> Steps[None]:
        self.tracker.take_scan((yield from self.windows.scan(window, WINDOWS.scan_patches)))
        self._gate.note_scan(self._prepared)

    def _follow(self, track: TrackedThing) -> Steps[bool]:
        """Gives it a close look in this frame. False if it is not there."""
        track.looked_at = self._prepared.time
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
        candidates = holding.candidates(self.tracker.tracks, prepared.time)[:2]
        self.hint = None
        self._is_contested = any(e.measured.is_in_hand and holding.is_shown(e) for e in candidates)
        for track in candidates:
            if held and holding.prominence(track) * HOLDING.switch_ratio < holding.prominence(held):
                return
            yield from self._follow(track)
            if not holding.is_shown(track):
                continue
            to_beat = HOLDING.switch_ratio * holding.prominence(held) if held else 0
            if objection := self._objection(track.box):
                self.hint = None if held else objection
            elif holding.prominence(track) < to_beat:
                self.hint = hints.TWO_OBJECTS
            else:
                if held:
                    holding.release(held)
                track.state, track.changed_at, self.hint = "held", math.inf, None
                self._is_contested = False
                return

    def _gives_view(self, held: TrackedThing) -> bool:
        """Not while it slides into or out of the field, since a view would show only a part."""
        time = self._prepared.time
        if held.measured_at < time:
            return False
        is_cut = held.measured.reaches(self._field)[1].any()
        held.cut_at = min(held.cut_at, time) if is_cut else math.inf
        is_sliding = held.has_moved and not (held.is_touched or self._of_pictures)
        return not (is_cut and is_sliding and time - held.cut_at < TRACKING.crossing_seconds)

    def _objection(self, box: Region) -> str | None:
        return objection_to(box, self._prepared, self._station)

    def _finish(self, elapsed: float) -> None:
        prepared, tracker = self._prepared, self.tracker
        is_busy = self.motion.changed.mean() > TRACKING.busy_share
        self._busy_at = prepared.time if is_busy else self._busy_at
        tracker.finish(elapsed * is_busy)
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
        time, searches, unheld = self._prepared.time, self._searches, self._unheld
        is_urgent = feedback.counting and (feedback.steady or not self.held)
        if searches.is_due(time, self.is_idle, is_urgent):
            searches.begin(time)
            self.tracker.take_search((yield from self.windows.search()))
        elif (begun := searches.begun_at) is not None and not any(
            each.viewed_at < begun and unheld.awaits_view(each) for each in self.tracker.tracks
        ):
            searches.finish()
        viewed, calm_for = [], time - self._busy_at if searches.begun_at is None else math.inf
        for track in unheld.due(self.tracker.tracks, time, feedback.lacking, calm_for):
            track.viewed_at = time
            is_there = (yield from self._follow(track)) or track.is_still
            if is_there and unheld.is_worth_a_view(track):
                viewed.append(track)
        return viewed
