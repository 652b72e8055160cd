"""The files service: the loop for uploads, which need no station. Takes `look`; sends `looked`."""

from dataclasses import dataclass

import numpy as np

from showtell_capture.loop import Loop
from showtell_capture.stereo.calibration import Calibration
from showtell_common.bus.node import Node
from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.files import scratch_folder
from showtell_common.footage.stepping import Step, with_pictures
from showtell_common.media.frame import Frame
from showtell_common.media.size import kept_size
from showtell_proto.base import Image, Message
from showtell_proto.media import CalibrationFile, Look, Looked
from showtell_proto.outcomes import Refusal
from showtell_proto.sight import Feedback

MAX_RUNS = 128
"""Each photo that is with the workers has a run of its own."""
KEPT_SECONDS = 60.0
"""A run that has been silent for longer is forgotten, as its `end` may have been lost."""


@dataclass
class _Run:
    loop: Loop | None
    heard_at: float
    reply: Looked | None = None


class FilesService(Node):
    def __init__(self, settings: Settings) -> None:
        super().__init__("files", settings, [Look])
        self._station = settings.station_for_files
        self._runs: dict[str, _Run] = {}

    def handle(self, message: Message, now: float) -> None:
        if not isinstance(message, Look):
            return
        if message.end:
            self._runs.pop(message.run, None)
            return
        try:
            self.send(self._reply(message, now))
        except ShowtellError as error:
            del self._runs[message.run]
            refusal = Refusal(reason=error.reason, sentence=str(error))
            self.send(Looked(id=message.id, to=message.sender, outcome=refusal))

    def tick(self, now: float) -> None:
        newest = sorted(self._runs.items(), key=lambda each: each[1].heard_at)[-MAX_RUNS:]
        self._runs = {name: run for name, run in newest if now - run.heard_at < KEPT_SECONDS}

    def _reply(self, look: Look, now: float) -> Looked:
        run = self._runs.setdefault(look.run, _Run(None, now))
        run.heard_at = now
        if run.reply is None or run.reply.id != look.id:
            with self.working():
                run.reply = Looked(id=look.id, to=look.sender, outcome=self._step(run, look))
        return run.reply

    def _step(self, run: _Run, look: Look) -> Step | None:
        if look.image is not None:
            if run.loop is None:
                calibration = _loaded(look.calibration) if look.calibration else None
                run.loop = Loop(self._station, look.run, calibration, mode=look.mode, is_file=True)
            feedback = Feedback(station=self._station.name, steady=look.steady)
            step = run.loop.look(_frame_of(look, look.image), feedback)
        elif run.loop and run.reply and isinstance(run.reply.outcome, list):
            step = run.loop.take(look.instances)
        else:
            return None
        return with_pictures(step, run.loop.picture) if look.calibration else step


def _frame_of(look: Look, image: Image) -> Frame:
    if look.frame_size is None:
        return Frame(image, look.time, box=look.box)
    width, height = kept_size(*look.frame_size, "The frame")
    blank = np.zeros((height, width, 3), np.uint8)  # untouched pages cost nothing
    return Frame(blank, look.time, box=look.box, thumbnail=image)


def _loaded(file: CalibrationFile) -> Calibration:
    with scratch_folder() as folder:
        path = folder / "calibration"
        path.write_text(file.text, encoding="utf-8")
        try:
            return Calibration.load(path)
        except ShowtellError as error:
            raise ShowtellError(str(error).replace(str(path), file.name), error.reason) from error
