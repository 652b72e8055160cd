"""Tests of the node's parts, on ROS's real messages. `test_ros.py` runs them with ROS's Python."""

import io
import json
import queue
import threading
from array import array
from types import SimpleNamespace

import numpy as np
import PIL.Image
import pytest
from geometry_msgs.msg import PoseWithCovariance
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header, String

from showtell_ros import Problem, frames, results
from showtell_ros.api import Api
from showtell_ros.images import depth_of, picture_of
from showtell_ros.node import Station

ORANGE, GREY = (255, 128, 0), (90, 90, 90)
K = [500.0, 0.0, 320.0, 0.0, 510.0, 240.0, 0.0, 0.0, 1.0]
INFO = CameraInfo(width=640, height=480, k=K)


def image(encoding, row, width=32, height=24, padding=5, **more):
    data = array("B", (row + b"\xff" * padding) * height)
    step = len(row) + padding
    return Image(encoding=encoding, width=width, height=height, step=step, data=data, **more)


def pixels(data):
    return np.array(PIL.Image.open(io.BytesIO(data))).astype(int)


@pytest.mark.parametrize(
    ("encoding", "two_pixels", "colour"),
    [
        ("rgb8", [255, 128, 0] * 2, ORANGE),
        ("bgr8", [0, 128, 255] * 2, ORANGE),
        ("rgba8", [255, 128, 0, 9] * 2, ORANGE),
        ("bgra8", [0, 128, 255, 9] * 2, ORANGE),
        ("mono8", [90] * 2, GREY),
        ("yuv422", [53, 146, 193, 146], ORANGE),
        ("yuv422_yuy2", [146, 53, 146, 193], ORANGE),
    ],
)
def test_each_encoding_keeps_its_colour_and_loses_its_padding(encoding, two_pixels, colour):
    made = pixels(picture_of(image(encoding, bytes(two_pixels) * 16)).jpeg)
    assert made.shape == (24, 32, 3)
    assert abs(made - colour).max() <= 3


@pytest.mark.parametrize(("kind", "width"), [("JPEG", 640), ("JPEG", 1920), ("PNG", 640)])
def test_a_compressed_image_is_passed_on_unless_it_is_large_or_no_jpeg(kind, width):
    PIL.Image.new("RGB", (width, width // 2), ORANGE).save(file := io.BytesIO(), kind)
    picture = picture_of(CompressedImage(data=array("B", file.getvalue())))
    assert (picture.jpeg == file.getvalue()) == ((kind, width) == ("JPEG", 640))
    assert picture.own_size == (width, width // 2)
    assert pixels(picture.jpeg).shape[1::-1] == picture.size
    assert picture.size[0] == min(width, 1280)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (image("bayer_rggb8", bytes(32)), "encoding bayer_rggb8"),
        (image("rgb8", bytes(32)), "does not fit"),
        (Image(encoding="rgb8"), "does not fit"),
        (image("yuv422", bytes(6), width=3), "damaged"),
        (CompressedImage(data=b"no picture"), "damaged"),
    ],
)
def test_a_bad_image_is_refused_with_its_cause(bad, cause):
    with pytest.raises(Problem, match=cause):
        picture_of(bad)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    ("encoding", "kind", "row"),
    [
        ("16UC1", "u2", [0, 0, 0, 0, 700, 65535]),
        ("32FC1", "f4", [np.nan, np.inf, -1, 99, 0.7, 65.535]),
    ],
)
def test_depth_becomes_millimetres_and_intrinsics_follow_the_picture(order, encoding, kind, row):
    data = np.array([*row, 0, 0], order + kind).tobytes()
    png, intrinsics = depth_of(
        image(encoding, data, 8, 6, is_bigendian=int(order == ">")), INFO, (320, 240)
    )
    assert abs(pixels(png) - [0, 0, 0, 0, 700, 65535, 0, 0]).max() == 0
    assert intrinsics == [250, 255, 160, 120]


@pytest.mark.parametrize(
    ("encoding", "info", "size", "cause"),
    [
        ("rgb8", INFO, (640, 480), "16UC1 or 32FC1"),
        ("16UC1", None, (640, 480), "no calibrated"),
        ("16UC1", CameraInfo(width=640, height=480), (640, 480), "no calibrated"),
        ("16UC1", INFO, (1280, 720), "shape"),
    ],
)
def test_depth_that_cannot_be_used_says_why(encoding, info, size, cause):
    with pytest.raises(Problem, match=cause):
        depth_of(image(encoding, bytes(64)), info, size)


def at(milliseconds):
    message = Image()
    message.header.stamp.nanosec = milliseconds * 10**6
    return message


def test_only_the_newest_image_is_kept_and_gets_the_depth_of_its_own_moment(monkeypatch):
    kept = frames.Frames()
    for moment in (0, 33, 66):
        kept.put_image(at(moment))
    assert kept.take() == (at(66), None)
    assert not kept.wait(0.01)
    for moment in (66, 100, 133):
        kept.put_depth(at(moment))
    kept.put_image(at(101))
    assert kept.take() == (at(101), at(100))
    kept.put_image(at(500))
    assert kept.take() == (at(500), None)

    monkeypatch.setattr(frames, "DEPTH_WAIT", 60)
    monkeypatch.setattr(frames, "DEPTH_SILENCE", 60)
    kept.put_image(at(166))
    threading.Timer(0.02, kept.put_depth, [at(166)]).start()
    assert kept.take() == (at(166), at(166))


def test_hidden_boxes_are_in_the_pixels_of_the_image():
    hidden = [{"name": "mug", "box": [1, 2, 3, 4]}]
    percept = {"frame_size": [32, 24], "box": None, "outline": [], "objects": [], "hidden": hidden}
    made = results.of_frame(percept, Header(), (64, 48))
    assert made["hidden"] == [{"name": "mug", "box": [2, 4, 6, 8]}]


def test_a_name_for_nothing_is_refused_instead_of_waiting_for_the_next_object():
    station, replies = Station.__new__(Station), []
    station._showing, station._requests = None, queue.Queue()
    station._topics = {"replies": SimpleNamespace(publish=replies.append)}
    for text in ("mug", '{"name": "mug", "showing": null}', '{"name": "mug", "showing": "a"}'):
        station._asker("teach")(String(data=text))
    station._asker("say")(String(data="Hello"))
    assert ["Nothing is being shown" in json.loads(e.data)["error"] for e in replies] == [True] * 2
    assert [body["showing"] for _, _, body in station._requests.queue] == ["a", None]


def message(**types):
    """Stands in for a message of vision_msgs, and like it refuses other fields and types."""

    class Message:
        def __init__(self, **given):
            for name, kind in types.items():
                setattr(self, name, given.pop(name) if name in given else kind())
            assert not given

        def __setattr__(self, name, value):
            assert isinstance(value, types[name])
            super().__setattr__(name, value)

    return Message


def test_detections_have_the_fields_of_vision_msgs_4(monkeypatch):
    centre = message(position=message(x=float, y=float), theta=float)
    box = message(center=centre, size_x=float, size_y=float)
    hypothesis = message(class_id=str, score=float)
    stand_in = SimpleNamespace(
        Detection2DArray=message(header=Header, detections=list),
        Detection2D=message(header=Header, results=list, bbox=box, id=str),
        ObjectHypothesisWithPose=message(hypothesis=hypothesis, pose=PoseWithCovariance),
    )
    monkeypatch.setattr(results, "vision_msgs", results.vision_msgs or stand_in)
    mug = {"track": "a", "name": "mug", "confidence": 1, "box": [10, 20, 30, 40]}
    objects = [mug | {"position": [0, 0.1, 1]}, mug | {"name": None, "position": None}]
    made = results.detections(objects, header := Header(frame_id="eye"))
    known, unknown = made.detections
    assert made.header == known.header == header
    centre, (result,) = known.bbox.center.position, known.results
    assert (centre.x, centre.y, known.bbox.size_x, known.bbox.size_y) == (25, 40, 30, 40)
    assert (known.id, result.hypothesis.class_id, result.hypothesis.score) == ("a", "mug", 1)
    assert (result.pose.pose.position.y, result.pose.pose.position.z) == (0.1, 1)
    assert (unknown.results[0].hypothesis.class_id, unknown.results[0].hypothesis.score) == ("", 0)


@pytest.mark.parametrize(
    "address", ["127.0.0.1:8000", "http://", "http://a:b@c", "http://a:x", "http://["]
)
def test_a_bad_address_is_refused(address):
    with pytest.raises(Problem, match="must look like"):
        Api(address, "", "")


def test_a_token_that_is_given_as_its_file_is_not_repeated():
    with pytest.raises(Problem, match="cannot be read") as refusal:
        Api("http://127.0.0.1:1", "secret", "").call("stations")
    assert "secret" not in str(refusal.value)
