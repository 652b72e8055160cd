"""Watches your own frames with depth, names a track, and draws with supervision.

    python depth_camera.py marked.jpg

The simulator stands in for a camera that looks down on a table. It needs `pip install supervision`.
"""

import sys
import tempfile

import cv2
import numpy as np
import supervision as sv

import showtell
from showtell.simulator import frame_at


def camera():
    """A hand puts two things on a table, which is 600 mm away."""
    for seconds in np.arange(0, 8, 0.2):
        image = frame_at("table red cup//blue box:8", seconds).image
        depth = np.full(image.shape[:2], 600, np.uint16)
        yield showtell.CameraFrame(image, depth, intrinsics=(600, 600, 240, 180), time=seconds)


with tempfile.TemporaryDirectory() as folder, showtell.open(folder) as memory:
    for percept in memory.watch(camera(), far=1.5):
        if len(percept.objects) == 2 and not memory.objects():
            memory.name("left thing", min(percept.objects, key=lambda thing: thing.box[0]))

for thing in percept.objects:
    x, y, z = thing.position
    print(f"{thing.name or 'unknown'}: {thing.mask.sum()} pixels at {x:.2f} {y:.2f} {z:.2f} m")

detections = percept.to_supervision()
marked = sv.MaskAnnotator().annotate(percept.picture.copy(), detections)
cv2.imwrite(sys.argv[1], sv.LabelAnnotator().annotate(marked, detections))
