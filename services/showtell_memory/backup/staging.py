"""The first half of an import, which runs beside memory.

It checks and embeds everything into a database of its own in the data folder. Memory, the only
writer of the real one, then copies from that in one transaction.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from showtell_common.errors import ShowtellError
from showtell_common.language.names import name_key
from showtell_memory.backup.archive import Archive, UnreadableFile
from showtell_memory.backup.importing import INTERRUPTED, is_lacking, staging_path
from showtell_memory.backup.manifest import Manifest, ViewEntry
from showtell_memory.storage.schema import DATABASE, open_database, reading
from showtell_memory.storage.store import Store
from showtell_proto.base import Vector
from showtell_proto.commands import Asker, Import, ListLessons
from showtell_proto.knowledge import Lesson
from showtell_proto.requests import new_id
from showtell_proto.work import Pictures

BATCH = 32
"""Views that are embedded together, by as many cores or workers as there are."""
Embed = Callable[[str, Sequence[Pictures]], Sequence[Vector | None]]
"""Takes the name of a feature space."""


class Imported(NamedTuple):
    lessons: list[Lesson]
    faults: list[str]
    """A sentence for each picture that was left out."""


def import_archive(
    archive: Archive,
    data: Path,
    memory: Asker,
    space: str,
    embed: Embed,
    progress: Callable[[range], Iterable[int]] = iter,
) -> Imported:
    """`space` is the one that memory uses. It blocks, so it is not for memory's own thread."""
    staging, manifest = new_id(), _new_part(archive.manifest, data)
    views = manifest.views
    path = staging_path(data, staging)
    faults: list[str] = []
    try:
        with closing(open_database(path)) as database, database.transaction():
            store = Store(database)
            store.vectors.begin_with(space)
            _add_all_but_views(manifest, store)
            for start in progress(range(0, len(views), BATCH)):
                faults += _add_views(views[start : start + BATCH], archive, store, embed)
            if faults and len(faults) == len(archive.manifest.views):
                raise ShowtellError(f"No picture in the backup can be read. {faults[0]}")
        before = {lesson.id for lesson in memory.ask(ListLessons()).lessons}
        memory.ask(Import(staging=staging))
    except ShowtellError as error:
        # SQLite reports a file that was swept away under it as a fault of the disk.
        if isinstance(error.__cause__, sqlite3.Error) and not path.exists():
            raise ShowtellError(INTERRUPTED, "conflict") from error
        raise
    finally:
        path.unlink(missing_ok=True)
    lessons = memory.ask(ListLessons()).lessons
    return Imported([each for each in lessons if each.id not in before], faults)


def _new_part(manifest: Manifest, data: Path) -> Manifest:
    """Without the lessons that memory has, whose pictures then need no vectors."""
    with reading(data / DATABASE) as database:
        store = Store(database)
        new = {e.id: e for e in manifest.lessons if is_lacking(store, e.showing, e.object)}
    views = [each for each in manifest.views if each.lesson in new]
    return manifest.model_copy(update={"lessons": list(new.values()), "views": views})


def _add_all_but_views(manifest: Manifest, store: Store) -> None:
    database = store.database
    database.use_up_ids("views", manifest.last_view)
    for facet, category in manifest.categories:
        store.add_category(facet, category)
    for each in manifest.objects:
        database.insert("objects", id=each.id, name=each.name, key=name_key(each.name))
    for lesson in manifest.lessons:
        given = None if lesson.categories is None else json.dumps(lesson.categories)
        database.insert("lessons", **dict(lesson) | {"categories": given})
    for change in manifest.log:
        store.log.add(change)


def _add_views(
    views: Sequence[ViewEntry], archive: Archive, store: Store, embed: Embed
) -> list[str]:
    space, read, faults = store.vectors.spaces()[0], {}, []
    for view in views:
        try:
            read[view] = archive.pictures(view)
        except UnreadableFile as error:
            faults.append(f"{error}, and was left out.")
    vectors = embed(space, list(read.values())) if read else []
    for (view, pictures), vector in zip(read.items(), vectors, strict=True):
        if vector is None:
            name = view.picture[:200]
            faults.append(f"{name!r} is damaged or does not fit its mask, and was left out.")
        else:
            store.database.insert("views", **view.model_dump(exclude={"size"}) | dict(pictures))
            store.add_size(view.id, view.size)
            store.vectors.add(view.id, space, vector)
    return faults
