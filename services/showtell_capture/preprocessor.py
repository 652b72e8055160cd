"""Turns a frame of any kind of camera into one picture, with depth where there is any."""

from dataclasses import dataclass

import cv2
import numpy as np

from showtell_capture import hints
from showtell_capture.stereo.alignment import Alignment
from showtell_capture.stereo.calibration import Calibration
from showtell_capture.stereo.matching import Pair, Stereo
from showtell_common.errors import ShowtellError
from showtell_common.imaging.regions import MAP_SIDE, Map, Region
from showtell_common.imaging.resampling import Size, fitted, resized, sample, size_of
from showtell_common.media.frame import Frame
from showtell_proto.base import Image, Position

SMALLEST_MAP = 16
LEAST_MEASURED = 0.2
"""The share of a box whose depth must be known. A depth camera is blind from too close."""
NEAREST_MARGIN = 0.85
"""Stereo looks a little nearer than the range, to tell "too near" from "not measured"."""


@dataclass(frozen=True)
class Depth:
    small: Map
    """Metres, at the size of the maps."""
    camera: Map
    """The intrinsics, in map pixels."""
    source: Map | tuple[Stereo, Pair]

    def detail(self, region: Region, size: Size, nearest: float) -> Map:
        """The depth of a region, given in pixels of the frame, at the given size."""
        if isinstance(self.source, tuple):
            stereo, pair = self.source
            fine = stereo.detail(pair, region, nearest)
            return cv2.resize(fine, size, interpolation=cv2.INTER_NEAREST_EXACT)
        return _measured(sample(self.source, region, size, blend=False))


@dataclass(frozen=True)
class PreparedFrame:
    """One frame, ready for attention."""

    time: float
    picture: Image
    smooth: Map
    """The picture at the size of the maps, as floats, with the sensor's noise blurred away."""
    grey: Map
    depth: Depth | None
    blinded: str | None
    """Why nothing can be seen."""

    @property
    def scale(self) -> float:
        """Map pixels per frame pixel."""
        return MAP_SIDE / max(size_of(self.picture))

    @property
    def frame(self) -> Region:
        return Region.of((0, 0, *size_of(self.picture)))

    def position(self, box: Region) -> Position | None:
        """That of the thing in a box of the frame, which is nearer than what shows around it."""
        if self.depth is None:
            return None
        place = box.scaled(self.scale)
        depths = self.depth.small[place.grown(0.7).slices]
        if np.count_nonzero(depths) <= LEAST_MEASURED * depths.size:
            return None
        ray = np.linalg.solve(self.depth.camera, [place.x, place.y, 1])
        x, y, z = (ray * np.percentile(depths[depths > 0], 25)).tolist()
        return x, y, z


class Preprocessor:
    def __init__(self, calibration: Calibration | None, near: float) -> None:
        self._calibration = calibration
        self._nearest = near * NEAREST_MARGIN
        self._rig: tuple[Stereo, Alignment] | None = None

    def prepare(self, frame: Frame) -> PreparedFrame:
        if self._calibration:
            return self._prepared_stereo(frame, self._calibration)
        small = _shrunk(frame.image if frame.thumbnail is None else frame.thumbnail)
        depth = None
        if frame.depth is not None:
            if frame.depth.shape != frame.image.shape[:2] or frame.camera_matrix is None:
                raise ShowtellError("The camera's depth is not aligned with its picture.")
            coarse = cv2.resize(frame.depth, size_of(small), interpolation=cv2.INTER_NEAREST_EXACT)
            camera = _in_map_pixels(frame.camera_matrix, frame.image)
            depth = Depth(_measured(coarse), camera, frame.depth)
        return _prepared(frame.time, frame.image, small, depth, hints.exposure_hint(small))

    def _prepared_stereo(self, frame: Frame, calibration: Calibration) -> PreparedFrame:
        size = calibration.eye_size(*size_of(frame.image))
        if self._rig is None or self._rig[0].size != size:
            stereo = Stereo(calibration.shrunk_to(size), size)
            self._rig = stereo, Alignment(stereo)
        stereo, alignment = self._rig
        left, right = frame.image[:, : size[0]], frame.image[:, size[0] :]
        pair = stereo.rectify(left, right)
        small = _shrunk(pair.picture)
        blinded = (
            hints.exposure_hint(small)
            or hints.exposure_hint(_shrunk(right))
            or alignment.hint(left, right, frame.time)
        )
        depth = None
        if not blinded:
            coarse = stereo.depth(pair, size_of(small), self._nearest)
            depth = Depth(coarse, _in_map_pixels(stereo.camera_matrix, left), (stereo, pair))
        return _prepared(frame.time, pair.picture, small, depth, blinded)


def _prepared(
    time: float, picture: Image, small: Map, depth: Depth | None, blinded: str | None
) -> PreparedFrame:
    smooth = cv2.GaussianBlur(small.astype(np.float32), (3, 3), 0)
    return PreparedFrame(
        time, picture, smooth, cv2.cvtColor(small, cv2.COLOR_BGR2GRAY), depth, blinded
    )


def _shrunk(picture: Image) -> Map:
    size = fitted(size_of(picture), MAP_SIDE)
    if min(size) < SMALLEST_MAP:
        width, height = size_of(picture)
        raise ShowtellError(f"A picture of {width}x{height} is too narrow: the limit is 10 to 1.")
    return resized(picture, size)


def _in_map_pixels(camera: Map, picture: Image) -> Map:
    scale = MAP_SIDE / max(size_of(picture))
    scaled: Map = np.diag([scale, scale, 1.0]) @ camera
    return scaled


def _measured(depth: Map) -> Map:
    return np.where(np.isfinite(depth) & (depth > 0), depth, 0).astype(np.float32)
