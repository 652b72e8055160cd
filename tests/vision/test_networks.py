import cv2
import numpy as np
import onnx
import pytest

from showtell_common.config.perception import VisionSettings
from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_vision.networks import runtime
from showtell_vision.networks.loading import FOLDER
from showtell_vision.networks.runtime import Dinov2, MobileNet, Siglip, prepare
from showtell_vision.vision import Vision
from tests import scenes

GRAPHS = ["dinov2-int8.onnx", "siglip-int8.onnx"]


def test_a_filled_cache_is_only_read(models, monkeypatch):
    prepare(models)
    before = {path: path.stat().st_mtime_ns for path in (models / FOLDER).iterdir()}
    monkeypatch.delattr(runtime, "fetch")
    prepare(models)
    assert {path: path.stat().st_mtime_ns for path in (models / FOLDER).iterdir()} == before


def test_dinov2_in_int8_is_close_to_float32(models):
    picture = cv2.resize(scenes.images("red cup", count=1)[0], (140, 112))
    settings = Settings(models=models)
    quick, exact = (Dinov2(settings, wide)(picture)[-1] for wide in (False, True))
    cosines = (quick * exact).sum(1) / np.linalg.norm(quick, axis=1) / np.linalg.norm(exact, axis=1)
    assert quick.shape == (1 + 8 * 10, 384)
    assert 0.96 < cosines.mean() < 0.99999


def test_siglip_in_int8_is_close_to_float32(models):
    picture = cv2.resize(scenes.images("red cup", count=1)[0], (Siglip.SIDE,) * 2)
    quick, exact = (Siglip(Settings(models=models), wide)(picture)[-1][0] for wide in (False, True))
    assert 0.985 < quick @ exact / np.linalg.norm(quick) / np.linalg.norm(exact) < 0.99999


@pytest.mark.parametrize("name", GRAPHS)
def test_int8_products_cannot_saturate_without_vnni(models, name):
    prepare(models)
    constants = onnx.load(models / FOLDER / name).graph.initializer
    levels = [onnx.numpy_helper.to_array(c) for c in constants if c.data_type == c.INT8]
    assert 2 * 255 * max(int(np.abs(each).max()) for each in levels) < 2**15


def test_a_missing_provider_is_named(models):
    with pytest.raises(ShowtellError, match="no provider Abacus"):
        MobileNet(Settings(models=models, vision=VisionSettings(provider="Abacus")))


def test_a_damaged_model_is_named(tmp_path):
    (tmp_path / FOLDER).mkdir()
    (tmp_path / FOLDER / "mobilenet.onnx").write_bytes(b"cut short")
    with pytest.raises(ShowtellError, match=r"mobilenet\.onnx cannot be loaded"):
        MobileNet(Settings(models=tmp_path))


@pytest.mark.parametrize("graph", GRAPHS)
def test_a_damaged_graph_shows_before_the_first_roi(models, tmp_path, graph):
    prepare(models)
    damaged = tmp_path / FOLDER / graph
    damaged.parent.mkdir()
    damaged.write_bytes(b"cut short")
    for name in {path.name for path in (models / FOLDER).iterdir()} - {damaged.name}:
        damaged.with_name(name).symlink_to(models / FOLDER / name)
    with pytest.raises(ShowtellError, match=damaged.name):
        Vision(Settings(models=tmp_path))


def test_a_cache_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ShowtellError, match="could not be written"):
        prepare(tmp_path / "file")
