"""The commands on files, with no system running."""

import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from tests import scenes
from tests.running import COMMAND, environment, free_port, one_sentence, showtell
from tests.system.conftest import BOX, CUP, OTHER


@pytest.fixture
def data(tmp_path, taught):
    return shutil.copytree(taught, tmp_path / "data")


def listed(command, data):
    return json.loads(showtell(command, "--json", "--data", data).stdout)


def test_objects_are_named_and_hands_faces_and_rooms_are_nothing(film, data):
    shown = [CUP, BOX, OTHER, scenes.EMPTY_HAND, scenes.PERSON, scenes.ROOM]
    paths = [str(film / "test" / what) for what in shown]
    lines = showtell("recognize", *paths, "--json", "--data", data).stdout.splitlines()
    answers = [json.loads(line) for line in lines]
    assert [answer["source"] for answer in answers] == paths
    assert [answer["name"] for answer in answers] == [CUP, BOX, None, None, None, None]
    assert [answer["state"] for answer in answers[2:]] == ["unknown", *["nothing"] * 3]


def test_each_showing_gets_its_line_with_its_source_as_given(film, data, monkeypatch):
    monkeypatch.chdir(film / "test")
    sources = ["./absent.mp4", "x" * 300, f"./{CUP}/"]
    done = showtell("recognize", *sources, "--json", "--data", data, ok=False)
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [answer["source"] for answer in answers] == sources
    assert [answer["state"] for answer in answers] == [None, None, "known"]
    assert [answer["name"] for answer in answers] == [None, None, CUP]
    assert [answer.get("error") for answer in answers] == [*done.stderr.splitlines(), None]


def test_photos_side_by_side_get_the_answers_of_one_after_the_other(film, data, tmp_path):
    (cut := tmp_path / "cut.jpg").write_bytes((film / "test" / CUP / "1.jpg").read_bytes()[:900])
    photos = [film / "test" / what / "1.jpg" for what in (CUP, BOX, scenes.ROOM, BOX)]
    command = ["recognize", *photos[:2], cut, *photos[2:], "--json", "--data", data]
    one, four = (showtell(*command, ok=False, SHOWTELL_VISION__THREADS=n) for n in "14")
    assert (four.stdout, four.stderr) == (one.stdout, f"{cut} is a damaged picture.\n")
    names = [json.loads(line)["name"] for line in four.stdout.splitlines()]
    assert names == [CUP, BOX, None, None, BOX]


def test_a_stray_picture_beside_the_names_is_not_taught(film, tmp_path):
    mug = shutil.copytree(film / "test" / CUP, tmp_path / "photos" / "mug")
    shutil.copy(mug / "1.jpg", mug.parent / "IMG_0042.jpg")
    assert "IMG_0042.jpg" in showtell("teach", mug.parent, "--data", tmp_path / "data").stderr
    assert [known["name"] for known in listed("objects", tmp_path / "data")] == ["mug"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("typed", "left"), [(b"n\n", 2), (b"y\n", 1)])
def test_forget_asks_at_a_terminal_though_its_output_is_piped(data, typed, left):
    keyboard, terminal = os.openpty()
    os.write(keyboard, typed)
    command = [*COMMAND, "forget", CUP, "--data", data]
    done = subprocess.run(command, stdin=terminal, capture_output=True, env=environment())
    os.close(keyboard)
    os.close(terminal)
    assert b"with all its pictures?" in done.stderr
    assert b"?" not in done.stdout
    assert len(listed("objects", data)) == left


def test_objects_are_renamed_merged_undone_and_forgotten(data):
    odd = "[bold]../Müsli 茶碗"
    showtell("rename", CUP.upper(), odd, "--data", data)
    assert odd in showtell("objects", "--data", data).stdout
    assert "Merged" in showtell("rename", BOX, odd, "--data", data).stdout
    first, second = listed("lessons", data)
    showtell("undo", first["id"], "--yes", "--data", data)
    assert listed("lessons", data) == [second]
    showtell("forget", odd, "--data", data)
    assert listed("objects", data) == []
    actions = [change["action"] for change in listed("log", data)]
    assert actions == ["forget", "undo", "merge", "rename", "teach", "teach"]


def test_bad_input_gets_one_sentence_and_changes_nothing(film, data, tmp_path):
    before = (data / "memory.sqlite").read_bytes()
    text = tmp_path / "notes.jpg"
    text.write_text("no picture")
    hand = film / "test" / scenes.EMPTY_HAND
    for arguments, cause in [
        (["teach", "--name", "cup", text], "notes.jpg"),
        (["recognize", tmp_path / "absent.mp4"], "does not exist"),
        (["teach", "--name", " ", film / "test" / CUP], "name is empty"),
        (["teach", "--name", "cup", hand], "don't see anything"),
        (["teach", film / "test" / CUP], "--name"),
        (["forget", "unicorn"], "no object named"),
        (["up", "--port", free_port(), "--camera", text], "notes.jpg"),
    ]:
        assert cause in one_sentence(*arguments, "--data", data)
    assert (data / "memory.sqlite").read_bytes() == before


def test_a_broken_picture_is_named_and_the_rest_is_learned(film, tmp_path):
    showing = shutil.copytree(film / "test" / CUP, tmp_path / "showing")
    (showing / "3.jpg").write_bytes(b"broken")
    data = tmp_path / "data"
    assert "3.jpg" in one_sentence("teach", "--name", "cup", showing, "--data", data)
    assert [known["name"] for known in listed("objects", data)] == ["cup"]


def test_a_photo_that_gives_no_view_is_named_with_the_cause(film, tmp_path):
    photos = tmp_path / "photos"
    photos.mkdir()
    shutil.copy(film / "test" / CUP / "1.jpg", photos)
    (photos / "dark.jpg").write_bytes(scenes.jpeg(np.zeros((300, 400, 3), np.uint8)))
    done = showtell("teach", "--name", "cup", photos, "--data", tmp_path / "data")
    assert f"Passed over {photos / 'dark.jpg'}: " in done.stderr
    assert "cup: 1 view " in done.stdout


def test_a_port_in_use(data):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in one_sentence("up", "--port", port, "--data", data)


def test_a_newer_or_damaged_database(data):
    database = data / "memory.sqlite"
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA user_version = 99")
    assert "newer" in one_sentence("objects", "--data", data)
    database.write_bytes(b"damaged" * 1000)
    assert "damaged" in one_sentence("up", "--port", free_port(), "--data", data)
    assert database.read_bytes() == b"damaged" * 1000


def test_a_model_that_cannot_be_downloaded_and_one_that_need_not_be(film, data, tmp_path):
    no_hub = {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}"}
    recognize = ["recognize", film / "test" / CUP / "1.jpg", "--data", data]
    showtell(*recognize, **no_hub)
    sentence = one_sentence(*recognize, **no_hub, SHOWTELL_MODELS=str(tmp_path / "empty"))
    assert "could not be downloaded" in sentence


def test_a_teachable_machine_project_is_taught(footage, tmp_path):
    showtell("teach", footage / "files" / "teachable-machine.tm", "--data", tmp_path)
    banana = footage / "sets" / "fruit" / "test" / "banana" / "showing-1"
    assert showtell("recognize", banana, "--data", tmp_path).stdout.endswith(": Banana\n")


def test_a_project_is_taught_without_its_empty_classes(film, tmp_path):
    with zipfile.ZipFile(tmp_path / "project.tm", "w") as project:
        for name, what in (("Cup", CUP), ("Background", scenes.ROOM), ("Leer", scenes.ROOM)):
            for number in range(1, 5):
                project.write(film / "test" / what / f"{number}.jpg", f"{name}-!-{number}.jpg")
    done = showtell("teach", tmp_path / "project.tm", "--data", tmp_path / "data")
    assert "Passed over Background" in done.stderr
    assert "Passed over Leer" in done.stderr
    assert [known["name"] for known in listed("objects", tmp_path / "data")] == ["Cup"]


def test_real_objects_are_taught_and_named(footage, tmp_path):
    def share_named(subject):
        root, data = footage / "sets" / subject, tmp_path / subject
        showtell("teach", root / "teach", "--data", data)
        showings = sorted(root.glob("test/[!_]*/*/"))
        lines = showtell("recognize", *showings, "--json", "--data", data).stdout.splitlines()
        pairs = zip(showings, map(json.loads, lines), strict=True)
        return sum(answer["name"] == path.parent.name for path, answer in pairs) / len(showings)

    with ThreadPoolExecutor() as pool:
        dinos, fruit = pool.map(share_named, ["dinos", "fruit"])
    assert dinos >= 0.9
    assert fruit >= 0.9


def test_a_real_empty_hand_over_a_desk_is_nothing(footage, data):
    clip = footage / "follow" / "empty-hand.mp4"
    assert showtell("recognize", clip, "--data", data).stdout.endswith(": nothing\n")
