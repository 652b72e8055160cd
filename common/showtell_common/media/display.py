"""A decoded frame of a video into pixels, the way a player shows it."""

import threading
from dataclasses import dataclass
from typing import Self

import numpy as np
from av.sidedata.sidedata import SideDataContainer
from av.video.frame import VideoFrame
from av.video.reformatter import Colorspace, VideoReformatter
from av.video.stream import VideoStream

from showtell_common.media.frame import Frame
from showtell_common.media.size import kept_size
from showtell_proto.base import Image

BT709, UNSPECIFIED, BT601, PQ, HLG = 1, 2, 6, 16, 18
"""As video files number their matrices, curves and primaries (ITU-T H.273)."""
HDR_CURVES = (PQ, HLG)
HD_LINES = 720
WIDEST_PIXEL = 4
"""A pixel aspect beyond this, or its inverse, is a mistake."""

# FFmpeg takes seconds to build its table for tone mapping, so all videos share one.
_tone_mapper, _tone_mapping = VideoReformatter(), threading.Lock()


@dataclass(frozen=True)
class Display:
    """What holds for all frames of one stream."""

    name: str
    pixel_aspect: float
    quarter_turns: int
    """Anticlockwise."""
    is_flipped: bool
    """Top to bottom, before the turn."""
    assumed_colours: Colorspace | None
    """For frames that do not state their matrix. FFmpeg takes all of them for BT.601."""

    @classmethod
    def of(cls, stream: VideoStream, first: VideoFrame, name: str) -> Self:
        aspect = float(stream.sample_aspect_ratio or 1)
        aspect = aspect if 1 / WIDEST_PIXEL <= aspect <= WIDEST_PIXEL else 1
        # OpenCV's usual writer uses MPEG-4 part 2, with BT.601 at any size.
        is_hd = min(first.width, first.height) >= HD_LINES and stream.codec_context.name != "mpeg4"
        is_untagged = first.colorspace == UNSPECIFIED and not first.format.is_rgb
        colours = Colorspace.ITU709 if is_hd and is_untagged else None
        return cls(name, aspect, round(first.rotation / 90), _is_flipped(first), colours)

    def frame(self, decoded: VideoFrame, time: float) -> Frame:
        return Frame(
            self.pixels(decoded), time, scale=self.scale(decoded), own_size=self.own_size(decoded)
        )

    def own_size(self, decoded: VideoFrame) -> tuple[int, int]:
        width, height = self._size(decoded)
        return (height, width) if self.quarter_turns % 2 else (width, height)

    def scale(self, decoded: VideoFrame) -> float:
        size = self._size(decoded)
        return max(size) / max(kept_size(*size, self.name))

    def pixels(self, decoded: VideoFrame) -> Image:
        """Upright, square, no more than are kept, and in standard dynamic range."""
        width, height = kept_size(*self._size(decoded), self.name)
        if decoded.color_trc in HDR_CURVES:
            with _tone_mapping:
                image = _tone_mapper.reformat(
                    decoded, width, height, "bgr24", dst_color_trc=BT709, dst_color_primaries=BT709
                ).to_ndarray()
        else:
            image = decoded.reformat(
                width, height, "bgr24", self.assumed_colours, interpolation="AREA"
            ).to_ndarray()
        image = image[::-1] if self.is_flipped else image
        return np.ascontiguousarray(np.rot90(image, self.quarter_turns))

    def _size(self, decoded: VideoFrame) -> tuple[int, int]:
        if self.pixel_aspect == 1:
            return decoded.width, decoded.height
        return 2 * round(decoded.width * self.pixel_aspect / 2), decoded.height


def _is_flipped(decoded: VideoFrame) -> bool:
    # `decoded.side_data` would keep the frame in a cycle of references.
    stated = SideDataContainer(decoded).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    if stated is None:
        return False
    return bool(np.linalg.det(np.frombuffer(bytes(stated), np.int32).reshape(3, 3)[:2, :2]) < 0)
