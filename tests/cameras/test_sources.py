import sys
import time
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import MagicMock

import cv2
import numpy as np
import pytest

from showtell_capture import cameras
from showtell_capture.cameras import check_source, device, open_camera
from showtell_capture.cameras.sources import backends, check_station
from showtell_common.config.stations import StationSettings
from showtell_common.errors import ShowtellError
from tests import scenes


def opened(camera, **settings):
    return closing(open_camera(StationSettings(camera=str(camera), **settings)))


def grey(level, width=16):
    return np.full((16, width, 3), level, np.uint8)


def levels(frames):
    return [round(frame.image.mean() / 40) * 40 for frame in frames]


def test_a_recording_is_never_faster_than_its_own_rate_and_loops_on_one_clock(tmp_path):
    video = scenes.encode_video(tmp_path / "a.mp4", [grey(0), grey(40), grey(80)], rate=25)
    with opened(video, loop=True) as camera:
        start = time.monotonic()
        frames = [camera.read() for _ in range(7)]
        assert time.monotonic() - start > 0.22
    assert levels(frames) == [0, 40, 80, 0, 40, 80, 0]
    assert np.diff([frame.time for frame in frames]) == pytest.approx([0.04] * 6)


def test_a_folder_plays_all_that_is_under_it_in_order(tmp_path, caplog):
    scenes.encode_video(tmp_path / "10.mp4", [grey(120)])
    scenes.encode_video(tmp_path / "2" / "deeper" / "a.mp4", [grey(80)])
    (tmp_path / "2" / "loose.jpg").write_bytes(scenes.jpeg(grey(40)))
    (tmp_path / "1.mp4").write_bytes(b"junk")
    with opened(tmp_path) as camera:
        assert levels(iter(camera.read, None)) == [40, 80, 120]
    assert "1.mp4" in caplog.text


@pytest.fixture
def devices(tmp_path, monkeypatch):
    """OpenCV reads videos where it would read devices 0, 1 and 2. The third is wider."""
    for number, width in enumerate((16, 16, 32)):
        scenes.encode_video(tmp_path / f"{number}.avi", [grey(40 + 80 * number, width)] * 2)
    capture = cv2.VideoCapture
    monkeypatch.setattr(cv2, "VideoCapture", lambda number, _: capture(f"{tmp_path}/{number}.avi"))


def test_a_device_is_read_until_it_stops(devices):
    with opened(1) as camera:
        assert levels([camera.read(), camera.read()]) == [120, 120]
        with pytest.raises(ShowtellError, match="Camera 1 has stopped"):
            camera.read()


def test_two_devices_are_one_side_by_side_camera(devices):
    with opened(0, right_camera="1") as camera:
        image = camera.read().image
    assert cv2.PSNR(image, np.hstack([grey(40), grey(120)])) > 35
    with opened(0, right_camera="2") as camera, pytest.raises(ShowtellError, match="32 x 16"):
        camera.read()
    with pytest.raises(ShowtellError, match="Camera 3 cannot be opened"):
        opened(0, right_camera="3")


def test_a_missing_device_is_named_without_noise(capfd):
    level = (logging := getattr(cv2.utils, "logging", cv2)).getLogLevel()
    with pytest.raises(ShowtellError, match="/dev/video-that-is-not-there cannot be opened"):
        opened("/dev/video-that-is-not-there")
    assert logging.getLogLevel() == level != device.SILENT
    assert capfd.readouterr().err == ""


def test_realsense_depth_is_in_metres_and_goes_with_the_colour_lens(monkeypatch):
    sdk = MagicMock()
    monkeypatch.setitem(sys.modules, "pyrealsense2", sdk)
    aligned = sdk.align().process()
    aligned.get_color_frame().get_data.return_value = grey(9)
    lens = aligned.get_color_frame().profile.as_video_stream_profile().get_intrinsics
    lens.return_value = SimpleNamespace(fx=600, fy=601, ppx=320, ppy=240)
    aligned.get_depth_frame().get_data.return_value = np.array([[0, 5000]], np.uint16)
    aligned.get_depth_frame().get_units.return_value = 0.0001
    with opened("realsense") as camera:
        frame = camera.read()
        sdk.pipeline().wait_for_frames.side_effect = RuntimeError("Device disconnected!")
        with pytest.raises(ShowtellError, match=r"fails: Device disconnected\.$"):
            camera.read()
    sdk.align.assert_called_with(sdk.stream.color)
    assert frame.depth.dtype == np.float32
    assert frame.depth[0] == pytest.approx([0, 0.5])
    assert frame.camera_matrix.tolist() == [[600, 0, 320], [0, 601, 240], [0, 0, 1]]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"camera": "gone.mp4"}, "gone.mp4 does not exist"),
        ({"camera": "junk.mp4"}, "not a picture or a video"),
        ({"camera": " "}, "empty"),
        ({"camera": "ftp://admin:secret@127.0.0.1/a"}, "rtsp://HOST"),
        ({"camera": "rtsp://admin:secret@127.0.0.1:port/a"}, "rtsp://HOST"),
        ({"camera": "admin:secret@127.0.0.1/a"}, "must begin with rtsp://"),
        ({"camera": "127.0.0.1:554/password=secret"}, "must begin with rtsp://"),
        ({"camera": "sim:red unicorn"}, 'no "red unicorn"'),
        ({"camera": "sim:red cup:soon"}, "seconds"),
        ({"camera": "sim", "right_camera": "1"}, "must be devices"),
        ({"camera": "1", "right_camera": "1"}, "both the left and the right"),
        ({"camera": "realsense"}, r"showtell\[realsense\]"),
        ({"head": "http://admin:secret@127.0.0.1"}, r"showtell\[onvif\]"),
    ],
)
def test_a_source_that_can_never_work_is_refused(tmp_path, monkeypatch, settings, cause):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "pyrealsense2", None)
    monkeypatch.setitem(sys.modules, "onvif", None)
    (tmp_path / "junk.mp4").write_bytes(b"junk")
    with pytest.raises(ShowtellError, match=cause) as raised:
        check_source(StationSettings(**settings))
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("camera", ["browser", "7", "/dev/video7", "rtsp://127.0.0.1/a", "sim"])
def test_a_source_that_may_turn_up_is_accepted(camera):
    assert check_source(StationSettings(camera=camera)) is None


@pytest.mark.skipif(sys.platform == "win32", reason="a name cannot hold a colon there")
def test_a_file_that_is_named_like_an_address_is_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scenes.encode_video(tmp_path / "clip 12:30 mug@desk.mp4", [grey(40)])
    with opened("clip 12:30 mug@desk.mp4") as camera:
        assert levels([camera.read()]) == [40]


def test_two_devices_without_a_calibration_are_a_source_but_no_station():
    pair = StationSettings(camera="0", right_camera="1")
    check_source(pair)
    with pytest.raises(ShowtellError, match="showtell calibrate 0 --right-camera 1"):
        check_station(pair)


@pytest.mark.parametrize("camera", ["browser", "sim"])
def test_a_rotation_that_could_not_be_applied_is_refused(camera):
    with pytest.raises(ShowtellError, match="rotate and mirror do not apply"):
        check_station(StationSettings(camera=camera, rotate=180))


@pytest.mark.parametrize(("platform", "place"), [("win32", -1), ("linux", 0)])
def test_mjpg_is_asked_for_in_the_order_that_the_driver_needs(monkeypatch, platform, place):
    monkeypatch.setattr(cv2, "VideoCapture", capture := MagicMock())
    monkeypatch.setattr(device, "sys", SimpleNamespace(platform=platform))
    device.Device("0", (1280, 480))
    settings = [call.args for call in capture().set.call_args_list]
    assert settings.pop(place)[0] == cv2.CAP_PROP_FOURCC
    assert settings == [(cv2.CAP_PROP_FRAME_WIDTH, 1280), (cv2.CAP_PROP_FRAME_HEIGHT, 480)]


def test_a_raspberry_pis_camera_module_is_told_how_to_stream(devices, tmp_path, monkeypatch):
    (tmp_path / "video3").mkdir()
    (tmp_path / "video3" / "name").write_text("rp1-cfe-csi2_ch0\n")
    monkeypatch.setattr(device, "VIDEO_NODES", tmp_path)
    with pytest.raises(ShowtellError, match="needs libcamera; run `rpicam-vid"):
        opened(3)


def test_cameras_are_listed_by_the_numbers_that_open_them(monkeypatch):
    def enumerate_cameras(driver):
        assert driver != cv2.CAP_ANY, "that would add the driver's number to each camera's"
        return [SimpleNamespace(index=2, name="Desk"), SimpleNamespace(index=0, name="Lid")]

    monkeypatch.setattr("cv2_enumerate_cameras.enumerate_cameras", enumerate_cameras)
    assert device.list_cameras() == [(0, "Lid"), (2, "Desk")]


def test_a_new_camera_is_one_file(tmp_path, monkeypatch):
    (tmp_path / "thermal.py").write_text(
        "from showtell_capture.cameras.camera import Backend\n"
        "BACKEND = Backend(lambda station: station.camera == 'thermal', lambda *_: 'opened')\n"
    )
    monkeypatch.setattr(cameras, "__path__", [*cameras.__path__, str(tmp_path)])
    backends.cache_clear()
    try:
        check_station(StationSettings(camera="thermal"))
        assert open_camera(StationSettings(camera="thermal")) == "opened"
    finally:
        backends.cache_clear()
