"""From the network's cells to a list of things."""

import cv2
import numpy as np

from showtell_common.features.distances import unit
from showtell_common.imaging.masks import dilated, without_crumbs
from showtell_common.imaging.regions import Map, Region
from showtell_common.imaging.resampling import size_of
from showtell_proto.sight import Instance, Instances
from showtell_vision.detection.network import Prediction

FAINTEST = 0.3
"""A thing needs one cell with this probability. If it is higher, faint things are missed."""
SAME_BOX = 0.4
"""Cells whose boxes overlap by more, as intersection over union, are one thing. If it is higher,
large things fall apart, and if it is lower, things that touch are taken for one."""
BOX_SLACK, BOX_MARGIN = 1, 1.1
"""A mask may reach so many cells beyond its box, and then fill so many times its side."""


def decode(prediction: Prediction) -> Instances:
    """Cells that agree on a box are one thing, even where fingers cut it in two."""
    things = prediction.shown + prediction.loose
    coarse = cv2.resize(things, size_of(prediction.overlap), interpolation=cv2.INTER_AREA)
    likely = coarse > FAINTEST / 2
    boxes = _agreed_boxes(prediction.boxes[likely], (coarse * prediction.overlap)[likely])
    owners = np.full(coarse.shape, -1, np.int16)
    if len(boxes):
        overlaps = _overlaps(boxes, prediction.boxes[likely])
        owners[likely] = np.where(overlaps.max(0) > SAME_BOX / 2, overlaps.argmax(0), -1)
    fine = cv2.resize(owners, size_of(things), interpolation=cv2.INTER_NEAREST)
    instances = []
    for number, box in enumerate(boxes):
        corner, size = box[:2] - BOX_SLACK, box[2:] - box[:2] + 2 * BOX_SLACK
        inside = Region.of((*corner, *size)).grown(BOX_MARGIN).mask(things.shape)
        own = things * (inside & (fine == number))
        if own.max() >= FAINTEST:
            instances.append(_instance(prediction, own, box))
    return Instances(
        things=sorted(instances, key=lambda each: -each.score),
        people=(prediction.person + prediction.hand > 0.5) * np.uint8(255),
        hands=(prediction.hand > 0.5) * np.uint8(255),
    )


def _instance(prediction: Prediction, own: Map, box: Map) -> Instance:
    """`own` is the probability of a thing in the cells that belong to the box."""
    relevance = own / own.max()
    mask = without_crumbs(relevance > 0.5)
    expected = cv2.resize(prediction.overlap, size_of(own))[mask].mean()
    # A stray part predicts the box of the whole, which its own cells are far from filling.
    filling = _overlaps(box[None], Region.around(mask).edges[None]).item()
    shown, loose = prediction.shown[mask].sum(), prediction.loose[mask].sum()
    cover = cv2.resize(
        mask.astype(np.float32), size_of(prediction.tokens), None, 0, 0, cv2.INTER_AREA
    )
    return Instance(
        appearance=unit(np.tensordot(cover**2, prediction.tokens)),
        relevance=(255 * relevance * dilated(mask, 1)).round().astype(np.uint8),
        score=float(own[mask].mean() * np.sqrt(expected * filling)),
        shown=float(shown / (shown + loose)),
    )


def _agreed_boxes(boxes: Map, weights: Map) -> Map:
    """The best cell's box takes all cells that agree with it, and then the next best one's."""
    weights, agreed = weights.copy(), []
    while len(weights) and weights.max() > FAINTEST / 2:
        best = weights.argmax()
        alike = _overlaps(boxes[best, None], boxes)[0] > SAME_BOX
        agreed.append(np.average(boxes[alike], axis=0, weights=weights[alike] ** 2))
        weights[alike | (_overlaps(agreed[-1][None], boxes)[0] > SAME_BOX)] = 0
    return np.array(agreed)


def _overlaps(first: Map, second: Map) -> Map:
    """Intersection over union of each of the first boxes with each of the second."""
    ours = first[:, None]
    sides = np.minimum(ours[..., 2:], second[:, 2:]) - np.maximum(ours[..., :2], second[:, :2])
    shared = sides.clip(0).prod(axis=-1)
    areas = [(boxes[..., 2:] - boxes[..., :2]).prod(axis=-1) for boxes in (ours, second)]
    return np.asarray(shared / (areas[0] + areas[1] - shared))
