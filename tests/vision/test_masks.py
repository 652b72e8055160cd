import cv2
import numpy as np
import pytest

from showtell_vision.features.rotation import level
from showtell_vision.segmentation import asdf


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


def star():
    mask = np.zeros((asdf.SIDE, asdf.SIDE), np.uint8)
    corners = [(48, 10), (58, 38), (88, 48), (58, 58), (48, 88), (38, 58), (8, 48), (38, 38)]
    return cv2.fillPoly(mask, [np.array(corners)], 1) > 0


def coarse(mask):
    return cv2.GaussianBlur(np.roll(mask, 3, axis=1).astype(np.float32), (0, 0), 4) ** 0.6


def test_colour_sharpens_a_coarse_relevance_map():
    truth = star()
    picture = np.where(truth[..., None], (30, 30, 200), (90, 160, 90)).astype(np.uint8)
    mask = asdf.segment(picture, None, coarse(truth))
    assert overlap(mask, truth) > overlap(coarse(truth) > 0.5, truth) + 0.05


def test_depth_does_so_where_all_has_one_colour():
    truth = star()
    picture = np.full((asdf.SIDE, asdf.SIDE, 3), 120, np.uint8)
    depth = np.where(truth, 0.5, 2).astype(np.float32)
    without, with_depth = (asdf.segment(picture, d, coarse(truth)) for d in (None, depth))
    assert overlap(with_depth, truth) > overlap(without, truth) + 0.1


@pytest.mark.parametrize("angle", [0, 30, 90, 135])
def test_a_long_object_is_laid_level(angle):
    mask = cv2.ellipse(np.zeros((160, 160), np.uint8), (70, 85), (55, 12), angle, 0, 360, 255, -1)
    _, turned = level(cv2.cvtColor(mask, cv2.COLOR_GRAY2BGR), mask)
    _, top, width, height = cv2.boundingRect(turned)
    assert width > 140 and height < 40 and abs(top + height / 2 - 80) < 3


def test_a_round_object_is_not_turned():
    mask = cv2.ellipse(np.zeros((160, 160), np.uint8), (80, 80), (50, 44), 70, 0, 360, 255, -1)
    picture = np.zeros((160, 160, 3), np.uint8)
    picture[:80] = 255
    turned, _ = level(picture, mask)
    assert turned[:76].min() == 255 and turned[84:].max() == 0
