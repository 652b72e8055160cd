"""Writing files so that an interruption leaves neither half a file nor a forgotten copy.

Unfinished work lives under a name that its process holds a lock on. The system frees the lock
however the process ends, so whatever is not locked can be swept away.
"""

import atexit
import errno
import os
import secrets
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock

_PREFIX = ".showtell-draft-"
_own_drafts: dict[Path, int] = {}
"""Each with the id of the process that made it, since a forked child inherits this table."""


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


@contextmanager
def atomic_file(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """Readers find all that the block wrote, or `path` as it was, also after a power cut."""
    with draft_in(path.parent) as draft:
        draft.touch(mode=0o600 if private else 0o666)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def unused_path(folder: Path, stem: str, suffix: str) -> Path:
    """For a folder that may hold the user's own files, none of which may be overwritten."""
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(path for name in names if not (path := folder / f"{name}{suffix}").exists())


def write_private(path: Path, text: str) -> None:
    with atomic_file(path, private=True) as file:
        file.write(text.encode())


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """An empty folder that takes the place of `path` if the block ends well."""
    with draft_in(path.parent) as draft:
        draft.mkdir()
        yield draft
        _remove(path)
        draft.rename(path)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder that only this user can read."""
    with draft_in(Path(tempfile.gettempdir())) as draft:
        yield private_folder(draft)


def sweep_scratch() -> None:
    """Removes the scratch folders of processes that were killed."""
    with suppress(FileNotFoundError):  # on a full or read-only disk, Python finds no such folder
        _sweep(Path(tempfile.gettempdir()))


def exit_on_signals() -> None:
    """Makes SIGTERM and SIGHUP raise SystemExit, so that every `with` block cleans up."""
    for number in stop_signals():
        signal.signal(number, lambda number, _: sys.exit(128 + number))


def stop_signals() -> list[signal.Signals]:
    """Windows has no SIGHUP, and `nohup` asks for it to stay ignored."""
    if sys.platform == "win32" or signal.getsignal(signal.SIGHUP) is signal.SIG_IGN:
        return [signal.SIGTERM]
    return [signal.SIGTERM, signal.SIGHUP]


@atexit.register
def remove_own_drafts() -> None:
    """For work in other threads, which does not unwind when the process ends."""
    for draft, process in _own_drafts.copy().items():
        if process == os.getpid():
            _remove(draft)
            _remove(draft.with_suffix(".lock"))


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """An unused name in `folder`. What is there when the block ends is removed."""
    folder.stat()  # the lock would create a folder that the user mistyped
    _sweep(folder)
    draft = folder / f"{_PREFIX}{secrets.token_hex(8)}"
    _own_drafts[draft] = os.getpid()
    try:
        with ExitStack() as stack:
            try:
                stack.enter_context(_holding(draft))
            except OSError as error:  # it names the lock, or is a timeout if that cannot be made
                cause = error.strerror or "Nothing can be written in this folder"
                raise OSError(error.errno or errno.EACCES, cause, str(folder)) from None
            yield draft
    finally:
        del _own_drafts[draft]


@contextmanager
def _holding(draft: Path) -> Iterator[None]:
    lock = FileLock(draft.with_suffix(".lock"), timeout=0, mode=0o600, thread_local=False)
    lock.acquire()
    try:
        yield
    finally:
        _remove(draft)
        lock.release()
        _remove(Path(lock.lock_file))


def _sweep(folder: Path) -> None:
    for draft in folder.glob(f"{_PREFIX}*"):
        if not draft.suffix:
            with suppress(OSError), _holding(draft):  # it is in use, or another user's
                pass


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()
