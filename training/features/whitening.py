"""Learns which changes of the deep features are chance: a turn, light, fingers, a faulty mask."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from showtell.lab.evaluation.clips import Clip, progress
from showtell_common.config.settings import Settings
from showtell_common.features.distances import spread_over
from showtell_common.imaging.codecs import decode_view
from showtell_proto.base import ByteMap, FloatMap, Image
from showtell_vision.features.deep import LAYERS, Layers
from training.features.weights import Weights, save

VIEWS_PER_OBJECT = 12
DIRECTIONS = 64
"""So many of each layer are damped."""
KINDS = 0.3
"""The weight of the variance between objects. Damping it too brings out how look-alikes differ."""
NOISE = 3.0
"""Added to each variance, in units of their mean. Higher damps less."""


def train_whitening(settings: Settings, clips: Sequence[Clip], out: Path, seed: int) -> Path:
    """Each clip is of one object."""
    rng, describe = np.random.default_rng(seed), Layers(settings)
    objects = [
        [describe(*view) for view in _views(rng, clip)]
        for clip in progress([each for each in clips if each.detections], "Describing")
    ]
    weights: Weights = {}
    for name in LAYERS:
        groups = [np.stack([view[name] for view in views]) for views in objects]
        weights |= {f"{name}.{part}": values for part, values in whitening(groups).items()}
    save(weights, out / "deep.safetensors")
    return out / "deep.safetensors"


def _views(rng: Generator, clip: Clip) -> Iterator[tuple[Image, ByteMap]]:
    """Some views as they are, and each once more, turned in the picture and in other light."""
    detections = clip.detections
    for row in spread_over(len(detections), VIEWS_PER_OBJECT):
        picture, mask = decode_view(detections[row].picture, detections[row].mask)
        yield picture, mask
        gains, turns = rng.uniform(0.5, 1.3) * rng.normal(1, 0.06, 3), int(rng.integers(1, 4))
        lit = cv2.GaussianBlur(picture * gains, (0, 0), rng.uniform(0.3, 2))
        yield (
            np.rot90(lit.clip(0, 255).astype(np.uint8), turns).copy(),
            np.rot90(mask, turns).copy(),
        )


def whitening(groups: Sequence[FloatMap]) -> Weights:
    """From each object's vectors: their mean, and the directions in which chance moves them."""
    centres = np.stack([group.mean(axis=0) for group in groups])
    mean = centres.mean(axis=0)
    chance = np.concatenate(
        [
            (group - centre + KINDS**0.5 * (centre - mean)) / len(group) ** 0.5
            for group, centre in zip(groups, centres, strict=True)
        ]
    )
    variances, directions = np.linalg.eigh(chance.T @ chance)
    kept = (1 + variances[-DIRECTIONS:].clip(0) / (NOISE * variances.mean())) ** -0.5
    return {"mean": mean, "directions": directions[:, -DIRECTIONS:].T, "damping": 1 - kept}
