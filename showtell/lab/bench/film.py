"""The footage that the bench runs on: the simulator's or the user's, at a webcam's size."""

from dataclasses import replace
from itertools import cycle, islice, takewhile
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np

from showtell_capture.cameras.sim import NAMES, Act, Scene, calibration, render
from showtell_capture.cameras.sim.acts import ENTRANCE
from showtell_capture.cameras.sim.rig import WIDTH
from showtell_capture.cameras.sim.stage import TURN_SECONDS
from showtell_capture.stereo.calibration import Calibration
from showtell_common.errors import ShowtellError
from showtell_common.imaging.resampling import fitted, resized, size_of
from showtell_common.media.display import BT601
from showtell_common.media.frame import Frame
from showtell_common.media.videos import read_video

SIZE = (640, 480)
SCALE = SIZE[0] / WIDTH
RATE = 30
FOOTAGE_SECONDS = (3, 15)
"""A user's video must last for the first, and is used up to the second."""
FULL_HD = (1920, 1080)
PHOTO_SIZE = (1280, 960)


class Video(NamedTuple):
    """No frame that is timed has been taught."""

    source: str
    taught: list[Frame]
    timed: list[Frame]


def showing(stereo: bool = False, take: int = 0, seconds: float = TURN_SECONDS) -> list[Frame]:
    """One object, turned right round. Each take has its own room and person."""
    act = Act("show", NAMES[0], seconds + 4 * ENTRANCE)
    return _frames(Scene(take, take, take, stereo), [act], seconds)


def simulated() -> Video:
    return Video("the simulator", showing(), showing(take=1, seconds=2 * TURN_SECONDS))


def footage(path: Path) -> Video:
    """As a camera of `RATE` frames a second would have filmed it. Its first third is taught."""
    least, most = FOOTAGE_SECONDS
    frames: list[Frame] = []
    for each in takewhile(lambda frame: frame.time < most, read_video(path, str(path))):
        while (time := len(frames) / RATE) <= each.time + 0.5 / RATE:
            frames.append(Frame(resized(each.image, fitted(size_of(each.image), SIZE[0])), time))
    if len(frames) < least * RATE:
        raise ShowtellError(f"{path} is too short: the bench needs a showing of {least} seconds.")
    return Video(str(path), frames[: len(frames) // 3], frames[len(frames) // 3 :])


def empty_room() -> list[Frame]:
    return _frames(Scene(stereo=False), [], seconds=1.0)


def moving_person() -> list[Frame]:
    """It waves and shows an empty hand."""
    acts = [Act("waving", seconds=TURN_SECONDS), Act("empty hand", seconds=TURN_SECONDS)]
    return _frames(Scene(stereo=False), acts, seconds=2 * TURN_SECONDS - 3 * ENTRANCE)


def five_things() -> Frame:
    """A photo of a table."""
    table = Act("table", layout=tuple(NAMES[:5]), before=tuple(NAMES[:5]))
    image = render(Scene(stereo=False, bench=True), [table], ENTRANCE).image
    return Frame(resized(image, PHOTO_SIZE), 0)


def stereo_calibration() -> Calibration:
    own, larger = calibration(), np.diag([SCALE, SCALE, 1])
    return replace(own, M1=larger @ own.M1, M2=larger @ own.M2, size=SIZE)


def write_video(frames: list[Frame], path: Path) -> Path:
    """Motion JPEG, as a webcam sends."""
    height, width = frames[0].image.shape[:2]
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), RATE, (width, height))
    for frame in frames:
        video.write(frame.image)
    video.release()
    return path


def write_full_hd(frames: list[Frame], seconds: int, path: Path) -> Path:
    """H.264 at the encoder's default quality. The frames play forwards and backwards in turn."""
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", RATE, {"preset": "veryfast"})
        stream.codec_context.width, stream.codec_context.height = FULL_HD
        stream.codec_context.colorspace = BT601
        for frame in islice(cycle(frames + frames[::-1]), seconds * RATE):
            width, height = size_of(frame.image)
            margin = max(height - width * FULL_HD[1] // FULL_HD[0], 0) // 2
            picture = resized(frame.image[margin : height - margin], FULL_HD)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="bgr24")))
        container.mux(stream.encode())
    return path


def _frames(scene: Scene, script: list[Act], seconds: float) -> list[Frame]:
    times = [index / RATE for index in range(round(seconds * RATE))]
    images = (render(scene, script, 2 * ENTRANCE + time).image for time in times)
    return [
        Frame(cv2.resize(image, None, fx=SCALE, fy=SCALE), time)
        for image, time in zip(images, times, strict=True)
    ]
