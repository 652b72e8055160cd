"""The log of changes, and which of its entries each recent command made."""

import json
from collections.abc import Iterable

from showtell_common.language.names import name_key
from showtell_memory.storage.database import Database
from showtell_proto.knowledge import Change

MAX_LOG = 100_000
MAX_COMMANDS = 10_000


class ChangeLog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._run = database.run

    def add(self, change: Change) -> int:
        entry = self._append("log", MAX_LOG, change=change.model_dump_json(exclude_defaults=True))
        self._run("DELETE FROM steps WHERE entry <= ?", entry - MAX_LOG)  # undo needs the entry
        return entry

    def entry(self, number: int) -> Change:
        stored = self._database.value("SELECT change FROM log WHERE id = ?", number)
        return Change.model_validate_json(stored)

    def newest(self, limit: int) -> list[Change]:
        rows = self._run("SELECT change FROM log ORDER BY id DESC LIMIT ?", limit)
        return [Change.model_validate_json(change) for (change,) in rows]

    def record(self, command_id: str, changes: Iterable[Change]) -> list[int]:
        """Logs what a command did, so that it can be answered when it is sent again."""
        entries = [self.add(change) for change in changes]
        self._append("commands", MAX_COMMANDS, command=command_id, entries=json.dumps(entries))
        return entries

    def changes_of(self, command_id: str) -> list[Change] | None:
        """None if the command is new."""
        found = self._database.value("SELECT entries FROM commands WHERE command = ?", command_id)
        return [self.entry(number) for number in json.loads(found)] if found else None

    def erase_forgotten_names(self) -> None:
        """A forgotten object's names include those of the objects that were merged into it."""
        mentions = self._run(
            """SELECT id, json_extract(change, '$.action'), json_extract(change, '$.object'),
                      json_extract(change, '$.name'), json_extract(change, '$.former')
               FROM log WHERE json_extract(change, '$.name') NOT NULL"""
        )
        living = dict(self._run("SELECT id, key FROM objects"))
        keys: dict[int, set[str]] = {}
        for owner, *names in {mention[2:] for mention in mentions if mention[2] not in living}:
            keys.setdefault(owner, set()).update(name_key(name) for name in names if name)
        forgotten = {owner for _, action, owner, _, _ in mentions if action == "forget"}
        erased: set[str] = set()
        while found := [each for each in keys if each in forgotten or keys[each] & erased]:
            forgotten.update(found)
            erased.update(*map(keys.pop, found))
        erased.difference_update(living.values())
        for number, _, owner, _, former in mentions:
            if owner in forgotten:
                self._remove(number, "name", "former", "categories")
            elif former and name_key(former) in erased:
                self._remove(number, "former")

    def _remove(self, number: int, *fields: str) -> None:
        paths = ", ".join(f"'$.{field}'" for field in fields)
        self._run(f"UPDATE log SET change = json_remove(change, {paths}) WHERE id = ?", number)

    def _append(self, table: str, most: int, **row: object) -> int:
        newest = self._database.insert(table, **row)
        self._run(f"DELETE FROM {table} WHERE id <= ?", newest - most)
        return newest
