"""Compares two small pictures of one scene, whatever the light and exposure did in between."""

import cv2
import numpy as np

from showtell_capture.regions import Map

STRIDE = 8
PEDESTAL = 8.0
"""Added to grey levels before they are divided, so that noise in the shadows counts for little."""
LEAST_SAMPLES = 12
CHANGED = 14.0
"""The difference in grey levels from which a pixel counts as changed."""


def relit(before: Map, now: Map, usable: Map | None = None) -> Map:
    """`before` in the light of `now`: a gain per colour that may slope across the picture."""
    grid = np.s_[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE]
    old, new = before[grid], now[grid]
    chosen = (old.max(axis=2) < 250) & (new.max(axis=2) < 250)
    if usable is not None:
        chosen &= usable[grid]
    if chosen.sum() < LEAST_SAMPLES:
        return before
    ratio = np.log((new[chosen] + PEDESTAL) / (old[chosen] + PEDESTAL))
    tint = np.median(ratio, axis=0)
    rest = (ratio - tint).mean(axis=1)
    rows, columns = np.indices(chosen.shape) / np.reshape(chosen.shape, (2, 1, 1)) - 0.5
    places = np.stack([np.ones_like(rows), rows, columns], axis=-1)
    design, slope = places[chosen], np.zeros(3)
    for _ in range(4):
        # Reweighting leaves out what really changed.
        weighted = design.T / (1 + ((rest - design @ slope) / 0.05) ** 2)
        slope = np.linalg.solve(weighted @ design + 0.01 * np.eye(3), weighted @ rest)
    gain = np.exp((places @ slope)[..., None] + tint).astype(np.float32)
    lit: Map = (before + PEDESTAL) * cv2.resize(gain, now.shape[1::-1]) - PEDESTAL
    return np.minimum(lit, 255)


def strongest(differences: Map) -> Map:
    """The largest of the three colours at each pixel."""
    blue, green, red = cv2.split(differences)
    return cv2.max(cv2.max(blue, green), red)


def difference(before: Map, now: Map, usable: Map | None = None) -> Map:
    """Grey levels by which each pixel differs, beyond what the light explains."""
    return strongest(cv2.absdiff(relit(before, now, usable), now))
