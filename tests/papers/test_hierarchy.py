import math

import cv2
import numpy as np
import pytest

from showtell.runtime.pipeline import Watcher
from showtell_common.config.settings import Settings
from showtell_common.config.stations import StationSettings
from showtell_common.imaging.regions import Region
from showtell_memory.categories.cues import ViewCues, cues_of
from showtell_proto.sight import Roi
from showtell_vision.detection.skin import detect_by_depth
from showtell_vision.features import hierarchy
from showtell_vision.features.deep import DEEP
from showtell_vision.features.extractor import shipped_weights
from showtell_vision.features.hierarchy import HIERARCHY
from showtell_vision.vision import Vision
from tests import scenes
from training.features.combinations import sparse_features

COMBINATIONS = shipped_weights("hierarchy")["combinations"]
FEATURES = hierarchy.HierarchyFeatures(Settings())
WHOLE = np.full((144, 144), 255, np.uint8)


def literal_competition(q, gamma, theta):
    """Equations 2 and 3, for the features at one place."""
    most = max(q)
    r = [0 if most == 0 or v / most < gamma else (v - most * gamma) / (1 - gamma) for v in q]
    return [1.0 if v - theta >= 0 else 0.0 for v in r]


def literal_pooling(h, sigma, step):
    """Equation 4: each cell has a kernel as large as the plane."""
    side = len(h)

    def kernel(y, x):
        down, across = np.indices((side, side)) - (step - 1) / 2
        down, across = down - y * step, across - x * step
        within = np.maximum(abs(down), abs(across)) <= 2 * sigma
        return np.exp(-(down**2 + across**2) / (2 * sigma**2)) * within

    cells = side // step
    total = kernel(cells // 2, cells // 2).sum()
    c = np.zeros((cells, cells, h.shape[2]))
    for y, x in np.ndindex(cells, cells):
        g = kernel(y, x) / total
        c[y, x] = [math.tanh(np.vdot(g, h[..., plane])) for plane in range(h.shape[2])]
    return c


def literal_features(picture, mask):
    blue, green, red = np.moveaxis(picture / 255, -1, 0)
    intensity = np.pad(red / 3 + green / 3 + blue / 3, 4, mode="edge")
    h1 = np.zeros((144, 144, 4))
    for y, x in np.ndindex(144, 144):
        around = intensity[y : y + 9, x : x + 9]
        q1 = [abs(np.vdot(w, around)) * (mask[y, x] > 0) for w in hierarchy.gabors()]
        h1[y, x] = literal_competition(q1, 0.9, 0.3)
    c1 = np.pad(literal_pooling(h1, 4, 4), [(2, 2), (2, 2), (0, 0)])
    h2 = np.zeros((36, 36, 50))
    for y, x in np.ndindex(36, 36):
        around = np.moveaxis(c1[y : y + 5, x : x + 5], -1, 0)
        h2[y, x] = literal_competition([np.vdot(w, around) for w in COMBINATIONS], 0.9, 0.75)
    colours = [(c * (mask > 0)).reshape(18, 8, 18, 8).mean(axis=(1, 3)) for c in (red, green, blue)]
    return np.array([*np.moveaxis(literal_pooling(h2, 2, 2), -1, 0), *colours])


def a_car():
    shot = scenes.shots("blue car", count=4)[0]
    x, y, width, height = shot.box
    area = np.s_[y - 5 : y + height + 5, x - 5 : x + width + 5]
    return hierarchy.at_full_size(shot.image[area], shot.object_mask[area])


def test_the_fast_code_computes_the_equations():
    picture, mask = a_car()
    expected = literal_features(picture, mask)
    assert expected.shape == (53, 18, 18)
    assert expected[:50].any(axis=(1, 2)).sum() > 25
    # Rounding may tip a single cell over a threshold.
    assert (
        np.linalg.norm(
            FEATURES.unturned(picture, mask) - expected.ravel() / np.linalg.norm(expected)
        )
        < 0.01
    )


def test_a_form_in_another_pattern_is_within_a_categorys_reach():
    def form(name, take):
        shot = scenes.shots(name, take=take, count=4)[0]
        vector = FEATURES(shot.image[:, :360], shot.object_mask[:, :360])
        return cues_of(ViewCues(HIERARCHY, vector, b"", b""), ["form"])[0]

    apart = np.linalg.norm(form("striped blue can", 0) - form("dotted red can", 1))
    assert apart < 1


def test_vectors_are_sparse_and_have_unit_length():
    vector = FEATURES.unturned(*a_car())
    assert vector.shape == (HIERARCHY.size,) and vector.dtype == np.float32
    assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-5)
    assert np.count_nonzero(vector) < 0.3 * len(vector)


@pytest.mark.parametrize("grey", [0, 255])
def test_a_plain_picture_has_a_vector_too(grey):
    vector = FEATURES.unturned(np.full((144, 144, 3), grey, np.uint8), WHOLE)
    assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-5)


def test_the_masks_own_border_is_no_edge():
    mask = cv2.circle(np.zeros_like(WHOLE), (72, 72), 40, 255, -1)
    maps = FEATURES.unturned(np.full((144, 144, 3), 230, np.uint8), mask).reshape(53, 18, 18)
    assert not maps[:50].any()
    assert maps[50:, 9, 9].all() and not maps[50:, 0, 0].any()


@pytest.mark.parametrize("orientation", range(4))
def test_each_gabor_filter_is_odd_and_wins_on_its_own_edge(orientation):
    gabor, angle = hierarchy.gabors()[orientation], orientation * math.pi / 4
    np.testing.assert_allclose(gabor, -gabor[::-1, ::-1], atol=1e-6)
    y, x = np.indices((144, 144)) - 71.7
    edge = (x * math.cos(angle) + y * math.sin(angle) > 0) * np.uint8(20)
    activity = hierarchy.c1(np.dstack([edge] * 3), WHOLE)[4:-4, 4:-4].sum(axis=(0, 1))
    assert activity[orientation] > 0.6 * activity.sum()


def test_sparse_coding_finds_the_parts_that_made_its_samples():
    rng = np.random.default_rng(0)
    parts = np.kron(np.eye(6), np.ones(4)) / 2
    activities = rng.random((900, 6)) * (rng.random((900, 6)) < 0.25)
    learned = sparse_features(rng, activities[activities.any(axis=1)] @ parts, 9)
    assert (learned >= 0).all()
    assert (parts @ learned.T).max(axis=1).min() > 0.97


def views_of(what, vision, take=0):
    watcher = Watcher(StationSettings(), scenes.calibration(), vision)
    frames = scenes.frames(what, take=take, stereo=True, room=0)[:4]
    return [each.view for each in watcher.seen(frames, what, thorough=True)]


@pytest.fixture
def without_models(tmp_path):
    yield Vision(Settings(models=tmp_path / "models"), "hierarchy")
    assert not (tmp_path / "models").exists()


@pytest.mark.parametrize("take", range(3))
def test_with_depth_the_object_is_cut_from_any_hand_without_a_model(without_models, take):
    *_, view = (each for each in views_of("blue car", without_models, take) if each.detection)
    detection = view.detection
    x, y, width, height = detection.box
    truth = scenes.shots("blue car", take=take, stereo=True, count=20, room=0)[view.header.seq]
    found = np.zeros_like(truth.object_mask)
    found[y : y + height, x : x + width] = 1
    assert found[truth.object_mask > 0].mean() > 0.9
    assert width * height < 1.7 * truth.box[2] * truth.box[3]
    assert detection.space == HIERARCHY.name
    np.testing.assert_array_equal(
        without_models.embed(detection.picture, detection.mask), detection.vector
    )


@pytest.mark.parametrize(
    ("what", "take"), [*((scenes.EMPTY_HAND, n) for n in range(3)), ("nothing", 0)]
)
def test_an_empty_hand_or_room_is_nothing(without_models, what, take):
    assert not any(view.held for view in views_of(what, without_models, take))


@pytest.mark.parametrize("skin", [(150, 170, 220), (90, 125, 175), (40, 55, 85)])
def test_a_tomato_is_not_taken_for_skin(skin):
    image = np.full((192, 192, 3), (120, 90, 60), np.uint8)
    cv2.rectangle(image, (75, 100), (115, 191), skin, -1)
    cv2.circle(image, (95, 70), 35, (55, 95, 215), -1)
    depth = np.where((image != image[0, 0]).any(axis=-1), 0.5, 2).astype(np.float32)
    roi = Roi(box=(0, 0, 192, 192), size=(192, 192), picture=scenes.jpeg(image), depth=depth)
    (thing,) = detect_by_depth(roi).things
    box = Region.of(roi.box).bounds(thing.relevance > 127).box
    np.testing.assert_allclose(box, (60, 35, 70, 70), atol=7)


def test_the_rim_of_room_that_depth_adds_is_cut_off():
    image = np.full((192, 192, 3), (120, 90, 60), np.uint8)
    cv2.rectangle(image, (75, 100), (115, 191), (150, 170, 220), -1)
    ball = cv2.circle(np.zeros((192, 192), np.uint8), (95, 70), 35, 1, -1) > 0
    image[ball] = (40, 200, 40)
    near = cv2.dilate((image != image[0, 0]).any(axis=-1).astype(np.uint8), np.ones((9, 9)))
    depth = np.where(near, 0.5, 2).astype(np.float32)
    roi = Roi(box=(0, 0, 192, 192), size=(192, 192), picture=scenes.jpeg(image), depth=depth)
    (thing,) = detect_by_depth(roi).things
    found = thing.relevance > 127
    assert (found & ball).sum() > 0.92 * (found | ball).sum()


def test_vision_switches_spaces_and_needs_no_depth_for_the_hierarchy(models):
    vision = Vision(Settings(models=models), "hierarchy")
    watcher = Watcher(StationSettings(), None, vision)
    *_, (_, _, view) = watcher.seen(scenes.frames("red cup")[:3], "cup", thorough=True)
    assert len(view.detection.vector) == HIERARCHY.size
    vision.use("deep")
    assert len(vision.embed(view.detection.picture, view.detection.mask)) == DEEP.size
    vision.use("hierarchy")
    again = vision.embed(view.detection.picture, view.detection.mask)
    np.testing.assert_array_equal(again, view.detection.vector)
