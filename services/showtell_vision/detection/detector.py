"""The detector: one pass of the network over an ROI."""

from pathlib import Path

import numpy as np

from showtell_common.config.settings import Settings
from showtell_common.imaging.codecs import decode
from showtell_common.imaging.resampling import resized
from showtell_proto.sight import UNKNOWN, Instances, Roi
from showtell_vision.detection import instances
from showtell_vision.detection.network import SHIPPED, Network
from showtell_vision.networks.runtime import patch_grid


class Detector:
    def __init__(self, settings: Settings, head: Path = SHIPPED) -> None:
        self._network = Network(settings, head)

    def __call__(self, roi: Roi) -> Instances:
        picture = resized(decode(roi.picture), patch_grid(*roi.size, roi.patches))
        relevance = np.full((1, 1), UNKNOWN) if roi.relevance is None else roi.relevance
        foreground = relevance.astype(np.float32) / UNKNOWN - 1
        return instances.decode(self._network(picture, foreground))
