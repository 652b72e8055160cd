"""The detector that lists every thing in a picture."""

import cv2
import numpy as np
import pytest

from showtell.lab.evaluation.source import scenes_of
from showtell_common.imaging.codecs import encode_jpeg
from showtell_common.imaging.regions import Region
from showtell_proto.sight import Roi
from tests import scenes
from tests.search.table import on_a_table, overlap
from tests.vision.watching import photo_view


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
    found = photo_view(vision, picture, "search").tracks
    assert len(found) == len(boxes)
    assert all(max(overlap(each.box, box) for each in found) > 0.7 for box in boxes)


def test_the_hand_and_the_person_have_masks_that_leave_out_the_held_thing(vision):
    shot = scenes.shots("red cup", count=2)[1]
    size = shot.image.shape[1::-1]
    roi = Roi(box=(0, 0, *size), size=size, picture=encode_jpeg(shot.image), patches=192)
    (seen,) = vision.detect([roi])
    people = cv2.resize(seen.people, size) > 127
    assert people[shot.person_mask > 0].mean() > 0.8 > 0.1 > people[shot.object_mask > 0].mean()
    assert seen.hands.any() and seen.people[seen.hands > 0].all()
    box = Region.of(roi.box).bounds(seen.things[0].relevance > 127).box
    assert seen.things[0].shown > 0.5 and overlap(box, shot.box) > 0.7


def test_real_circuit_boards_are_among_few_instances(footage, vision):
    found, listed = [], []
    for path, labels in scenes_of(str(footage / "sets" / "boards")).items():
        instances = photo_view(vision, cv2.imread(str(path)), "search").tracks
        found += [any(overlap(e.box, each.box) > 0.5 for e in instances) for each in labels]
        listed.append(len(instances))
    assert np.mean(found) >= 0.9 and np.mean(listed) <= 10
