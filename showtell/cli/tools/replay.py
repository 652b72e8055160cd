"""`record` and `replay`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from showtell.cli.options import Config, Data, Force, Json, check_zip_target
from showtell_common.config.loading import load_settings

if TYPE_CHECKING:
    from showtell.replay.player import Replay

LONGEST_SECONDS = 300
MARKS = {"both": " ", "recording": "-", "replay": "+"}


def record(
    file: Annotated[Path, Argument(help="The zip to write.")],
    seconds: Annotated[int, Option(min=1, max=LONGEST_SECONDS, help="How long to record.")] = 30,
    station: Annotated[str | None, Option(help="Default: the first station.")] = None,
    force: Force = False,
    data: Data = None,
    config: Config = None,
) -> None:
    """Save what a running station sees, hears and says, with a copy of memory, for `replay`."""
    from showtell.replay import recorder

    def begun() -> None:
        print(f"Recording for {seconds} s. Show the object now; Ctrl-C ends sooner.", flush=True)

    settings = load_settings({"data": data, "station": station}, config)
    check_zip_target(file, force)
    length = recorder.record(settings, file, seconds, begun)
    print(
        f"Saved {length:.0f} s in {file} ({file.stat().st_size / 1e6:.1f} MB). It holds pictures "
        "of the room and all that was taught, so share it with care."
    )


def replay(
    file: Annotated[Path, Argument(help="A zip from `showtell record`.")],
    as_json: Json = False,
    config: Config = None,
) -> None:
    """Play a recording through perception, memory and the dialogue. It fails if it differs."""
    from showtell.replay import player

    result = player.replay(file, load_settings({}, config))
    if as_json:
        print(json.dumps(vars(result) | {"lines": [line._asdict() for line in result.lines]}))
    else:
        _print(result)
    if result.differences:
        raise Exit(1)


def _print(result: "Replay") -> None:
    for line in result.lines:
        text = "".join(each if each.isprintable() else " " for each in line.text)
        print(f"{MARKS[line.source]}{line.time:6.1f} s  {line.kind:<8} {text}")
    print(
        f"Of {result.frames} frames, {result.attended} needed the detector, "
        f"and an object was held up in {result.found}."
    )
    if result.lost:
        print(f"Frames that did not reach the recorder, as the machine was busy: {result.lost}.")
    if not result.differences:
        print("The replay is the same as the recording.")
        return
    print(
        f"The replay differs from {result.differences[0].time:.1f} s on: "
        "lines with - are only in the recording, and lines with + only in the replay."
    )
