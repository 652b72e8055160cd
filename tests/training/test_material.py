"""All of training that needs no PyTorch: sources, scenes, targets and the features' weights."""

import subprocess

import cv2
import numpy as np
import pytest
from safetensors.numpy import load_file
from typer.testing import CliRunner

from showtell_common.imaging.regions import Region
from showtell_vision.detection.instances import decode
from showtell_vision.detection.network import CELLS, Prediction
from showtell_vision.features.deep import DEEP
from tests import scenes
from training.__main__ import app
from training.classes import BACKGROUND, BODY, HAND, LOOSE, PERSON, ROOM, SHOWN
from training.detector.examples import targets
from training.labels.sources import Reader, Source, manifest
from training.scenes import material
from training.scenes.camera import close_window
from training.scenes.canvas import Canvas
from training.scenes.compose import SHARES, scene

SKIN, CLOTH = (120, 150, 210), (200, 90, 40)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One picture of each kind that scenes are made of."""
    root, rng = tmp_path_factory.mktemp("material"), np.random.default_rng(0)
    disc = cv2.circle(np.zeros((160, 160), np.uint8), (80, 55), 42, 1, -1)
    arm = cv2.rectangle(np.zeros_like(disc), (60, 90), (100, 159), 1, -1) * (1 - disc)
    kinds = {"grip": (SHOWN, BODY), "arm": (HAND, PERSON), "person": (BODY, BODY)}
    (root / "made").mkdir()
    for name, (top, bottom) in (kinds | {"desk": (LOOSE, BACKGROUND)}).items():
        picture = cv2.resize(rng.integers(40, 256, (8, 8, 3), np.uint8), disc.shape)
        picture[arm > 0] = CLOTH if name == "person" else SKIN
        if name == "desk":
            disc = cv2.erode(disc, np.ones((19, 19), np.uint8))
        allowed = np.select([disc > 0, arm > 0], [top, bottom], BACKGROUND).astype(np.uint8)
        cv2.imwrite(str(root / "made" / f"{name}.jpg"), picture)
        thirds = np.uint8(np.arange(160) // 54 * (top == LOOSE) + 1)
        planes = np.dstack([allowed, disc * thirds * (top in (SHOWN, LOOSE)), 0 * disc])
        cv2.imwrite(str(root / "made" / f"{name}.png"), planes)
    for kind in ("things", "figures", "furniture", "surfaces", "prints"):
        (root / "cutouts" / kind).mkdir(parents=True)
        sprite = picture if kind in ("surfaces", "prints") else np.dstack([picture, disc * 255])
        cv2.imwrite(str(root / "cutouts" / kind / "one.png"), sprite)
    return root


@pytest.mark.slow
def test_scenes_of_every_kind_are_seeded_and_number_their_things(folder):
    def drawn():
        rng, pictures = np.random.default_rng(1), material.Material(folder)
        return [close_window(rng, scene(rng, pictures, kind), (112, 112)) for kind in [*SHARES] * 4]

    first, second = drawn(), drawn()
    assert all(np.array_equal(a.picture, b.picture) for a, b in zip(first, second, strict=True))
    assert {ROOM, HAND, SHOWN, LOOSE} <= {*np.unique([each.allowed for each in first]).tolist()}
    for each in first:
        assert np.array_equal(each.instances > 0, each.allowed & (ROOM | BODY) == 0)


def test_a_picture_is_excluded_by_its_name(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(material, "EXCLUDED", tmp_path / "excluded.txt")
    material.EXCLUDED.write_text("made/desk\nmade/gone\n")
    assert [name for name, _ in material.labelled(folder)] == [
        "made/arm",
        "made/grip",
        "made/person",
    ]


def test_each_excluded_picture_is_of_a_source():
    excluded = {line.split("/")[0] for line in material.EXCLUDED.read_text().splitlines()}
    assert excluded <= {source.name for source in manifest()}


def test_a_network_that_meets_its_targets_tells_apart_things_that_touch_or_are_cut_in_two():
    canvas = Canvas.of(np.zeros((168, 224, 3), np.uint8), ROOM)
    boxes = (14, 14, 70, 56), (84, 14, 56, 56), (28, 98, 168, 42)
    for number, box in enumerate(boxes, start=1):
        area = Region.of(box).slices
        canvas.allowed[area], canvas.instances[area] = SHOWN if number == 3 else LOOSE, number
    canvas.allowed[84:, 98:126], canvas.instances[84:, 98:126] = HAND, 0
    wanted = targets(canvas)
    classes = [np.float32(wanted["allowed"] == each) for each in (ROOM, PERSON, HAND, SHOWN, LOOSE)]
    ones, tokens = np.ones_like(wanted["covers"]), np.ones((12, 16, 4), np.float32)
    perfect = Prediction(*classes, wanted["boxes"] * CELLS, ones, tokens)
    found, whole = decode(perfect), Region.of((0, 0, 224, 168))
    shown = {whole.bounds(each.relevance > 127).box: each.shown for each in found.things}
    assert shown == dict(zip(boxes, (0, 0, 1), strict=True))
    assert np.array_equal(found.hands > 0, wanted["allowed"] == HAND)


def test_a_source_gives_one_copy_of_each_picture_with_its_boxes(tmp_path):
    clone = tmp_path / "owner+name" / "repo"
    for stem in ("a_jpg.rf.1", "a_jpg.rf.2", "b_jpg.rf.3"):
        for part in ("images", "labels"):
            (clone / "train" / part).mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(clone / "train/images" / f"{stem}.jpg"), np.zeros((8, 12, 3), np.uint8))
        (clone / "train/labels" / f"{stem}.txt").write_text("0 .5 .5 .5 .25\n1 0 0 .5 0 .25 1\n")
    identity = "-c", "user.name=test", "-c", "user.email=test@example.org"
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Add pictures"]):
        subprocess.run(["git", "-C", clone, *command], check=True, capture_output=True)
    source = Source("made", "owner/name", "HEAD", "CC0", r".*\.jpg", 5, "things", "yolo")
    reader = Reader(tmp_path, source)
    pictures = reader.pictures()
    assert [load().shape for load in pictures.values()] == [(8, 12, 3)] * 2
    boxes = reader.boxes(next(iter(pictures)))
    assert [box.corners for box in boxes] == [(0.25, 0.375, 0.75, 0.625), (0, 0, 0.5, 1)]


def test_the_features_weights_are_trained_from_cutouts(tmp_path, models):
    def run(*arguments):
        done = CliRunner().invoke(app, [*map(str, arguments), "--out", str(out)])
        assert done.exit_code == 0, done.exception

    for number, shot in enumerate(scenes.shots("red cup", stereo=True, count=4)):
        left = shot.image[:, : shot.object_mask.shape[1]]
        cv2.imwrite(str(tmp_path / f"cup-{number}.png"), np.dstack([left, shot.object_mask]))
    out = tmp_path / "out"
    run("hierarchy", tmp_path, "--views", 8)
    learned = load_file(out / "hierarchy.safetensors")["combinations"].astype(float)
    assert learned.shape == (50, 4, 5, 5) and learned.min() >= 0
    np.testing.assert_allclose((learned**2).sum(axis=(1, 2, 3)), 1, atol=0.01)
    run("identification", tmp_path, "--objects", 2, "--views", 2)
    layers = load_file(out / "identification.safetensors")
    assert (len(layers["fc7"]), len(layers["fc8.bias"])) == (DEEP.size, 2)
