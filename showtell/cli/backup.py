"""`export` and `import`."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from showtell.cli.options import Config, Data, Force, check_zip_target
from showtell.runtime.progress import features_progress
from showtell.runtime.session import open_session, settle_features
from showtell_common.config.loading import load_settings
from showtell_common.config.settings import Settings
from showtell_memory.storage.lock import FolderLock
from showtell_memory.storage.schema import DamagedDatabase, set_aside
from showtell_proto.commands import ListLessons

if TYPE_CHECKING:
    from showtell_memory.backup.archive import Archive
    from showtell_memory.backup.staging import Imported


def export(
    file: Annotated[Path, Argument(help="The zip to write.")],
    force: Force = False,
    data: Data = None,
    config: Config = None,
) -> None:
    """Back up all that was taught, as a zip of pictures in named folders."""
    from showtell_memory.backup.exporting import export as write_zip

    settings = load_settings({"data": data}, config)
    check_zip_target(file, force)
    manifest, faults = write_zip(settings.data, file)
    _warn(faults)
    print(f"Exported {_counted(len(manifest.lessons), len(manifest.views))} to {file}.")


def import_(
    file: Annotated[Path, Argument(help="A zip from `showtell export`.")],
    data: Data = None,
    config: Config = None,
) -> None:
    """Restore a backup, or add its lessons to those that are there."""
    from showtell_memory.backup.archive import open_archive

    settings = load_settings({"data": data}, config)
    with open_archive(file) as archive:
        try:
            lessons, faults = _import(archive, settings)
        except DamagedDatabase:
            _set_aside(settings.data)
            lessons, faults = _import(archive, settings)
    _warn(faults)
    print(f"Imported {_counted(len(lessons), sum(each.views for each in lessons))}.")


def _import(archive: "Archive", settings: Settings) -> "Imported":
    from showtell_memory.backup.staging import import_archive

    with open_session(settings) as session:
        is_empty = not session.ask(ListLessons()).lessons
        features = settings.features or (archive.manifest.features if is_empty else None)
        space = settle_features(session, features)
        return import_archive(archive, settings.data, session, space, session.embed, _shown)


def _shown(steps: range) -> Iterator[int]:
    with features_progress() as show:
        for done, step in enumerate(steps):
            show(done / len(steps))
            yield step


def _set_aside(data: Path) -> None:
    lock = FolderLock(data)
    lock.take()
    try:
        folder = set_aside(data)
    finally:
        lock.release()
    print(
        f"The damaged database was moved to {folder}. `showtell export --data` on that folder "
        "saves what can be read. Delete it afterwards, as `forget` does not reach its pictures.",
        file=sys.stderr,
    )


def _warn(faults: Iterable[str]) -> None:
    for fault in faults:
        print(fault, file=sys.stderr)


def _counted(lessons: int, views: int) -> str:
    return f"{lessons} lesson{'s' * (lessons != 1)} with {views} view{'s' * (views != 1)}"
