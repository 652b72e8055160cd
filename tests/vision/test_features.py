"""The registry of feature spaces, their fingerprints, and a model of the user's own."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

from showtell_common.config.perception import VisionSettings
from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_vision.features import extractor
from showtell_vision.features.extractor import SIGNATURE_TOLERANCE, shipped_record, signature
from showtell_vision.features.registry import Registry


@pytest.mark.parametrize("kind", ["deep", "hierarchy"])
def test_an_extractor_still_gives_the_vectors_that_its_name_stands_for(models, kind):
    registry = Registry(Settings(models=models))
    space = registry.spaces[kind]
    moved = np.linalg.norm(signature(registry.extractor(space)) - space.calibration.signature)
    assert moved < SIGNATURE_TOLERANCE, "the vectors have changed: run `showtell train calibration`"


def test_a_small_change_of_the_colours_weight_is_noticed(models, monkeypatch):
    from showtell_vision.features import deep

    monkeypatch.setitem(deep.ENERGIES, "colours", 1.5**2 * deep.ENERGIES["colours"])
    changed = signature(deep.DeepFeatures(Settings(models=models)))
    assert np.linalg.norm(changed - deep.DEEP.calibration.signature) > SIGNATURE_TOLERANCE


def test_other_weights_give_another_fingerprint(monkeypatch):
    before, read = shipped_record("deep")[0], extractor.shipped_file
    monkeypatch.setattr(extractor, "shipped_file", lambda name: read(name) + b" ")
    assert shipped_record("deep")[0] != before


def test_features_that_do_not_exist_are_refused_by_name():
    for kind in ("depe", "onnx"):
        with pytest.raises(ShowtellError, match=f"no features called “{kind}”"):
            Registry(Settings(features=kind))


def own_model(path, shape=(1, 3, 32, 32), pool=8):
    node = helper.make_node(
        "AveragePool", ["in"], ["maps"], kernel_shape=[pool] * 2, strides=[pool] * 2
    )
    graph = helper.make_graph(
        [node, helper.make_node("Flatten", ["maps"], ["out"])],
        "own",
        [helper.make_tensor_value_info("in", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("out", TensorProto.FLOAT, None)],
    )
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path
    )
    return Settings(features="onnx", vision=VisionSettings(model=path))


def test_an_own_model_is_a_space_whose_name_follows_the_file(tmp_path):
    registry = Registry(own_model(tmp_path / "own.onnx"))
    picture = np.full((50, 50, 3), (0, 0, 255), np.uint8)
    vector = registry.extractor(registry.chosen)(picture, np.full((50, 50), 255, np.uint8))
    assert len(vector) == registry.chosen.size == 3 * 4 * 4
    assert vector[0] > 0 > vector[-1], "red comes first"
    assert Registry(own_model(tmp_path / "own.onnx", pool=16)).chosen.name != registry.chosen.name


def test_an_own_model_that_takes_something_else_is_refused_with_its_shape(tmp_path):
    with pytest.raises(ShowtellError, match=r"not \[1, 32, 32, 3\]"):
        Registry(own_model(tmp_path / "own.onnx", shape=(1, 32, 32, 3), pool=1))
    with pytest.raises(ShowtellError, match="cannot be read"):
        Registry(Settings(vision=VisionSettings(model=tmp_path / "missing.onnx")))
