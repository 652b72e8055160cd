"""More people than the pictures show: other skin, sleeves and clothes, and headphones."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from showtell_common.imaging.masks import rim
from showtell_common.imaging.regions import Region
from showtell_proto.base import Image
from training.classes import HAND, PERSON, ROOM, SHOWN
from training.scenes.canvas import Canvas
from training.scenes.material import Material, body_of, has_skin_colour
from training.scenes.things import write
from training.sprites import (
    Sprite,
    clouds,
    colour,
    excerpt,
    log_uniform,
    recolour,
    shrink,
    to_bytes,
)

# Blue, green and red, from the lightest skin to the darkest.
TONES = np.array([(185, 192, 230), (140, 160, 210), (105, 135, 190), (60, 85, 135), (30, 38, 62)])


@dataclass(frozen=True)
class Arm:
    """Sprites of one size."""

    hand: Sprite
    forearm: Sprite
    held: Sprite
    grasp: tuple[float, float]
    """Where a thing is held, as shares of the sprites."""


def arm(rng: Generator, material: Material, kind: str) -> Arm:
    """A photographed "arm" or "grip", continued far beyond its picture and often in a sleeve."""
    photo = material.picture(rng, kind)
    size = shrink(photo.picture, 200).shape[1::-1]
    photo = photo.window(Region.of((0, 0, *photo.size)), size, rng.random() < 0.5)
    body, held = body_of(photo), photo.allowed == SHOWN
    hand = photo.allowed == HAND if kind == "arm" else body
    skin = _with_other_skin(rng, photo.cut_out(body))
    reach, margin = 1.9 * max(size), 2 * max(size)
    skin, held_sprite, is_hand = (
        cv2.copyMakeBorder(each, *(margin,) * 4, cv2.BORDER_CONSTANT)
        for each in (skin, photo.cut_out(held), hand.astype(np.uint8))
    )
    exits = np.argwhere(rim(body, 3))[:, ::-1] + margin
    middle = np.argwhere(hand)[:, ::-1].mean(axis=0) + margin
    start = exits[np.argsort(np.linalg.norm(exits - np.median(exits, 0), axis=1))[0]]
    outward = (start - middle) / (np.linalg.norm(start - middle) + 1)
    width = int(np.clip(0.62 * np.sqrt(hand.sum()), 20, 90) * rng.uniform(0.9, 1.3))
    forearm = np.zeros_like(skin)
    is_sleeve = rng.random() < 0.9
    tone = cv2.mean(skin, is_hand)[:3]
    cover = cloth(rng, material, 300, 300) if is_sleeve else np.full((8, 8, 3), tone, np.uint8)
    shape = np.zeros(skin.shape[:2], np.uint8)
    ends = (start + outward * width * rng.uniform(0, 0.3), start + outward * reach)
    near, far = (end.astype(int).tolist() for end in ends)
    cv2.line(shape, near, far, (255,), width)
    depth = cv2.distanceTransform(shape, cv2.DIST_L2, 3)[..., None] / (width / 2)
    cover = cv2.resize(cover, shape.shape[::-1], interpolation=cv2.INTER_LINEAR)
    forearm[shape > 0, :3] = to_bytes(cover[shape > 0] * (0.65 + 0.4 * np.sqrt(depth[shape > 0])))
    forearm[..., 3] = shape
    wrist = (is_hand == 0) & (skin[..., 3] > 127) & (shape == 0)
    forearm[wrist], skin[wrist, 3] = skin[wrist], 0
    if is_sleeve:
        skin[shape > 0, 3] = 0
    grasp = np.argwhere(held)[:, ::-1].mean(axis=0) + margin if held.any() else middle
    x, y = grasp / shape.shape[::-1]
    return Arm(skin, forearm, held_sprite, (x, y))


def person(rng: Generator, material: Material) -> Sprite:
    """A photographed person, often in other clothes, and at times with headphones or a hat."""
    photo = material.picture(rng, "person")
    body = shrink(photo.cut_out(body_of(photo)), 320)[:, :: rng.choice([-1, 1])].copy()
    solid = (body[..., 3] > 127).astype(np.uint8)
    _, top, _, height = cv2.boundingRect(solid)
    upper = cv2.distanceTransform(np.pad(solid[: top + height * 2 // 5], 1), cv2.DIST_L2, 3)
    _, radius, _, (x, y) = cv2.minMaxLoc(upper)
    if rng.random() < 0.4:
        _dress(rng, material, body[int(y + 1.4 * radius) :])
    gain = log_uniform(rng, 0.45, 1.4) * rng.normal(1, 0.05, 3)
    canvas, worn = Canvas.of(to_bytes(body[..., :3] * gain), ROOM), rng.random()
    if worn < 0.2 and radius > 8:
        dark = to_bytes(colour(rng) * rng.choice([0.15, 0.3, 1])).tolist()
        axes, band = (int(1.1 * radius), int(1.15 * radius)), max(2, int(radius / 6))
        for plane, ink in ((canvas.picture, dark), (canvas.allowed, [PERSON])):
            cv2.ellipse(plane, (x, y), axes, 0, 170, 370, ink, band)
        cup = cv2.resize(material.sprite(rng, "photographed"), (int(rng.uniform(30, 45)), 64))
        cup[..., :3] = to_bytes(cup[..., :3] * 0.25 + np.multiply(dark, 0.7))
        for side in (-1, 1):
            at = (x + side * 1.05 * radius, y + 0.3 * radius)
            canvas.paste(canvas.place(cup[:, ::side].copy(), 1.1 * radius, at), PERSON)
    return np.dstack([canvas.picture, body[..., 3] | (canvas.allowed == PERSON) * np.uint8(255)])


def cloth(rng: Generator, material: Material, height: int, width: int) -> Image:
    """Plain, woven, striped or checked."""
    plain = np.full((height, width, 3), colour(rng), np.float32)
    if (kind := rng.random()) < 0.2:
        return recolour(rng, excerpt(rng, material.sprite(rng, "surfaces"), height, width))
    if kind < 0.55:
        y, x = np.indices((height, width), np.float32)
        angle, period = rng.uniform(0, np.pi), log_uniform(rng, 3, 16)
        for turn in (angle, angle + np.pi / 2)[: rng.integers(1, 3)]:
            phase = (x * np.cos(turn) + y * np.sin(turn)) / period % 1
            stripe = phase < rng.uniform(0.2, 0.5)
            plain[stripe] += (colour(rng) - plain[stripe]) * rng.uniform(0.4, 1)
    return to_bytes(plain * (1 + 0.1 * clouds(rng, height, width, 30)))


def _with_other_skin(rng: Generator, hand: Sprite) -> Sprite:
    if rng.random() < 0.4:
        return hand
    shade = rng.uniform(0, len(TONES) - 1)
    tone = [np.interp(shade, range(len(TONES)), channel) for channel in TONES.T]
    mean = np.add(cv2.mean(hand, (hand[..., 3] > 127).astype(np.uint8))[:3], 1)
    return cv2.multiply(hand, (*(tone * rng.normal(1, 0.06, 3) / mean).tolist(), 1))


def _dress(rng: Generator, material: Material, torso: Sprite) -> None:
    """Other cloth on all that is not skin, with the folds of the old, and at times lettering."""
    height, width = torso.shape[:2]
    if height < 16:
        return
    fabric = cloth(rng, material, height, width)
    if rng.random() < 0.4:
        write(rng, fabric[height // 4 :, width // 4 :], 2)
    grey = torso[..., :3].mean(axis=2, keepdims=True, dtype=np.float32)
    folds = (grey + 60) / (cv2.blur(grey, (31, 31))[..., None] + 60)
    np.copyto(torso[..., :3], to_bytes(fabric * folds), where=~has_skin_colour(torso)[..., None])
