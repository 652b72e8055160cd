"""A video file into upright frames."""

import math
from collections.abc import Generator
from contextlib import closing
from functools import partial
from pathlib import Path

import av
from av.container import InputContainer
from av.video.frame import VideoFrame

from showtell_common.errors import ShowtellError
from showtell_common.media.animations import holds_animation, read_animation
from showtell_common.media.display import Display
from showtell_common.media.ffmpeg import open_container
from showtell_common.media.file import Content
from showtell_common.media.frame import DeferredFrame, Frame
from showtell_common.media.size import MAX_PIXELS
from showtell_proto.base import Image

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".3gp", ".webm", ".mkv", ".avi", ".mpg", ".mpeg", ".mts", ".m2ts"}
    | {".ogv", ".wmv", ".flv", ".y4m", ".apng"}
)
# Only formats that hold their own frames: a playlist would make FFmpeg open what it names.
CONTAINERS = "mov,matroska,avi,mpeg,mpegts,ogg,asf,flv,yuv4mpegpipe"
USUAL_RATE = 25
DECODING_THREADS = 6
"""They decode ahead while a frame is being seen. Each holds a frame in memory."""


def read_video(content: Content, name: str, max_seconds: float = math.inf) -> Generator[Frame]:
    """Times start at 0 and rise."""
    read = read_animation if holds_animation(content) else _decode
    with closing(read(content, name)) as frames:
        for frame in frames:
            # A browser's recording does not state its length.
            if max(frame.time, frame.length or 0) > max_seconds:
                raise ShowtellError(
                    f"{name} is too long: the limit is {max_seconds / 60:g} minutes.", "too_large"
                )
            yield frame


def _decode(content: Content, name: str) -> Generator[Frame]:
    with _open(content, name) as container:
        length = (container.duration or 0) / av.time_base
        stream = container.streams.video[0]
        if decoder := stream.codec_context:
            decoder.thread_type, decoder.thread_count = "AUTO", DECODING_THREADS
        step = 1 / float(stream.guessed_rate or USUAL_RATE)
        display, start, time = None, None, -step
        try:
            for decoded in container.decode(stream):
                display = display or Display.of(stream, decoded, name)
                stamp = time + step if decoded.time is None else decoded.time
                start = stamp if start is None else start
                time = stamp - start if stamp - start > time else time + step
                convert = partial(_pixels_or_damaged, display, decoded)
                scale, size = display.scale(decoded), display.own_size(decoded)
                yield DeferredFrame.of(convert, time, scale, length or None, size)
        except (av.FFmpegError, OSError) as error:
            raise ShowtellError(f"{name} is a damaged video.") from error
        if start is None:
            raise ShowtellError(f"{name} holds no frame.")


def _pixels_or_damaged(display: Display, decoded: VideoFrame) -> Image:
    try:
        return display.pixels(decoded)
    except av.FFmpegError as error:
        raise ShowtellError(f"{display.name} is a damaged video.") from error


def _open(content: Content, name: str) -> InputContainer:
    options = {
        "format_whitelist": CONTAINERS,
        "protocol_whitelist": "file",
        "max_pixels": str(MAX_PIXELS),
    }
    if not isinstance(content, Path):
        content.seek(0)
    try:
        source = f"file:{content}" if isinstance(content, Path) else content
        container = open_container(source, options=options)
    except (av.FFmpegError, OSError):
        raise ShowtellError(f"{name} is not a picture or a video that can be read.") from None
    if not container.streams.video:
        container.close()
        raise ShowtellError(f"{name} holds no frame.")
    return container
