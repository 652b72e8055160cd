"""What forgetting needs beside its transaction: room to work in, and a sweep for stray copies."""

from pathlib import Path

from showtell_common.files import sweep_scratch
from showtell_memory.backup.importing import sweep_imports
from showtell_memory.storage.store import Store

AT_ONCE = 4
"""Pictures erased in one transaction on a full disk. Their journal must fit in the reserve."""


def sweep(data: Path) -> None:
    """Killed commands leave pictures behind, which no forgetting in the database would reach."""
    sweep_imports(data)
    sweep_scratch()


def erase_pictures_gradually(object_id: int, store: Store) -> int:
    """Gives their number. If this is interrupted, the object is listed still, to forget again."""
    is_left = True
    while is_left:
        with store.database.transaction():
            is_left = store.undo.erase_some(4 * AT_ONCE)
    views = store.views_of(object_id)
    for start in range(0, len(views), AT_ONCE):
        with store.database.transaction():
            store.delete_views(views[start : start + AT_ONCE])
    return len(views)
