"""`calibrate`: a stereo pair's calibration, from a chessboard."""

import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from showtell_capture import chessboard
from showtell_capture.cameras import check_source, open_camera
from showtell_capture.media.folders import pictures_in
from showtell_capture.media.pictures import read_picture
from showtell_common.errors import ShowtellError
from showtell_common.settings import StationSettings
from showtell_proto.base import Image

GOOD_RMS = 0.5
WORST_RMS = 2.0
PATIENCE_SECONDS = 60.0


def calibrate(
    source: Annotated[
        str,
        Argument(
            metavar="SOURCE",
            help="A folder of left*/right* or side-by-side pictures, a video, "
            "a device such as 0, or an RTSP or HTTP address.",
        ),
    ],
    right_camera: Annotated[
        str | None, Option(metavar="DEVICE", help="The right eye, if it is a device of its own.")
    ] = None,
    out: Annotated[Path, Option(metavar="FILE", help="The file to write.")] = Path(
        "calibration.yml"
    ),
    corners: Annotated[str, Option(help="The board's inner corners, across x down.")] = "9x6",
    square: Annotated[float, Option(help="The side of one square, in metres.")] = 0.025,
    poses: Annotated[
        int,
        Option(
            min=chessboard.LEAST_PAIRS,
            max=chessboard.MOST_PAIRS,
            help="How many poses to take from a camera or video.",
        ),
    ] = 15,
) -> None:
    """Calibrate a stereo pair from a chessboard."""
    counts = re.fullmatch(r"([0-9]{1,3})[xX]([0-9]{1,3})", corners)
    if counts is None:
        raise ShowtellError(f"--corners takes two numbers such as 9x6, not {corners!r}.")
    board = int(counts[1]), int(counts[2])
    if out.is_dir() or not out.absolute().parent.is_dir():
        raise ShowtellError(f"{out} cannot be written: name a file in a folder that exists.")
    if source and Path(source).is_dir() and not right_camera:
        pairs = _from_folder(Path(source))
    else:
        pairs = _from_camera(source, right_camera, board, poses)
    result = chessboard.calibrate(pairs, board, square)
    if result.rms > WORST_RMS:
        raise ShowtellError(
            f"The RMS error is {result.rms:.2f} px, too large to use: keep the board flat and "
            "still, and see that both eyes take each picture together."
        )
    result.calibration.save(out)
    print(
        f"Wrote {out}. RMS error: {result.rms:.2f} px over {result.pairs_used} pairs. "
        f"The eyes are {100 * result.calibration.baseline:.1f} cm apart."
    )
    if result.rms > GOOD_RMS:
        print(f"A good calibration is under {GOOD_RMS} px. Try a flatter board and more light.")


def _from_folder(folder: Path) -> Iterator[tuple[Image, Image]]:
    pictures = pictures_in(folder)
    if not pictures:
        raise ShowtellError(f"{folder} holds no pictures.")
    lefts, rights = (
        {p.stem.lower().removeprefix(eye): p for p in pictures if p.stem.lower().startswith(eye)}
        for eye in ("left", "right")
    )
    if not lefts and not rights:
        yield from (chessboard.halves(read_picture(path)) for path in pictures)
    for key in sorted(lefts.keys() ^ rights.keys()):
        print(f"Left out {(lefts | rights)[key].name}, which has no partner.")
    for key, left in lefts.items():
        if key in rights:
            yield read_picture(left), read_picture(rights[key])


def _from_camera(
    source: str, right_camera: str | None, board: tuple[int, int], poses: int
) -> Iterator[tuple[Image, Image]]:
    if source in ("browser", "realsense"):
        raise ShowtellError(f"The source {source} is no stereo pair that can be calibrated.")
    station = StationSettings(camera=source, right_camera=right_camera)
    check_source(station)
    collector = chessboard.PoseCollector(board)
    with closing(open_camera(station)) as camera:
        print("Hold the board still in view of both eyes. After each pose, move and tilt it.")
        deadline = None
        while len(collector.pairs) < poses and (frame := camera.read()):
            kept = collector.offer(frame.image)
            if kept:
                print(f"Pose {len(collector.pairs)} of {poses}.", flush=True)
            if kept or deadline is None:
                deadline = frame.time + PATIENCE_SECONDS
            elif frame.time > deadline:
                print(f"No new pose for {PATIENCE_SECONDS:.0f} seconds.")
                break
    yield from collector.pairs
