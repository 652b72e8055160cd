"""Room on the disk. Even erasing needs some, for SQLite's journal, so a little is held back."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from showtell_memory.storage.database import Database

RESERVE_BYTES = 2 * 2**20
"""Held back in a file. It must cover the journal of one small step of erasing."""
MIN_FREE_BYTES = 2**20
"""With less than this, even a short lesson may not fit, and the disk counts as full."""


class Disk:
    def __init__(self, data: Path, database: Database) -> None:
        self._data = data
        self._reserve = data / ".showtell-reserve"
        self._too_little = 0
        """The room that there was, reserve included, when the last write did not fit."""
        database.after_writing = self._note_write

    def is_full(self) -> bool:
        """After a write that did not fit, it is full until one does, or room was made."""
        return self.free() < MIN_FREE_BYTES + max(self._too_little - self._held(), 0)

    def keep_reserve(self) -> None:
        if self._held() < RESERVE_BYTES and self.free() > RESERVE_BYTES + MIN_FREE_BYTES:
            with suppress(OSError):  # a file system that compresses would not store zeros
                self._reserve.touch(mode=0o600)
                self._reserve.write_bytes(os.urandom(RESERVE_BYTES))

    def spend_reserve(self) -> None:
        self._reserve.unlink(missing_ok=True)

    def _note_write(self, did_fit: bool) -> None:
        self._too_little = 0 if did_fit else self.free() + self._held()

    def _held(self) -> int:
        return self._reserve.stat().st_size if self._reserve.exists() else 0

    def free(self) -> int:
        return shutil.disk_usage(self._data).free
