"""All measurements, one after the other."""

import time
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

import cv2

from showtell.lab.bench import film, live
from showtell.lab.bench.costs import Costs, costs_of, reference_passes, with_memory
from showtell.lab.bench.taught import SHOWN, memory_knowing, shortlist_loss, simulated_views
from showtell.runtime.pipeline import Watcher
from showtell.runtime.session import open_session
from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.files import scratch_folder
from showtell_common.media.frame import Frame
from showtell_common.media.videos import read_video
from showtell_memory.memory import MemoryCore
from showtell_vision.vision import Vision

VIDEO_SECONDS = 30
SHOWINGS = 3
"""The first meets cold caches, and the later ones do not."""


def measure(settings: Settings, footage: Path | None, step: Callable[[str], None]) -> live.Results:
    frames = film.footage(footage) if footage else film.showing()
    one_thread = settings.vision.model_copy(update={"threads": 1})
    as_set, settings = settings, settings.model_copy(update={"vision": one_thread})
    vision = Vision(settings, "deep")

    step("The cost of a view and of a frame")
    costs = costs_of(vision, frames)
    if 2 * len(costs.detections) < len(costs.views):
        raise ShowtellError(f"{footage} must show one object in most of its frames.")
    with scratch_folder() as data:
        with memory_knowing(data, costs.detections, simulated_views(vision, 9)) as memory:
            ten = with_memory(costs, memory)
            results = station(settings, vision, frames, memory, ten)
        step("A video of 1080p")
        results["video_vs_real_time"] = video_speed(
            as_set.model_copy(update={"data": data}), frames
        )
        step("Workers and latency")
        results |= live.under_load(settings, data, ten, frames)
    step("A thousand objects")
    results |= thousand_objects(vision, costs, ten)
    step("The whole system")
    return results | _whole_system(settings, frames)


def station(
    settings: Settings, vision: Vision, frames: Sequence[Frame], memory: MemoryCore, dense: Costs
) -> live.Results:
    """`dense` is a showing in which no view is spared."""
    spared = [costs_of(vision, frames, memory) for _ in range(SHOWINGS)]
    dinov2, mobilenet = reference_passes(settings, frames[0])
    view = dense.per_view("vision", "memory")

    def per_frame(*services: str) -> float:
        total = sum(each.seconds[service] for each in spared for service in services)
        return total / (SHOWINGS * len(frames))

    return {
        "frame_vs_mobilenet": per_frame("vision", "memory") / mobilenet,
        "station_vs_mobilenet": per_frame("capture", "vision", "memory") / mobilenet,
        "view_vs_mobilenet": view / mobilenet,
        "view_vs_dinov2": view / dinov2,
        "view_seconds": view,
    }


def video_speed(settings: Settings, frames: list[Frame]) -> float:
    """As `showtell recognize` does it, less the start."""
    with scratch_folder() as scratch, open_session(settings) as session:
        path = film.write_full_hd(frames, VIDEO_SECONDS, scratch / "video.mp4")
        watcher = Watcher.of(settings, None, session)
        watcher.recognize(islice(read_video(path, "warm-up"), 2), "warm-up", session)
        start = time.monotonic()
        verdict = watcher.recognize(read_video(path, "video"), "video", session)
        seconds = time.monotonic() - start
    if SHOWN not in (each.name for each in verdict.showings):
        raise ShowtellError("The video's object was not recognised, so its speed says nothing.")
    return VIDEO_SECONDS / seconds


def thousand_objects(vision: Vision, costs: Costs, ten: Costs) -> live.Results:
    others = simulated_views(vision, 999)
    with scratch_folder() as data, memory_knowing(data, costs.detections, others) as memory:
        loss = shortlist_loss(memory, list(simulated_views(vision, 100, seconds=1.4).values()))
        few, many = (
            each.per_view("vision", "memory") for each in (ten, with_memory(costs, memory))
        )
    return {"thousand_objects_vs_ten": few / many, "shortlist_loss": loss}


def _whole_system(settings: Settings, frames: list[Frame]) -> live.Results:
    stereo, calibration = film.showing(stereo=True), film.stereo_calibration()
    hierarchy = costs_of(Vision(settings, "hierarchy"), stereo, calibration=calibration)
    results = {"views_per_second_hierarchy_worker": 1 / hierarchy.per_view("vision")}
    with scratch_folder() as scratch:
        video, picture, lenses = (scratch / name for name in ("v.avi", "p.png", "c.yml"))
        calibration.save(lenses)
        cv2.imwrite(str(picture), stereo[0].image)
        with_depth = live.whole_system(settings, film.write_video(stereo, video), picture, lenses)
        results["views_per_second_stereo"] = with_depth["views_per_second"]
        cv2.imwrite(str(picture), frames[len(frames) // 2].image)
        results |= live.whole_system(settings, film.write_video(frames, video), picture)
        results["idle_cores"] = live.idle_cores(
            settings, film.write_video(film.empty_room(), video)
        )
    return results
