"""A video, a picture or a folder, played at its own rate."""

import logging
import math
import time
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from showtell_capture.cameras.address import lacks_scheme, scheme_of, shown
from showtell_capture.cameras.camera import Backend
from showtell_common.config.stations import StationSettings
from showtell_common.errors import ShowtellError
from showtell_common.media.folders import showings_of
from showtell_common.media.frame import Frame
from showtell_common.media.showings import PICTURES_PER_SECOND, read_showing

log = logging.getLogger(__name__)
LONGEST_PAUSE = 1.0
"""A longer pause between two frames is cut short, or it would be taken for a hang."""


class Recording:
    def __init__(self, path: Path, loop: bool) -> None:
        self._reported: set[str] = set()
        self._frames = self._play(path, loop)

    def read(self) -> Frame | None:
        return next(self._frames, None)

    def close(self) -> None:
        self._frames.close()

    def _play(self, path: Path, loop: bool) -> Generator[Frame]:
        due = clock = previous = 0.0
        step = 1 / PICTURES_PER_SECOND
        while True:
            for frame in self._frames_of(path):
                if frame.time > previous:  # Else a new showing begins, one last step later.
                    step = min(frame.time - previous, LONGEST_PAUSE)
                previous = frame.time
                clock += step
                due = max(due + step, time.monotonic())  # Running late never speeds it up.
                time.sleep(max(0.0, due - time.monotonic()))
                yield Frame(frame.image, clock, scale=frame.scale, own_size=frame.own_size)
            if not loop:
                return

    def _frames_of(self, path: Path) -> Generator[Frame]:
        """All that lies under `path`. Raises only if none of it can be read."""
        failures = []
        showings = showings_of(path)
        for showing in showings:
            try:
                yield from read_showing(showing, self._report, max_seconds=math.inf)
            except ShowtellError as error:
                failures.append(error)
        if len(failures) == len(showings):
            raise failures[0]
        for failure in failures:
            self._report(failure)

    def _report(self, error: ShowtellError) -> None:
        if str(error) not in self._reported:
            self._reported.add(str(error))
            log.warning("%s", error)


def _open(station: StationSettings) -> Recording:
    source = station.camera
    if scheme_of(source):
        raise ShowtellError(
            f"The address {shown(source)} is not of the form rtsp://HOST or http://HOST."
        )
    if lacks_scheme(source) or "://" in source:
        raise ShowtellError(
            "The camera's source is no file, and an address must begin with rtsp:// or http://."
        )
    return Recording(Path(source).expanduser(), station.loop)


def _check(station: StationSettings) -> None:
    with closing(_open(station)) as recording:
        recording.read()


BACKEND = Backend(
    takes=lambda station: True,
    open=lambda station, _: _open(station),
    check=_check,
    is_fallback=True,
)
