"""The connection that the stores share."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from showtell_common.errors import ShowtellError, refuse_forked_child

_NO_ROOM = sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE  # the second is for a quota


class DiskFull(ShowtellError):
    def __init__(self) -> None:
        super().__init__(
            "Nothing was stored, as the disk is full; make room, or forget an object.",
            "unavailable",
        )


class Database:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._process = os.getpid()
        self.after_writing: Callable[[bool], None] = lambda did_fit: None
        """Called after each transaction that was stored, or had no room."""

    @property
    def is_inherited(self) -> bool:
        """Whether this is a forked child, in which SQLite forbids any use of the connection."""
        return os.getpid() != self._process

    @property
    def in_transaction(self) -> bool:
        return self._connection.in_transaction

    def check_process(self) -> None:
        refuse_forked_child(self._process)

    def close(self) -> None:
        if not self.is_inherited:
            self._connection.close()

    def roll_back(self) -> None:
        self._connection.rollback()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of it is on disk afterwards, or none of it. An inner one is part of the outer."""
        self.check_process()
        if self.in_transaction:
            yield
            return
        try:
            try:
                self.run("BEGIN IMMEDIATE")
                yield
                self._connection.commit()
            except GeneratorExit:  # it is being collected, and another transaction may be open
                raise
            except BaseException:
                self.roll_back()
                raise
            self.after_writing(True)
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", None) in _NO_ROOM:
                self.after_writing(False)
                raise DiskFull from error
            raise ShowtellError(f"Nothing was stored: {error}.", "unavailable") from error

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads see one state. The writer waits meanwhile, so it must be brief."""
        self.run("BEGIN")
        try:
            yield
        finally:
            self.roll_back()

    def copy_to(self, path: Path) -> None:
        """One state of the whole database, with the same ids. The writer waits meanwhile."""
        with closing(sqlite3.connect(path)) as copy:
            self._connection.backup(copy)

    def table(self, table: str, *columns: str) -> list[dict[str, Any]]:
        rows = self.run(f"SELECT {', '.join(columns)} FROM {table} ORDER BY id")
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def run(self, statement: str, *values: object) -> Sequence[Any]:
        self.check_process()
        return self._connection.execute(statement, values).fetchall()

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.run(query, *values)
        return rows[0][0] if rows else None

    def last_id(self, table: str) -> int:
        """The highest that was ever given, or 0."""
        return self.value("SELECT seq FROM sqlite_sequence WHERE name = ?", table) or 0

    def use_up_ids(self, table: str, last: int) -> None:
        """New rows get ids above `last`."""
        used = self.last_id(table)
        self.run("DELETE FROM sqlite_sequence WHERE name = ?", table)
        self.insert("sqlite_sequence", name=table, seq=max(used, last))

    def insert(self, table: str, **row: object) -> int:
        marks = ", ".join("?" * len(row))
        insert = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})"
        row_id = self._connection.execute(insert, list(row.values())).lastrowid
        assert row_id is not None
        return row_id
