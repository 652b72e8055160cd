"""Where a SET's clips come from: a folder, or the simulator."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from showtell.lab.evaluation.clips import Clips, Recorder
from showtell.lab.evaluation.scenes import Scenes, read_scenes
from showtell.lab.evaluation.sets import SCENE_LABELS, read_set
from showtell.lab.evaluation.simulated import SIMULATED_SETS, simulated_clips
from showtell.runtime.pipeline import Watcher
from showtell_capture.cameras import sim
from showtell_capture.stereo.calibration import Calibration
from showtell_common.config.settings import Settings
from showtell_common.media.showings import OnBroken
from showtell_vision.vision import Vision

OWN_CALIBRATION = "calibration.yml"


def check_sets(sets: Sequence[str]) -> None:
    """So that a slip in the last set's name shows before the first one is watched."""
    for name in sets:
        if name not in SIMULATED_SETS:
            read_set(Path(name))
            scenes_of(name)


def scenes_of(name: str) -> Scenes:
    labels = Path(name) / SCENE_LABELS
    return read_scenes(labels) if name not in SIMULATED_SETS and labels.is_file() else {}


class Source:
    def __init__(
        self,
        settings: Settings,
        on_broken: OnBroken,
        left_eye: bool = False,
        keep_pictures: bool = False,
        thorough: bool = False,
        every_frame: bool = False,
    ) -> None:
        self.vision = Vision(settings)
        self._settings, self._left_eye = settings, left_eye
        self.watcher = Watcher.of(settings, None, self.vision)
        self._recorder = Recorder(
            self.watcher, on_broken, left_eye, keep_pictures, thorough, every_frame
        )

    def recorder(self, calibration: Calibration | None) -> Recorder:
        stereo = None if self._left_eye else calibration
        return replace(self._recorder, watcher=replace(self.watcher, calibration=stereo))

    def clips(self, name: str) -> Clips:
        """A set that holds a calibration is side-by-side stereo."""
        if name in SIMULATED_SETS:
            return simulated_clips(self.recorder(sim.calibration()), SIMULATED_SETS[name])
        own = Path(name) / OWN_CALIBRATION
        file = self._settings.calibration or (own if own.is_file() else None)
        recorder = self.recorder(Calibration.load(file) if file else None)
        return recorder.clips(*read_set(Path(name)))
