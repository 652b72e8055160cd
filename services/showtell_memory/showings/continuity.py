"""The cues for "is this still the same object?": its looks, how they change, and its box."""

from collections import deque
from typing import NamedTuple

import numpy as np

from showtell_common.features.distances import distances, hull_residuals, unit
from showtell_common.features.spaces import FeatureSpace
from showtell_common.imaging.regions import Region
from showtell_memory.recognition.evidence import NOISE_FLOOR
from showtell_memory.recognition.size import is_scaled
from showtell_memory.showings.sensory import SensoryMemory
from showtell_proto.base import Vector
from showtell_proto.sight import Detection

SPARED_SECONDS = 0.35
"""After a longer pause in which capture spared views, a jump says nothing of the usual ones."""

# A change to any of these calls for a new calibration.
NEIGHBOURS = 12
JUMP_SECONDS = 0.09
"""A jump is the change over at least this long, so that it is the same at any frame rate."""
RECENT_SECONDS = 1.0
"""It is measured against the jumps of this last stretch of time."""
FLOORS = np.array([NOISE_FLOOR, 0.03])
"""For the whole vector and for its colours, which are steadier."""
FIRST_JUMPS, LEAST_JUMPS = np.array([[0.5, 0.1], [0.25, 0.03]])
"""As shares of the space's `unrelated`: before any was seen, and while the picture is frozen."""


class _Fitted(NamedTuple):
    time: float
    detection: Detection
    jumps: Vector


class Continuity:
    """Only views that have fitted can vouch for a new one."""

    def __init__(self, space: FeatureSpace, first: Detection, time: float) -> None:
        self.sensory = SensoryMemory(space)
        self.sensory.add(first)
        self._model, self._colours = space.calibration.continuity, space.colouring
        self._start, self._least_jumps = time, np.log(space.unrelated * LEAST_JUMPS + FLOORS)
        self._first_jumps = np.log(space.unrelated * FIRST_JUMPS + FLOORS)
        self._recent = deque([_Fitted(time, first, self._first_jumps)], maxlen=256)
        self._was_carried = False
        self._lying = first
        """The last view before a fixed camera. A twin of another size looks just like it."""

    def log_odds(self, detection: Detection, time: float) -> float:
        """That it is the same object."""
        if is_scaled(self._lying, detection):
            return -np.inf
        return float(self._model(self.cues(detection, time)))

    def cues(self, detection: Detection, time: float) -> dict[str, float]:
        vector, colours, last = detection.vector, self._colours, self._recent[-1]
        views = np.stack([each.vector for each in self.sensory.neighbours(vector, NEIGHBOURS)])
        novelty = np.linalg.norm(hull_residuals(vector[None], views))
        new_colour = distances(unit(views[:, colours]), unit(vector[colours])).min()
        recent = np.stack([each.detection.vector for each in self._recent])
        overlap = Region.of(detection.box).overlap(Region.of(last.detection.box))
        measured = {
            "novelty": np.log(np.add([novelty, new_colour], FLOORS)),
            "jump": self._jumps(vector, time),
            "usual_jump": self._usual_jumps(),
        }
        return {
            **{name: float(both[0]) for name, both in measured.items()},
            **{f"colour_{name}": float(both[1]) for name, both in measured.items()},
            "recent_novelty": float(np.log(distances(recent, vector).min() + NOISE_FLOOR)),
            "youth": (1 + 10 * min(last.time - self._start, RECENT_SECONDS)) ** -0.5,
            "box_overlap": overlap,
            "box_apart": float(overlap == 0),
        }

    def follow(self, detection: Detection, time: float) -> None:
        """Takes note of a view that fitted."""
        is_late = self._was_carried and time - self._recent[-1].time > SPARED_SECONDS
        jumps = self._usual_jumps() if is_late else self._jumps(detection.vector, time)
        self._recent.append(_Fitted(time, detection, jumps))
        self._was_carried = False
        if detection.size and detection.size.place and detection.size.place.is_fixed:
            self._lying = detection
        while time - self._recent[0].time > RECENT_SECONDS:
            self._recent.popleft()

    def carry(self) -> None:
        """Views are being spared. The larger jump to the next must not make the test lenient."""
        self._was_carried = True

    def skip(self) -> None:
        """Frames were skipped, in which a thing that was held still may have been turned."""
        last = self._recent[-1]._replace(jumps=np.maximum(self._usual_jumps(), self._first_jumps))
        self._recent.clear()
        self._recent.append(last)

    def _usual_jumps(self) -> Vector:
        return np.asarray(np.mean([each.jumps for each in self._recent], axis=0))

    def _jumps(self, vector: Vector, time: float) -> Vector:
        earlier = (each for each in reversed(self._recent) if time - each.time >= JUMP_SECONDS)
        before, colours = next(earlier, self._recent[0]).detection.vector, self._colours
        apart = vector - before, unit(vector[colours]) - unit(before[colours])
        jumps = np.log(FLOORS + [np.linalg.norm(each) for each in apart])
        return np.asarray(np.maximum(jumps, self._least_jumps))
