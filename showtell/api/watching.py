"""A camera, a recording or a program's own frames, as a station that only the program sees."""

import math
import os
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Sized
from contextlib import closing
from dataclasses import replace
from typing import Any, cast

from showtell.api.failures import as_path, explained
from showtell.api.frames import CameraFrame, frame_of
from showtell.api.inputs import is_sequence
from showtell.api.results import LivePercept, Picture
from showtell.runtime.session import Session
from showtell_capture.cameras import check_station
from showtell_capture.cameras.address import is_on_disk
from showtell_capture.cameras.device import is_device
from showtell_capture.cameras.feed import Feed
from showtell_capture.cameras.turning import turned
from showtell_capture.loop import Loop
from showtell_capture.stereo.calibration import Calibration
from showtell_common.config.settings import Settings
from showtell_common.config.stations import StationSettings
from showtell_common.errors import ShowtellError
from showtell_common.footage.stepping import view_of
from showtell_common.imaging.resampling import Size, size_of
from showtell_common.media.frame import Frame
from showtell_common.media.showings import PICTURES_PER_SECOND, read_showing
from showtell_proto.base import Box, Image
from showtell_proto.commands import Perceive
from showtell_proto.percepts import ObjectInView, Percept
from showtell_proto.requests import new_id
from showtell_proto.sight import Feedback

Percepts = Generator[LivePercept]
CAMERA_PATIENCE = 30.0
"""Seconds for which a camera may be silent. Some take that long to open."""
OFFLINE_PERIOD = 1.0
"""Seconds between two `offline` percepts of a camera that has failed."""


class Watch:
    """`session` is called for each frame, so that it can refuse once it is closed."""

    def __init__(
        self, session: Callable[[], Session], settings: Settings, equipment: dict[str, Any]
    ) -> None:
        defaults = settings.station_for_files.model_dump() | {"name": f"python-{new_id()[-8:]}"}
        self._station = StationSettings.model_validate(defaults | equipment)
        self._rate: float | None = self._station.rate if "rate" in equipment else None
        self._session = session
        self._feedback: Feedback | None = None
        file = self._station.calibration
        self._calibration = Calibration.load(file) if file else None

    def of(self, source: object) -> Percepts:
        if isinstance(source, CameraFrame):
            raise ShowtellError("Give a list or a generator of frames, and not one frame.")
        if is_sequence(source):
            return self._of_frames(self._timed(cast(Iterable[object], source)))
        if not isinstance(source, int | str | os.PathLike):
            raise ShowtellError(
                "Give a camera's number or address, a video, a folder or an iterable of frames. "
                "For one picture, use recognize."
            )
        camera = str(source)
        if is_on_disk(camera) and not is_device(camera):
            return self._of_frames(read_showing(as_path(camera).expanduser(), _warn, math.inf))
        self._station = self._station.model_copy(update={"camera": camera})
        check_station(self._station)
        return self._of_camera()

    def _timed(self, pictures: Iterable[object]) -> Generator[Frame]:
        """A list was filmed earlier, so the clock says nothing about it. An iterator is live."""
        rate = self._rate or (PICTURES_PER_SECOND if isinstance(pictures, Sized) else None)
        first, began, before = time.monotonic(), None, -math.inf
        for count, picture in enumerate(pictures):
            seconds = count / rate if rate else time.monotonic() - first
            frame = frame_of(picture, name := f"Frame {count + 1}", seconds)
            if frame.time < before:
                raise ShowtellError(f"{name} has an earlier time than the frame before it.")
            began, before = began or time.time() - frame.time, frame.time
            yield replace(frame, captured=began + frame.time)

    def _of_frames(self, frames: Generator[Frame]) -> Percepts:
        station = self._station
        loop = Loop(station, new_id(), self._calibration)
        with closing(frames):
            for frame in frames:
                yield self._percept(loop, turned(frame, station.rotate, station.mirror))

    def _of_camera(self) -> Percepts:
        """A camera that never gave a frame is an error. One that fails later is waited for."""
        station, loop, opening = self._station, None, None
        with closing(Feed(station, patience=CAMERA_PATIENCE)) as feed:
            while not feed.has_ended:
                if frame := feed.take(OFFLINE_PERIOD):
                    due = time.monotonic() + 1 / station.rate
                    if loop is None or feed.opening != opening:
                        calibration, opening = self._calibration or feed.calibration, feed.opening
                        loop = Loop(station, new_id(), calibration, feed.head)
                    yield self._percept(loop, frame)
                    time.sleep(max(due - time.monotonic(), 0))
                elif (problem := feed.problem) and loop is None:
                    raise ShowtellError(problem, "unavailable")
                elif problem:
                    yield LivePercept(station=station.name, state="offline", hint=problem)

    def _percept(self, loop: Loop, frame: Frame) -> LivePercept:
        session = self._session()
        with explained():
            view = view_of(frame, loop, session, self._feedback)
            answer = session.ask(Perceive(view=view))
        percept, self._feedback = answer.percept, answer.feedback
        # A copy, since the caller may paint on it.
        picture = Picture(loop.picture.copy())
        if frame.scale != 1:
            picture.size = _own_size(frame, loop.picture)
            percept = _enlarged(percept, frame.scale, picture.size)
        return LivePercept(**percept.model_dump()).about(picture)


def _own_size(frame: Frame, picture: Image) -> Size:
    """`picture` is the frame, which may have been turned, or one eye of it."""
    width, height = size_of(frame.image)
    own_width, own_height = sorted(frame.own_size or (width, height), reverse=width > height)
    across, down = size_of(picture)
    return round(own_width * across / width), round(own_height * down / height)


def _enlarged(percept: Percept, scale: float, size: Size) -> Percept:
    """In pixels of the user's own frame, which reading has shrunk."""

    def scaled(box: Box | None) -> tuple[int, ...] | None:
        return box and tuple(round(value * scale) for value in box)

    def place(seen: Percept | ObjectInView) -> dict[str, object]:
        outline = [(round(x * scale), round(y * scale)) for x, y in seen.outline]
        return {"box": scaled(seen.box), "outline": outline}

    whole = {
        "objects": [each.model_copy(update=place(each)) for each in percept.objects],
        "hidden": [each.model_copy(update={"box": scaled(each.box)}) for each in percept.hidden],
        "frame_size": size,
    }
    return percept.model_copy(update=place(percept) | whole)


def _warn(damage: ShowtellError) -> None:
    warnings.warn(str(damage), stacklevel=1)
