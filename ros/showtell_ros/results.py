"""Turns a percept into what ROS's nodes read."""

from typing import Any

from std_msgs.msg import Header

from showtell_ros.images import Size

try:
    from vision_msgs import msg as vision_msgs
except ImportError:
    vision_msgs = None
DETECTIONS = vision_msgs and vision_msgs.Detection2DArray
"""The type that `detections` gives, or None if it is not installed."""


def of_frame(percept: dict[str, Any], header: Header, size: Size) -> dict[str, Any]:
    """The percept with its frame's header, and in the pixels of that frame, which has this size."""
    scale = size[0] / percept["frame_size"][0]

    def scaled(thing: dict[str, Any]) -> dict[str, Any]:
        box = thing["box"] and [round(each * scale) for each in thing["box"]]
        if "outline" not in thing:  # a hidden thing has none
            return thing | {"box": box}
        outline = [[round(x * scale), round(y * scale)] for x, y in thing["outline"]]
        return thing | {"box": box, "outline": outline}

    stamp = {"sec": header.stamp.sec, "nanosec": header.stamp.nanosec}
    return scaled(percept) | {
        "header": {"stamp": stamp, "frame_id": header.frame_id},
        "frame_size": size,
        "objects": [scaled(each) for each in percept["objects"]],
        "hidden": [scaled(each) for each in percept["hidden"]],
    }


def detections(objects: list[dict[str, Any]], header: Header) -> Any:
    """A Detection2DArray of vision_msgs 4, which Humble has. Its numbers must all be floats."""
    array = vision_msgs.Detection2DArray(header=header)
    for each in objects:
        result = vision_msgs.ObjectHypothesisWithPose()
        if each["name"] is not None:
            result.hypothesis.class_id = each["name"]
            result.hypothesis.score = float(each["confidence"])
        if each.get("position"):
            point = result.pose.pose.position
            point.x, point.y, point.z = map(float, each["position"])
        detection = vision_msgs.Detection2D(header=header, id=each["track"], results=[result])
        x, y, width, height = map(float, each["box"])
        box = detection.bbox
        box.center.position.x, box.center.position.y = x + width / 2, y + height / 2
        box.size_x, box.size_y = width, height
        array.detections.append(detection)
    return array
