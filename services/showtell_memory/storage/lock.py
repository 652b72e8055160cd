"""One memory to a data folder. The lock's note says where the running system is."""

import os
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel

from showtell_common.errors import ShowtellError
from showtell_common.files import private_folder, write_private


class Running(BaseModel):
    hub: str
    keys: Path
    key_file: Path | None = None


class _UninheritedLock(FileLock):
    """With older versions of filelock, a forked child's exit releases its parent's lock."""

    owner = 0

    def release(self, force: bool = False) -> None:
        if os.getpid() == self.owner:
            super().release(force)


class FolderLock:
    """The system releases it when its process dies, however that happens."""

    def __init__(self, data: Path) -> None:
        if data.exists() and not data.is_dir():
            raise ShowtellError(f"The data folder {data} is a file.")
        self._data = private_folder(data)
        self._lock = _UninheritedLock(data / ".showtell-lock", mode=0o600, thread_local=False)
        self._note = data / ".showtell-running.json"
        self._lock.owner = os.getpid()

    def try_to_take(self, patience: float = 0) -> bool:
        try:
            self._lock.acquire(timeout=patience)
        except Timeout:
            return False
        if self._is_held_by_older_version():
            self._lock.release()
            raise ShowtellError(
                f"An older showtell has the data folder {self._data} open; stop it first.",
                "conflict",
            )
        self._note.unlink(missing_ok=True)
        return True

    def take(self) -> None:
        if not self.try_to_take(patience=1.0):
            running = self.running()
            holder = f"the system whose hub is {running.hub}" if running else "another command"
            raise ShowtellError(f"The data folder {self._data} is in use by {holder}.", "conflict")

    def announce(self, running: Running) -> None:
        write_private(self._note, running.model_dump_json())

    def running(self) -> Running | None:
        """Only meaningful while another process holds the lock."""
        with suppress(FileNotFoundError):
            return Running.model_validate_json(self._note.read_bytes())
        return None

    def release(self) -> None:
        if os.getpid() == self._lock.owner:
            self._note.unlink(missing_ok=True)
            self._lock.release()

    def _is_held_by_older_version(self) -> bool:
        """Up to 0.2.0, the lock was an empty file called `lock`. Any other one is the user's."""
        path = self._data / "lock"
        if not path.is_file() or path.is_symlink() or (found := path.stat()).st_size:
            return False
        try:
            with FileLock(path, timeout=0, mode=found.st_mode & 0o777):
                return False
        except OSError as error:
            return isinstance(error, Timeout)
