"""All measurements, one after the other."""

import time
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from statistics import median

import cv2

from showtell.lab.bench import film, live
from showtell.lab.bench.costs import (
    Costs,
    costs_of,
    first_name_seconds,
    reference_passes,
    typical_seconds,
    with_memory,
)
from showtell.lab.bench.taught import add_copies, memory_knowing, shortlist_loss, simulated_views
from showtell.lab.evaluation.scratch_memory import ScratchMemory
from showtell.runtime.pipeline import Watcher
from showtell.runtime.session import open_session
from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.files import scratch_folder
from showtell_common.media.frame import Frame
from showtell_common.media.videos import read_video
from showtell_memory.memory import MemoryCore
from showtell_proto.sight import Detection
from showtell_vision.vision import Vision

VIDEO_SECONDS = 30
PER_CLIP = ("frame_vs_mobilenet", "station_vs_mobilenet", "first_name_seconds")
"""Each is the median of the videos, and the same key with `_worst` is the highest."""


def measure(
    settings: Settings, videos: Sequence[Path], step: Callable[[str], None]
) -> live.Results:
    """All that is not in `PER_CLIP` is measured on the first video."""
    clips = [film.footage(each) for each in videos] or [film.simulated()]
    one_thread = settings.vision.model_copy(update={"threads": 1})
    as_set, settings = settings, settings.model_copy(update={"vision": one_thread})
    vision, frames = Vision(settings, "deep"), clips[0].timed
    nine = simulated_views(vision, 9)
    dinov2, mobilenet = reference_passes(settings, frames[0])

    lessons, each_clip = [_lesson(vision, clip) for clip in clips], []
    for clip, lesson in zip(clips, lessons, strict=True):
        with scratch_folder() as data, memory_knowing(data, lesson, nine) as memory:
            each_clip.append(station(vision, clip.timed, memory, mobilenet))
        step(f"{clip.source} costs {each_clip[-1]['frame_vs_mobilenet']:.2f} passes a frame")
    results: live.Results = {}
    for key in PER_CLIP:
        values = [each[key] for each in each_clip]
        results |= {key: median(values), f"{key}_worst": max(values)}

    step("A view and a search")
    costs = costs_of(vision, frames)
    with scratch_folder() as data:
        with memory_knowing(data, lessons[0], nine) as memory:
            ten = with_memory(costs, memory)
            results["find_vs_mobilenet"] = find_seconds(settings, vision, memory) / mobilenet
        view = results["view_seconds"] = ten.per_view("vision", "memory")
        results |= {"view_vs_mobilenet": view / mobilenet, "view_vs_dinov2": view / dinov2}
        step("A video of 1080p")
        with_objects = as_set.model_copy(update={"data": data})
        results["video_vs_real_time"] = video_speed(with_objects, frames)
        step("Workers and latency")
        results |= live.under_load(settings, data, ten, frames)
    step("A thousand objects")
    results |= thousand_objects(vision, lessons[0], costs, ten)
    step("The whole system")
    return results | _whole_system(settings, frames)


def _lesson(vision: Vision, clip: film.Video) -> list[Detection]:
    if not (views := costs_of(vision, clip.taught).detections):
        raise ShowtellError(f"{clip.source} must show one object from its start.")
    return views


def station(
    vision: Vision, frames: Sequence[Frame], memory: MemoryCore, mobilenet: float
) -> live.Results:
    seconds, peer = costs_of(vision, frames, memory).seconds, len(frames) * mobilenet
    memory.stations.clear()
    return {
        "frame_vs_mobilenet": (seconds["vision"] + seconds["memory"]) / peer,
        "station_vs_mobilenet": sum(seconds.values()) / peer,
        "first_name_seconds": first_name_seconds(vision, frames, memory),
    }


def find_seconds(settings: Settings, vision: Vision, memory: MemoryCore) -> float:
    watcher, photo = Watcher.of(settings, None, vision), film.five_things()
    return typical_seconds(lambda: watcher.find(photo, ScratchMemory(memory)), 3)


def video_speed(settings: Settings, frames: list[Frame]) -> float:
    """As `showtell recognize` does it, less the start."""
    with scratch_folder() as scratch, open_session(settings) as session:
        path = film.write_full_hd(frames, VIDEO_SECONDS, scratch / "video.mp4")
        watcher = Watcher.of(settings, None, session)
        watcher.recognize(islice(read_video(path, "warm-up"), 2), "warm-up", session)
        start = time.monotonic()
        verdict = watcher.recognize(read_video(path, "video"), "video", session)
        seconds = time.monotonic() - start
    if not verdict.showings:
        raise ShowtellError("No object was seen in the video, so its speed says nothing.")
    return VIDEO_SECONDS / seconds


def thousand_objects(
    vision: Vision, lesson: Sequence[Detection], costs: Costs, ten: Costs
) -> live.Results:
    others = simulated_views(vision, 999)
    with scratch_folder() as data, memory_knowing(data, lesson, others) as memory:
        loss = shortlist_loss(memory, list(simulated_views(vision, 100, seconds=1.4).values()))
        thousand = with_memory(costs, memory)
        add_copies(memory, others, 9)
        few, many, most = (
            each.per_view("vision", "memory")
            for each in (ten, thousand, with_memory(costs, memory))
        )
    ratios = {"thousand_objects_vs_ten": few / many, "ten_thousand_objects_vs_ten": few / most}
    return ratios | {"shortlist_loss": loss}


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
        for key, scene in (("idle_cores", film.empty_room), ("person_cores", film.moving_person)):
            results[key] = live.cores_for(settings, film.write_video(scene(), video))
    return results
