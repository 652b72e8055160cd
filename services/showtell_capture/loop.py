"""Capture's loop, for cameras, videos and photos alike. It knows no socket, and no clock."""

import numpy as np

from showtell_capture import hints
from showtell_capture.attention.depth_range import objection_to, within_range
from showtell_capture.attention.measurement import Measurement
from showtell_capture.attention.photos import subject_of
from showtell_capture.attention.rulers import Rulers
from showtell_capture.attention.windows import Steps, Windows
from showtell_capture.film import Film
from showtell_capture.gaze.pan_tilt import PanTiltHead
from showtell_capture.parameters import FILE_PACE, HOLDING, LIVE_PACE
from showtell_capture.preprocessor import PreparedFrame, Preprocessor
from showtell_capture.stereo.calibration import Calibration
from showtell_common.config.stations import StationSettings
from showtell_common.errors import ShowtellError
from showtell_common.footage.stepping import Step
from showtell_common.imaging.regions import Region
from showtell_common.media.frame import Frame
from showtell_proto.base import Image
from showtell_proto.media import Mode, Tracked
from showtell_proto.sight import Coverage, Feedback, FrameHeader, Instances, Track, TrackState, View

MOST_THINGS = 200
"""In a picture that is searched."""


class Loop:
    """`look` begins a frame, and `take` goes on with it for as long as they give ROIs to detect."""

    def __init__(
        self,
        station: StationSettings,
        run: str,
        calibration: Calibration | None = None,
        head: PanTiltHead | None = None,
        mode: Mode = "film",
        is_file: bool = False,
    ) -> None:
        """Unless it `is_file`, the frames are from the station's own camera."""
        self._station, self._run, self._head, self._mode = station, run, head, mode
        self._camera = None if is_file else station.name
        self._preprocessor = Preprocessor(calibration, station.near)
        self._steps: Steps[Tracked] | None = None
        self._seq = -1
        self.film: Film | None = None
        self.prepared: PreparedFrame | None = None

    @property
    def picture(self) -> Image:
        """The present frame, or its rectified left eye. All boxes refer to it."""
        assert self.prepared is not None
        return self.prepared.picture

    @property
    def is_idle(self) -> bool:
        is_blinded = self.prepared is not None and self.prepared.blinded is not None
        return is_blinded or (self.film is not None and self.film.is_idle)

    def look(self, frame: Frame, feedback: Feedback | None = None, seq: int | None = None) -> Step:
        """Raises ShowtellError for a frame that cannot go with the calibration, or with its box."""
        before, prepared = self.prepared, self._preprocessor.prepare(frame)
        self.prepared, self._seq = prepared, self._seq + 1 if seq is None else seq
        header = FrameHeader(
            station=self._station.name,
            run=self._run,
            seq=self._seq,
            frame_size=prepared.frame.box[2:],
            time=frame.captured or frame.time,
            photo=self._mode not in ("film", "pictures"),
        )
        box = Region.of(frame.box).intersection(prepared.frame) if frame.box else None
        if box and min(box.width, box.height) < 1:
            raise ShowtellError(f"The box {frame.box} lies outside the picture.")
        if header.photo:
            self._steps = self._photo(header, prepared, box)
        else:
            if self.film is None or before is None or before.frame != prepared.frame:
                pace = LIVE_PACE if self._camera else FILE_PACE
                self.film = Film(
                    self._station, self._head, prepared, self._mode == "pictures", pace
                )
            feedback = feedback or Feedback(station=header.station)
            self._steps = self._frame(header, prepared, self.film, feedback, box)
        return self._resume(None)

    def take(self, found: list[Instances]) -> Step:
        """The detector's answer to each ROI of the last step."""
        return self._resume(found)

    def _resume(self, found: list[Instances] | None) -> Step:
        assert self._steps is not None
        try:
            return next(self._steps) if found is None else self._steps.send(found)
        except StopIteration as finished:
            tracked: Tracked = finished.value
            return tracked

    def _frame(
        self,
        header: FrameHeader,
        prepared: PreparedFrame,
        film: Film,
        feedback: Feedback,
        drawn: Region | None,
    ) -> Steps[Tracked]:
        if prepared.blinded:
            film.interrupt(prepared.time)
            blind = Coverage(state="blind")
            return Tracked(view=View(header=header, hint=prepared.blinded, coverage=blind))
        rois = yield from film.look(prepared, feedback, drawn)
        tracks = [
            _track(each.id, each.state, each.box, each.score, prepared, each.is_hidden)
            for each in film.tracker.tracks
            if each.views and (each.lost_at is None or each.lies)
        ]
        hint = film.hint or (None if film.held else hints.light_hint(prepared.smooth))
        listed = {each: roi for each, roi in rois.items() if each in film.tracker.tracks}
        view = View(header=header, tracks=tracks, hint=hint, coverage=film.coverage())
        return Tracked(
            view=view,
            rois=list(listed.values()),
            tracks=[each.id for each in listed],
            rulers=[film.ruler(each, roi, self._camera) for each, roi in listed.items()],
        )

    def _photo(
        self, header: FrameHeader, prepared: PreparedFrame, box: Region | None
    ) -> Steps[Tracked]:
        unknown = 0 * prepared.smooth[..., 0]
        windows = Windows(prepared, prepared.frame, within_range(unknown, prepared, self._station))
        things: list[tuple[Measurement, float]] = []
        hint = None
        if min(header.frame_size) < HOLDING.least_side:
            hint = hints.TOO_SMALL
        elif self._mode == "search":
            things = yield from _everything(windows)
        elif box:
            things = [((yield from windows.in_box(box)), 1)]
        elif not (hint := prepared.blinded):
            thing, hint = yield from subject_of(windows, self._mode == "lesson photo")
            if thing is None:
                hint = hints.light_hint(prepared.smooth) or hint
            elif objection := objection_to(thing.box, prepared, self._station):
                hint = objection
            else:
                things = [(thing, thing.score)]
        state: TrackState = "found" if self._mode == "search" else "held"
        tracks = [
            _track(number, state, thing.box, score, prepared)
            for number, (thing, score) in enumerate(things)
        ]
        rois = {thing: windows.portrait(thing) for thing, _ in things}
        hidden = np.zeros(unknown.shape, bool)
        for thing in rois:
            hidden[thing.box.scaled(prepared.scale).slices] = True
        rulers = Rulers(prepared, prepared.frame, hidden, None)
        return Tracked(
            view=View(header=header, tracks=tracks, hint=hint),
            rois=list(rois.values()),
            tracks=[each.id for each in tracks],
            rulers=[rulers.for_thing(each, roi, each.is_alone) for each, roi in rois.items()],
        )


def _everything(windows: Windows) -> Steps[list[tuple[Measurement, float]]]:
    """Each with the score that it had in its surroundings."""
    found = yield from windows.search()
    if len(found) > MOST_THINGS:
        raise ShowtellError(f"It holds more than {MOST_THINGS} things. Search it part by part.")
    closer = yield from windows.closer(found)
    return [(again, first.score) for first, again in zip(found, closer, strict=True) if again]


def _track(
    number: int,
    state: TrackState,
    box: Region,
    score: float,
    prepared: PreparedFrame,
    is_hidden: bool = False,
) -> Track:
    position = prepared.position(box)
    return Track(
        id=number, state=state, box=box.box, score=score, position=position, is_hidden=is_hidden
    )
