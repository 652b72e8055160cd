"""On a real, small file system, which a process can mount in a namespace of its own."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

import showtell
from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.ports import free_hub_port
from showtell_hub.service import HubService
from showtell_memory.service import MemoryService
from showtell_memory.storage.history import Row
from showtell_memory.storage.schema import DATABASE
from showtell_proto.commands import ClearHistory, Forget, RemoveView, TeachFootage
from showtell_proto.sight import Footage
from tests.memory.made_up import SPACES, Desk, footage_of
from tests.waiting import wait_for

MOUNT = 'mount -t tmpfs -o size=16m none "$0" && exec "$@"'


def large(thing, views):
    detections = [
        each.model_copy(update={"picture": each.picture + os.urandom(30_000)})
        for each in footage_of(thing, range(views)).detections
    ]
    return Footage(frames=views, detections=detections)


def fill(data):
    with suppress(OSError), (data / "filler").open("ab", buffering=0) as file:
        while True:
            file.write(bytes(4096))


def forget_on_a_full_disk(data):
    desk = Desk(data)
    diary = desk.teach("diary", large("diary", 200))
    desk.teach("cup")
    desk.memory.consolidate()
    desk.do(RemoveView(view=1))
    assert not desk.memory.disk.is_full()
    fill(data)
    refusal = desk.do(TeachFootage(name="pen", footage=footage_of("pen")))
    assert "disk is full" in refusal.sentence and desk.memory.disk.is_full()
    desk.restart()
    assert desk.do(Forget(object=diary.object)).changes[0].views == 199
    assert b"diary" not in desk.on_disk()
    desk.teach("pen", large("pen", 20))
    assert list(desk.objects()) == ["cup", "pen"] and not desk.memory.disk.is_full()
    desk.memory.close()

    settings = Settings(data=data, hub=f"127.0.0.1:{free_hub_port('127.0.0.1')}")
    with ExitStack() as stack:
        stack.enter_context(HubService(settings).in_background())
        fill(data)
        service = MemoryService(settings, SPACES)
        stack.enter_context(service.in_background())
        fill(data)
        wait_for(lambda: "is full" in (service.problem or ""), "the problem")
        (data / "filler").unlink()
        wait_for(lambda: service.problem is None, "the recovery")


def erase_history_on_a_full_disk(data):
    desk = Desk(data)
    cup, store = desk.teach("cup").object, desk.memory._store
    with store.database.transaction():
        for number in range(60):
            row = Row(str(number), "main", 0, 1, object=cup if number % 2 else None, confidence=1)
            store.history.write(row, large("diary", 6).detections)
    fill(data)
    assert desk.show("cup").name == "cup"
    desk.memory.tidy()
    assert desk.do(Forget(object=cup)).changes and len(desk.history()) == 30
    fill(data)
    desk.do(ClearHistory())
    assert desk.history() == [] and b"diary" not in desk.on_disk()
    desk.memory.close()
    for name in ("filler", DATABASE):
        (data / name).unlink()


def upgrade_on_a_full_disk(data):
    old = shutil.copyfile(Path(__file__).with_name("format-1.sqlite"), data / DATABASE)
    before = old.read_bytes()
    fill(data)
    with pytest.raises(ShowtellError, match=r"cannot be upgraded.*make room on the disk\.$"):
        showtell.open(data)
    assert old.read_bytes() == before
    (data / "filler").unlink()
    desk = Desk(data)
    assert desk.do(Forget(object=1)).changes
    desk.memory.disk.spend_reserve()
    fill(data)
    assert "too full even to forget" in desk.do(Forget(object=2)).sentence
    desk.memory.close()
    (data / "filler").unlink()
    old.unlink()


@pytest.mark.slow
def test_a_full_disk_is_reported_and_forgetting_makes_room(tmp_path):
    def on_a_small_disk(*command):
        unshare = ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, tmp_path]
        root = Path(__file__).parents[2]
        return subprocess.run([*unshare, *command], capture_output=True, text=True, cwd=root)

    if not shutil.which("unshare") or on_a_small_disk("true").returncode:
        pytest.skip("needs Linux with user namespaces")
    done = on_a_small_disk(sys.executable, "-m", "tests.memory.test_full_disk", tmp_path)
    assert done.returncode == 0, done.stderr


if __name__ == "__main__":
    upgrade_on_a_full_disk(Path(sys.argv[1]))
    erase_history_on_a_full_disk(Path(sys.argv[1]))
    forget_on_a_full_disk(Path(sys.argv[1]))
