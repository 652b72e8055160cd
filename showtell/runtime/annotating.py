"""Writes a showing's pictures or its video again, with outlines and names."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

from showtell_common.errors import ShowtellError
from showtell_common.files import atomic_file, unused_path
from showtell_common.footage.stepping import carried
from showtell_common.footage.watcher import Seen
from showtell_common.imaging.codecs import encode_jpeg
from showtell_common.imaging.drawing import annotated
from showtell_common.media.display import BT601
from showtell_common.media.frame import Frame
from showtell_proto.base import Box, Image
from showtell_proto.percepts import FileVerdict, Span
from showtell_proto.sight import Track
from showtell_proto.work import Found

TIME_BASE = Fraction(1, 90_000)
ROUNDING = 0.01
"""Of the times in a timeline, in seconds."""


class _Place(NamedTuple):
    box: Box
    outline: NDArray[np.int32]


class Outlines:
    """Kept while a showing is watched, since its names are known only at the end."""

    def __init__(self) -> None:
        self._times: list[float] = []
        self._places: list[dict[str, _Place]] = []
        self._described: dict[int, Track] = {}

    def note(self, seen: Seen) -> None:
        tracks, is_video = seen.view.tracks, not (seen.frame.source or seen.view.header.photo)
        self._described |= {each.id: each for each in tracks if each.detection}
        places = {}
        for track in tracks:
            if earlier := self._described.get(track.id):
                found = carried(earlier, track)
                place = _Place(found.box, np.array(found.outline, np.int32))
                places[str(track.id) if is_video else track.state] = place
        self._times.append(seen.frame.time)
        self._places.append(places)

    def drawn(self, frame: Frame, verdict: FileVerdict) -> Image:
        """With the newest outlines up to this frame. Outside a showing, it is left as it is."""
        places = self._places[max(bisect_right(self._times, frame.time) - 1, 0)]
        told: dict[str, Span | FileVerdict] = {
            span.track.partition("-")[0]: span
            for span in verdict.showings
            if span.start - ROUNDING <= frame.time <= span.end + ROUNDING
        }
        if verdict.state != "nothing":
            told["held" if "held" in places else "placed"] = verdict
        things = [
            Found(name=each.name, confidence=each.confidence, box=box, outline=outline.tolist())
            for key, (box, outline) in places.items()
            if (each := told.get(key))
        ]
        return annotated(frame.image, things) if things else frame.image


def write_annotated(
    frames: Iterator[Frame], showing: Path, outlines: Outlines, verdict: FileVerdict, folder: Path
) -> None:
    """A video becomes an MP4 without sound, and each picture a JPEG. No file is replaced."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if (first := next(frames)).source is None:
            drawn = ((each.time, outlines.drawn(each, verdict)) for each in chain([first], frames))
            _write_video(drawn, unused_path(folder, showing.stem, ".mp4"))
            return
        for frame in chain([first], frames):
            with atomic_file(unused_path(folder, Path(frame.source or "").stem, ".jpg")) as file:
                file.write(encode_jpeg(outlines.drawn(frame, verdict)))
    except OSError as error:
        raise ShowtellError(f"{folder} cannot be written: {error.strerror}.") from error


def _write_video(pictures: Iterable[tuple[float, Image]], path: Path) -> None:
    with atomic_file(path) as file, av.open(file, "w", "mp4") as container:
        stream = container.add_stream("libx264", options={"preset": "veryfast"})
        encoder = stream.codec_context
        encoder.pix_fmt, encoder.time_base, stamp = "yuv420p", TIME_BASE, -1
        encoder.colorspace = BT601  # Players take untagged HD for BT.709.
        for time, picture in pictures:
            if stamp < 0:  # H.264 needs even sides.
                encoder.height, encoder.width = (side + side % 2 for side in picture.shape[:2])
            frame = av.VideoFrame.from_ndarray(picture, format="bgr24")
            frame.pts = stamp = max(round(time / TIME_BASE), stamp + 1)
            frame.time_base = TIME_BASE
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
