"""A data folder may hold the user's own files, and showtell touches only what it wrote."""

import shutil
from contextlib import closing

import pytest
from filelock import FileLock

import showtell
from showtell.runtime.launcher import launch
from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_memory.backup.importing import staging_path
from showtell_memory.storage.lock import FolderLock, Running
from showtell_memory.storage.schema import DATABASE, set_aside
from showtell_proto.commands import Forget
from showtell_proto.requests import new_id
from tests.memory.made_up import Desk
from tests.running import free_port

THEIRS = [
    "import-2026.sqlite",
    "import-customers.sqlite.bak",
    f"import-{'0' * 32}.sqlite",
    "running.json",
    "reserve",
    "lock",
    f"{DATABASE}.bak",
]


def facts(paths):
    return [(path.read_bytes(), path.stat().st_mode, path.stat().st_mtime_ns) for path in paths]


def test_the_users_files_stay_as_they_are(tmp_path):
    theirs = [tmp_path / name for name in THEIRS]
    for path in theirs:
        path.write_text(f"my {path.name}")
    showtell.open(tmp_path).close()
    theirs.append(shutil.copyfile(tmp_path / DATABASE, tmp_path / "import-copy.sqlite"))
    before = facts(theirs)
    assert [each[0].decode() for each in before[:-1]] == [f"my {name}" for name in THEIRS]

    lock = FolderLock(tmp_path)
    lock.take()
    lock.announce(Running(hub="127.0.0.1:1", keys=tmp_path))
    desk = Desk(tmp_path)
    with closing(desk.memory):
        desk.do(Forget(object=desk.teach("cup").object))
        desk.memory.disk.spend_reserve()
    set_aside(tmp_path)
    lock.release()
    assert facts(theirs) == before


def test_folders_of_the_user_are_no_obstacle(tmp_path):
    for name in THEIRS:
        (tmp_path / name).mkdir()
    showtell.open(tmp_path).close()
    assert all((tmp_path / name).is_dir() for name in THEIRS)


def test_forgetting_sweeps_away_what_a_killed_import_left(desk):
    cup = desk.teach("cup")
    shutil.copyfile(desk.data / DATABASE, staging_path(desk.data, new_id()))
    desk.do(Forget(object=cup.object))
    assert b"picture of cup" not in desk.on_disk()


def test_a_folder_that_an_older_version_has_open_is_refused(tmp_path):
    with FileLock(tmp_path / "lock", mode=0o600), pytest.raises(ShowtellError, match="older"):
        showtell.open(tmp_path)
    showtell.open(tmp_path).close()


@pytest.mark.parametrize("name", ["console.pem", "stations.json"])
def test_the_system_does_not_start_over_the_users_own_keys(tmp_path, name):
    (tmp_path / "keys").mkdir()
    (tmp_path / "keys" / name).write_text("mine")
    settings = Settings(data=tmp_path, port=free_port())
    with pytest.raises(ShowtellError, match="would be overwritten"), launch(settings):
        pass
    assert (tmp_path / "keys" / name).read_text() == "mine"
