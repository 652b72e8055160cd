"""Files through capture's loop in this process, and through whichever vision is given."""

from dataclasses import dataclass
from pathlib import Path

from showtell.runtime.session import Local
from showtell_capture.loop import Loop
from showtell_capture.stereo.calibration import Calibration
from showtell_common.bus.remote import Remote
from showtell_common.config.settings import Settings
from showtell_common.config.stations import StationSettings
from showtell_common.footage.stepping import Workers
from showtell_common.footage.watcher import FileWatcher
from showtell_proto.media import Mode

VIEWS_AT_ONCE = 8


@dataclass(frozen=True)
class Watcher(FileWatcher):
    station: StationSettings
    calibration: Calibration | None
    workers: Workers
    at_once: int = 1

    @classmethod
    def of(cls, settings: Settings, calibration: Path | None, workers: Workers) -> "Watcher":
        """It keeps a session's cores busy, or all workers of a running system."""
        loaded = Calibration.load(calibration) if calibration else None
        at_once = workers.at_once if isinstance(workers, Local) else 1
        at_once = VIEWS_AT_ONCE if isinstance(workers, Remote) else at_once
        return cls(settings.station_for_files, loaded, workers, at_once)

    def loop(self, mode: Mode) -> Loop:
        return Loop(self.station, "file", self.calibration, mode=mode, is_file=True)
