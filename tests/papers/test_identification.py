import numpy as np
import pytest

from showtell_common.config.settings import Settings
from showtell_common.features import identification
from showtell_vision.features.deep import DEEP
from showtell_vision.features.extractor import SIGNATURE_TOLERANCE, signature
from showtell_vision.vision import Vision
from tests import scenes
from training.features.cutouts import held
from training.features.identification import learn, simulated

STALE = "the deep vector has changed: run `python -m training identification`"


@pytest.fixture(scope="module")
def vision(models):
    return Vision(Settings(models=models))


def test_the_layers_were_trained_on_todays_deep_vector(vision):
    assert len(identification.shipped()["fc7"]) == DEEP.size, STALE
    moved = identification.shipped()["signature"] - signature(vision.features)
    assert np.linalg.norm(moved) < SIGNATURE_TOLERANCE, STALE


def test_the_outputs_tell_new_views_of_their_objects_apart(vision):
    rng, names = np.random.default_rng(7), scenes.thing_names(3)
    views = [held(rng, sprite, 20) for name in names for sprite in simulated(name)[:2]]
    vectors = np.stack([vision.features(*view) for view in views])
    outputs = identification.features(vectors, "fc8")
    assert outputs.shape == (6, 126)
    first = outputs[0].argmax()
    assert (outputs.argmax(axis=1) - first).tolist() == [0, 0, 1, 1, 2, 2]


@pytest.mark.parametrize("layer", ["fc7", "fc8"])
def test_one_vector_gives_the_same_as_a_row_of_many(layer):
    vectors = np.random.default_rng(0).standard_normal((3, DEEP.size), np.float32)
    rows = identification.features(vectors, layer)
    np.testing.assert_allclose(np.linalg.norm(rows, axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(identification.features(vectors[1], layer), rows[1], atol=1e-5)


def test_learning_separates_what_no_straight_line_does():
    rng = np.random.default_rng(0)
    signs = rng.choice([-1, 1], (400, 2))
    vectors = (signs.repeat(10, axis=1) + 3 + rng.normal(0, 0.3, (400, 20))).astype(np.float32)
    labels = (signs.prod(axis=1) > 0).astype(int)
    weights = learn(rng, vectors[:300], labels[:300])
    outputs = identification.activities(weights, vectors[300:])["fc8"]
    assert (outputs.argmax(axis=1) == labels[300:]).all()
