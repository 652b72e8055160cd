"""The detector that lists every thing in a picture."""

import cv2
import numpy as np
import pytest

from showtell.lab.evaluation.source import scenes_of
from showtell_common.imaging.regions import Region
from showtell_vision.detection.detector import whole_photo
from tests import scenes
from tests.vision.test_detector import on_a_table, overlap


@pytest.mark.parametrize(
    "placed",
    [
        [("red cup", 90, 170, 150), ("blue box", 390, 160, 150)],
        [("blue box", left, 150, 170) for left in (70, 235, 400)],
    ],
    ids=["apart", "identical and touching"],
)
def test_each_thing_is_listed_once(vision, placed):
    picture, boxes = on_a_table(*placed)
    found = vision.instance_detector.detect_all(whole_photo(picture))
    assert len(found) == len(boxes)
    assert all(max(overlap(each.box.box, box) for each in found) > 0.7 for box in boxes)


def test_the_hand_and_the_person_have_masks_that_leave_out_the_held_thing(vision):
    shot = scenes.shots("red cup", count=2)[1]
    roi = whole_photo(shot.image)
    seen = vision.instance_detector.detect(roi, Region.of(roi.box), 192)
    people = cv2.resize(np.uint8(seen.people), shot.image.shape[1::-1]) > 0
    assert people[shot.person_mask > 0].mean() > 0.8 > 0.1 > people[shot.object_mask > 0].mean()
    assert seen.hands.any() and seen.people[seen.hands].all()
    assert seen.instances[0].shown > 0.5 and overlap(seen.instances[0].box.box, shot.box) > 0.7


def test_real_circuit_boards_are_among_few_instances(footage, vision):
    found, listed = [], []
    for path, labels in scenes_of(str(footage / "sets" / "boards")).items():
        instances = vision.instance_detector.detect_all(whole_photo(cv2.imread(str(path))))
        found += [any(overlap(e.box.box, each.box) > 0.5 for e in instances) for each in labels]
        listed.append(len(instances))
    assert np.mean(found) >= 0.9 and np.mean(listed) <= 10
