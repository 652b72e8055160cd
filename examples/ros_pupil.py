"""A ROS 2 node that gives a name to the first unknown thing, and prints what it recognises.

Run it beside `ros2 run showtell_ros station`:

    python3 examples/ros_pupil.py "my mug"
"""

import json
import sys

import rclpy
from std_msgs.msg import String

rclpy.init()
node = rclpy.create_node("pupil")
teach = node.create_publisher(String, "showtell/teach", 10)
names = sys.argv[1:2]


def on_objects(message):
    percept = json.loads(message.data)
    for thing in percept["objects"]:
        if thing["name"]:
            print(thing["name"], thing["position"], percept["header"]["frame_id"], flush=True)
        elif thing["settled"] and names and teach.get_subscription_count():
            teach.publish(String(data=json.dumps({"name": names.pop(), "showing": thing["track"]})))


node.create_subscription(String, "showtell/objects", on_objects, 10)
rclpy.spin(node)
