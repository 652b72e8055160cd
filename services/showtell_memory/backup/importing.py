"""Memory's half of an import: it copies from the database that `staging.py` prepared."""

import re
from contextlib import suppress
from pathlib import Path

from showtell_common.errors import ShowtellError
from showtell_common.language.names import name_key
from showtell_memory.edits import Edits
from showtell_memory.storage.log import MAX_LOG
from showtell_memory.storage.schema import is_showtell_database, reading
from showtell_memory.storage.store import Store
from showtell_proto.sight import ObjectSize

_LESSON = "id", "object", "time", "station", "showing", "categories", "also", "recognised"
INTERRUPTED = "The import was interrupted, and changed nothing."


def staging_path(data: Path, staging: str) -> Path:
    return data / f"import-{staging}.sqlite"


def sweep_imports(data: Path) -> None:
    """The folder may hold the user's files too, so both the name and the content must fit."""
    for file in data.glob("import-*.sqlite"):
        with suppress(OSError):  # Windows keeps the file of an import under way
            if re.fullmatch("import-[0-9a-f]{32}", file.stem) and is_showtell_database(file):
                file.unlink()
                file.with_name(f"{file.name}-journal").unlink(missing_ok=True)


def adopt(data: Path, staging: str, edits: Edits) -> None:
    """A memory that never had a lesson becomes the exported one, with its ids and its log.

    Any other gains the showings that it does not have, and objects of one name are merged.
    """
    if not staging_path(data, staging).exists():
        raise ShowtellError(INTERRUPTED, "conflict")
    with reading(staging_path(data, staging)) as database:
        source, store = Store(database), edits.store
        if source.vectors.spaces()[0] != edits.space.name:
            raise ShowtellError("The features changed during the import; try again.", "conflict")
        for facet, category in source.categories():
            edits.keep_category(facet, category)
        is_restore = store.is_unused()
        views = _copy_lessons(source, edits, is_restore)
        if not is_restore:
            edits.log("import", views=views)
            return
        log = source.log.newest(MAX_LOG)[::-1]
        store.undo.clear()
        for change in log:
            store.log.add(change)
        for table, field in (("objects", "object"), ("lessons", "lesson"), ("steps", "step")):
            last = max((getattr(each, field) or 0 for each in log), default=0)
            store.database.use_up_ids(table, last)
        store.database.use_up_ids("views", database.last_id("views"))


def is_lacking(store: Store, showing: str, object_id: int | None) -> bool:
    """Whether a lesson is to be added. A showing that has only labels here gets its name back."""
    here = store.lessons_in(showing)
    return not any(each.object for each in here) if object_id else not here


def _without_station(size: ObjectSize | None) -> ObjectSize | None:
    if size is None or size.place is None:
        return size
    return size.model_copy(update={"place": size.place.model_copy(update={"station": None})})


def _copy_lessons(source: Store, edits: Edits, is_restore: bool) -> int:
    store, names = edits.store, source.names()

    def copy(table: str, row: dict[str, object]) -> int:
        return store.database.insert(table, **row | {"id": row["id"] if is_restore else None})

    def own_id(theirs: int) -> int:
        name = names[theirs]
        row = {"id": theirs, "name": name, "key": name_key(name)}
        return store.object_named(name) or copy("objects", row)

    rows = source.database.table("lessons", *_LESSON)
    rows = [row for row in rows if is_lacking(store, row["showing"], row["object"])]
    objects = {each: own_id(each) for each in sorted({row["object"] for row in rows} - {None})}
    lessons = {}
    for row in rows:
        recognised = row["recognised"] and store.object_named(names[row["recognised"]])
        own = {"object": objects.get(row["object"]), "recognised": recognised}
        if not is_restore:
            own["station"] = None  # a station of that name here is another one
        lessons[row["id"]] = copy("lessons", row | own)
        edits.touch(own["object"] or row["showing"])
    views = source.database.table("views", "id", "lesson", "time")
    views = [row for row in views if row["lesson"] in lessons]
    for row in views:
        picture, mask = source.pictures(row["id"]) or (b"", b"")
        view = copy(
            "views", row | {"lesson": lessons[row["lesson"]], "picture": picture, "mask": mask}
        )
        store.vectors.add(view, edits.space.name, source.vectors.of_view(row["id"], edits.space))
        size = source.size(row["id"])
        store.add_size(view, size if is_restore else _without_station(size))
    for object_id in objects.values():
        edits.check_size(object_id)
        if not store.views_of(object_id):
            store.delete_object(object_id)  # its labels stay: an import erases no lesson
    return len(views)
