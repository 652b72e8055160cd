"""What a station costs, as CPU time in one process."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import median
from time import process_time

import cv2
from safetensors.numpy import load_file

from showtell_capture.loop import Loop
from showtell_capture.stereo.calibration import Calibration
from showtell_common.config.settings import Settings
from showtell_common.config.stations import StationSettings
from showtell_common.footage.pacing import at_rate
from showtell_common.footage.stepping import Step, described, tracked, view_of
from showtell_common.media.frame import Frame
from showtell_common.models import fetch
from showtell_common.telemetry import load_onnxruntime
from showtell_memory.memory import MemoryCore
from showtell_proto.requests import new_id
from showtell_proto.sight import Detection, Feedback, Instances, Roi, View
from showtell_vision.networks import graphs
from showtell_vision.networks.runtime import CPU, DINOV2, Dinov2, MobileNet
from showtell_vision.vision import Vision


@dataclass
class Costs:
    """The CPU seconds of each service over a showing, and what came out."""

    seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    steps: list[list[Step]] = field(default_factory=list)
    """Those of the loop, for each frame that needed vision."""
    views: list[View] = field(default_factory=list)

    @property
    def detections(self) -> list[Detection]:
        return [view.detection for view in self.views if view.detection]

    def per_view(self, *services: str) -> float:
        """Only a frame that needed vision counts as a view."""
        return sum(self.seconds[each] for each in services) / len(self.steps)

    @contextmanager
    def timing(self, service: str) -> Iterator[None]:
        start = process_time()
        yield
        self.seconds[service] += process_time() - start


@dataclass
class _TimedVision:
    vision: Vision
    costs: Costs
    asked: list[Step] = field(default_factory=list)

    def detect(self, rois: Sequence[Roi]) -> list[Instances]:
        self.asked.append(list(rois))
        with self.costs.timing("vision"):
            return self.vision.detect(rois)

    def describe(self, rois: Sequence[Roi]) -> list[Detection | None]:
        with self.costs.timing("vision"):
            return self.vision.describe(rois)


def costs_of(
    vision: Vision,
    frames: Sequence[Frame],
    memory: MemoryCore | None = None,
    calibration: Calibration | None = None,
) -> Costs:
    """One showing at a station with the default settings. Without a memory no view is spared."""
    station, costs, feedback = StationSettings(), Costs(), None
    view_of(frames[0], Loop(station, "warm-up", calibration), vision)
    loop = Loop(station, new_id(), calibration)
    for frame, _ in at_rate(((each, False) for each in frames), station.rate):
        workers = _TimedVision(vision, costs)
        with costs.timing("capture"):
            last = tracked(frame, loop, workers, feedback)
            costs.views.append(described(last, workers))
        if workers.asked or last.rois:
            costs.steps.append([*workers.asked, last])
        if memory:
            feedback = _perceived(memory, costs.views[-1], costs)
    costs.seconds["capture"] -= costs.seconds["vision"]
    return costs


def first_name_seconds(vision: Vision, frames: Sequence[Frame], memory: MemoryCore) -> float:
    """From the first frame until a name has settled, or else until the last frame.

    As at a station, the frames that come while one is worked on are skipped.
    """
    station, feedback, now = StationSettings(), None, frames[0].time
    loop = Loop(station, new_id())
    for frame, _ in at_rate(((each, False) for each in frames), station.rate):
        if frame.time + 1 / station.rate <= now:
            continue
        start = process_time()
        feedback = _perceived(memory, view_of(frame, loop, vision, feedback), Costs())
        now = max(now, frame.time) + process_time() - start
        percept = memory.stations[station.name].percept(frame.time)
        if percept.name and percept.settled:
            break
    return now - frames[0].time


def with_memory(costs: Costs, memory: MemoryCore) -> Costs:
    """The same views, and what it costs to name them."""
    more = Costs(costs.seconds.copy(), costs.steps, costs.views)
    memory.stations.clear()
    for view in costs.views:
        _perceived(memory, view, more)
    return more


def _perceived(memory: MemoryCore, view: View, costs: Costs) -> Feedback:
    with costs.timing("memory"):
        memory.see(view, view.header.time)
        station = memory.stations[view.header.station]
        station.percept(view.header.time)
        return station.feedback()


def reference_passes(settings: Settings, frame: Frame) -> tuple[float, float]:
    """Seconds for one float32 pass at 224 px of DINOv2-small, and of MobileNetV2."""
    picture = cv2.resize(frame.image, (224, 224))
    stem, mobilenet = Dinov2(settings), MobileNet(settings)
    graph = graphs.dinov2(load_file(fetch(DINOV2, settings.models)), taps=[12], int8=False)
    onnxruntime = load_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    whole = onnxruntime.InferenceSession(graph.SerializeToString(), options, providers=[CPU])
    return (
        typical_seconds(lambda: whole.run(None, {"tokens": stem.tokens(picture)}), 9),
        typical_seconds(lambda: mobilenet(picture), 51),
    )


def typical_seconds(work: Callable[[], object], repeats: int) -> float:
    seconds = []
    for _ in range(repeats):
        start = process_time()
        work()
        seconds.append(process_time() - start)
    return median(seconds)
