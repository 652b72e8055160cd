"""`showtell.open` in this process and through a running system, and `Client`, which all agree."""

import gc
import multiprocessing
import shutil
import subprocess
import sys
import threading
from contextlib import closing
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import pytest

import showtell
from showtell import ShowtellError
from showtell.api import holding
from showtell_capture.cameras.sim import Scene, render
from showtell_capture.cameras.sim.programme import parse_programme
from showtell_memory.storage.lock import FolderLock
from tests import scenes
from tests.running import environment, up
from tests.waiting import wait_for

pytestmark = pytest.mark.slow
CUP, BOX = scenes.NAMES[:2]
EXAMPLE = Path(__file__).parents[2] / "examples" / "notebook.py"


def film(what, take=0):
    return scenes.images(what, take=take, room=0, count=8)


def overlap(mask, truth):
    return (mask & truth).sum() / (mask | truth).sum()


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    with up(tmp_path_factory.mktemp("python") / "data") as running:
        running.wait_until_ready()
        yield running


def opened(way, request):
    if way == "local":
        return showtell.open(request.getfixturevalue("tmp_path_factory").mktemp("shelf"))
    system = request.getfixturevalue("system")
    if way == "client":
        return showtell.Client(str(system.http.base_url), system.token)
    return showtell.open(system.data)


@pytest.fixture(scope="module", params=["local", "connected", "client"])
def shared(request):
    with opened(request.param, request) as memory:
        yield memory


@pytest.fixture
def memory(shared):
    yield shared
    for known in shared.objects():
        shared.forget(known.id)


def test_teaching_recognising_and_editing(memory):
    (lesson,) = memory.teach("cup", *film(CUP))
    shot = scenes.shots(CUP, take=1, room=0, count=8)[0]
    (answer,) = memory.recognize(shot.image)
    assert (answer.name, answer.object, answer.source) == ("cup", lesson.object, "picture 1")
    assert memory.recognize(PIL.Image.fromarray(shot.image[..., ::-1])) == [answer]
    assert overlap(answer.mask, shot.object_mask > 0) > 0.5

    assert memory.rename("Cup", "mug").former == "cup"
    assert memory.undo().undone == "rename"
    assert memory.forget("cup").object == lesson.object
    assert memory.objects() == []


def test_finding(memory):
    shot = scenes.shots(CUP, room=0, count=8)[0]
    memory.teach("cup", film(CUP)[:3])
    (scene,) = found = memory.find(shot.image, expect={"CUP": 3})
    assert (scene.counts, scene.missing, scene.extra) == ({"cup": 1}, {"cup": 2}, {})
    assert found.to_csv().splitlines()[1:] == ["picture 1,cup,1,2,0,"]
    assert scene.objects[0].name == "cup"
    assert overlap(scene.objects[0].mask, shot.object_mask > 0) > 0.5
    assert not np.array_equal(scene.draw(), shot.image)
    with pytest.raises(ShowtellError, match="picture 1"):
        memory.find(b"no picture")
    with pytest.raises(ShowtellError, match="never been taught"):
        memory.find(shot.image, expect=["mug=2"])


def test_the_api_counts_and_compares_in_a_video(system, request, tmp_path):
    video = scenes.encode_video(tmp_path / "cup.mp4", film(CUP)[:2]).read_bytes()
    post = partial(system.http.post, "/api/find", files={"files": ("cup.mp4", video)})
    with opened("client", request) as client:
        client.teach("cup", film(CUP)[:3])
        (scene,) = post(data={"expect": ["cup=2", "Cup"]}).json()
        rows = post(params={"expect": "cup", "format": "csv"}).text.splitlines()
        client.forget("cup")
    assert (scene["counts"], scene["missing"], scene["extra"]) == ({"cup": 1}, {"cup": 2}, {})
    assert rows[1:] == ["cup.mp4,cup,1,0,0,"]
    assert post(data={"expect": "cup"}).status_code == 422


def test_folders_zips_and_videos(memory, tmp_path):
    folder = scenes.write_showing(tmp_path / "photos" / "cup", CUP, room=0, count=3)
    (folder / "4.jpg").write_bytes(b"damaged")
    with pytest.warns(UserWarning, match="4.jpg"):
        (cup,) = memory.teach_all(tmp_path / "photos")
    (folder / "4.jpg").unlink()
    box = scenes.write_showing(tmp_path / "IMG", BOX, room=0, count=3)
    (taught,) = memory.teach("box", shutil.make_archive(tmp_path / "some", "zip", box))
    assert [(each.name, each.object) for each in (cup, taught)] == [
        (known.name, known.id) for known in sorted(memory.objects(), key=lambda each: each.id)
    ]
    video = scenes.encode_video(tmp_path / "box.mp4", film(BOX)[:3])
    answers = memory.recognize(folder, video)
    assert [(each.source, each.name) for each in answers] == [
        ("box.mp4", "box"),
        (str(folder), "cup"),
    ]


def test_each_failure_names_its_cause_and_stores_nothing(memory, tmp_path):
    frame = film(CUP)[0]
    for cause, attempt in [
        ("No picture", lambda: memory.teach("cup")),
        ("must be text", lambda: memory.teach(frame)),
        ("name is empty", lambda: memory.teach(" ", frame)),
        ("picture 2 is None", lambda: memory.teach("cup", frame, None)),
        ("does not exist", lambda: memory.teach("cup", frame, tmp_path / "gone.jpg")),
        ("gone.yml", lambda: memory.teach("cup", frame, calibration=tmp_path / "gone.yml")),
        ("path is empty", lambda: memory.teach("cup", "")),
        ("float64", lambda: memory.recognize(frame / 255)),
        ("shape", lambda: memory.recognize(frame.transpose(2, 0, 1))),
        ("picture 1", lambda: memory.recognize(b"no picture")),
        ("no picture", lambda: memory.teach("cup", tmp_path)),
        ("no object named", lambda: memory.forget("cup")),
        ("id or its name", lambda: memory.rename(None, "cup")),
        ("than or equal to 0", lambda: memory.forget(-1)),
    ]:
        with pytest.raises(ShowtellError, match=cause):
            attempt()
    assert memory.objects() == []


@pytest.mark.parametrize("way", ["local", "connected"])
def test_what_is_shown_is_named_while_watching(way, request):
    with opened(way, request) as memory:
        with pytest.raises(ShowtellError, match="no percept"):
            memory.name("box")
        percepts = []
        for percept in memory.watch(scenes.images(BOX)[:12]):
            percepts.append(percept)
            if percept.settled and percept.state == "unknown":
                naming = threading.Thread(target=memory.name, args=["box"])
                naming.start()
                naming.join()
        assert len(percepts) == 12
        assert (percepts[-1].name, percepts[-1].learning) == ("box", True)
        assert percepts[-1].mask.shape == percepts[-1].picture.shape[:2]
        assert memory.recognize(film(BOX)[0])[0].name == "box"
        with pytest.raises(ShowtellError, match="box"):
            memory.name("crate")
        memory.name("crate", replace=True)
        assert [known.name for known in memory.objects()] == ["crate"]
        memory.undo()
        memory.undo()
        assert memory.objects() == []


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("way", ["local", "connected"])
def test_a_forked_child_is_refused_and_leaves_the_parent_its_memory(way, request):
    def child():
        with memory, pytest.raises(ShowtellError, match="forked"):
            memory.recognize(film(CUP)[0])

    with opened(way, request) as memory:
        forked = multiprocessing.get_context("fork").Process(target=child)
        forked.start()
        forked.join()
        assert forked.exitcode == 0
        assert memory.objects() == []


def test_a_programs_station_is_not_published(system, request):
    with (
        opened("client", request) as client,
        opened("connected", request) as memory,
        closing(client.events("percept", "taught")) as events,
    ):
        next(events)
        list(memory.watch(film(BOX)[:3]))
        memory.name("box")
        memory.forget("box")
        while not isinstance(event := next(events), showtell.ObjectEvent):
            assert event.station == "main"
        assert (event.name, event.station) == ("box", None)
        assert {next(events).station for _ in range(2)} == {"main"}


def test_watching_a_camera_and_a_video(tmp_path):
    video = scenes.encode_video(tmp_path / "box.mp4", film(BOX)[:3])
    with showtell.open(tmp_path / "shelf") as memory:
        assert [each.seq for each in memory.watch(video)] == [0, 1, 2]
        with closing(memory.watch("sim")) as percepts:
            assert next(percepts).picture is not None
        wait_for(lambda: "camera" not in [each.name for each in threading.enumerate()])
        for source, cause in [(tmp_path / "gone", "does not exist"), (film(BOX)[0], "recognize")]:
            with pytest.raises(ShowtellError, match=cause):
                memory.watch(source)
        with pytest.raises(ShowtellError, match="rotate"):
            memory.watch("sim", rotate=45)


def test_watching_lists_what_lies_there_and_a_videos_showings_have_tracks(tmp_path):
    script, table = parse_programme(f"table {CUP}//{BOX}:8"), Scene(stereo=False, bench=True)
    images = [render(table, script, at / scenes.RATE).image for at in range(80)]
    with showtell.open(tmp_path / "shelf") as memory:
        for name in (CUP, BOX):
            memory.teach(name, film(name))
        *_, percept = memory.watch(images)
        left = min(percept.objects, key=lambda each: each.box)
        assert memory.name(CUP, track=left.track).object == left.object
        (answer,) = memory.recognize(scenes.encode_video(tmp_path / "table.mp4", images))
    assert [each.name for each in sorted(percept.objects, key=lambda each: each.box)] == [CUP, BOX]
    assert [each.name for each in answer.showings] == [CUP, BOX]
    assert len({each.track for each in answer.showings}) == 2


def test_watching_a_4k_video_gives_its_own_pixels(tmp_path):
    def in_4k(picture):
        return cv2.resize(picture, (3840, 2160))

    shots = scenes.shots(BOX)[:4]
    video = scenes.encode_video(tmp_path / "box.mp4", [in_4k(each.image) for each in shots])
    with showtell.open(tmp_path / "shelf") as memory:
        *_, percept = memory.watch(video)
    assert percept.frame_size == (3840, 2160)
    assert percept.picture.shape == (2160, 3840, 3)
    assert overlap(percept.mask, in_4k(shots[-1].object_mask) > 0) > 0.5
    assert percept.box == pytest.approx(cv2.boundingRect(percept.mask.astype(np.uint8)), abs=30)
    assert percept.objects[0].box == percept.box


def test_a_cell_can_be_run_again_and_the_folder_is_freed(tmp_path, monkeypatch):
    first = showtell.open(tmp_path)
    first.teach("cup", film(CUP)[:2])
    with showtell.open(tmp_path) as second:
        assert len(second.objects()) == 1
    with pytest.raises(ShowtellError, match="closed"):
        second.objects()
    assert len(first.objects()) == 1
    del first
    gc.collect()

    other_program = FolderLock(tmp_path)
    assert other_program.try_to_take()
    monkeypatch.setattr(holding, "LONGEST_WAIT", 0.1)
    with pytest.raises(ShowtellError, match="Another program"):
        showtell.open(tmp_path)
    other_program.release()


def test_each_handle_has_its_own_strictness(tmp_path):
    def name_by(memory):
        return memory.recognize(film(CUP, take=1)[0])[0].name

    with showtell.open(tmp_path, min_confidence=1) as strict:
        strict.teach("cup", film(CUP))
        with showtell.open(tmp_path) as usual:
            assert [name_by(each) for each in (usual, strict, usual)] == ["cup", None, "cup"]
            showtell.open(tmp_path, min_confidence=1).close()
            assert name_by(usual) == "cup"
        assert name_by(strict) is None


def test_a_handle_says_that_its_system_has_stopped(tmp_path):
    with up(tmp_path / "data") as system:
        system.wait_until_ready()
        memory = showtell.open(system.data)
        system.process_of("hub").kill()
        assert memory.objects() == []  # it waits for a service that is restarted
    with memory:
        for attempt in (memory.objects, lambda: memory.find(film(CUP)[0])):
            with pytest.raises(ShowtellError, match="has stopped"):
                attempt()
    with showtell.open(system.data) as again:
        assert again.objects() == []


def test_a_running_system_keeps_its_strictness(system):
    with pytest.warns(UserWarning, match="keeps its min_confidence"):
        showtell.open(system.data, min_confidence=0).close()
    assert system.get("/api/memory")["min_confidence"] > 0


def test_events_go_on_after_the_server_is_restarted(system, request):
    with opened("client", request) as client, closing(client.events("percept")) as events:
        next(events)
        system.process_of("status").kill()
        # More than can have been on their way, as a station that is offline has two a second.
        assert [next(events).state for _ in range(5)] == ["offline"] * 5
    with pytest.raises(ShowtellError, match="closed"):
        client.objects()
    address = str(system.http.base_url)
    with showtell.Client(address, "wrong") as client, pytest.raises(ShowtellError, match="refuses"):
        next(client.events())


def test_the_library_changes_nothing_global(tmp_path):
    pictures = scenes.write_showing(tmp_path / "cup", CUP, room=0, count=2)
    video = scenes.encode_video(tmp_path / "cup.mp4", film(CUP)[:2])
    host = [sys.executable, Path(__file__).with_name("host.py"), tmp_path / "shelf"]
    bare = {key: value for key, value in environment().items() if key.startswith("SHOWTELL_")}
    assert subprocess.check_output([*host, pictures, video], env=bare, text=True) == ""


def test_the_notebook_example():
    lines = subprocess.check_output([sys.executable, EXAMPLE], env=environment(), text=True)
    taught, answer, watched = lines.splitlines()
    assert taught == "['red cup']"
    assert answer.startswith("red cup: ")
    assert "blue box" in watched
