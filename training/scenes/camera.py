"""What a camera does to a scene, and the windows in which the detector sees it."""

import cv2
import numpy as np
from numpy.random import Generator

from showtell_common.imaging.codecs import decode, encode_jpeg
from showtell_common.imaging.regions import Region
from showtell_common.imaging.resampling import Size
from showtell_proto.base import Image
from training.classes import ROOM, SHOWN, THING
from training.scenes.canvas import Canvas
from training.scenes.material import body_of
from training.sprites import log_uniform, to_bytes


def photograph(rng: Generator, picture: Image) -> Image:
    """The picture through another camera, often a cheap one in poor light."""
    if rng.random() < 0.15:
        streak = np.zeros((9, 9), np.float32)
        x, y = rng.integers(-4, 5, 2).tolist()
        cv2.line(streak, (4 - x, 4 - y), (4 + x, 4 + y), (1,))
        picture = cv2.filter2D(picture, -1, streak / streak.sum())
    picture = cv2.GaussianBlur(picture, (0, 0), log_uniform(rng, 0.3, 1.5))
    saturation = rng.uniform(0.6, 1.25) if rng.random() < 0.94 else 0
    tint = rng.normal(1, 0.05 if saturation else 0, (3, 1))
    gain = rng.uniform(0.7, 1.3) if rng.random() < 0.85 else rng.uniform(0.3, 0.6)
    mixing = gain * tint * (saturation * np.eye(3) + (1 - saturation) / 3)
    picture = cv2.transform(picture, np.c_[mixing, np.full(3, rng.choice([0, 0, 0, 15, 35]))])
    noise = rng.integers(0, 2 + int(log_uniform(rng, 1, 16)), picture.shape, np.uint8)
    return decode(encode_jpeg(cv2.add(picture, noise), int(rng.integers(45, 96))))


def against_the_light(rng: Generator, scene: Canvas) -> None:
    """A window behind burns the room out, and veils the person and what they hold."""
    near = body_of(scene) | (scene.allowed == SHOWN)
    behind = ~near & (scene.instances > 0)
    scene.allowed[behind], scene.instances[behind] = ROOM | THING, 0
    front = cv2.GaussianBlur(near.astype(np.float32), (0, 0), 1.5)
    glare = cv2.GaussianBlur(1 - front, (0, 0), rng.uniform(4, 25))[..., None]
    veil = (rng.uniform(0, 0.35) + rng.uniform(0, 0.5) * glare) * rng.uniform((215, 215, 240), 255)
    dim = scene.picture * rng.uniform(0.25, 0.7) + veil
    bright = scene.picture * rng.uniform(0.3, 1.5) + rng.uniform(90, 240)
    scene.picture = to_bytes(front[..., None] * dim + (1 - front[..., None]) * bright.clip(0, 255))


def wide_window(rng: Generator, scene: Canvas, size: Size, least: float = 0.75) -> Canvas:
    """Most of the scene, stretched a little at most."""
    width, height = np.multiply(scene.size, rng.uniform(least, 1) * rng.uniform(0.92, 1, 2))
    shape = size[0] / size[1]
    width, height = min(width, 1.25 * shape * height), min(height, 1.25 * width / shape)
    left, top = rng.uniform(0, np.subtract(scene.size, (width, height)))
    return scene.window(Region.of((left, top, width, height)), size, rng.random() < 0.5)


def close_window(rng: Generator, scene: Canvas, size: Size) -> Canvas:
    """The surroundings of a thing, of a part of a person, or of any other spot."""
    field, shorter = Region.of((0, 0, *scene.size)), min(scene.size)
    held = scene.instances[scene.allowed == SHOWN]
    numbers = np.unique(held if held.size and rng.random() < 0.8 else scene.instances)
    if numbers.any() and rng.random() < 0.85:
        spot = Region.around(scene.instances == rng.choice(numbers[numbers > 0]))
        side = max(spot.side * log_uniform(rng, 1.1, 2.4), 0.15 * shorter)
        spot = spot.moved(*rng.normal(0, 0.07 * side, 2))
    else:
        people = np.argwhere(body_of(scene))
        on_person = len(people) and rng.random() < 0.65
        y, x = rng.choice(people) if on_person else rng.uniform(0, scene.allowed.shape)
        spot, side = Region(x, y, 1, 1), shorter * rng.uniform(0.2, 0.9)
    window = scene.window(spot.square_within(side, field).cut_to(field), size, rng.random() < 0.5)
    if not body_of(window).any():  # from so close, nothing tells which thing is shown
        window.allowed[window.instances > 0] = THING
    return window
