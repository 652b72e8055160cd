"""Memory's test of itself, on made-up vectors and on drawn packs."""

import cv2
import numpy as np
import pytest

from showtell_common.imaging.codecs import encode_jpeg, encode_mask
from showtell_proto.commands import UndoLast
from showtell_proto.sight import Detection, Footage
from showtell_proto.work import Pictures
from showtell_vision.features.deep import DEEP
from tests.memory.made_up import footage_of

TWINS = ["left", "right", "spare"]


def teach_twins(desk, names):
    for at, name in enumerate(names):
        desk.teach(name, footage_of("glove", range(10 * at, 10 * at + 9)))


def confused_with(desk, name):
    knowledge = desk.memory.knowledge
    return sorted(knowledge.names[e] for e in knowledge.confused_with(desk.objects()[name].id))


@pytest.mark.parametrize("count", [2, 3])
def test_twins_are_unknown_with_all_of_them_as_candidates(desk, count):
    desk.teach("mug")
    teach_twins(desk, TWINS[:count])
    assert (confused_with(desk, "left"), confused_with(desk, "mug")) == (TWINS[1:count], [])
    verdict = desk.recognize("glove")
    assert (verdict.state, sorted(verdict.candidates)) == ("unknown", TWINS[:count])
    assert verdict.confidence <= 1 / count
    assert desk.recognize("mug").name == "mug"


def test_with_no_least_confidence_it_chooses_among_twins(desk):
    teach_twins(desk, TWINS[:2])
    desk.memory.knowledge.min_confidence = 0
    assert desk.recognize("glove").name in TWINS[:2]


def test_a_side_on_which_twins_differ_is_named(desk):
    for at, name in enumerate(TWINS[:2]):
        desk.teach(name, footage_of("glove", range(30 * at, 30 * at + 23)))
        desk.teach(name, footage_of(f"tag of {name}", [0]))
    assert confused_with(desk, "left") == ["right"]
    assert [desk.recognize(f"tag of {name}").name for name in TWINS[:2]] == TWINS[:2]


def test_an_undone_lesson_no_longer_makes_twins(desk):
    desk.teach("left", footage_of("glove", range(9)))
    desk.teach("right", footage_of("mitten", [0]))
    desk.teach("right", footage_of("glove", range(10, 40)))
    assert confused_with(desk, "left") == ["right"]
    desk.do(UndoLast())
    assert confused_with(desk, "left") == []
    assert desk.recognize("glove").name == "left"


def pack(watcher, text, seeds):
    """Photos of a white box on which only one line differs, at other angles and in other light."""
    face = np.full((256, 256, 3), 235, np.uint8)
    face[60:100] = (40, 120, 30)
    cv2.putText(face, "FERRUM", (30, 92), cv2.FONT_HERSHEY_DUPLEX, 1, (255, 255, 255), 2)
    cv2.putText(face, text, (30, 160), cv2.FONT_HERSHEY_DUPLEX, 1.4, (20, 20, 20), 3)
    shape = cv2.rectangle(np.zeros((256, 256), np.uint8), (20, 60), (236, 196), 255, -1)
    pictures = []
    for rng in map(np.random.default_rng, seeds):
        turn = cv2.getRotationMatrix2D((128, 128), rng.uniform(-10, 10), rng.uniform(0.85, 1))
        picture, mask = (cv2.warpAffine(each, turn, (256, 256)) for each in (face, shape))
        lit = (picture * rng.uniform(0.75, 1)).astype(np.uint8)
        mask = encode_mask((mask > 127) * np.uint8(255))
        pictures.append(Pictures(picture=encode_jpeg(lit), mask=mask))
    vectors = watcher.workers.embed_all(DEEP.name, pictures)
    place = {"space": DEEP.name, "box": (0, 0, 256, 256), "outline": []}
    views = [
        Detection(**dict(p), vector=v, **place) for p, v in zip(pictures, vectors, strict=True)
    ]
    return Footage(frames=len(views), detections=views)


@pytest.mark.slow
def test_packs_that_differ_in_their_print_alone_are_told_apart(desk, watcher):
    doses = ["25 mg", "50 mg", "75 mg"]
    for at, dose in enumerate(doses):
        desk.teach(dose, pack(watcher, dose, range(4 * at, 4 * at + 4)))
    assert confused_with(desk, doses[0]) == []
    shown = [*doses, "90 mg"]
    names = [desk.verdict(pack(watcher, dose, [50 + at])).name for at, dose in enumerate(shown)]
    assert names == [*doses, None]
