"""From the network's cells to a list of things."""

from dataclasses import dataclass

import cv2
import numpy as np

from showtell_common.imaging.masks import dilated, without_crumbs
from showtell_common.imaging.regions import Map, Region
from showtell_common.imaging.resampling import size_of
from showtell_vision.detection.network import Prediction
from showtell_vision.detection.parameters import InstanceParameters
from showtell_vision.segmentation.figure_ground import bounds

BOX_SLACK, BOX_MARGIN = 1, 1.1
"""A mask may reach so many cells beyond its box, and then fill so many times its side."""


@dataclass(frozen=True)
class Instance:
    """One thing, as one pass of the network saw it."""

    window: Region
    """What the pass covered. It is in pixels of the frame, as is `box`."""
    relevance: Map
    """Covers the window. It is above 0.5 on this thing, and 0 away from it."""
    box: Region
    score: float
    """From 0 to 1: how sure it is that this is one whole thing."""
    shown: float
    """The probability that someone holds it, or that the picture is about it."""

    @property
    def mask(self) -> Map:
        return self.relevance > 0.5

    @property
    def at_edges(self) -> Map:
        """Whether it reaches its window's left, top, right and bottom edge."""
        mask = self.mask
        return np.array([edge.any() for edge in (mask[:, 0], mask[0], mask[:, -1], mask[-1])])


@dataclass(frozen=True)
class Detections:
    instances: list[Instance]
    """The surest first."""
    people: Map
    """A mask that covers the window, hands included."""
    hands: Map


def decode(prediction: Prediction, window: Region, parameters: InstanceParameters) -> Detections:
    """Cells that agree on a box are one thing, even where fingers cut it in two."""
    things = prediction.shown + prediction.loose
    coarse = cv2.resize(things, size_of(prediction.overlap), interpolation=cv2.INTER_AREA)
    likely = coarse > parameters.faintest / 2
    boxes = _agreed_boxes(
        prediction.boxes[likely], (coarse * prediction.overlap)[likely], parameters
    )
    owners = np.full(coarse.shape, -1, np.int16)
    if len(boxes):
        overlaps = _overlaps(boxes, prediction.boxes[likely])
        owners[likely] = np.where(overlaps.max(0) > parameters.same_box / 2, overlaps.argmax(0), -1)
    fine = cv2.resize(owners, size_of(things), interpolation=cv2.INTER_NEAREST)
    instances = []
    for number, box in enumerate(boxes):
        corner, size = box[:2] - BOX_SLACK, box[2:] - box[:2] + 2 * BOX_SLACK
        inside = Region.of((*corner, *size)).grown(BOX_MARGIN).mask(things.shape)
        own = things * (inside & (fine == number))
        if own.max() >= parameters.faintest:
            instances.append(_instance(prediction, window, own, box))
    return Detections(
        sorted(instances, key=lambda each: -each.score),
        people=prediction.person + prediction.hand > 0.5,
        hands=prediction.hand > 0.5,
    )


def _instance(prediction: Prediction, window: Region, own: Map, box: Map) -> Instance:
    """`own` is the probability of a thing in the cells that belong to the box."""
    relevance = own / own.max()
    mask = without_crumbs(relevance > 0.5)
    expected = cv2.resize(prediction.overlap, size_of(own))[mask].mean()
    # A stray part predicts the box of the whole, which its own cells are far from filling.
    filling = _overlaps(box[None], Region.around(mask).edges[None]).item()
    shown, loose = prediction.shown[mask].sum(), prediction.loose[mask].sum()
    return Instance(
        window,
        relevance * dilated(mask, 1),
        bounds(mask, window),
        score=float(own[mask].mean() * np.sqrt(expected * filling)),
        shown=float(shown / (shown + loose)),
    )


def _agreed_boxes(boxes: Map, weights: Map, parameters: InstanceParameters) -> Map:
    """The best cell's box takes all cells that agree with it, and then the next best one's."""
    weights, agreed = weights.copy(), []
    while len(weights) and weights.max() > parameters.faintest / 2:
        best = weights.argmax()
        alike = _overlaps(boxes[best, None], boxes)[0] > parameters.same_box
        agreed.append(np.average(boxes[alike], axis=0, weights=weights[alike] ** 2))
        weights[alike | (_overlaps(agreed[-1][None], boxes)[0] > parameters.same_box)] = 0
    return np.array(agreed)


def _overlaps(first: Map, second: Map) -> Map:
    """Intersection over union of each of the first boxes with each of the second."""
    ours = first[:, None]
    sides = np.minimum(ours[..., 2:], second[:, 2:]) - np.maximum(ours[..., :2], second[:, :2])
    shared = sides.clip(0).prod(axis=-1)
    areas = [(boxes[..., 2:] - boxes[..., :2]).prod(axis=-1) for boxes in (ours, second)]
    return np.asarray(shared / (areas[0] + areas[1] - shared))
