"""The losses, and the loop that lowers them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from showtell_vision.detection.network import BOX_CELLS
from training.classes import CLASSES, ROOM, SHOWN, THING
from training.detector.examples import TOKEN_SCALE, Arrays, load
from training.detector.foreground import draw_foreground
from training.detector.head import Head, export, restore

BATCH_PATCHES = 2000
LEARNING_RATE, WEIGHT_DECAY, DROPOUT = 2e-3, 0.1, 0.1
LEANING = 0.25
"""How much an unlabelled cell is taught as room. Raise it for less clutter, and more misses."""
EVEN_AREA = 150
"""Cells. The cells of a smaller thing count for more, so that a pen matters as a book does."""
HAS_BFLOAT16 = torch.cpu.get_capabilities().get("avx512_bf16", False)
"""It halves the time where the CPU has it, and is very slow elsewhere."""


def train_head(examples: Path, out: Path, epochs: int, seed: int, start: Path | None) -> None:
    """`start` is a head that was trained on examples of the same folder."""
    torch.manual_seed(seed)
    head = Head(*torch.from_numpy(np.load(examples / "standard.npy")))
    if start:
        restore(head, start)
    rate = LEARNING_RATE / 1.5 if start else LEARNING_RATE
    for losses in fit(np.random.default_rng(seed), head, load(examples), epochs, rate):
        print(
            "Classes {:.3f}, Dice {:.3f}, boxes {:.3f}, overlap {:.3f}".format(*losses), flush=True
        )
    export(head, out)


def fit(
    rng: Generator, head: Head, groups: list[Arrays], epochs: int, rate: float
) -> Iterator[list[float]]:
    """Trains `head`, and gives the mean of each loss after every epoch."""
    orders = [_batches(rng, groups) for _ in range(epochs)]
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, sum(map(len, orders)), pct_start=0.05, cycle_momentum=False
    )
    for order in orders:
        history = []
        for group, chosen in order:
            drawn = {key: values[chosen] for key, values in group.items()}
            labels = zip(drawn["allowed"], drawn["instances"], strict=True)
            drawn["foreground"] = np.stack([draw_foreground(rng, *each) for each in labels])
            batch = {key: torch.from_numpy(values) for key, values in drawn.items()}
            kept = torch.rand(len(chosen), 1, 1, len(head.mean)) > DROPOUT
            tokens = batch["tokens"].float().mul_(kept / (1 - DROPOUT) / TOKEN_SCALE)
            with torch.autocast("cpu", enabled=HAS_BFLOAT16):
                classes, sides, overlap = head.logits(tokens, batch["foreground"])
            losses = torch.stack(
                [*_class_losses(classes, batch), *_box_losses(sides, overlap, batch)]
            )
            optimiser.zero_grad()
            losses.sum().backward()
            torch.nn.utils.clip_grad_norm_(head.parameters(), 1)
            optimiser.step()
            schedule.step()
            history.append(losses.tolist())
        yield np.mean(history, axis=0).tolist()


def _batches(rng: Generator, groups: list[Arrays]) -> list[tuple[Arrays, list[int]]]:
    batches = []
    for group in groups:
        count, rows, columns, _ = group["tokens"].shape
        parts = max(1, round(count * rows * columns / BATCH_PATCHES))
        batches += [(group, e.tolist()) for e in np.array_split(rng.permutation(count), parts)]
    return [batches[index] for index in rng.permutation(len(batches))]


def _class_losses(logits: Tensor, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
    """Cross-entropy over the allowed classes, and Dice for things."""
    allowed, chances = batch["allowed"], logits.softmax(1)
    bits = (1 << torch.arange(CLASSES, dtype=torch.uint8))[:, None, None]
    right = (chances * (allowed[:, None] & bits > 0)).sum(1)
    is_thing = allowed & THING == allowed
    leans = LEANING * (allowed & (ROOM | SHOWN) == ROOM) * (allowed != ROOM)
    weights = torch.where(
        is_thing, (EVEN_AREA / batch["areas"].float().clip(4)).sqrt().clip(1, 4), 1
    )
    entropy = -weights * (right + 1e-7).log() - leans * (chances[:, 0] + 1e-7).log()
    found = chances[:, 3:].sum(1) * (is_thing + (allowed & THING == 0) + leans)
    shared, both = (found * is_thing).sum((1, 2)), (found + is_thing).sum((1, 2))
    return 2 * entropy.mean(), (1 - (2 * shared + 8) / (both + 8)).mean()


def _box_losses(sides: Tensor, overlap: Tensor, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
    """The logarithm of each cell's overlap with its thing's box, and the error of its forecast."""
    there = batch["covers"] > 0
    middles = (there.nonzero()[:, [2, 1]] + 0.5) / BOX_CELLS
    boxes, guessed = batch["boxes"][there], sides.permute(0, 2, 3, 1)[there]
    true = torch.cat([middles - boxes[:, :2], boxes[:, 2:] - middles], 1).clip(0.05)

    def area(distances: Tensor) -> Tensor:
        return (distances[:, 0] + distances[:, 2]) * (distances[:, 1] + distances[:, 3])

    shared = area(torch.minimum(true, guessed))
    actual = shared / (area(true) + area(guessed) - shared)
    weights = batch["covers"][there] / area(true).clip(1).sqrt()
    weights = weights / (weights.sum() + 1e-6)
    foretold = binary_cross_entropy_with_logits(overlap[there], actual.detach(), reduction="none")
    return -(weights * actual.log()).sum(), (weights * foretold).sum()
