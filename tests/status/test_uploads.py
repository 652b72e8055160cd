"""Uploads to one running system: bare bodies, limits, folders, backups, and senders that leave."""

import io
import signal
import socket
import zipfile

import cv2
import pytest

from showtell_proto.media import PIECE_BYTES
from tests import scenes
from tests.running import is_alive, up
from tests.waiting import wait_for

pytestmark = pytest.mark.slow
CUP, BOX = scenes.NAMES[:2]


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("scratch")
    with up(tmp_path_factory.mktemp("uploads") / "data", TMPDIR=str(scratch)) as system:
        system.wait_until_ready()
        system.temporary_files = lambda: list(scratch.glob(".showtell*"))
        yield system


@pytest.fixture
def system(running):
    running.wait_until_ready()
    forget_all(running)
    yield running
    wait_for(lambda: not running.temporary_files(), "the temporary files to go")


def forget_all(system):
    for known in system.get("/api/objects"):
        system.http.delete(f"/api/objects/{known['id']}").raise_for_status()


def photos(what, folder="", count=3):
    pictures = enumerate(scenes.images(what, count=count))
    return [("files", (f"{folder}{at}.jpg", scenes.jpeg(each))) for at, each in pictures]


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for _, (name, data) in files:
            archive.writestr(name, data)
    return content.getvalue()


def begin_upload(system, files, missing_bytes=0):
    request = system.http.build_request("POST", "/api/teach", data={"name": "cup"}, files=files)
    head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
    sent = f"POST /api/teach HTTP/1.1\r\n{head}\r\n".encode() + request.read()
    sender = socket.create_connection(("127.0.0.1", system.port))
    sender.sendall(sent[: len(sent) - missing_bytes])
    wait_for(system.temporary_files, "the upload to arrive")
    return sender


@pytest.mark.parametrize("kind", ["image/jpeg", "application/x-www-form-urlencoded", None])
def test_a_bare_picture_gets_the_answer_of_a_form(system, kind):
    files = photos(CUP)
    system.http.post("/api/teach", data={"name": "cup"}, files=files).raise_for_status()
    (as_form,) = system.http.post("/api/recognize", files=files[:1]).json()
    headers = {"Content-Type": kind} if kind else {}
    (bare,) = system.http.post("/api/recognize", content=files[0][1][1], headers=headers).json()
    assert bare["name"] == "cup"
    assert bare == as_form | {"source": "the body"}


def test_each_picture_is_searched_and_a_damaged_one_is_named(system):
    files = photos(CUP)
    system.http.post("/api/teach", data={"name": "cup"}, files=files).raise_for_status()
    damaged = ("files", ("notes.jpg", b"no picture"))
    first, second = system.http.post("/api/find", files=[damaged, files[0]]).json()
    error = "notes.jpg is not a picture or a video that can be read."
    assert first == {"source": "notes.jpg", "objects": [], "counts": {}, "error": error}
    assert second["source"] == "0.jpg" and second["objects"][0]["name"] == "cup"
    (bare,) = system.http.post("/api/find", content=files[0][1][1]).json()
    assert bare == second | {"source": "the body"}
    assert system.http.post("/api/find", files=[damaged]).status_code == 422


def test_a_picture_that_cannot_be_searched_fails_alone(system):
    strip = ("files", ("strip.jpg", scenes.jpeg(cv2.resize(scenes.images(CUP)[0], (1200, 40)))))
    first, second = system.http.post("/api/find", files=[strip, photos(CUP)[0]]).json()
    assert "too narrow" in first["error"]
    assert second["error"] is None and second["objects"]


def test_a_bad_upload_gets_its_status_and_no_temporary_path(system):
    form = {"Content-Type": "multipart/form-data; boundary=b"}
    cut = b'--b\r\nContent-Disposition: form-data; name="files"; filename="a.jpg"\r\n\r\nab'
    for request, status, cause in [
        ({"files": [("files", ("a.jpg", b"x"))] * 1001}, 413, "1,000 files"),
        ({"content": b""}, 422, "no file"),
        ({"content": b"no picture"}, 422, "the body"),
        ({"content": cut, "headers": form}, 422, "cut off"),
        ({"content": b"junk", "headers": form}, 422, "multipart"),
        ({"files": [*photos(CUP), ("calibration", ("rig.yml", b"junk"))]}, 422, "rig.yml"),
        ({"files": photos(CUP), "data": {"name": "x" * 5000}}, 422, "too long"),
    ]:
        answer = system.http.post("/api/recognize", **request)
        assert answer.status_code == status, answer.text
        assert cause in answer.json()["detail"]
        assert "scratch" not in answer.text


@pytest.mark.parametrize("missing_bytes", [0, 100])
def test_an_abandoned_upload_is_dropped(system, missing_bytes):
    worker = system.process_of("vision")
    worker.suspend()  # so that the sender surely leaves before the work is done
    try:
        begin_upload(system, photos(CUP), missing_bytes).close()
        system.get("/healthz")
    finally:
        worker.resume()
    wait_for(lambda: not system.temporary_files(), "the upload to end")
    assert system.get("/api/lessons") == []


@pytest.mark.parametrize("as_zip", [False, True])
def test_a_folder_teaches_its_names_and_says_what_was_not_used(system, as_zip):
    files = photos(CUP, "shelf/cup/") + photos(BOX, "shelf/box/")
    files += [("files", (name, b"junk")) for name in ("shelf/cup/cut.jpg", "shelf/pen/0.jpg")]
    files = [("files", ("shelf.zip", zipped(files)))] if as_zip else files
    report = system.http.post("/api/lessons", files=files).raise_for_status().json()
    box, cup, pen = report["lessons"]
    assert sorted(system.names()) == [box["name"], cup["name"]] == ["box", "cup"]
    assert [name[-9:] for name in cup["used"]] == ["cup/0.jpg", "cup/1.jpg", "cup/2.jpg"]
    assert ["cut.jpg" in sentence for sentence in cup["skipped"]] == [True]
    assert pen["problem"]
    assert "scratch" not in str(report)


def test_loose_photos_need_a_name(system):
    assert system.http.post("/api/lessons", files=photos(CUP)).status_code == 409
    system.http.post("/api/lessons", data={"name": "cup"}, files=photos(CUP)).raise_for_status()
    assert system.names() == ["cup"]


def test_a_backup_of_several_pieces_is_restored(system):
    pictures = scenes.images(CUP, count=48)
    files = [("files", ("a.jpg", scenes.jpeg(each))) for each in pictures]
    system.http.post("/api/teach", data={"name": "cup"}, files=files).raise_for_status()
    (lesson,) = system.get("/api/lessons")
    backup = system.http.get("/api/backup").raise_for_status().content
    assert len(backup) > PIECE_BYTES
    assert zipfile.ZipFile(io.BytesIO(backup)).testzip() is None
    forget_all(system)

    dropped = system.http.post("/api/lessons", files={"files": ("my.zip", backup)})
    assert dropped.json()["detail"].startswith("my.zip is a backup")
    refused = system.http.post("/api/backup", content=backup[:-100])
    assert refused.json() == {"detail": "The backup is not a zip file, or is damaged."}
    restored = system.http.post("/api/backup", content=backup).json()
    assert restored == {"lessons": 1, "views": lesson["views"], "notes": []}
    assert system.names() == ["cup"]
    assert system.http.post("/api/backup", content=backup).json()["lessons"] == 0


@pytest.mark.parametrize("stop", ["SIGTERM", "SIGKILL"])
def test_a_signal_during_an_upload_leaves_no_picture(system, stop):
    status, worker = system.process_of("status"), system.process_of("vision")
    worker.suspend()
    try:
        with begin_upload(system, photos(CUP)):
            status.send_signal(getattr(signal, stop))
            wait_for(lambda: not is_alive(status), "status to end")
    finally:
        worker.resume()
    if stop == "SIGKILL":
        system.wait_until_ready()  # the next start sweeps
    assert system.temporary_files() == []


def test_a_video_of_two_objects_has_a_timeline_and_teaches_one(system, tmp_path):
    images = scenes.images(CUP, room=0, count=20) + scenes.images(BOX, room=0, count=20)[:12]
    files = {"files": ("two.mp4", scenes.encode_video(tmp_path / "a.mp4", images).read_bytes())}
    (lesson,) = system.http.post("/api/lessons", data={"name": "cup"}, files=files).json()[
        "lessons"
    ]
    assert lesson["left_out"] == [pytest.approx([2.0, 3.1], abs=0.5)]
    (answer,) = system.http.post("/api/recognize", files=files).json()
    assert [each["name"] for each in answer["showings"]] == ["cup", None]
    assert answer["showings"][1]["start"] == pytest.approx(2.0, abs=0.5)


def test_a_full_hd_video_is_answered_in_its_own_pixels(system, tmp_path):
    system.http.post("/api/teach", data={"name": "cup"}, files=photos(CUP)).raise_for_status()
    images = scenes.images(CUP, count=3)

    def answer(scale):
        larger = [cv2.resize(each, None, fx=scale, fy=scale) for each in images]
        video = scenes.encode_video(tmp_path / "a.mp4", larger).read_bytes()
        return system.http.post("/api/recognize", content=video).json()[0]

    small, large = answer(1), answer(3)
    assert large["name"] == "cup"
    assert large["box"] == pytest.approx([3 * each for each in small["box"]], abs=60)


def test_no_lesson_is_stored_if_one_showing_holds_no_object(system, tmp_path):
    room = scenes.encode_video(tmp_path / "room.mp4", scenes.images(scenes.ROOM, count=4))
    files = [*photos(CUP), ("files", ("room.mp4", room.read_bytes()))]
    assert system.http.post("/api/teach", data={"name": "cup"}, files=files).status_code == 409
    assert system.get("/api/lessons") == []


def test_an_upload_outlasts_a_restart_of_the_files_service(system):
    system.process_of("files").kill()
    (answer,) = system.http.post("/api/recognize", files=photos(CUP)).json()
    assert answer["state"] == "unknown"
