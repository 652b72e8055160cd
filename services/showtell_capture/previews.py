"""Pictures for people: what the camera sees, and its depth, attention and mask."""

import cv2
import numpy as np

from showtell_capture.film import Film
from showtell_capture.loop import Loop
from showtell_capture.stereo.calibration import Calibration
from showtell_capture.stereo.matching import Stereo
from showtell_capture.tracking.track import TrackedThing
from showtell_common.imaging.codecs import encode_jpeg
from showtell_common.imaging.regions import Map, Region
from showtell_common.imaging.resampling import cut, fitted, resized, size_of
from showtell_proto.base import Image
from showtell_proto.media import Insight

PREVIEW_SIDE = 640
INSIGHT_SIDE = 320
MASK_SIDE = 160
QUALITY = 80
BLANK = (30, 27, 24)
WHITE = (255, 255, 255)
WARM = (60, 180, 255)


class LeftEye:
    """Gives the picture to which boxes refer, also of a frame that the loop has no time for."""

    def __init__(self, calibration: Calibration | None) -> None:
        self._calibration = calibration
        self._stereo: Stereo | None = None

    def of(self, image: Image) -> Image:
        """All frames must be of one size."""
        if self._calibration is None:
            return image
        size = self._calibration.eye_size(*size_of(image))
        self._stereo = self._stereo or Stereo(self._calibration.shrunk_to(size), size)
        return self._stereo.rectify(image[:, : size[0]], image[:, size[0] :]).picture


def preview(picture: Image) -> bytes:
    size = size_of(picture)
    return encode_jpeg(resized(picture, fitted(size, min(PREVIEW_SIDE, max(size)))), QUALITY)


def insights(loop: Loop, far: float) -> dict[Insight, bytes]:
    """`far` is the end of the peripersonal range."""
    if loop.film is None or loop.prepared is None:
        return {}
    picture, held = loop.picture, loop.film.held
    small = resized(picture, fitted(size_of(picture), INSIGHT_SIDE))
    attention = _attention(small, loop.film, INSIGHT_SIDE / max(size_of(picture)))
    mask = _mask(picture, held) if held else np.full((8, 8, 3), BLANK, np.uint8)
    made: dict[Insight, Map] = {"attention": attention, "mask": mask}
    if loop.prepared.depth:
        made["depth"] = cv2.resize(_depth(loop.prepared.depth.small, far), size_of(small))
    return {kind: encode_jpeg(image, QUALITY) for kind, image in made.items()}


def _depth(metres: Map, far: float) -> Map:
    """The nearer, the brighter, with the steepest part of the scale inside the range."""
    nearness = (255 / (1 + (metres / (1.3 * far)) ** 2)).clip(40, 255).astype(np.uint8)
    coloured: Map = cv2.applyColorMap(nearness, cv2.COLORMAP_MAGMA)
    coloured[metres == 0] = BLANK
    return coloured


def _attention(small: Map, film: Film, zoom: float) -> Map:
    """The tracks' boxes on a dim frame, with the held one in colour and a glow where it moves."""
    shown = cv2.cvtColor(cv2.cvtColor(small, cv2.COLOR_BGR2GRAY) // 3, cv2.COLOR_GRAY2BGR)
    if held := film.held:
        area = film.windows.around(held.box).scaled(zoom).slices
        shown[area] = small[area]
    glow = 0.6 * cv2.resize(film.motion.map, size_of(small))[..., None] / 255
    shown = (shown * (1 - glow) + np.multiply(WARM, glow)).astype(np.uint8)
    for track in film.tracker.tracks:
        if track.views:
            cv2.rectangle(shown, track.box.scaled(zoom).box, WHITE, 1 + (track is held))
    return np.asarray(shown)


def _mask(picture: Image, held: TrackedThing) -> Map:
    """The detector's mask, carried to this frame, with all else dimmed."""
    size = (MASK_SIDE, MASK_SIDE)
    then, now = (
        Region(e.x, e.y, e.side, e.side).grown(1.15) for e in (held.measured.box, held.box)
    )
    colours, inside = cut(picture, now.box, size), held.measured.relevance_in(then, size) > 127
    return np.where(inside[..., None], colours, colours // 10 + np.array(BLANK, np.uint8))
