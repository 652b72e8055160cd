"""Why an answer is `unknown`: how the view differs from those that taught the best guess.

Capture says when a frame is too poor to find anything in it. These hints are about a thing that
was found, and each is a comparison, so a thing that was taught in dim light may be shown in it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from showtell_common.errors import ShowtellError
from showtell_common.features.distances import spread_over
from showtell_common.imaging.codecs import decode_view
from showtell_common.imaging.regions import Map
from showtell_common.imaging.resampling import resized
from showtell_proto.base import ByteMap, FloatMap, Image, Vector
from showtell_proto.sight import Detection

# These choose the sentence alone, and never the answer. Raising one of the first four makes its
# hint rarer.
LIGHT_RATIO = 1.35
"""The light has changed if the grey levels of thing and surroundings both did by this factor."""
TINT = 0.18
"""Its colour has changed if both shifted this far, in the logarithms of blue and red to green."""
BLUR_RATIO, SMALL_BLUR_RATIO = 1.5, 1.2
"""A view is blurred, or a small one too small, if the taught ones are so many times as sharp."""
PLAUSIBLE = 0.2
"""From this probability on, the thing may well be the best guess."""
STRANGER_FACTOR = 2.5
"""Below it, a change must be so many times as large, since another thing differs anyway."""
SMALL_PIXELS = 80
"""A thing is small if it is shorter than this in the frame. A stored view's blur shows its size."""
NOISE_LEVELS = 3.0
"""Of 255: the mean difference that JPEG leaves between values that were equal."""
WHITE_LEVEL = 240
"""A thing is washed out if half of it is above this grey level."""
COMPARED_VIEWS = 6
CACHED_VIEWS = 600
SIDE = 128

NO_COLOUR = "The picture has no colour, and I was taught in colour."
DARKER = "The light is much dimmer than when I was taught; give it more light."
BRIGHTER = "It is lit much more brightly than when I was taught; shade it, or tell me its name."
TINTED = "The light has another colour than when I was taught; tell me its name in this light."
CUT_OFF = "It is cut off by the edge of the picture; show all of it."
TOO_SMALL = "It is smaller in the picture than when I was taught; bring it closer."
BLURRED = "It is more blurred than when I was taught; hold it still, where the camera can focus."
UNTAUGHT_SIDE = "It may be a side that I have not been taught; turn it, or tell me its name."


@dataclass(frozen=True)
class Conditions:
    """How a view was taken. Light changes a thing and its surroundings alike, so both are kept."""

    brightness: Vector
    """The grey level of the brightest tenth: of the thing, and of its surroundings."""
    tint: FloatMap
    """The logarithms of blue and of red to green, in a row for each of the two."""
    sharpness: float
    """By what factor smoothing weakens the thing's strongest details."""
    is_washed_out: bool
    is_grey: bool
    is_cut_off: bool


class Hints:
    def __init__(self, read: Callable[[int], tuple[bytes, bytes] | None]) -> None:
        """`read` gives the picture and the mask of a stored view."""
        self._stored = lru_cache(CACHED_VIEWS)(lambda view: _decoded(read(view)))

    def why_unknown(self, seen: Detection, views: Sequence[int], chance: float) -> str | None:
        """`views` are those of the best guess, and `chance` is its probability."""
        sample = (self._stored(views[row]) for row in spread_over(len(views), COMPARED_VIEWS))
        taught = [each for each in sample if each]
        if not taught or not (now := _decoded((seen.picture, seen.mask))):
            return None
        is_plausible = chance >= PLAUSIBLE
        is_small = max(seen.box[2:]) < SMALL_PIXELS
        cause = _difference(now, taught, is_plausible, is_small)
        return cause or (UNTAUGHT_SIDE if is_plausible else None)


def _difference(
    now: Conditions, taught: Sequence[Conditions], is_plausible: bool, is_small: bool
) -> str | None:
    """The hint for the first way in which a view differs from the taught ones."""
    factor = 1 if is_plausible else STRANGER_FACTOR
    gains = now.brightness / np.array([each.brightness for each in taught])
    if gains.max() < LIGHT_RATIO**-factor:
        return DARKER
    if gains.min() > LIGHT_RATIO**factor:
        return BRIGHTER
    if now.is_washed_out and not any(each.is_washed_out for each in taught):
        return BRIGHTER
    if now.is_grey and not any(each.is_grey for each in taught):
        return NO_COLOUR
    if all(_shared_shift(*(now.tint - each.tint)) > TINT * factor for each in taught):
        return TINTED
    if (
        is_plausible
        and now.is_cut_off
        and 2 * sum(each.is_cut_off for each in taught) < len(taught)
    ):
        return CUT_OFF
    blur = min(each.sharpness for each in taught) / now.sharpness
    if is_small:
        return TOO_SMALL if blur > SMALL_BLUR_RATIO**factor else None
    return BLURRED if blur > BLUR_RATIO**factor else None


def _decoded(pictures: tuple[bytes, bytes] | None) -> Conditions | None:
    try:
        return conditions_of(*decode_view(*pictures)) if pictures else None
    except ShowtellError:
        return None


def conditions_of(picture: Image, mask: ByteMap) -> Conditions:
    small = resized(picture, (SIDE, SIDE)).astype(np.float32)
    inside = resized(mask, (SIDE, SIDE))
    inside = inside >= inside.max() / 2
    grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
    parts = inside, inside if inside.all() else ~inside
    means = np.log([small[part].mean(axis=0) + NOISE_LEVELS for part in parts])
    return Conditions(
        brightness=np.array([np.percentile(grey[part], 90) + NOISE_LEVELS for part in parts]),
        tint=means[:, ::2] - means[:, 1:2],
        sharpness=_contrast(grey, inside, 0.8) / _contrast(grey, inside, 2.5),
        is_washed_out=bool(np.median(grey[inside]) > WHITE_LEVEL),
        is_grey=bool(np.ptp(small[::2, ::2], axis=2).mean() < NOISE_LEVELS),
        is_cut_off=any(_is_cut_at_top(np.rot90(small, k), np.rot90(inside, k)) for k in range(4)),
    )


def _contrast(grey: FloatMap, inside: Map, smoothing: float) -> float:
    """Of the strongest details that survive smoothing over so many pixels."""
    details = cv2.Laplacian(cv2.GaussianBlur(grey, (0, 0), smoothing), -1)
    return float(np.percentile(np.abs(details[inside]), 99)) + 0.05


def _shared_shift(first: Vector, second: Vector) -> float:
    """How far two shifts go the same way."""
    return float(first @ second / (max(np.linalg.norm(first), np.linalg.norm(second)) + 1e-6))


def _is_cut_at_top(picture: FloatMap, inside: Map) -> bool:
    """Beyond the frame, a picture repeats the frame's edge, and so draws out a thing on it."""
    top = int(inside.any(axis=1).argmax())
    touching = inside[: top + 2].any(axis=0)
    if top < 3 or touching.mean() < 0.12 or picture[0].std(axis=0).max() < NOISE_LEVELS:
        return False
    beyond, onto = np.ptp(picture[:top], axis=0), np.ptp(picture[: top + 2, touching], axis=0)
    return bool(beyond.mean() < 1.5 * NOISE_LEVELS and onto.mean() < 3 * NOISE_LEVELS)
