"""Measurements on the real services."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil

from showtell.lab.bench.costs import Costs
from showtell.lab.bench.film import RATE
from showtell.lab.bench.probes import FastCamera, Load
from showtell.runtime.launcher import System, launch
from showtell.runtime.services import ServiceName
from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.files import scratch_folder
from showtell_common.media.frame import Frame
from showtell_common.ports import free_hub_port

SETTLE_SECONDS = 3.0
MEASURE_SECONDS = 6.0
STATION_RATE = 15
Results = dict[str, float]


@contextmanager
def _system(settings: Settings, **changes: object) -> Iterator[System]:
    """It knows no object, unless `changes` name a data folder."""
    with scratch_folder() as data:
        own = {"data": data, "port": free_hub_port("127.0.0.1") + 9}
        quiet = {"speech": {"enabled": False}, "log": {"level": "error"}}
        values = settings.model_dump(include={"models", "vision"}) | own | quiet | changes
        with launch(Settings.model_validate(values)) as system:
            yield system


def whole_system(
    settings: Settings, video: Path, picture: Path, calibration: Path | None = None
) -> Results:
    """One station and one worker. `picture` is a frame of the video."""
    began = time.monotonic()
    camera = {"camera": str(video), "calibration": calibration, "loop": True, "rate": RATE}
    with _system(settings, **camera) as system:
        client = system.client
        _wait(lambda: client.percept().state != "offline")
        results = {"start_up_seconds": time.monotonic() - began}
        time.sleep(MEASURE_SECONDS)
        services = client.call("GET", "/status")["services"]
        results["views_per_second"] = next(s["rate"] for s in services if s["service"] == "memory")
        client.recognize(picture, calibration=calibration)
        _wait(lambda: client.percept().settled)
        named = time.monotonic()
        client.name("thing")
        _wait(lambda: client.recognize(picture, calibration=calibration)[0].name == "thing")
        results["name_to_recognition_seconds"] = time.monotonic() - named
        sizes = {name: each.memory_info().rss / 1e6 for name, each in _processes(system).items()}
    results |= {f"megabytes_{name}": size for name, size in sizes.items()}
    return results | {"megabytes": sum(sizes.values())}


def cores_for(settings: Settings, video: Path) -> float:
    """What all services use while a station watches it."""
    with _system(settings, camera=str(video), loop=True) as system:
        _wait(lambda: system.client.percept().state != "offline")
        (cores,) = _rates(_cpu(*_processes(system).values()))
    return cores


def under_load(settings: Settings, data: Path, costs: Costs, frames: Sequence[Frame]) -> Results:
    compute = costs.per_view("capture", "vision", "memory")
    with _system(settings, data=data, workers=2) as system:
        processes = _processes(system)
        load = Load(system.settings, costs.steps, frames[0])
        with load.in_background():
            two, hub, memory = _rates(
                lambda: load.views, _cpu(processes["hub"]), _cpu(processes["memory"])
            )
            next(each for each in system.children if each.name is ServiceName.VISION).finish(0)
            (one,) = _rates(lambda: load.views)
        camera = FastCamera(system.settings, frames, period=0.5 / one)
        with camera.in_background():
            time.sleep(SETTLE_SECONDS)
            camera.latencies.clear()
            time.sleep(MEASURE_SECONDS)
    latency = float(np.percentile(camera.latencies, 95))
    return {
        "two_workers_vs_one": two / one,
        "latency_vs_compute": latency / compute,
        "latency_seconds": latency,
        "stations_per_hub": two / hub / STATION_RATE,
        "stations_per_memory": two / memory / STATION_RATE,
    }


def _processes(system: System) -> dict[str, psutil.Process]:
    return {child.name: psutil.Process(child.process.pid) for child in system.children}


def _cpu(*processes: psutil.Process) -> Callable[[], float]:
    return lambda: sum(sum(process.cpu_times()[:2]) for process in processes)


def _rates(*totals: Callable[[], float]) -> list[float]:
    """How fast each total grows."""
    time.sleep(SETTLE_SECONDS)
    before, start = [total() for total in totals], time.monotonic()
    time.sleep(MEASURE_SECONDS)
    seconds = time.monotonic() - start
    return [(total() - first) / seconds for total, first in zip(totals, before, strict=True)]


def _wait(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise ShowtellError("The system under test did not answer within a minute.")
        time.sleep(0.02)
