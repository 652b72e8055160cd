"""The head: from DINOv2's tokens to a class for each fine cell and a box for each coarse one."""

from pathlib import Path

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor, nn
from torch.nn.functional import pixel_shuffle, pixel_unshuffle
from torch.nn.utils import parametrize

from showtell_vision.detection.network import BOX_CELLS, CELLS
from training.classes import CLASSES
from training.detector.examples import TOKEN_SCALE

WIDTH, HEADS = 128, 4


class Block(nn.Module):
    def __init__(self, attends: bool) -> None:
        super().__init__()
        self.around = nn.Conv2d(WIDTH, WIDTH, 5, padding=2, groups=WIDTH)
        self.attend = nn.Linear(WIDTH, 3 * WIDTH) if attends else None
        self.mix = nn.Linear(WIDTH, WIDTH) if attends else nn.Identity()
        self.perceptron = nn.Sequential(
            nn.Linear(WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(3))

    def forward(self, state: Tensor, nearness: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):  # this layer is slower in bfloat16
            around = self.around(self.norms[0](state.float()).permute(0, 3, 1, 2))
        state = state + around.permute(0, 2, 3, 1)
        if self.attend:
            parts = self.attend(self.norms[1](state)).flatten(1, 2)
            parts = parts.reshape(state.shape[0], -1, 3, HEADS, WIDTH // HEADS)
            query, key, value = parts.permute(2, 0, 3, 1, 4).unbind()
            scores = query * (WIDTH // HEADS) ** -0.5 @ key.transpose(2, 3) + nearness
            mixed = (scores.softmax(-1) @ value).transpose(1, 2).reshape(state.shape)
            state = state + self.mix(mixed)
        return state + self.perceptron(self.norms[2](state))


class Head(nn.Module):
    """`mean` and `spread` standardise each channel of the tokens."""

    def __init__(self, mean: Tensor, spread: Tensor) -> None:
        super().__init__()
        self.mean, self.spread = nn.Buffer(mean), nn.Buffer(spread)
        self.first = nn.Linear(len(mean), WIDTH)
        self.cue = nn.Linear(CELLS**2, WIDTH, bias=False)
        self.blocks = nn.ModuleList(Block(attends) for attends in (True, True, False))
        self.norm = nn.LayerNorm(WIDTH)
        self.classes = nn.Linear(WIDTH, CLASSES * CELLS**2)
        self.boxes = nn.Linear(WIDTH, 5 * BOX_CELLS**2)

    def forward(self, tokens: Tensor, foreground: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """What the product runs, on 1 x rows x columns x channels and on 1 x the fine cells."""
        limit = 127 / TOKEN_SCALE
        standardised = ((tokens - self.mean) / self.spread).clip(-limit, limit)
        classes, sides, overlap = self.logits(standardised, foreground)
        return classes.softmax(1), sides, overlap.sigmoid()

    def logits(self, standardised: Tensor, foreground: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Planes of class logits, of the distances in patches to the left, top, right and bottom
        of each cell's thing, and of the logit of that box's expected overlap with the true one.
        """
        cells = pixel_unshuffle(foreground[:, None], CELLS).permute(0, 2, 3, 1)
        state, nearness = self.first(standardised) + self.cue(cells), _nearness(standardised)
        for block in self.blocks:
            state = block(state, nearness)
        state = self.norm(state)
        classes = pixel_shuffle(self.classes(state).float().permute(0, 3, 1, 2), CELLS)
        boxes = pixel_shuffle(self.boxes(state).float().permute(0, 3, 1, 2), BOX_CELLS)
        return classes, (boxes[:, :4] + 0.5).clip(-4, 4).exp(), boxes[:, 4]


def _nearness(tokens: Tensor) -> Tensor:
    """Attention's bias: each head looks less far than the one before."""
    ones = torch.ones_like(tokens[0, :, :, 0])
    y, x = ones.cumsum(0).flatten(), ones.cumsum(1).flatten()
    distances = ((y[:, None] - y) ** 2 + (x[:, None] - x) ** 2).sqrt()
    return -torch.tensor([0.03, 0.15, 0.4, 1])[:, None, None] * distances


class _Bytes(nn.Module):
    """Stores a weight in one byte each, which makes the shipped file four times as small."""

    def forward(self, levels: Tensor, step: Tensor) -> Tensor:
        return levels.float() * step

    def right_inverse(self, weight: Tensor) -> tuple[Tensor, Tensor]:
        step = weight.abs().amax(dim=1, keepdim=True) / 127
        return (weight / step).round().to(torch.int8), step


def restore(head: Head, path: Path) -> None:
    """Gives `head` the weights of a file that `export` wrote."""
    stored = {each.name: torch.tensor(to_array(each)) for each in onnx.load(path).graph.initializer}
    for name, value in head.named_parameters():
        parts = name.replace("weight", "parametrizations.weight.original")
        if f"{parts}0" in stored:
            value.data = stored[f"{parts}0"] * stored[f"{parts}1"]
        elif name in stored:  # a block that does not attend leaves one of its norms unused
            value.data = stored[name]


def export(head: Head, path: Path) -> None:
    """Writes the head as an ONNX graph for any number of rows and columns. It changes `head`."""
    head.eval().requires_grad_(False)
    for layer in list(head.modules()):
        if isinstance(layer, nn.Linear):
            parametrize.register_parametrization(layer, "weight", _Bytes(), unsafe=True)
    torch.onnx.export(
        head,
        (torch.zeros(1, 3, 4, len(head.mean)), torch.zeros(1, 3 * CELLS, 4 * CELLS)),
        path,
        input_names=["tokens", "foreground"],
        output_names=["classes", "sides", "overlap"],
        dynamic_axes={"tokens": {1: "rows", 2: "columns"}, "foreground": {1: "y", 2: "x"}},
        do_constant_folding=False,
        opset_version=17,
        dynamo=False,
    )
