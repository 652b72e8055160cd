"""What a station costs, as CPU time in one process."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import median
from time import process_time

import cv2
from safetensors.numpy import load_file
from showtell_capture.roi_selector import RoiSelector
from showtell_common.footage.seeing import at_rate

from showtell_capture.stereo.calibration import Calibration
from showtell_common.config.settings import Settings
from showtell_common.config.stations import StationSettings
from showtell_common.imaging.codecs import compressed
from showtell_common.media.frame import Frame
from showtell_common.models import fetch
from showtell_common.telemetry import load_onnxruntime
from showtell_memory.memory import Memory
from showtell_proto.requests import new_id
from showtell_proto.sight import Detection, Roi, View
from showtell_vision.networks import graphs
from showtell_vision.networks.runtime import CPU, DINOV2, Dinov2, MobileNet
from showtell_vision.vision import Vision


@dataclass
class Costs:
    """The CPU seconds of each service over a showing, and what came out."""

    seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    rois: list[Roi] = field(default_factory=list)
    views: list[View] = field(default_factory=list)

    @property
    def detections(self) -> list[Detection]:
        return [view.detection for view in self.views if view.detection]

    def per_view(self, *services: str) -> float:
        """Only ROIs with an image count as views."""
        views = sum(roi.jpeg is not None for roi in self.rois)
        return sum(self.seconds[each] for each in services) / views

    @contextmanager
    def timing(self, service: str) -> Iterator[None]:
        start = process_time()
        yield
        self.seconds[service] += process_time() - start


def costs_of(
    vision: Vision,
    frames: Sequence[Frame],
    memory: Memory | None = None,
    calibration: Calibration | None = None,
) -> Costs:
    """One showing at a station with the default settings. Without a memory no view is spared."""
    station, costs, steady = StationSettings(), Costs(), False
    vision.see(RoiSelector(station, "warm-up", calibration).look(frames[0]))
    selector = RoiSelector(station, new_id(), calibration, live=True)
    for frame, _ in at_rate(((each, False) for each in frames), station.rate):
        with costs.timing("capture"):
            roi = compressed(selector.look(frame, steady=steady))
        with costs.timing("vision"):
            view, track = vision.see(roi)
        selector.follow(track)
        costs.rois.append(roi)
        costs.views.append(view)
        if memory:
            steady = _perceived(memory, view, costs)
    return costs


def with_memory(costs: Costs, memory: Memory) -> Costs:
    """The same views, and what it costs to verify and name them."""
    more = Costs(costs.seconds.copy(), costs.rois, costs.views)
    memory.stations.clear()
    for view in costs.views:
        _perceived(memory, view, more)
    return more


def _perceived(memory: Memory, view: View, costs: Costs) -> bool:
    with costs.timing("memory"):
        memory.see(view, view.header.time)
        return memory.stations[view.header.station].percept(view.header.time).steady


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
        _typical(lambda: whole.run(None, {"tokens": stem.tokens(picture)}), 9),
        _typical(lambda: mobilenet(picture), 51),
    )


def _typical(work: Callable[[], object], repeats: int) -> float:
    seconds = []
    for _ in range(repeats):
        start = process_time()
        work()
        seconds.append(process_time() - start)
    return median(seconds)
