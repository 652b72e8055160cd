import numpy as np

from showtell_common.features.distances import unit
from showtell_vision.features.deep import WHITENINGS, WIDTH
from training.features.whitening import moments_of, whitening_from


def test_what_changes_between_lesson_and_test_is_damped():
    rng = np.random.default_rng(0)
    light = unit(rng.normal(size=200))

    def takes(thing):
        return [unit(thing + sign * light + rng.normal(0, 0.01, (5, 200))) for sign in (1, -1)]

    whitening = whitening_from([moments_of([takes(e) for e in unit(rng.normal(size=(30, 200)))])])
    bright, dim = takes(unit(rng.normal(size=200)))
    assert abs(bright[0] @ dim[0]) < 0.2
    assert whitening(bright[0]) @ whitening(dim[0]) > 0.8


def test_the_shipped_whitening_can_be_undone_at_any_scale():
    whitening = WHITENINGS["pooled"]
    outputs = unit(whitening.mean + np.random.default_rng(0).normal(0, 0.02, (4, WIDTH)))
    np.testing.assert_allclose(whitening.undone(0.7 * whitening(outputs)), outputs, atol=1e-3)
