"""Gives every pixel of a real picture its allowed classes, and every thing a number."""

from typing import Any

import cv2
import numpy as np

from showtell_common.imaging.masks import components, without_crumbs
from showtell_common.imaging.regions import Map
from showtell_proto.base import Image
from training.classes import ANYTHING, BACKGROUND, BODY, HAND, LOOSE, PERSON, ROOM, SHOWN, THING
from training.labels.sources import Box, Corners, Source
from training.labels.teachers import MASK_SIDE, Teachers

# Numbers of COCO's 80 classes.
HUMAN = 0
FURNITURE = {13, 56, 57, 59, 60, 61, 69, 71, 72}
WORN_OR_BUILT_IN = {24, 26, 27, 30, 31, 35, 62}
HANDY = {29, 32, 34, 38, *range(39, 56), 65, 67, 73, 76, 77, 78, 79}

SURE, POSSIBLE = 0.8, 0.3
"""DETR's scores from which a box is labelled, and from which it is no longer taught as room."""
MOST_BOXES = 10
SMALLEST_SIDE = 0.035
"""A share of the picture. SAM's outline of anything smaller is too coarse."""
GRIP = 0.08
"""The share of a thing's surroundings that must be person for it to count as held."""
LEAST_AGREEMENT = 0.25
"""The overlap of outline and attention, times SAM's own score. Below it a picture is not used."""


class Labels:
    """One picture's labels in the making."""

    def __init__(self, picture: Image, background: int) -> None:
        self.allowed = np.full(picture.shape[:2], background, np.uint8)
        self.instances = np.zeros_like(self.allowed)

    def mask(self, logits: Map) -> Map:
        return without_crumbs(cv2.resize(logits, self.allowed.shape[::-1]) > 0)

    def allow(self, box: Corners, classes: int) -> None:
        left, top, right, bottom = np.multiply(box, self.allowed.shape[::-1] * 2).clip(0).round()
        self.allowed[int(top) : int(bottom), int(left) : int(right)] |= classes

    def add_thing(self, mask: Map, touched: int, untouched: int) -> None:
        """`touched` are its classes if a person is all around it, and `untouched` if none is."""
        around = (cv2.dilate(mask.astype(np.uint8), np.ones((11, 11))) > 0) & ~mask
        contact = (self.allowed[around] & ~np.uint8(BODY) == 0).sum() / max(around.sum(), 1)
        self.allowed[mask] = touched if contact > GRIP else THING if contact else untouched
        self.instances[mask] = self.instances.max() + 1


def label(teachers: Teachers, source: Source, picture: Image, given: list[Box]) -> Labels | None:
    """None for a picture that does not show what its source should."""
    labels = Labels(picture, ROOM if source.plain else BACKGROUND)
    if source.shows == "scene":
        found, given = [(1.0, box) for box in given], []
    else:
        found = [] if source.shows == "lone thing" else teachers.detect(picture)
    possible = [box for score, box in found if score > POSSIBLE and box.kind not in FURNITURE]
    sure = [box for score, box in found if score > SURE and box in possible]
    sure = sorted((box for box in sure if _side(box) > SMALLEST_SIDE), key=_side, reverse=True)
    people = [box.corners for box in sure if box.kind == HUMAN][:MOST_BOXES]
    if source.shows == "held thing" and not people:
        return None
    for box in possible:
        if box.kind == HUMAN:  # SAM leaves out a hand here and there
            labels.allow(box.corners, BODY)
        elif source.shows != "empty hands" and (
            box not in sure[:MOST_BOXES] or box.kind in WORN_OR_BUILT_IN
        ):
            labels.allow(box.corners, ANYTHING)

    embedded = teachers.embed(picture)
    person = teachers.outline_boxes(embedded, people)[0].max(axis=0, initial=-20)
    labels.allowed[labels.mask(person)] = BODY
    if source.shows == "empty hands":
        _add_hands(teachers, embedded, labels, given)
        main = []
    elif source.boxes:
        ordered = sorted(given, key=_side, reverse=True)
        main = list(teachers.outline_boxes(embedded, [box.corners for box in ordered])[0])
    else:
        hints = [box.corners for _, box in found if box.kind != HUMAN][:2]
        main = _main_thing(teachers, picture, embedded, person, hints)
    if not main and source.shows not in ("scene", "empty hands"):
        return None

    others = [box for box in sure if box.kind not in {HUMAN, *WORN_OR_BUILT_IN}][:MOST_BOXES]
    _add_others(teachers, embedded, labels, source, others, main)
    alone = not any(box.kind == HUMAN for box in possible)
    for logits in main:
        mask = labels.mask(logits)
        labels.add_thing(mask, SHOWN, LOOSE if alone else THING)
        if source.shows == "held thing":
            labels.allowed[mask] = SHOWN
    return labels


def _add_hands(teachers: Teachers, embedded: Any, labels: Labels, boxes: list[Box]) -> None:
    if not boxes:
        return
    labels.allowed[labels.allowed == BODY] = PERSON
    for logits in teachers.outline_boxes(embedded, [box.corners for box in boxes])[0]:
        hand = labels.mask(logits)
        if hand.any() and (labels.allowed[hand] == PERSON).mean() < 0.5:
            # DETR has missed this arm, so it is whatever SAM takes the hand to be part of.
            wholes = teachers.outline_points(embedded, [_deepest(logits > 0)])[0]
            labels.allowed[labels.mask(wholes.max(axis=0))] |= BODY
        labels.allowed[hand] = HAND


def _add_others(
    teachers: Teachers,
    embedded: Any,
    labels: Labels,
    source: Source,
    boxes: list[Box],
    main: list[Map],
) -> None:
    """Labels the everyday things that the picture is not about."""
    taken = np.max([np.full((MASK_SIDE, MASK_SIDE), -1), *main], axis=0) > 0
    outlines = teachers.outline_boxes(embedded, [box.corners for box in boxes])[0]
    for box, logits in zip(boxes, outlines, strict=True):
        mask = labels.mask(logits)
        if not mask.any() or taken[logits > 0].mean() > 0.1:
            continue
        if source.shows != "empty hands":
            held = source.shows == "scene" and box.kind in HANDY
            labels.add_thing(mask, SHOWN if held else THING, LOOSE)
        elif (labels.allowed[mask] & ROOM).mean() > 0.9:  # else DETR has mistaken a hand
            labels.add_thing(mask, LOOSE, LOOSE)
            labels.allowed[mask] = LOOSE


def _main_thing(
    teachers: Teachers, picture: Image, embedded: Any, person: Map, hints: list[Corners]
) -> list[Map]:
    """The logits of the outline that agrees best with the attention outside the person, if any."""
    y, x = np.indices(person.shape) / MASK_SIDE - 0.5
    salient = teachers.attention(picture) * (person < 0) * np.exp(-2 * (x * x + y * y))
    if person.max() > 0:  # what a hand touches
        away = cv2.distanceTransform((person < 0).astype(np.uint8), cv2.DIST_L2, 3)
        salient *= np.exp(-((away / (0.6 * MASK_SIDE)) ** 2))
    if not salient.any():
        return []
    salient = np.clip((salient / salient.max() - 0.25) / 0.4, 0, 1)
    core = max(components(salient > 0.6), key=np.sum)
    left, top, width, height = np.divide(cv2.boundingRect(core.astype(np.uint8)), MASK_SIDE)
    by_box = teachers.outline_boxes(embedded, [(left, top, left + width, top + height), *hints])
    by_point = teachers.outline_points(embedded, [_deepest(core), (0.5, 0.5)])
    masks, scores = (np.concatenate(pair) for pair in zip(by_box, by_point, strict=True))
    shared = (((masks > 0) & (person < 0)) * salient).sum(axis=(1, 2))
    # Attention often rests on a part, so what an outline has beyond it counts half.
    merit = scores * shared / (salient.sum() + ((masks > 0).sum(axis=(1, 2)) - shared) / 2)
    return [np.minimum(masks[merit.argmax()], -person)] if merit.max() >= LEAST_AGREEMENT else []


def _deepest(mask: Map) -> list[float]:
    """The point that lies furthest inside, as shares of the picture."""
    depth = cv2.distanceTransform(np.pad(mask, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    return [value / MASK_SIDE for value in cv2.minMaxLoc(depth)[3]]


def _side(box: Box) -> float:
    left, top, right, bottom = box.corners
    return max(right - left, bottom - top)
