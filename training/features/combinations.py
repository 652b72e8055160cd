"""Learns the hierarchy's S2 features by non-negative sparse coding of C1 responses."""

from pathlib import Path

import numpy as np
from numpy.random import Generator

from showtell_common.errors import ShowtellError
from showtell_common.imaging.regions import Map
from showtell_vision.features import hierarchy
from training.features.cutouts import held, read_cutouts
from training.features.weights import save

FIELDS_PER_VIEW = 30
LEAST_ACTIVITY = 0.5
SPARSENESS = 0.15
"""What a unit of activity costs, against the squared error on a field of unit length."""
ROUNDS = 60


def train_hierarchy(cutouts: list[Path], out: Path, views: int, seed: int) -> Path:
    rng = np.random.default_rng(seed)
    sprites = [sprite for own in read_cutouts(cutouts).values() for sprite in own]
    samples = []
    for _ in range(views):
        picture, mask = hierarchy.at_full_size(*held(rng, sprites[rng.integers(len(sprites))], 180))
        fields = np.vstack(list(hierarchy.fields(hierarchy.c1(picture, mask))))
        active = fields[np.linalg.norm(fields, axis=1) > LEAST_ACTIVITY]
        samples.append(rng.permutation(active)[:FIELDS_PER_VIEW])
    learned = sparse_features(rng, np.vstack(samples), hierarchy.COMBINATIONS)
    shape = (hierarchy.COMBINATIONS, hierarchy.ORIENTATIONS, hierarchy.FIELD, hierarchy.FIELD)
    path = out / "hierarchy.safetensors"
    save({"combinations": learned.reshape(shape)}, path)
    return path


def sparse_features(rng: Generator, samples: Map, count: int) -> Map:
    """Rows W >= 0 of unit length that minimise |X - A W|^2 / 2 + SPARSENESS sum(A), with A >= 0."""
    if len(samples) < count:
        raise ShowtellError("The cut-outs have too few edges to learn features from.")
    samples = _unit(samples)
    features = samples[rng.choice(len(samples), count, replace=False)]
    activities = np.zeros((count, len(samples)), np.float32)
    for _ in range(ROUNDS):
        _descend(activities, features @ features.T, features @ samples.T - SPARSENESS)
        _descend(features, activities @ activities.T, activities @ samples)
        idle = ~activities.any(axis=1) | ~features.any(axis=1)
        features[idle] = samples[rng.choice(len(samples), idle.sum(), replace=False)]
        features = _unit(features)
    return features


def _descend(rows: Map, gram: Map, pull: Map) -> None:
    """Coordinate descent, in place, on a non-negative least squares problem."""
    for _ in range(3):
        for index in np.flatnonzero(gram.diagonal()):
            step = (pull[index] - gram[index] @ rows) / gram[index, index]
            rows[index] = np.maximum(rows[index] + step, 0)


def _unit(rows: Map) -> Map:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True), np.float32)
