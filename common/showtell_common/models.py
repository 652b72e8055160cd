"""The model cache: pretrained weights are downloaded once and used offline after that."""

import hashlib
import os
import ssl
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import httpx
import truststore
from filelock import FileLock
from rich.console import Console
from rich.progress import DownloadColumn, Progress

from showtell_common.errors import ShowtellError

PATIENCE = float(os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT", 30))
"""Seconds without a byte after which a download counts as broken."""
MAX_BYTES = 4 * 2**30
"""More than any model needs, so that a wrong address cannot fill the disk."""
_FAULTS = (OSError, httpx.HTTPError, httpx.InvalidURL, ImportError)  # the last for a SOCKS proxy


@dataclass(frozen=True)
class HubFile:
    """One file of a Hugging Face repository, at a pinned revision."""

    repository: str
    revision: str
    checksum: str
    """A name from `hashlib`, a colon and the digest, as in `sha256:9f86…`."""
    name: str = "model.safetensors"
    span: tuple[int, int] | None = None
    """The only bytes to fetch, as start and exclusive end. The checksum covers these alone."""


@dataclass(frozen=True)
class _Source:
    """What one download fetches, and how it reports. The fields are those of `download`."""

    url: httpx.URL
    span: tuple[int, int] | None
    title: str
    progress: Callable[[int], None]


def downloads_of(repository: str, revision: str, models: Path) -> Path:
    return models / "downloads" / repository / revision[:12]


def fetch(file: HubFile, models: Path) -> Path:
    """The file's path in the cache `models`, after a download if need be."""
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    name = f"{file.name}.{file.span[0]}-{file.span[1]}" if file.span else file.name
    return download(
        f"{hub}/{file.repository}/resolve/{file.revision}/{file.name}",
        downloads_of(file.repository, file.revision, models) / name,
        f"The model {file.repository}",
        file.checksum,
        span=file.span,
    )


def download(
    url: str,
    path: Path,
    title: str,
    checksum: str | None,
    progress: Callable[[int], None] = lambda _: None,
    span: tuple[int, int] | None = None,
) -> Path:
    """Returns `path`, once it has the checksum. A broken download goes on where it stopped.

    `title` begins the error message, and `progress` is told how many bytes have come.
    With a `span`, only that range of bytes is kept.
    """
    try:
        if not _is_sound(path, checksum):
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{path}.lock"):
                if not _is_sound(path, checksum):
                    _replace(_Source(httpx.URL(url), span, title, progress), path, checksum)
    except _FAULTS as error:
        # The address may hold a password, and the error's own text may quote it.
        raise ShowtellError(
            f"{title} could not be downloaded ({_cause(error)}); check the connection, or bring "
            "a filled model folder with `showtell models --from`.",
            "unavailable",
        ) from None
    return path


def _is_sound(path: Path, checksum: str | None) -> bool:
    if not path.is_file() or checksum is None:
        return path.is_file()
    algorithm, digest = checksum.split(":")
    with path.open("rb") as file:
        found = hashlib.file_digest(file, lambda: hashlib.new(algorithm, usedforsecurity=False))
    return found.hexdigest() == digest


def _replace(source: _Source, path: Path, checksum: str | None) -> None:
    """It tries twice, since the first try may have gone on from a damaged part."""
    path.unlink(missing_ok=True)
    partial = Path(f"{path}.partial")
    for _ in range(2):
        _complete(source, partial)
        if partial.stat().st_size > MAX_BYTES:
            partial.unlink()
            raise ShowtellError(f"{source.title} is too large, so it was discarded.", "unavailable")
        if _is_sound(partial, checksum):
            partial.replace(path)
            return
        partial.unlink()
    raise ShowtellError(
        f"{source.title} came from {source.url.host} with the wrong checksum, so it was discarded. "
        "A proxy or a network's login page may be answering in its place.",
        "unavailable",
    )


def _complete(source: _Source, partial: Path) -> None:
    """Tries again for as long as each try gets further."""
    partial.touch()
    while True:
        have = partial.stat().st_size
        try:
            return _resume(source, partial)
        except httpx.TransportError:
            if partial.stat().st_size <= have:
                raise


def _resume(source: _Source, partial: Path) -> None:
    url, have = source.url, partial.stat().st_size
    start, end = source.span or (0, MAX_BYTES + 1)
    if start + have >= end:
        return
    headers = {"Accept-Encoding": "identity"}
    if have or source.span:
        headers["Range"] = f"bytes={start + have}-{end - 1 if source.span else ''}"
    with httpx.stream(
        "GET",
        url.copy_with(userinfo=b""),  # httpx logs the address
        auth=(url.username, url.password) if url.userinfo else None,
        headers=headers,
        timeout=PATIENCE,
        verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT),  # it knows a company's own authority
        follow_redirects=True,
    ) as response:
        if have and response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # nothing is left to fetch
        response.raise_for_status()
        is_resumed = response.status_code == httpx.codes.PARTIAL_CONTENT
        # A server that ignores the range sends the whole file, from which the span is cut here.
        position = start + have if is_resumed else 0
        length = int(response.headers.get("Content-Length", 0))
        columns = (*Progress.get_default_columns(), DownloadColumn())
        bar = Progress(*columns, console=Console(stderr=True), redirect_stdout=False)
        with partial.open("ab" if is_resumed else "wb") as file, bar:
            origin = position - file.tell()
            total = min(position + length, end) - origin if length else None
            task = bar.add_task(source.title, total=total)
            for block in response.iter_bytes():
                file.write(block[max(start - position, 0) : end - position])
                position = min(position + len(block), end)
                bar.update(task, completed=position - origin)
                source.progress(file.tell())
                if position == end:
                    return


def _cause(error: Exception) -> str:
    if isinstance(error, httpx.HTTPStatusError):
        return f"{error.request.url.host} answered {error.response.status_code}"
    if isinstance(error, httpx.TransportError):
        if "certificate" in str(error).lower():
            return f"this system does not trust the certificate of {error.request.url.host}"
        return f"{type(error).__name__} at {error.request.url.host}"
    return getattr(error, "strerror", None) or type(error).__name__
