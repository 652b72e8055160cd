"""What memory answers follows the disk, after Ctrl-C at any line and beside a forked child."""

import os
import subprocess
import sys
from itertools import count

import pytest

from showtell_proto.commands import ChangeFeatures, Forget
from tests.memory.made_up import footage_of, sides

TRACED = ("memory.py", "recovery.py", "undoing.py", "database.py", "contextlib.py", "objects.py")
FORKING = """
import os, sys
from pathlib import Path
import showtell
from showtell_memory.storage.lock import FolderLock

memory = showtell.open(sys.argv[1])
if not os.fork():
    for call in (memory.objects, memory.undo, lambda: showtell.open(sys.argv[1])):
        try:
            call()
        except showtell.ShowtellError as error:
            print(error)
    memory.close()
    sys.exit()
assert os.wait()[1] == 0
assert not FolderLock(Path(sys.argv[1])).try_to_take()
assert memory.objects() == []
"""


def interrupted(action, line):
    """Raises Ctrl-C at the action's nth distinct line. Gives the error, or None if it ended."""
    seen = set()

    def trace(frame, event, _):
        if not frame.f_code.co_filename.endswith(TRACED):
            return None
        if event == "line":
            seen.add((frame.f_code, frame.f_lineno))
        if len(seen) > line:
            raise KeyboardInterrupt
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        action()
    except KeyboardInterrupt as error:
        return error
    finally:
        sys.settrace(before)
    return None


def interrupt_after_commit(desk):
    def interrupt(did_fit):
        database.after_writing = usual
        raise KeyboardInterrupt

    database = desk.memory._store.database
    usual, database.after_writing = database.after_writing, interrupt
    return pytest.raises(KeyboardInterrupt)


@pytest.mark.slow
def test_after_ctrl_c_at_any_line_memory_knows_what_the_disk_holds(
    desk, monkeypatch, tmp_path_factory
):
    # Forgetting tries the locks of other programs' scratch folders, whose finalisers cannot raise.
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path_factory.mktemp("scratch")))
    desk.memory._store.database.run("PRAGMA synchronous = OFF")
    footage, errors = footage_of("cup", range(2)), []  # a notebook keeps its last error too

    def teach_and_forget():
        cup = desk.teach("cup", footage).object
        desk.memory.consolidate()
        desk.do(Forget(object=cup))

    for line in count():
        if not (error := interrupted(teach_and_forget, line)):
            break
        errors.append(error)
        objects = desk.objects()
        assert objects.keys() == desk.stored().keys()
        assert desk.verdict(footage).name == next(iter(objects), None)
        cup = desk.teach("cup", footage).object
        assert desk.stored() == {"cup": sides("cup", range(2))}
        desk.do(Forget(object=cup))
    assert len(errors) > 100


def test_a_showing_keeps_the_name_that_was_stored_just_before_ctrl_c(desk):
    desk.show("cup")
    with interrupt_after_commit(desk):
        desk.name("cup")
    percept = desk.show("cup", range(10, 20))
    assert (percept.name, percept.lesson, desk.recognize("cup").name) == ("cup", 1, "cup")
    with interrupt_after_commit(desk):
        desk.do(Forget(object=percept.object))
    assert desk.percept().state == desk.recognize("cup").state == "unknown"


def test_a_change_of_features_that_was_stored_just_before_ctrl_c_holds(desk):
    desk.memory.knowledge.min_confidence = 0.9
    with interrupt_after_commit(desk):
        desk.do(ChangeFeatures(features="hierarchy"))
    assert desk.objects() == {}
    state = desk.memory.state()
    assert state.space.startswith("hierarchy") and state.min_confidence == 0.9


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_is_refused_and_leaves_the_parent_its_folder(tmp_path):
    command = [sys.executable, "-W", "ignore", "-c", FORKING, tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("before the process was forked") == 3
