"""A worker's part in a search: it lists the things of a scene, and describes them."""

import numpy as np

from showtell_common.imaging.regions import Region
from showtell_proto.sight import Detection, Roi
from showtell_proto.work import Proposal, Survey, Surveyed
from showtell_vision.detection.detector import whole_photo
from showtell_vision.detection.instances import Instance
from showtell_vision.segmentation.figure_ground import bounds, cut_along
from showtell_vision.vision import Vision


def survey(step: Survey, vision: Vision) -> Surveyed:
    roi = whole_photo(step.image)
    if not step.proposals:
        return Surveyed(proposals=list(map(_proposed, vision.instance_detector.detect_all(roi))))
    return Surveyed(detections=[_described(each, roi, vision) for each in step.proposals])


def _proposed(instance: Instance) -> Proposal:
    relevance = np.asarray(255 * instance.relevance, np.uint8)
    return Proposal(window=instance.window.box, relevance=relevance, objectness=instance.score)


def _described(proposal: Proposal, roi: Roi, vision: Vision) -> Detection | None:
    window, relevance = Region.of(proposal.window or roi.box), proposal.relevance / np.float32(255)
    box = bounds(relevance > 0.5, window)
    first = Instance(window, relevance, box, proposal.objectness, shown=0)
    best = vision.instance_detector.closer(roi, first)
    segment = best and cut_along(roi, best.window, best.relevance)
    return vision.describe(segment, roi) if segment else None
