"""The database file: how it is created, checked and opened."""

import logging
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from showtell_common.errors import ShowtellError
from showtell_common.files import atomic_file, private_folder
from showtell_memory.storage.database import Database, DiskFull
from showtell_memory.storage.migrations import APPLICATION_ID, FORMAT, migrate

DATABASE = "memory.sqlite"
log = logging.getLogger(__name__)


class DamagedDatabase(ShowtellError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"The database {path} is damaged and was left as it is; `showtell export` saves what "
            "can be read, and `showtell import` sets it aside and restores a backup."
        )


def open_database(path: Path) -> Database:
    """Creates the file, or brings it up to this format. One that cannot be read is left alone."""
    with _explaining(path):
        if not path.exists():
            _create(path)
        # Whoever holds the folder's lock uses it from one thread at a time.
        database = Database(sqlite3.connect(path, isolation_level=None, check_same_thread=False))
        try:
            _set_up(database, path)
        except BaseException:
            database.close()
            raise
    return database


@contextmanager
def reading(path: Path) -> Iterator[Database]:
    """Beside the writer, or in a read-only folder. The file may be damaged, or of an old format."""
    with _explaining(path):
        # Not mode=ro, which could not roll back what a killed writer left half done.
        address = f"{path.absolute().as_uri()}?mode=rw"
        connection = sqlite3.connect(address, timeout=60, uri=True, isolation_level=None)
    with closing(Database(connection)) as database:
        with _explaining(path):
            database.run("PRAGMA query_only = ON")
            database.run("PRAGMA writable_schema = ON")  # accepts a file that was cut short
            _format_of(database, path)
        yield database


def set_aside(data: Path) -> Path:
    """Moves the database into a folder of its own, from which it can still be exported."""
    folder = private_folder(data / f"damaged-{datetime.now():%Y%m%d-%H%M%S-%f}")
    for name in (DATABASE + suffix for suffix in ("", "-journal", "-wal", "-shm")):
        with suppress(FileNotFoundError):
            (data / name).rename(folder / name)
    return folder


def is_showtell_database(path: Path) -> bool:
    """Reads the application id from the file's header, since SQLite might change the file."""
    with path.open("rb") as file:
        return file.read(72)[68:] == APPLICATION_ID.to_bytes(4)


def _create(path: Path) -> None:
    """The file appears with its tables, so an empty one is always a damaged one."""
    connection = sqlite3.connect(":memory:", isolation_level=None)
    with closing(Database(connection)) as database, atomic_file(path, private=True) as file:
        database.run("PRAGMA auto_vacuum = FULL")  # erasing gives the room back to the disk
        migrate(database)
        file.write(connection.serialize())


def _set_up(database: Database, path: Path) -> None:
    found = _format_of(database, path)
    if database.value("PRAGMA quick_check(1)") != "ok":
        raise DamagedDatabase(path)
    database.run("PRAGMA foreign_keys = ON")
    # The default rollback journal is deleted at each commit. With it, and with freed pages
    # zeroed, a forgotten picture is in no file. EXTRA also syncs that deletion.
    database.run("PRAGMA secure_delete = ON")
    database.run("PRAGMA synchronous = EXTRA")
    database.run("PRAGMA fullfsync = ON")  # on macOS, a plain fsync stops at the drive's cache
    if found < FORMAT:
        try:
            migrate(database)
        except DiskFull as error:
            raise ShowtellError(
                f"The database {path} cannot be upgraded, as the disk is full, and was left as it "
                "is; make room on the disk.",
                "unavailable",
            ) from error
        log.info("Upgraded the database from format %d to %d.", found, FORMAT)
    if not database.value("PRAGMA auto_vacuum"):
        _turn_on_auto_vacuum(database, path)
    database.run("PRAGMA temp_store = MEMORY")  # no picture spills into the temporary folder


def _turn_on_auto_vacuum(database: Database, path: Path) -> None:
    """A file of format 1 never shrank. Rewriting it is tried at each start, until it succeeds."""
    if shutil.disk_usage(path).free > 2 * path.stat().st_size:  # for a copy and a journal
        with suppress(sqlite3.OperationalError):
            database.run("PRAGMA auto_vacuum = FULL")
            database.run("VACUUM")


def _format_of(database: Database, path: Path) -> int:
    if not database.value("PRAGMA page_count"):
        raise DamagedDatabase(path)
    if database.value("PRAGMA application_id") != APPLICATION_ID:
        raise ShowtellError(
            f"The database {path} belongs to another program; choose another data folder."
        )
    found: int = database.value("PRAGMA user_version")
    if found > FORMAT:
        raise ShowtellError(
            f"The database {path} has format {found}, which needs a newer showtell than this one."
        )
    return found


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.OperationalError, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise ShowtellError(f"The database {path} cannot be opened: {cause}.") from error
    except sqlite3.DatabaseError as error:
        raise DamagedDatabase(path) from error
