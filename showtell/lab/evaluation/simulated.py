"""The simulated SETs: long showings, with as many views as in the Wersing paper."""

from collections.abc import Iterator, Sequence
from functools import partial

from showtell.lab.evaluation.clips import Clips, Recorder, progress
from showtell_capture.cameras.sim import Act, Scene, render, thing_names
from showtell_capture.cameras.sim.acts import ENTRANCE
from showtell_common.media.frame import Frame
from showtell_common.media.showings import OnBroken

LOOK_ALIKES = (
    *(f"{colour} {shape}" for colour in ("red", "blue") for shape in ("cup", "can", "box", "car")),
    "red cup 2",
    "blue car 2",
)
SIMULATED_SETS: dict[str, Sequence[str]] = {"sim": LOOK_ALIKES, "sim50": thing_names(50)}
TEACH_VIEWS, TEST_VIEWS = 300, 100
PERIOD = 0.17
"""About the paper's 6 Hz, and out of step with the object's turning."""
EMPTY_FRAMES = 3


def simulated_clips(recorder: Recorder, names: Sequence[str]) -> Clips:
    """The test is in another room and hand."""
    teach, test = (
        [
            recorder.clip(
                name, f"sim/{part}/{name}", partial(_frames, name, scene, views), part == "teach"
            )
            for name in progress(names, f"Simulating {part}")
        ]
        for part, scene, views in (
            ("teach", Scene(0, 0, 0), TEACH_VIEWS),
            ("test", Scene(1, 1, 1), TEST_VIEWS),
        )
    )
    return Clips(teach, test)


def _frames(name: str, scene: Scene, views: int, _: OnBroken) -> Iterator[Frame]:
    script = [Act("show", name, views * PERIOD + 2 * ENTRANCE)]
    for index in range(-EMPTY_FRAMES, views):
        shot = render(scene, script if index >= 0 else [], max(ENTRANCE + index * PERIOD, 0))
        yield Frame(shot.image, (index + EMPTY_FRAMES) * PERIOD)
