"""`record` beside a running system with the simulator, and `replay` after it has stopped."""

import json
import signal
import stat
import subprocess
from zipfile import ZipFile

import pytest

from showtell.replay.file import reading
from showtell.replay.timeline import Line, compared
from showtell_capture.cameras.sim import NAMES
from showtell_memory.storage.schema import DATABASE
from tests.memory.made_up import tables
from tests.running import COMMAND, environment, one_sentence, showtell, up
from tests.waiting import wait_for

BEFORE, DURING = NAMES[:2]


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """One object is taught before it begins. Another is taught and renamed while it runs.

    At the end, both are laid on the table.
    """
    root = tmp_path_factory.mktemp("recording")
    cue, file = root / "cue", root / "recording.zip"
    with up(root / "data", "--camera", f"sim-mono:cue={cue}") as system:

        def is_held_up():
            percept = system.percept()
            return percept["settled"] and sum(percept["box"][1::2]) < 0.8 * percept["frame_size"][1]

        def show(thing, state, sentence):
            cue.write_text(thing)
            wait_for(is_held_up, "the outline to be clear of the arm")
            system.wait_for_percept(state)
            if system.say(sentence).endswith("?") and sentence.startswith("This"):
                system.say("Yes.")
            if sentence.startswith("This"):
                wait_for(lambda: system.percept()["stored"] >= 4, "views")
            cue.write_text("nothing")
            system.wait_for_percept("nothing")

        system.wait_until_ready()
        system.wait_for_percept("nothing")
        show(BEFORE, "unknown", f"This is a {BEFORE}.")
        command = [*COMMAND, "record", file, "--seconds", "200", "--data", system.data]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=environment()
        ) as recorder:
            try:
                assert recorder.stdout.readline().startswith("Recording")
                show(DURING, "unknown", f"This is a {DURING}.")
                known = system.get("/api/objects")
                first = next(each["id"] for each in known if each["name"] == BEFORE)
                system.http.patch(f"/api/objects/{first}", json={"name": "mug"}).raise_for_status()
                show(BEFORE, "known", "What is this?")
                cue.write_text(f"table {BEFORE}//{DURING}")
                wait_for(lambda: len(system.percept()["objects"]) == 2, "two lying objects")
                system.say("Where is the mug?")
            finally:
                recorder.send_signal(signal.SIGINT)
            assert recorder.stdout.readline().startswith("Saved")
    return file


def test_a_replay_is_the_same_and_leaves_the_users_memory_alone(recording, tmp_path):
    done = showtell("replay", recording, "--json", SHOWTELL_DATA=str(tmp_path / "data"))
    lines = [(line["kind"], line["text"]) for line in json.loads(done.stdout)["lines"]]
    rest = iter(lines)
    expected = [
        *(("showing", "begins"), ("answer", "unknown"), ("heard", f"This is a {DURING}.")),
        *(("answer", f"“{DURING}”"), ("showing", "ends"), ("showing", "begins")),
        *(("answer", "“mug”"), ("heard", "What is this?")),
    ]
    assert all(line in rest for line in expected), lines
    assert "mug" in next(text for kind, text in rest if kind == "said")
    assert any(kind == "others" for kind, _ in rest)
    assert not (tmp_path / "data").exists()


def test_a_replay_with_another_setting_says_where_it_differs(recording):
    printed = showtell("replay", recording, ok=False, SHOWTELL_MIN_CONFIDENCE="0").stdout
    answers = [
        (line[0], line.split(maxsplit=4)[-1]) for line in printed.splitlines() if "answer " in line
    ]
    assert set(answers[:2]) == {("-", "unknown"), ("+", f"“{BEFORE}”")}, printed
    assert "The replay differs from" in printed


def test_only_its_owner_can_read_a_recording(recording):
    assert stat.S_IMODE(recording.stat().st_mode) == 0o600


def test_a_file_that_is_no_whole_recording_is_refused(recording, tmp_path):
    with recording.open("rb") as whole:
        (tmp_path / "cut.zip").write_bytes(whole.read(5000))
    assert "damaged" in one_sentence("replay", tmp_path / "cut.zip")
    with ZipFile(tmp_path / "other.zip", "w") as other:
        other.writestr("notes.txt", "")
    assert "not a file from" in one_sentence("replay", tmp_path / "other.zip")


def test_recording_needs_a_running_system_and_replaces_no_file(recording, tmp_path):
    data = recording.parent / "data"
    assert "exists already" in one_sentence("record", recording, "--data", data)
    assert "No system is running" in one_sentence("record", tmp_path / "new.zip", "--data", data)
    assert not list(tmp_path.iterdir())


def test_the_same_words_at_another_time_are_a_difference():
    recorded = [Line(1.0, "answer", "mug"), Line(2.0, "said", "Hello.")]
    replayed = [Line(1.1, "answer", "mug"), Line(5.0, "said", "Hello.")]
    assert [line.source for line in compared(recorded, replayed)] == ["both", "recording", "replay"]


def test_a_recording_holds_no_history(recording, tmp_path):
    with reading(recording) as file:
        file.unpack_memory(tmp_path)
    lessons, showings, cutouts = tables(tmp_path / DATABASE, "lessons", "showings", "cutouts")
    assert lessons and showings == cutouts == []
