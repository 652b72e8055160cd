"""A showing after vision. Vision is the slow part, so every measurement starts from these."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import numpy as np
from rich.console import Console
from rich.progress import track

from showtell.lab.evaluation.sets import Entry
from showtell.runtime.pipeline import Watcher
from showtell_capture.loop import Loop
from showtell_capture.parameters import WINDOWS
from showtell_common.errors import ShowtellError
from showtell_common.footage.gathering import footage_of
from showtell_common.footage.stepping import enlarged
from showtell_common.footage.watcher import LONG_LESSON_SECONDS
from showtell_common.imaging.codecs import encode_jpeg
from showtell_common.imaging.regions import Region
from showtell_common.imaging.resampling import cut, size_of
from showtell_common.media.frame import Frame
from showtell_common.media.showings import OnBroken, read_showing
from showtell_proto.base import Image
from showtell_proto.media import Mode
from showtell_proto.sight import Detection, Footage, View

SQUARE_SIDE = 224
Item = TypeVar("Item")


@dataclass
class Clip:
    name: str | None
    """None if the showing has no object."""
    source: str
    views: list[View] = field(default_factory=list)
    """As `teach` or `recognize` gets them, so many frames of a video have no detection."""
    still: bytes = b""
    """A frame near the middle, as JPEG."""
    rois: list[bytes] = field(default_factory=list)
    """If kept, for each detection: the window in which the detector follows it, as JPEG."""
    centres: list[bytes] = field(default_factory=list)
    """If kept, for each view: the centre square of its frame, as JPEG."""
    is_video: bool = False
    unspared: "Clip | None" = None
    """If asked for: the same showing, with as many views as a station gives while in doubt."""
    every_frame: "Clip | None" = None
    """If asked for: the same with the held thing described in every frame, as in the papers."""

    @property
    def period(self) -> float:
        """Seconds from one view to the next."""
        length = self.views[-1].header.time - self.views[0].header.time
        return length / (len(self.views) - 1) if length else 0.1

    @property
    def is_film(self) -> bool:
        """Its pictures mostly follow each other, as a camera's do."""
        return 2 * sum(view.header.photo for view in self.views) < len(self.views) > 1

    @property
    def detections(self) -> list[Detection]:
        return [view.detection for view in self.views if view.detection]

    @property
    def footage(self) -> Footage:
        """What it teaches."""
        return footage_of(self.views, self.is_video)


@dataclass(frozen=True)
class Clips:
    teach: list[Clip]
    test: list[Clip]

    @property
    def names(self) -> list[str]:
        """Those that are taught, in order."""
        return list(dict.fromkeys(clip.name for clip in self.teach if clip.name))

    @property
    def unspared(self) -> "Clips":
        return Clips(*([t.unspared or t for t in part] for part in (self.teach, self.test)))

    @property
    def every_frame(self) -> "Clips":
        return Clips(*([t.every_frame or t for t in part] for part in (self.teach, self.test)))

    def only(self, names: Sequence[str]) -> "Clips":
        return Clips(*([t for t in part if t.name in names] for part in (self.teach, self.test)))


class _EveryFrame(Watcher):
    """Takes a video's frames as it takes picture files, none of which is skipped."""

    def loop(self, mode: Mode) -> Loop:
        return super().loop("pictures" if mode == "film" else mode)


@dataclass(frozen=True)
class Recorder:
    watcher: Watcher
    on_broken: OnBroken
    left_eye: bool = False
    keep_pictures: bool = False
    thorough: bool = False
    """Whether a video in which frames are spared is watched once more, for `Clip.unspared`."""
    every_frame: bool = False
    """Whether each video is watched once more, for `Clip.every_frame`."""

    def clips(self, teach: Sequence[Entry], test: Sequence[Entry]) -> Clips:
        return Clips(list(self.of_files(teach, True)), list(self.of_files(test, False)))

    def of_files(self, entries: Sequence[Entry], teaching: bool) -> Iterator[Clip]:
        """A showing that cannot be read is reported and left out."""
        for entry in progress(entries, f"Watching the {'lessons' if teaching else 'tests'}"):
            try:
                read = partial(read_showing, entry.path)
                yield self.clip(entry.name, str(entry.path), read, teaching)
            except ShowtellError as error:
                if error.reason == "unavailable":
                    raise
                self.on_broken(error)

    def clip(
        self,
        name: str | None,
        source: str,
        read: Callable[[OnBroken], Iterable[Frame]],
        teaching: bool,
    ) -> Clip:
        clip = self._filled(Clip(name, source), read(self.on_broken), teaching, False)
        is_spared = not teaching or clip.views[-1].header.time > LONG_LESSON_SECONDS
        if self.thorough and clip.is_video and is_spared:
            clip.unspared = self._filled(Clip(name, source), read(lambda _: None), teaching, True)
        if self.every_frame and clip.is_video:
            again = replace(self, watcher=_EveryFrame(**vars(self.watcher)))
            frames = read(lambda _: None)
            clip.every_frame = again._filled(Clip(name, source), frames, teaching, True)
        return clip

    def _filled(self, clip: Clip, frames: Iterable[Frame], teaching: bool, thorough: bool) -> Clip:
        stills, frames = [], map(_left, frames) if self.left_eye else frames
        for frame, picture, view in self.watcher.seen(frames, clip.source, teaching, thorough):
            whole = Region.of((0, 0, *size_of(picture)))
            centre = partial(_square, picture, whole, min(whole.width, whole.height))
            if len(clip.views) % 8 == 0:
                stills.append(centre())
            if self.keep_pictures:
                clip.centres.append(centre())
            if self.keep_pictures and view.detection:
                box = Region.of(view.detection.box)
                clip.rois.append(_square(picture, box, WINDOWS.close_margin * box.side))
            clip.views.append(enlarged(view, frame.scale))
            clip.is_video = not (frame.source or view.header.photo)
        clip.still = stills[len(stills) // 2]
        return clip


def progress(items: Sequence[Item], label: str) -> Iterable[Item]:
    console = Console(stderr=True)
    return track(items, label, console=console, transient=True, disable=not console.is_terminal)


def _left(frame: Frame) -> Frame:
    half = max(1, frame.image.shape[1] // 2)
    return replace(frame, image=np.ascontiguousarray(frame.image[:, :half]))


def _square(picture: Image, around: Region, side: float) -> bytes:
    square = Region(around.x, around.y, side, side)
    return encode_jpeg(cut(picture, square.box, (SQUARE_SIDE, SQUARE_SIDE)))
