"""A network camera: RTSP, a stream over HTTP or TCP, or an address that gives one snapshot."""

import errno
import os
import time
from collections.abc import Callable, Generator
from functools import partial

import av
from av.container import InputContainer
from av.video.frame import VideoFrame

from showtell_capture.cameras import digest
from showtell_capture.cameras.address import parse_url, scheme_of, shown
from showtell_capture.cameras.camera import PATIENCE, Backend, LoginRefusedError
from showtell_common.errors import ShowtellError
from showtell_common.media.display import Display
from showtell_common.media.ffmpeg import open_container
from showtell_common.media.frame import Frame

SCHEMES = ("rtsp", "rtsps", "http", "https", "tcp")
OPTIONS = {
    "protocol_whitelist": "rtsp,rtsps,rtp,http,https,tcp,tls,crypto",
    "rtsp_transport": "tcp",  # UDP smears the picture at each lost packet, and stops at a NAT.
    "analyzeduration": "500000",  # Microseconds. What is read while probing arrives late.
    "fpsprobesize": "0",
    "tls_verify": "0",  # Cameras sign their own certificates.
    "http_proxy": "none",  # Any value that is no address overrules the environment's.
}
WAKING_FACTOR = 9
"""Opening may take this many times the patience for a frame: a battery camera has to wake up."""
SNAPSHOT_SECONDS = 0.1
"""The least time from one request for a snapshot to the next."""


class Stream:
    def __init__(self, url: str, patience: float = PATIENCE) -> None:
        self._name = f"The camera at {shown(url)}"
        self._address = parse_url(url, SCHEMES).geturl()
        self._is_http = self._address.startswith("http")
        self._needs_digest = False
        self._patience = patience
        self._display: Display | None = None
        self._container = self._open()
        self._frames = self._decode()

    def receive(self) -> Callable[[], Frame]:
        decoded, stream = next(self._frames), self._container.streams.video[0]
        self._display = self._display or Display.of(stream, decoded, self._name)
        return partial(self._display.frame, decoded, time.monotonic())

    def read(self) -> Frame:
        return self.receive()()

    def close(self) -> None:
        self._frames.close()
        self._container.close()

    def _open(self) -> InputContainer:
        self._asked_at = time.monotonic()
        limit = WAKING_FACTOR * self._patience
        login = digest.login_header(self._address, limit) if self._needs_digest else None
        # FFmpeg takes what ends in ".jpg" for a file, and needs its size. A fragment is not sent.
        address = f"{self._address}#" if self._is_http else self._address
        options = OPTIONS | {"headers": login} if login else OPTIONS
        try:
            container = open_container(address, options=options, timeout=(limit, self._patience))
        except av.FFmpegError as error:
            if self._may_need_digest(error):
                self._needs_digest = True
                return self._open()
            late = time.monotonic() - self._asked_at >= limit  # RTSP calls that invalid data.
            raise self._failure(TimeoutError() if late else error) from None
        if not container.streams.video:
            container.close()
            raise ShowtellError(f"{self._name} sends no video.", "unavailable")
        return container

    def _may_need_digest(self, error: av.FFmpegError) -> bool:
        is_refused = isinstance(error, av.HTTPUnauthorizedError) and self._is_http
        if not (is_refused and digest.IS_LACKING) or self._needs_digest:
            return False
        return digest.login_header(self._address, self._patience) is not None

    def _decode(self) -> Generator[VideoFrame]:
        while True:
            count = 0
            try:
                for packet in self._container.demux(video=0):
                    try:
                        decoded = packet.decode()
                    except av.InvalidDataError:  # Usual until the first key frame.
                        continue
                    for frame in decoded[-1:]:
                        assert isinstance(frame, VideoFrame)
                        count += 1
                        yield frame
            except av.FFmpegError as error:
                # That is how FFmpeg reports the end of an answer that did not state its length.
                if error.errno != errno.EIO:
                    raise self._failure(error) from None
            if count != 1 or not self._is_http:
                raise ShowtellError(f"{self._name} has stopped sending frames.", "unavailable")
            # An answer that is one picture is a snapshot, so the next is asked for.
            self._container.close()
            time.sleep(max(0.0, self._asked_at + SNAPSHOT_SECONDS - time.monotonic()))
            self._container = self._open()

    def _failure(self, error: av.FFmpegError | TimeoutError) -> ShowtellError:
        """In our own words: FFmpeg's quote the address, password and all."""
        match error:
            case av.ExitError() | TimeoutError():
                cause = "does not answer"
            case av.HTTPUnauthorizedError() if digest.IS_LACKING and not self._is_http:
                advice = " If it allows only Digest with SHA-256, use Python 3.12 or newer."
                return LoginRefusedError(self._name, advice)
            case av.HTTPUnauthorizedError() | av.HTTPForbiddenError():
                return LoginRefusedError(self._name)
            case av.HTTPNotFoundError():
                cause = "has no stream at that path"
            case av.InvalidDataError():
                cause = "sends no video"
            # For rtsps, FFmpeg passes on no option about the proxy. The whitelist keeps it out.
            case _ if error.errno == errno.EINVAL and "http_proxy" in os.environ:
                cause = "cannot be read while http_proxy is set; add its host to no_proxy"
            case _:
                cause = f"cannot be read: {error.strerror}"
        return ShowtellError(f"{self._name} {cause}.", "unavailable")


BACKEND = Backend(
    takes=lambda station: scheme_of(station.camera) in SCHEMES,
    open=lambda station, _: Stream(station.camera),
    check=lambda station: parse_url(station.camera, SCHEMES),
)
