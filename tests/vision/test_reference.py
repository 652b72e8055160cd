"""The hand-built graphs give what the networks' reference implementations give.

The numbers are from transformers 5.9.0, timm 1.0.27 and torch 2.10.0, with the weights that
`networks/runtime.py` pins:

    rgb = torch.tensor(PICTURE[..., ::-1] / 255).float()
    rgb = (rgb - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor([0.229, 0.224, 0.225])
    batch = rgb.permute(2, 0, 1)[None]

    dino = Dinov2Model(Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518)).eval()
    dino.load_state_dict(load_file(fetch(DINOV2, models)))
    states = dino(batch, output_hidden_states=True).hidden_states
    DINOV2_LAYERS = {layer: digest(dino.layernorm(states[layer])[0]) for layer in (3, 9, 12)}

    net = timm.create_model("mobilenetv2_100").eval()
    net.load_state_dict(load_file(fetch(MOBILENET, models)))
    MOBILENET_MAPS = digest(net.forward_features(batch)[0].flatten(1).T)

SigLIP's are from transformers 5.27.1 and torch 2.16.0:

    tower = SiglipVisionModel.from_pretrained(repository, revision=revision).eval()
    batch = torch.tensor(SQUARE[..., ::-1] / 127.5 - 1).float().permute(2, 0, 1)[None]
    out = tower(batch, interpolate_pos_encoding=True, output_hidden_states=True)
    SIGLIP_MIDDLE = digest(tower.post_layernorm(out.hidden_states[9])[0])
    SIGLIP_POOLED = digest(out.pooler_output.reshape(6, -1))
"""

import numpy as np
import pytest

from showtell_common.config.settings import Settings
from showtell_vision.networks.runtime import HEAD_TAPS, Dinov2, MobileNet, Siglip

Y, X = np.indices((112, 140))  # not square, so that rows and columns cannot be confused
PICTURE = np.dstack([X * 7 % 256, (X // 20 + Y // 16) % 2 * 200, X * Y // 61]).astype(np.uint8)
Y, X = np.indices((160, 160))
SQUARE = np.dstack([X * 7 % 256, (X // 20 + Y // 16) % 2 * 200, X * Y // 100]).astype(np.uint8)
TOLERANCE = 0.01

DINOV2_LAYERS = {
    3: [-4.542, -30.168, -25.73, 22.559, -55.42, -88.67],
    9: [-16.475, -36.257, 12.678, 29.462, -17.314, -64.652],
    12: [48.187, 48.836, 46.162, 55.001, 41.323, 7.915],
}
MOBILENET_MAPS = [1.988, 0.562, 9.836, 4.166, 13.289, 2.19]
SIGLIP_MIDDLE = [-28.116, 13.158, -53.364, 25.812, -11.975, 19.174]
SIGLIP_POOLED = [-6.061, 0.817, -1.003, -1.85, -1.82, 0.367]


def digest(rows):
    """A weighted sum of all channels, for six rows from the first to the last."""
    sums = np.asarray(rows) @ np.cos(np.arange(rows.shape[1]))
    return sums[np.linspace(0, len(rows) - 1, 6).astype(int)]


def test_dinov2_is_that_of_transformers(models):
    outputs = Dinov2(Settings(models=models), float32=True)(PICTURE)
    for layer, tokens in zip(HEAD_TAPS, outputs, strict=True):
        assert digest(tokens) == pytest.approx(DINOV2_LAYERS[layer], abs=TOLERANCE)


def test_siglip_is_that_of_transformers(models):
    middle, pooled = Siglip(Settings(models=models), float32=True)(SQUARE)
    assert digest(middle) == pytest.approx(SIGLIP_MIDDLE, abs=TOLERANCE)
    assert digest(pooled.reshape(6, -1)) == pytest.approx(SIGLIP_POOLED, abs=TOLERANCE)


def test_mobilenet_is_that_of_timm(models):
    maps = MobileNet(Settings(models=models))(PICTURE)
    assert digest(maps.reshape(len(maps), -1).T) == pytest.approx(MOBILENET_MAPS, abs=TOLERANCE)
