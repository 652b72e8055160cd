"""Windows of training scenes as DINOv2's tokens and their targets, kept in files."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from showtell_common.imaging.masks import dilated
from showtell_common.imaging.regions import Map
from showtell_vision.detection.network import BOX_CELLS, CELLS
from showtell_vision.networks.runtime import PATCH, Dinov2, patch_tokens
from training.scenes.camera import close_window, wide_window
from training.scenes.canvas import Canvas
from training.scenes.compose import scene
from training.scenes.material import Material

Arrays = dict[str, NDArray[Any]]

# Columns and rows of patches.
FRAME, SQUARE, LARGE, CLOSE, CLOSER = (16, 12), (13, 13), (22, 16), (9, 9), (11, 11)
TOKEN_SCALE = 32
"""Tokens are kept in a byte, with so many levels to a standard deviation."""
THIN_SHARE = 0.35
"""A cell is a thing's if this share of it is, so that a pen is not lost between cells."""


def draw(
    rng: Generator, material: Material, network: Dinov2, shares: Mapping[str, float], scenes: int
) -> list[Arrays]:
    """The examples of each size of window, with tokens that are not yet standardised."""
    drawn: dict[tuple[int, ...], list[Arrays]] = defaultdict(list)
    for kind in rng.choice(list(shares), scenes, p=list(shares.values())):
        for window in _windows(rng, scene(rng, material, kind)):
            tokens = patch_tokens(network, window.picture).astype(np.float16)
            drawn[tokens.shape].append({"tokens": tokens, **targets(window)})
    return [
        {key: np.stack([e[key] for e in group]) for key in group[0]} for group in drawn.values()
    ]


def _windows(rng: Generator, canvas: Canvas) -> Iterator[Canvas]:
    is_crowded = canvas.instances.max() > 8
    grid = FRAME if canvas.size[0] > 1.15 * canvas.size[1] else SQUARE
    grid = LARGE if rng.random() < (0.5 if is_crowded else 0.04) else grid
    if rng.random() < 0.75:
        yield wide_window(rng, canvas, (grid[0] * PATCH, grid[1] * PATCH))
    if rng.random() < 0.8:
        grid = CLOSE if rng.random() < 0.5 else CLOSER
        yield close_window(rng, canvas, (grid[0] * PATCH, grid[1] * PATCH))


def targets(window: Canvas) -> Arrays:
    """The allowed classes and the thing of each cell, and each thing's box in patches."""
    columns, rows = (side // PATCH for side in window.size)
    fine = columns * CELLS, rows * CELLS
    allowed = cv2.resize(window.allowed, fine, interpolation=cv2.INTER_NEAREST_EXACT)
    areas, instances = np.zeros(allowed.shape, np.float16), np.zeros_like(allowed)
    boxes = np.zeros((rows * BOX_CELLS, columns * BOX_CELLS, 4), np.float32)
    covers = np.zeros(boxes.shape[:2], np.float32)
    for number in np.unique(window.instances[window.instances > 0]):
        mask = window.instances == number
        share = cv2.resize(mask.astype(np.float32), fine, interpolation=cv2.INTER_AREA)
        if not (inside := share > THIN_SHARE).any():
            continue
        allowed[inside], areas[inside] = window.allowed[mask][0], inside.sum()
        instances[inside] = number
        # The cells at the rim learn the box too, since the mask may spill into them.
        cover = _coarse(inside) + 0.1 * _coarse(dilated(inside, 1))
        x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
        boxes[cover > covers] = np.divide((x, y, x + width, y + height), PATCH)
        covers = np.maximum(covers, cover)
    return {
        "allowed": allowed,
        "instances": instances,
        "areas": areas,
        "boxes": boxes,
        "covers": covers,
    }


def _coarse(mask: Map) -> Map:
    zoom = BOX_CELLS / CELLS
    return cv2.resize(mask.astype(np.float32), None, None, zoom, zoom, cv2.INTER_AREA)


def store(groups: list[Arrays], folder: Path, name: str) -> None:
    """The first call for a folder decides how all its tokens are standardised."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "standard.npy").exists():
        sample = np.vstack([g["tokens"][:100].reshape(-1, g["tokens"].shape[-1]) for g in groups])
        sample = sample.astype(np.float32)
        np.save(folder / "standard.npy", [sample.mean(axis=0), sample.std(axis=0) + 1e-3])
    mean, spread = np.load(folder / "standard.npy")
    for number, group in enumerate(groups):
        levels = ((group["tokens"] - mean) * (TOKEN_SCALE / spread)).round().clip(-127, 127)
        stored: dict[str, Any] = group | {"tokens": levels.astype(np.int8)}
        np.savez(folder / f"{name}-{number}.npz", **stored)


def load(folder: Path) -> list[Arrays]:
    """All examples of the folder, with those of one size together."""
    parts: dict[tuple[int, ...], list[Arrays]] = defaultdict(list)
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as file:
            part = dict(file)
        parts[part["tokens"].shape[1:]].append(part)
    return [
        {key: np.concatenate([part.pop(key) for part in same]) for key in list(same[0])}
        for same in parts.values()
    ]
