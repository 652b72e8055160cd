"""The node. ROS's thread only hands messages over, and three others talk to showtell."""

import json
import queue
import re
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header, String
from websocket import ABNF, WebSocket

from showtell_ros import Problem, results
from showtell_ros.api import Api
from showtell_ros.frames import Frames
from showtell_ros.images import Size, depth_of, picture_of

SENSOR_DATA = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""ROS's profile for sensor data, but for its queue of five."""
RETRY_SECONDS = 1.0
IDLE_SECONDS = 5.0
"""After this long without an image, the station is left to others."""
REPEAT_SECONDS = 30.0
"""A problem that lasts is logged this often."""
KEPT_FRAMES = 256
"""The headers of this many frames wait for their percepts."""
MOST_REQUESTS = 8


class Station:
    def __init__(self, node: Node) -> None:
        def parameter(name: str, default: Any, description: str) -> Any:
            # Another node could otherwise have the token sent to an address of its choice.
            fixed = ParameterDescriptor(description=description, read_only=True)
            fixed.dynamic_typing = True  # so that `rate:=5` and `station:=2` work
            try:
                return type(default)(node.declare_parameter(name, default, fixed).value)
            except (TypeError, ValueError):
                raise Problem(f"The parameter {name} must be a number.") from None

        self._node = node
        self._api = Api(
            parameter("address", "http://127.0.0.1:8000", "Where showtell's console is."),
            parameter("token_file", "", "A file with what `showtell token` prints."),
            parameter("certificate", "", "A file with what `showtell keys certificate` prints."),
        )
        self._name: str = parameter("station", "main", "The station whose camera this is.")
        self._rate: float = parameter("rate", 15.0, "The most frames a second that are sent.")
        if not re.fullmatch(r"[\w-]+", self._name, re.ASCII):
            raise Problem("A station's name has only letters, digits, - and _.")
        if not self._rate >= 1:
            raise Problem("The rate must be at least 1.0.")

        self._frames = Frames()
        self._seq = 0
        self._sent: dict[int, tuple[Header, Size]] = {}
        self._showing: str | None = None
        self._requests: queue.Queue[tuple[str, str, dict[str, Any]]] = queue.Queue(MOST_REQUESTS)
        self._logged: dict[str, float] = {}

        topics = ("objects", "events", "said", "replies")
        self._topics = {name: node.create_publisher(String, f"~/{name}", 10) for name in topics}
        self._detections = results.DETECTIONS and node.create_publisher(
            results.DETECTIONS, "~/detections", 10
        )
        node.create_subscription(Image, "image", self._frames.put_image, SENSOR_DATA)
        node.create_subscription(CompressedImage, "compressed", self._frames.put_image, SENSOR_DATA)
        node.create_subscription(Image, "depth", self._frames.put_depth, SENSOR_DATA)
        node.create_subscription(CameraInfo, "camera_info", self._frames.put_info, SENSOR_DATA)
        for kind in ("teach", "say"):
            node.create_subscription(String, f"~/{kind}", self._asker(kind), MOST_REQUESTS)
        for work in (self._send_frames, self._take_events, self._pass_request_on):
            threading.Thread(target=partial(self._keep_up, work), daemon=True).start()

    def _keep_up(self, work: Callable[[], None]) -> None:
        while rclpy.ok():
            try:
                work()
            except Exception as error:  # a robot is better served by another try than by a crash
                if rclpy.ok():
                    self._warn(str(error) if isinstance(error, Problem) else repr(error))
                time.sleep(RETRY_SECONDS)

    def _warn(self, sentence: str) -> None:
        now = time.monotonic()
        recent = {text: at for text, at in self._logged.items() if now - at < REPEAT_SECONDS}
        if sentence not in recent:
            self._logged = recent | {sentence: now}
            self._node.get_logger().warning(sentence)

    def _publish(self, topic: str, content: str | dict[str, Any]) -> None:
        text = content if isinstance(content, str) else json.dumps(content)
        self._topics[topic].publish(String(data=text))

    def _send_frames(self) -> None:
        if not self._frames.wait(IDLE_SECONDS):
            raise Problem("No images come. Remap `image` or `compressed` to the camera's topic.")
        found = [each for each in self._api.call("stations") if each["name"] == self._name]
        if not found:
            raise Problem(f"There is no station {self._name}.")
        if not found[0]["browser"]:
            raise Problem(f"Station {self._name} has a camera of its own. Set that to `browser`.")
        with self._api.socket(f"stations/{self._name}/camera") as socket:
            _received(socket)
            while self._frames.wait(IDLE_SECONDS):
                due = time.monotonic() + 1 / self._rate
                if self._send_frame(socket):
                    _received(socket)
                time.sleep(max(0, due - time.monotonic()))

    def _send_frame(self, socket: WebSocket) -> bool:
        """False for an image that cannot be read. Ending the connection would end all tracks."""
        image, depth = self._frames.take()
        picture = png = intrinsics = None
        try:
            picture = picture_of(image)
            if depth is not None:
                png, intrinsics = depth_of(depth, self._frames.info, picture.size)
            elif self._frames.has_depth:
                raise Problem(
                    "An image has no depth with its stamp. That was lost, or is not in step."
                )
        except Problem as problem:
            self._warn(str(problem))
        if picture is None:
            return False
        # By the clock, so that a percept of the station's previous sender cannot have this number.
        self._seq = max(self._seq + 1, time.time_ns() // 1_000_000)
        self._sent[self._seq] = image.header, picture.own_size
        for old in list(self._sent)[:-KEPT_FRAMES]:
            self._sent.pop(old, None)
        socket.send(json.dumps({"seq": self._seq, "intrinsics": intrinsics}))
        for data in filter(None, (picture.jpeg, png)):
            socket.send_binary(data)
        return True

    def _take_events(self) -> None:
        self._api.call("stations")  # unlike a socket, it says why it is refused
        with self._api.socket("events") as socket:
            self._node.get_logger().info("Connected to showtell.")
            self._logged = {}
            try:
                while True:
                    event = json.loads(_received(socket))
                    if event["station"] in (self._name, None):
                        self._take(event)
            finally:
                self._showing = None

    def _take(self, event: dict[str, Any]) -> None:
        if event["type"] != "percept":
            self._publish("events", event)
            if event["type"] == "say" and event["text"]:
                self._publish("said", event["text"])
            return
        self._showing = event["showing"]
        if event["state"] == "offline" and event["hint"]:
            self._warn(event["hint"])
        if frame := self._sent.pop(event["seq"], None):  # a percept is repeated, and a frame is not
            percept = results.of_frame(event, *frame)
            self._publish("objects", percept)
            if self._detections:
                self._detections.publish(results.detections(percept["objects"], frame[0]))

    def _asker(self, kind: str) -> Callable[[String], None]:
        def ask(message: String) -> None:
            try:  # with what is shown now, so that a name that waits cannot land on the next object
                body = _body(message.data, "name" if kind == "teach" else "text")
                body["showing"] = body.get("showing") or self._showing
                if kind == "teach" and not body["showing"]:
                    raise Problem("Nothing is being shown, so there is nothing to name.")
                self._requests.put_nowait((kind, message.data, body))
            except Problem as problem:
                self._reply(kind, message.data, error=str(problem))
            except queue.Full:
                self._reply(kind, message.data, error="Too many requests are waiting.")

        return ask

    def _pass_request_on(self) -> None:
        kind, text, body = self._requests.get()
        try:
            answer = self._api.call(f"stations/{self._name}/{kind}", body)
        except Problem as problem:
            self._reply(kind, text, error=str(problem))
        else:
            self._reply(kind, text, answer)

    def _reply(self, kind: str, text: str, answer: Any = None, error: str | None = None) -> None:
        self._publish("replies", {"to": kind, "request": text, "answer": answer, "error": error})


def _body(text: str, key: str) -> dict[str, Any]:
    """A request is the bare name or sentence, or else the API's own JSON."""
    try:
        return dict(json.loads(text)) if text.lstrip().startswith("{") else {key: text}
    except (ValueError, RecursionError):
        raise Problem("A request that begins with { must be JSON.") from None


def _received(socket: WebSocket) -> bytes | str:
    kind, data = socket.recv_data()
    if kind == ABNF.OPCODE_CLOSE:  # two bytes of code, and then the reason
        raise Problem(data[2:].decode(errors="replace") or "showtell has closed the connection.")
    text: bytes | str = data
    return text


def main() -> None:
    rclpy.init()
    node = Node("showtell")
    try:
        Station(node)
        with suppress(KeyboardInterrupt):
            rclpy.spin(node)
    except Problem as problem:
        sys.exit(str(problem))
    except Exception:
        # A signal ends ROS's context, and which error that brings depends on where `spin` was.
        if rclpy.ok():
            raise
    finally:
        rclpy.try_shutdown()
