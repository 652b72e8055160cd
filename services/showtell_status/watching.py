"""Watches uploaded files: the files service runs the loop, and the workers see its ROIs."""

import time
from collections.abc import Iterable, Iterator

from showtell_common.bus.node import Node
from showtell_common.bus.remote import Remote
from showtell_common.config.stations import StationSettings
from showtell_common.errors import ShowtellError
from showtell_common.footage.stepping import Step
from showtell_common.footage.watcher import FileWatcher, Seen
from showtell_common.imaging.regions import MAP_SIDE
from showtell_common.imaging.resampling import fitted, resized, size_of
from showtell_common.media.frame import Frame
from showtell_proto.base import Image
from showtell_proto.media import CalibrationFile, Look, Looked, Mode, Tracked
from showtell_proto.outcomes import Refusal
from showtell_proto.requests import new_id
from showtell_proto.sight import Feedback, Instances
from showtell_status.service import StatusService

LOOK_PATIENCE = 20.0
MOST_AT_ONCE = 16
"""Photos of one upload that are with the workers. More would overfill the hub's line of jobs."""


class RemoteLoop:
    """Encrypting whole frames would cost more than seeing them, so only stereo sends them."""

    picture: Image

    def __init__(self, node: Node, calibration: CalibrationFile | None, mode: Mode) -> None:
        self._node = node
        self._look = Look(sender=node.instance, run=new_id(), mode=mode, calibration=calibration)
        self._frame: dict[str, object] = {}

    def look(self, frame: Frame, feedback: Feedback | None = None) -> Step:
        self.picture, size = frame.image, size_of(frame.image)
        self._frame = {"image": frame.image, "time": frame.time, "box": frame.box}
        self._frame["steady"] = feedback is not None and feedback.steady
        if not self._look.calibration:
            small = frame.thumbnail
            small = resized(frame.image, fitted(size, MAP_SIDE)) if small is None else small
            self._frame |= {"image": small, "frame_size": size}
        return self._ask(self._frame)

    def take(self, found: list[Instances]) -> Step:
        return self._ask({"instances": found})

    def end(self) -> None:
        """Frees the run's memory in the files service."""
        self._node.send(Look(sender=self._look.sender, run=self._look.run, end=True))

    def _ask(self, fields: dict[str, object]) -> Step:
        look = self._look.model_copy(update=fields | {"id": new_id()})
        outcome = self._node.request(look, Looked, LOOK_PATIENCE).result().outcome
        if isinstance(outcome, Refusal):
            raise ShowtellError(outcome.sentence, outcome.reason)
        if isinstance(outcome, Tracked) and outcome.view.header.photo:
            self.end()
        return self._ask(self._frame) if outcome is None else outcome


class UploadWatcher(FileWatcher):
    def __init__(
        self,
        service: StatusService,
        station: StationSettings,
        calibration: CalibrationFile | None,
        workers: Remote,
    ) -> None:
        self._service, self._calibration = service, calibration
        self.station, self.workers = station, workers
        self._film: RemoteLoop | None = None
        reports = service.registry.services(time.monotonic())
        count = sum(each.service == "vision" and each.state != "gone" for each in reports)
        self.at_once = min(count + 1, MOST_AT_ONCE)  # so that none waits for its next photo

    def loop(self, mode: Mode) -> RemoteLoop:
        loop = RemoteLoop(self._service, self._calibration, mode)
        if mode in ("film", "pictures"):
            self._film = loop
        return loop

    def seen(
        self, frames: Iterable[Frame], showing: str, teaching: bool = False, thorough: bool = False
    ) -> Iterator[Seen]:
        try:
            yield from super().seen(frames, showing, teaching, thorough)
        finally:
            if self._film:
                self._film.end()
