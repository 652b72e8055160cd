"""A robot's other nodes: a camera, and one that prints showtell's topics and publishes its input.

It takes a file with `images` in BGR and `masks` of the object. The camera's `frame_id` holds the
number of the image, and the object is nearer in even ones. A line of input is a topic and a text,
and the topic "camera" switches between raw images with depth and large compressed ones without.
"""

import io
import json
import sys
import threading
from array import array
from itertools import count

import numpy as np
import PIL.Image
import rclpy
from rclpy.qos import qos_profile_sensor_data as sensor_data
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header, String

images, masks = np.load(sys.argv[1]).values()
height, width = masks[0].shape
rclpy.init()
node = rclpy.create_node("robot")
kinds = {"image": Image, "depth": Image, "camera_info": CameraInfo, "compressed": CompressedImage}
camera = {name: node.create_publisher(kind, name, sensor_data) for name, kind in kinds.items()}
requests = {
    name: node.create_publisher(String, f"showtell/{name}", 10) for name in ("teach", "say")
}
numbers, is_raw = count(), True


def raw(header, encoding, pixels):
    form = {"height": height, "width": width, "step": pixels.strides[0]}
    return Image(header=header, encoding=encoding, data=array("B", pixels.tobytes()), **form)


def film():
    number = next(numbers)
    header, at = Header(frame_id=f"eye {number}"), number % len(images)
    header.stamp.sec, header.stamp.nanosec = number, 123_456_789  # a simulator's clock
    if is_raw:
        k = [500.0, 0.0, width / 2, 0.0, 500.0, height / 2, 0.0, 0.0, 1.0]
        depth = np.where(masks[at], 0.5 + number % 2 / 10, 2).astype(np.float32)
        camera["camera_info"].publish(CameraInfo(header=header, width=width, height=height, k=k))
        camera["image"].publish(raw(header, "bgr8", images[at]))
        camera["depth"].publish(raw(header, "32FC1", depth))
    else:
        large = PIL.Image.fromarray(images[at, ..., ::-1]).resize((3 * width, 3 * height), 0)
        large.save(file := io.BytesIO(), "JPEG")
        data = array("B", file.getvalue())
        camera["compressed"].publish(CompressedImage(header=header, format="jpeg", data=data))


def obey():
    global is_raw
    for topic, text in map(json.loads, sys.stdin):
        if topic == "camera":
            is_raw = text == "raw"
        else:
            requests[topic].publish(String(data=text))


for name in ("objects", "events", "said", "replies"):
    node.create_subscription(
        String,
        f"showtell/{name}",
        lambda message, name=name: print(json.dumps([name, message.data]), flush=True),
        100,
    )
node.create_timer(0.15, film)
threading.Thread(target=obey, daemon=True).start()
rclpy.spin(node)
