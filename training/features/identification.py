"""Trains the identification layers to tell cut-outs and simulated objects apart."""

from pathlib import Path

import numpy as np
from numpy.random import Generator
from rich.progress import track

from showtell_capture.cameras.sim import Act, Scene, render, thing_names
from showtell_capture.cameras.sim.stage import TURN_SECONDS
from showtell_common.config.settings import Settings
from showtell_common.features.identification import WEIGHTS, activities
from showtell_common.imaging.regions import Map
from showtell_proto.base import FloatMap
from showtell_vision.features.extractor import signature
from showtell_vision.vision import Vision
from training.features.cutouts import held, read_cutouts
from training.features.weights import Weights, save
from training.sprites import Sprite, trim

SIMULATED_SHARE = 0.3
SIMULATED_SIDES = 6
TURN = 35
HIDDEN = 512
STEPS = 300
BATCH = 64
RATE, MOMENTUM = 0.003, 0.9
KEPT = 0.7
"""Dropout keeps this share of the inputs."""


def train_identification(
    settings: Settings, cutouts: list[Path], out: Path, objects: int, views: int, seed: int
) -> Path:
    rng, vision = np.random.default_rng(seed), Vision(settings, "deep")
    real = list(read_cutouts(cutouts).values())
    rng.shuffle(real)
    chosen = sorted(real, key=len, reverse=True)[: round(objects * (1 - SIMULATED_SHARE))]
    chosen += map(simulated, thing_names(objects - len(chosen)))
    vectors = [
        vision.features(*held(rng, sprites[view % len(sprites)], TURN))
        for sprites in track(chosen, "Objects")
        for view in range(views)
    ]
    weights = learn(rng, np.stack(vectors), np.arange(objects).repeat(views))
    weights["signature"] = signature(vision.features)  # to tell when the layers are stale
    save(weights, out / WEIGHTS)
    return out / WEIGHTS


def simulated(name: str) -> list[Sprite]:
    act = Act("show", name, TURN_SECONDS + 4)
    moments = 2 + np.arange(SIMULATED_SIDES) * TURN_SECONDS / SIMULATED_SIDES
    shots = (render(Scene(stereo=False), [act], moment) for moment in moments)
    return [trim(np.dstack([shot.image, shot.object_mask])) for shot in shots]


def learn(rng: Generator, vectors: FloatMap, labels: Map) -> Weights:
    """Stochastic gradient descent on the cross-entropy, as gentle as the paper's fine-tuning.

    A wide random layer keeps the distances between vectors. Weight decay or long training would
    erase all that these objects do not need, and with it what tells new categories apart.
    """
    mean = vectors.mean(axis=0)
    spread = (vectors - mean).std()
    inputs, truth = (vectors - mean) / spread, np.eye(labels.max() + 1, dtype=np.float32)[labels]
    weights: Weights = {}
    for name, gain, *shape in (("fc7", 1.4, len(mean), HIDDEN), ("fc8", 1, HIDDEN, len(truth.T))):
        weights[name] = rng.standard_normal(shape, np.float32) * gain / shape[0] ** 0.5
        weights[f"{name}.bias"] = np.zeros(shape[1], np.float32)
    speeds = {name: np.zeros_like(values) for name, values in weights.items()}
    for step in range(STEPS):
        rows = rng.integers(len(inputs), size=BATCH)
        dropped = inputs[rows] * (rng.random(inputs[rows].shape, np.float32) < KEPT) / KEPT
        for name, slope in _slopes(weights, dropped, truth[rows]).items():
            speeds[name] = MOMENTUM * speeds[name] + slope
            weights[name] -= RATE * (1 - step / STEPS) * speeds[name]
    weights["fc7"] /= spread
    weights["fc7.bias"] -= mean @ weights["fc7"]
    return weights


def _slopes(weights: Weights, inputs: FloatMap, truth: FloatMap) -> Weights:
    layers = activities(weights, inputs)
    powers = np.exp(layers["fc8"] - layers["fc8"].max(axis=1, keepdims=True))
    error = (powers / powers.sum(axis=1, keepdims=True) - truth) / len(inputs)
    back = (error @ weights["fc8"].T) * (layers["fc7"] > 0)
    return {
        "fc7": inputs.T @ back,
        "fc7.bias": back.sum(axis=0),
        "fc8": np.maximum(layers["fc7"], 0).T @ error,
        "fc8.bias": error.sum(axis=0),
    }
