"""Writes a showing's pictures or its video again, with outlines and names."""

import math
import pickle
from collections import deque
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import IO

import av
import numpy as np

from showtell_common.errors import ShowtellError
from showtell_common.files import atomic_file, unused_path
from showtell_common.footage.gathering import FORGOTTEN_SECONDS
from showtell_common.footage.stepping import carried
from showtell_common.footage.timeline import ROUNDING
from showtell_common.footage.watcher import Seen
from showtell_common.imaging.codecs import encode_jpeg
from showtell_common.imaging.drawing import annotated
from showtell_common.media.display import BT601
from showtell_common.media.frame import Frame
from showtell_proto.base import Image
from showtell_proto.percepts import FileVerdict, Span
from showtell_proto.sight import Detection, Track
from showtell_proto.work import Found

TIME_BASE = Fraction(1, 90_000)
_Places = list[tuple[Track, Detection]]


class Outlines:
    """They wait in a file while a showing is watched, since its names are known only at the end."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._frames = file, 0

    def note(self, seen: Seen) -> None:
        tracks = [_without_pictures(each) for each in seen.view.tracks]
        pickle.dump((seen.frame.time, seen.view.header.photo, tracks), self._file)
        self._frames += 1

    def drawn(self, frames: Iterable[Frame], verdict: FileVerdict) -> Iterator[tuple[Frame, Image]]:
        """Each frame has the newest outlines up to its time. Outside a showing, it has none."""
        noted, waiting = self._places(), deque(verdict.showings)
        following, places, spans = next(noted, None), _Places(), list[Span]()
        for frame in frames:
            while following and following[0] <= frame.time:
                places, following = following[1], next(noted, None)
            while waiting and waiting[0].start - ROUNDING <= frame.time:
                spans.append(waiting.popleft())
            spans = [each for each in spans if frame.time <= each.end + ROUNDING]
            told: dict[int, Span | FileVerdict] = {int(e.track.split("-")[0]): e for e in spans}
            if verdict.state != "nothing" and not verdict.showings:  # Pictures are one showing.
                shown = [e for state in ("held", "placed") for e, _ in places if e.state == state]
                told = {each.id: verdict for each in shown[:1]}
            things = [
                Found(name=each.name, confidence=each.confidence, box=at.box, outline=at.outline)
                for track, at in places
                if (each := told.get(track.id))
            ]
            yield frame, annotated(frame.image, things) if things else frame.image

    def _places(self) -> Iterator[tuple[float, _Places]]:
        self._file.seek(0)
        last: dict[int, tuple[Track, float]] = {}
        for _ in range(self._frames):
            time, is_photo, tracks = pickle.load(self._file)
            since = math.inf if is_photo else time - FORGOTTEN_SECONDS
            last = {number: each for number, each in last.items() if each[1] >= since}
            for track in tracks:
                if track.detection or track.id in last:
                    last[track.id] = track if track.detection else last[track.id][0], time
            yield time, [(e, carried(last[e.id][0], e)) for e in tracks if e.id in last]


def _without_pictures(track: Track) -> Track:
    bare = {"picture": b"", "mask": b"", "vector": np.empty(0, np.float32)}
    detection = track.detection.model_copy(update=bare) if track.detection else None
    return track.model_copy(update={"detection": detection})


def write_annotated(
    frames: Iterator[Frame], showing: Path, outlines: Outlines, verdict: FileVerdict, folder: Path
) -> None:
    """A video becomes an MP4 without sound, and each picture a JPEG. No file is replaced."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        first = next(frames)
        drawn = outlines.drawn(chain([first], frames), verdict)
        if first.source is None:
            _write_video(drawn, unused_path(folder, showing.stem, ".mp4"))
            return
        for frame, picture in drawn:
            with atomic_file(unused_path(folder, Path(frame.source or "").stem, ".jpg")) as file:
                file.write(encode_jpeg(picture))
    except OSError as error:
        raise ShowtellError(f"{folder} cannot be written: {error.strerror}.") from error


def _write_video(pictures: Iterable[tuple[Frame, Image]], path: Path) -> None:
    with atomic_file(path) as file, av.open(file, "w", "mp4") as container:
        stream = container.add_stream("libx264", options={"preset": "veryfast"})
        encoder = stream.codec_context
        encoder.pix_fmt, encoder.time_base, stamp = "yuv420p", TIME_BASE, -1
        encoder.colorspace = BT601  # Players take untagged HD for BT.709.
        for original, picture in pictures:
            if stamp < 0:  # H.264 needs even sides.
                encoder.height, encoder.width = (side + side % 2 for side in picture.shape[:2])
            frame = av.VideoFrame.from_ndarray(picture, format="bgr24")
            frame.pts = stamp = max(round(original.time / TIME_BASE), stamp + 1)
            frame.time_base = TIME_BASE
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
