"""Sizes through the real loop and detector, for twins that no features could tell apart."""

import json

import cv2
import numpy as np
import pytest

from showtell.lab.evaluation.scratch_memory import ScratchMemory
from showtell.runtime.pipeline import Watcher
from showtell_capture.cameras.sim import calibration
from showtell_capture.cameras.sim.table import MOVE_SECONDS
from showtell_common.config.settings import Settings
from showtell_common.media.frame import Frame
from showtell_memory.storage.schema import DATABASE
from showtell_proto.commands import TeachFootage
from showtell_vision.vision import Vision
from tests import scenes
from tests.attention.table import Table
from tests.memory.made_up import Desk, detection_of, tables

NUTS = {"M4": 42, "M6": 60}
SPOTS = (200, 150), (420, 240), (260, 330)


class Blind(Vision):
    """Everything looks the same to it."""

    def embed(self, picture, mask):
        return detection_of("nut").vector

    def describe(self, rois):
        found = super().describe(rois)
        return [each and each.model_copy(update={"mask": b"unreadable"}) for each in found]


@pytest.fixture(scope="module")
def watcher(models):
    settings = Settings(models=models)
    return Watcher.of(settings, None, Blind(settings))


@pytest.fixture
def memory(tmp_path):
    desk = Desk(tmp_path)
    yield ScratchMemory(desk.memory)
    desk.memory.close()


def mat(*nuts, colour=(70, 100, 45)):
    """Each nut is a name and a spot, which also decides its angle."""
    picture = np.full((480, 640, 3), colour, np.uint8)
    for name, (x, y) in nuts:
        angles = np.arange(6) * np.pi / 3 + x + y
        corners = (x, y) + NUTS[name] * np.c_[np.cos(angles), np.sin(angles)]
        cv2.fillPoly(picture, [corners.round().astype(np.int32)], (190, 185, 180), cv2.LINE_AA)
        cv2.circle(picture, (x, y), NUTS[name] // 2, colour, cv2.FILLED, cv2.LINE_AA)
    return picture


def photos(*pictures):
    return [Frame(each, n / 10, source=f"{n}.jpg") for n, each in enumerate(pictures)]


def video(*pictures):
    return [Frame(each, n / 10) for n, each in enumerate(np.repeat(pictures, 12, axis=0))]


def teach(watcher, memory, name, frames):
    memory.ask(TeachFootage(name=name, footage=watcher.lesson(frames, name, print)))


def test_photos_tell_nuts_apart_on_their_own_mat_alone(watcher, memory):
    for name in NUTS:
        teach(watcher, memory, name, photos(*(mat((name, spot)) for spot in SPOTS)))
    kit = mat(("M6", (130, 120)), ("M4", (320, 350)), ("M6", (500, 300)))
    found = sorted(watcher.find(Frame(kit, 0), memory), key=lambda each: each.box)
    assert [each.name for each in found] == ["M6", "M4", "M6"]
    assert watcher.recognize(photos(mat(("M4", (330, 200)))), "", memory).name == "M4"
    elsewhere = watcher.recognize(photos(mat(("M4", (330, 200)), colour=(130, 70, 40))), "", memory)
    assert elsewhere.name is None and sorted(elsewhere.candidates) == list(NUTS)


def test_a_video_shows_that_its_camera_is_fixed(watcher, memory):
    for name in NUTS:
        teach(watcher, memory, name, video(mat(), mat((name, (320, 240)))))
    frames = video(mat(), *(mat((name, (300, 230))) for name in ("M6", "M6", "M4", "M4")))
    assert [each.name for each in watcher.recognize(frames, "", memory).showings] == ["M6", "M4"]


def test_a_held_thing_has_a_size_only_with_depth(watcher):
    def sizes(watcher, stereo):
        frames = scenes.frames("purple ball", stereo=stereo, count=4)
        return [each.size for each in watcher.lesson(frames, "", print).detections]

    assert set(sizes(watcher, stereo=False)) == {None}
    measured = sizes(Watcher(watcher.station, calibration(), watcher.workers), stereo=True)
    assert measured and all(each.place is None for each in measured)
    assert [each.length for each in measured] == pytest.approx([0.116] * len(measured), rel=0.1)


def test_a_station_measures_what_a_hand_has_put_down(watcher, tmp_path):
    table = Table(watcher.workers, tmp_path, "table //red cup:8")
    table.play(2.5 + MOVE_SECONDS)
    views = table.name("cup").views
    table.memory.close()
    (sizes,) = tables(tmp_path / DATABASE, "sizes")
    assert 0 < len(sizes) <= views and json.loads(sizes[-1][1])["place"]["station"] == "main"
