"""`bench`."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from showtell.cli.options import Config, Json
from showtell.cli.tables import print_table
from showtell_common.config.loading import load_settings

AT_MOST = {
    "frame_vs_mobilenet": 0.7,
    "frame_vs_mobilenet_worst": 1,
    "view_vs_mobilenet": 5,
    "find_vs_mobilenet": 70,
    "person_cores": 0.25,
    "first_name_seconds": 0.4,
    "latency_vs_compute": 2,
    "name_to_recognition_seconds": 0.5,
    "megabytes": 1000,
    "idle_cores": 0.25,
}
AT_LEAST = {
    "video_vs_real_time": 8,
    "two_workers_vs_one": 1.8,
    "thousand_objects_vs_ten": 0.95,
    "ten_thousand_objects_vs_ten": 0.9,
}


def bench(
    footage: Annotated[
        list[Path] | None,
        Argument(help="Videos, each of one object that is held up. Default: the simulator."),
    ] = None,
    as_json: Json = False,
    config: Config = None,
) -> None:
    """Measure speed on this machine, which should be idle. It takes a few minutes."""
    from showtell.lab.bench.run import measure

    settings = load_settings({}, config)
    figures = measure(settings, footage or [], lambda step: print(f"{step}…", file=sys.stderr))
    if as_json:
        print(json.dumps(figures))
    else:
        rows = ([key, f"{value:.3g}", _target(key, value)] for key, value in figures.items())
        print_table("figure measured target", rows)


def _target(key: str, value: float) -> str:
    if key in AT_MOST:
        return f"at most {AT_MOST[key]}" + ", missed" * (value > AT_MOST[key])
    if key in AT_LEAST:
        return f"at least {AT_LEAST[key]}" + ", missed" * (value < AT_LEAST[key])
    return ""
