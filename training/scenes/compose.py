"""Training scenes: pictures as they were taken, composites of their parts, and the simulator.

People and furniture are pasted as things are, so that a pasted edge tells nothing.
"""

from collections.abc import Callable
from itertools import product
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from showtell_capture.cameras.sim import Act, Scene, render, thing_names
from showtell_common.imaging.masks import components, dilated
from showtell_common.imaging.regions import Region
from training.classes import BACKGROUND, BODY, HAND, LOOSE, PERSON, ROOM, SHOWN, THING
from training.scenes import people, things
from training.scenes.camera import against_the_light, photograph, wide_window
from training.scenes.canvas import Canvas
from training.scenes.material import Material, body_of, has_skin_colour
from training.sprites import (
    Pair,
    Sprite,
    clouds,
    colour,
    excerpt,
    log_uniform,
    recolour,
    to_bytes,
)

WIDTH, HEIGHT = SIZE = 384, 288
SIMULATED_THINGS = 40
SHARES = {
    "as taken": 0.34,
    "in a real hand": 0.09,
    "held": 0.12,
    "in clutter": 0.19,
    "empty-handed": 0.05,
    "table": 0.07,
    "tray": 0.02,
    "still life": 0.05,
    "behind a bar": 0.02,
    "simulated": 0.05,
}


def scene(rng: Generator, material: Material, kind: str) -> Canvas:
    canvas = KINDS[kind](rng, material)
    if body_of(canvas).any() and rng.random() < 0.12:
        against_the_light(rng, canvas)
    canvas.picture = photograph(rng, canvas.picture)
    return canvas


def _as_taken(rng: Generator, material: Material) -> Canvas:
    photo = material.picture(rng, "any")
    canvas = photo.window(Region.of((0, 0, *photo.size)), photo.size)
    if not (canvas.allowed & BODY).any():
        _mark_subject(canvas)
    if (change := rng.random()) < 0.3:
        other = recolour(rng, canvas.picture)
        skin = canvas.picture[body_of(canvas) & has_skin_colour(canvas.picture)]
        if change < 0.12 and skin.size:
            other = things.like_skin(rng, canvas.picture, skin.mean(axis=0))
        np.copyto(canvas.picture, other, where=canvas.instances[..., None] > 0)
    if rng.random() < 0.1:
        turns = int(rng.integers(1, 4))
        return Canvas(*(np.rot90(plane, turns).copy() for plane in vars(canvas).values()))
    return canvas


def _mark_subject(canvas: Canvas) -> None:
    """Where nobody is, a picture is about its one large thing. Among a few it may be any."""
    areas = np.bincount(canvas.instances.ravel(), minlength=2)[1:]
    if np.count_nonzero(areas) <= 4:
        canvas.allowed[canvas.instances > 0] = THING
    if areas.max() > max(0.7 * areas.sum(), 0.01 * canvas.instances.size):
        canvas.allowed[canvas.instances == areas.argmax() + 1] = SHOWN


def _in_real_hand(rng: Generator, material: Material) -> Canvas:
    """A thing is put into the empty hand of a picture."""
    canvas = wide_window(rng, material.picture(rng, "hand"), SIZE, 0.9)
    if not (hands := components(canvas.allowed == HAND)):
        return canvas
    hand = max(hands, key=np.sum)
    fingers, reach = canvas.cut_out(hand), np.sqrt(hand.sum())
    length = min(reach * log_uniform(rng, 0.25, 3.2), 1.1 * HEIGHT)
    at = np.argwhere(hand).mean(axis=0)[::-1] + rng.normal((0, -0.25), 0.22) * length
    if length < 0.6 * reach:  # a small thing is held in the fingertips
        at = rng.choice(np.argwhere(hand)[: hand.sum() // 6 + 1])[::-1]
    _put_in_hand(rng, canvas, things.thing(rng, material), length, at, fingers)
    return canvas


def _held(rng: Generator, material: Material) -> Canvas:
    canvas = _room(rng, material)
    _reach_in(rng, material, canvas, holding=True)
    return canvas


def _in_clutter(rng: Generator, material: Material) -> Canvas:
    """A small hand among many things, which holds one of them more often than not."""
    if (kind := rng.random()) < 0.5:
        surface = _patterned(rng, material) if kind < 0.25 else _surface(rng, material)
        canvas = _spread(rng, material, surface, int(log_uniform(rng, 5, 25)), size=1.6)
    else:
        canvas = wide_window(rng, material.picture(rng, "clutter"), SIZE, 0.6)
    if rng.random() < 0.35:  # a screen, a book or a keyboard, of which the shown thing is no part
        large = things.card(rng, material) if rng.random() < 0.5 else things.thing(rng, material)
        at, length = rng.normal(0.5, 0.15, 2) * SIZE, WIDTH * rng.uniform(0.5, 1.1)
        canvas.paste(canvas.place(large, length, at, rng.normal(0, 12)), LOOSE)
    if rng.random() < 0.25:  # the hand is out of sight, and one of the two is out of focus
        sprite = (things.card if rng.random() < 0.4 else things.thing)(rng, material)
        if rng.random() < 0.6:
            canvas.picture = cv2.GaussianBlur(canvas.picture, (0, 0), rng.uniform(0.5, 2.5))
        else:
            sprite = cv2.GaussianBlur(np.pad(sprite, ((6, 6), (6, 6), (0, 0))), (0, 0), 2)
        length, at = HEIGHT * rng.uniform(0.4, 1), rng.normal(0.5, 0.08, 2) * SIZE
        canvas.paste(canvas.place(sprite, length, at, rng.normal(0, 15)), SHOWN)
        return canvas
    _reach_in(rng, material, canvas, holding=rng.random() < 0.75, scale=rng.uniform(0.3, 0.75))
    return canvas


def _empty_handed(rng: Generator, material: Material) -> Canvas:
    canvas = _room(rng, material)
    for _ in range(rng.choice([0, 1, 1, 1, 2])):
        _reach_in(rng, material, canvas, holding=False)
    return canvas


def _table(rng: Generator, material: Material) -> Canvas:
    canvas = _spread(rng, material, _surface(rng, material), int(log_uniform(rng, 2, 40)))
    _mark_subject(canvas)
    return canvas


def _tray(rng: Generator, material: Material) -> Canvas:
    """Identical things in rows, which are no pattern of the surface however many there are."""
    canvas, sprite = _surface(rng, material), things.thing(rng, material)
    pitch, angle = HEIGHT / log_uniform(rng, 3, 12), _turn(rng)
    length, disorder = pitch * rng.uniform(0.55, 1), rng.choice([0, 0.3, 1])
    left, top = rng.uniform(0.3, 1.5, 2) * pitch
    for at in product(np.arange(left, WIDTH, pitch), np.arange(top, HEIGHT, pitch)):
        place = at + disorder * rng.normal(0, 0.06 * pitch, 2)
        canvas.paste(
            canvas.place(sprite, length, place, angle + disorder * rng.normal(0, 40)), LOOSE
        )
    return canvas


def _spread(
    rng: Generator, material: Material, canvas: Canvas, count: int, size: float = 1
) -> Canvas:
    """Things on a surface, which are often identical, and touch in every third scene."""
    usual = size * HEIGHT * rng.uniform(0.45, 1.15) / np.sqrt(count)
    kinds = [
        (things.thing(rng, material), usual * log_uniform(rng, 0.6, 1.5))
        for _ in range(rng.choice([1, 2, 4, min(count, 12)]))
    ]
    covered = 0.25 * size if rng.random() < 0.35 * size else 0
    shadow = (*rng.normal(0, 0.04 * usual, 2), rng.uniform(0, 0.6))
    for _ in range(2 * count):
        sprite, length = kinds[rng.integers(len(kinds))]
        at = rng.uniform(0.04, 0.96, 2) * SIZE
        layer = canvas.place(sprite, length * rng.uniform(0.9, 1.1), at, rng.uniform(-180, 180))
        under = canvas.instances[layer[..., 3] > 127]
        if under.size and (under > 0).mean() <= covered and canvas.instances.max() < count:
            canvas.paste(layer, LOOSE, shadow)
    return canvas


def _still_life(rng: Generator, material: Material) -> Canvas:
    """One thing, from a speck to more than fills the picture, or the bare surface."""
    canvas = _surface(rng, material)
    canvas.allowed[canvas.instances > 0] = THING
    if (kind := rng.random()) < 0.15:
        return canvas
    at = rng.normal(0.5, 0.08, 2) * SIZE
    if kind < 0.3:
        length, angle = WIDTH * rng.uniform(1, 1.7), rng.normal(0, 8)
        canvas.paste(canvas.place(things.card(rng, material), length, at, angle), SHOWN)
    else:
        length = HEIGHT * log_uniform(rng, 0.1, 1.3)
        layer = canvas.place(things.thing(rng, material), length, at, _turn(rng))
        canvas.paste(layer, SHOWN, (*rng.normal(0, 0.04 * length, 2), rng.uniform(0, 0.7)))
    return canvas


def _behind_a_bar(rng: Generator, material: Material) -> Canvas:
    """A cable, a post or a strap runs across the whole picture, and is no part of what it hides."""
    canvas = (_still_life if rng.random() < 0.7 else _table)(rng, material)
    hidden = np.argwhere(canvas.instances > 0)
    at = rng.choice(hidden)[::-1] if len(hidden) else rng.uniform(0, SIZE)
    bar = np.full((int(log_uniform(rng, 3, 26)), 512, 4), 255, np.uint8)
    bar[..., :3] = to_bytes(colour(rng) * (1 + rng.uniform(0, 0.2) * clouds(rng, len(bar), 512)))
    angle = rng.choice([0, 90, rng.uniform(0, 180)])
    canvas.paste(canvas.place(bar, 2.6 * WIDTH, at, angle), BACKGROUND)
    return canvas


def _simulated(rng: Generator, material: Material) -> Canvas:
    """The demo and the tests show the simulator's drawn world."""
    kinds = {"show": 0.45, "bench": 0.1, "table": 0.15, "empty hand": 0.15, "waving": 0.1}
    kind: Any = rng.choice([*kinds, "nothing"], p=[*kinds.values(), 0.05])
    room, person, take = rng.integers(12, size=3).tolist()
    names = rng.choice(thing_names(SIMULATED_THINGS), 3).tolist()
    layout = tuple(name * (rng.random() < 0.8) for name in names) if kind == "table" else ()
    act = Act(kind, names[0], 8, layout=layout, before=("", *layout[1:]) if layout else ())
    shot = render(Scene(room, person, take, False, kind == "bench"), [act], rng.uniform(0.2, 7.8))
    canvas = Canvas.of(shot.image, ROOM)
    canvas.allowed[shot.person_mask > 0] = BODY
    there = shot.object_mask > 0
    for number, mask in enumerate(components(there, 9) if layout else [there], start=1):
        is_shown = not layout or shot.person_mask[dilated(mask, 3)].any()
        canvas.allowed[mask], canvas.instances[mask] = SHOWN if is_shown else THING, number
    return canvas


def _surface(rng: Generator, material: Material) -> Canvas:
    if (kind := rng.random()) < 0.35:
        return wide_window(rng, material.picture(rng, "desk"), SIZE, 0.4)
    if kind < 0.7:
        texture = excerpt(rng, material.sprite(rng, "surfaces"), HEIGHT, WIDTH, 0.5)
        plain = recolour(rng, texture) if rng.random() < 0.3 else texture
    else:
        plain = rng.choice([0.3, 1]) * colour(rng) * 0.6 + rng.uniform(20, 170)
    light = 1 + 0.08 * clouds(rng, HEIGHT, WIDTH)
    if rng.random() < 0.5:
        light = light * _shadows_and_stains(rng)
    return Canvas.of(to_bytes(plain * light), ROOM)


def _patterned(rng: Generator, material: Material) -> Canvas:
    """A poster, a cloth or a full shelf, in which a held thing hardly stands out."""
    if rng.random() < 0.5:
        tile = excerpt(rng, material.sprite(rng, "prints"), HEIGHT // 2, WIDTH // 2)
        return Canvas.of(recolour(rng, np.tile(tile, (2, 2, 1))), BACKGROUND)
    return wide_window(rng, material.picture(rng, "clutter"), SIZE, 0.5)


def _shadows_and_stains(rng: Generator) -> Sprite:
    """Factors on the light of a surface."""
    cast = clouds(rng, HEIGHT, WIDTH, int(rng.integers(2, 6))) > rng.uniform(0, 1)
    shade = cv2.GaussianBlur(
        cast.astype(np.float32), (0, 0), log_uniform(rng, 1, 10)
    ) * rng.uniform(0.1, 0.6)
    patches = clouds(rng, HEIGHT, WIDTH, 9) + 0.6 * clouds(rng, HEIGHT, WIDTH, 70)
    stains = (patches[..., 0] - rng.uniform(0.8, 2.5)).clip(0, 1) * rng.uniform(-0.2, 0.45)
    for _ in range(rng.choice([0, 0, 2, 15])):
        scratch = rng.uniform(0, SIZE) + rng.normal(0, 14, (4, 2)).cumsum(axis=0)
        cv2.polylines(stains, [scratch.astype(np.int32)], False, (rng.uniform(0.1, 0.4),))
    return np.asarray((1 - shade) * (1 - stains))[..., None]


def _room(rng: Generator, material: Material) -> Canvas:
    """A picture in which nobody holds anything, at times with furniture and a person pasted in."""
    kind = rng.choice(["person", "hand", "desk", "wall"], p=[0.52, 0.08, 0.15, 0.25])
    if kind == "wall":
        canvas = _surface(rng, material)
    else:
        canvas = wide_window(rng, material.picture(rng, kind), SIZE, 0.6)
    for _ in range(rng.choice([0, 1, 3, 6]) if kind in ("desk", "wall") else 0):
        at, length = rng.uniform(0, SIZE), HEIGHT * rng.uniform(0.3, 1)
        if rng.random() < 0.5:
            canvas.paste(canvas.place(material.sprite(rng, "furniture"), length, at), BACKGROUND)
        else:
            canvas.paste(canvas.place(things.thing(rng, material), 0.3 * length, at), LOOSE)
    if rng.random() < 0.25:
        canvas.picture = cv2.GaussianBlur(canvas.picture, (0, 0), rng.uniform(0.5, 2))
    if rng.random() < (0.6 if kind in ("desk", "wall") else 0.15):
        length, x = WIDTH * rng.uniform(0.8, 1.3), WIDTH * rng.normal(0.5, 0.17)
        layer = canvas.place(people.person(rng, material), length, (x, HEIGHT + 4), 0, (0.5, 1))
        canvas.paste(layer, BODY, _shadow(rng))
    return canvas


def _reach_in(
    rng: Generator, material: Material, canvas: Canvas, holding: bool, scale: float | None = None
) -> None:
    """A photographed hand with its own thing, another one or none. `scale` is of the height."""
    kind = "grip" if rng.random() < (0.8 if holding else 0.25) else "arm"
    arm, at = people.arm(rng, material, kind), np.clip(rng.normal(0.5, 0.16, 2), 0.1, 0.9) * SIZE
    scale = HEIGHT * (scale or log_uniform(rng, 0.4, 1.3))
    pose = 5 * scale, at, rng.normal(0, rng.choice([15, 70])), arm.grasp
    hand = canvas.place(arm.hand, *pose)
    if rng.random() < 0.25:  # the room shows between fingers, and is nothing that they hold
        depth = cv2.distanceTransform(hand[..., 3] // 128, cv2.DIST_L2, 3)
        gaps = clouds(rng, HEIGHT, WIDTH, int(rng.integers(12, 45)))[..., 0] > rng.uniform(
            -0.3, 0.9
        )
        hand[gaps & (depth > depth.max() * rng.uniform(0.25, 0.6)), 3] = 0
    if not holding or rng.random() < 0.93:  # else the hand is out of sight
        canvas.paste(canvas.place(arm.forearm, *pose), PERSON, _shadow(rng))
        canvas.paste(hand, HAND if kind == "arm" else BODY, _shadow(rng))
    fingers = np.argwhere(hand[..., 3] > 127)[:, ::-1]
    if not holding or not len(fingers):
        return
    if kind == "grip" and rng.random() < 0.2:
        canvas.paste(canvas.place(arm.held, *pose), SHOWN)
        return
    length = scale * log_uniform(rng, 0.15, 1.6)
    tip = fingers[np.linalg.norm(fingers - at, axis=1).argmin()]
    outward = (at - tip) / (np.linalg.norm(at - tip) + 1)
    middle = tip + outward * length * rng.uniform(0, 0.25)
    sprite = things.thing(rng, material)
    if rng.random() < 0.1:  # held so close that it fills the picture
        sprite, length = things.card(rng, material), WIDTH * rng.uniform(0.7, 1.3)
        middle = rng.normal(0.5, 0.1, 2) * SIZE
    _put_in_hand(rng, canvas, sprite, length, middle, hand)


def _put_in_hand(
    rng: Generator, canvas: Canvas, sprite: Sprite, length: float, at: Pair, hand: Sprite
) -> None:
    layer = canvas.place(sprite, length, at, _turn(rng))
    light = rng.uniform(0.6, 1.1) * (1 + 0.1 * clouds(rng, HEIGHT, WIDTH, 4))
    layer[..., :3] = to_bytes(layer[..., :3] * light)
    before, solid = canvas.allowed.copy(), layer[..., 3] > 127
    canvas.paste(layer, SHOWN, (*rng.normal(0, 2, 2), rng.uniform(0, 0.4)))
    if rng.random() < 0.65 and (hand[..., 3][solid] > 127).sum() < 0.4 * solid.sum():
        canvas.paste(hand, np.where(before == HAND, HAND, BODY).astype(np.uint8))


def _turn(rng: Generator) -> float:
    return float(rng.normal(0, 15) if rng.random() < 0.55 else rng.uniform(-180, 180))


def _shadow(rng: Generator) -> tuple[float, ...] | None:
    return (*rng.normal(0, 7, 2), rng.uniform(0.1, 0.4)) if rng.random() < 0.3 else None


KINDS: dict[str, Callable[[Generator, Material], Canvas]] = {
    "as taken": _as_taken,
    "in a real hand": _in_real_hand,
    "held": _held,
    "in clutter": _in_clutter,
    "empty-handed": _empty_handed,
    "table": _table,
    "tray": _tray,
    "still life": _still_life,
    "behind a bar": _behind_a_bar,
    "simulated": _simulated,
}
