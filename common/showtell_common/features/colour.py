"""An object's colours, with some constancy under another light."""

import cv2
import numpy as np

from showtell_proto.base import ByteMap, FloatMap, Image, Vector

HUES = np.linspace(0, 2 * np.pi, 24, endpoint=False, dtype=np.float32)
SATURATIONS = np.array([0.3, 0.7], np.float32)
LIGHTNESSES = np.array([0.2, 0.45, 0.7, 0.95], np.float32)
SIZE = (len(HUES) * len(SATURATIONS) + 1) * len(LIGHTNESSES)
HUE_WIDTH = np.radians(12).item()
WIDTH = 0.2
GREY = 0.16
"""Up to this saturation a pixel has no hue, and from `WIDTH` above it all of it."""
ADAPTATION = 0.5
"""How far the brightest pixels are taken for white. A tight crop may hold nothing white."""
SIDE = 64
PIXELS = 256


def colours(picture: Image, mask: ByteMap) -> Vector:
    """The root of a smooth histogram, which has unit length."""
    image = cv2.resize(picture, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    inside = cv2.resize(mask, (SIDE, SIDE), interpolation=cv2.INTER_AREA).ravel()
    everything = image.reshape(-1, 3)
    own = everything[inside == inside.max()]  # not the rim, which has the room's colour too
    brightest = np.sort(everything, axis=0, kind="stable")[-1 - len(everything) // 100]
    light = (np.maximum(brightest, 32, dtype=np.float32) / 235) ** ADAPTATION
    return np.sqrt(_histogram(own[:: 1 + len(own) // PIXELS] / (255 * light)))


def hues(rows: FloatMap) -> FloatMap:
    """For each row of `colours`, the share of the pixels that has each hue. The rest is grey."""
    coloured = rows[:, : -len(LIGHTNESSES)].reshape(len(rows), len(HUES), -1)
    return np.asarray((coloured**2).sum(axis=2))


def _histogram(pixels: FloatMap) -> Vector:
    blue, green, red = pixels.T
    lightness = pixels.max(axis=1)
    saturation = (lightness - pixels.min(axis=1)) / (lightness + 0.08)  # dark pixels are noisy
    hue = np.arctan2(3**0.5 * (green - blue), 2 * red - green - blue)
    coloured = np.clip((saturation - GREY) / WIDTH, 0, 1)
    hues = _shared(np.arccos(np.cos(hue[:, None] - HUES)) / HUE_WIDTH) * coloured[:, None]
    lights = _shared((lightness[:, None] - LIGHTNESSES) / WIDTH)
    tones = lights[:, :, None] * _shared((saturation[:, None] - SATURATIONS) / WIDTH)[:, None]
    counts = [(hues.T @ tones.reshape(len(pixels), -1)).ravel(), (1 - coloured) @ lights]
    return np.asarray(np.concatenate(counts) / len(pixels))


def _shared(offsets: FloatMap) -> FloatMap:
    """Each pixel's one count, shared among the bins near it."""
    weights = np.exp(-0.5 * np.minimum(offsets**2, 60))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
