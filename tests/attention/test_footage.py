"""The targets, on other people's recordings. `pytest -s` prints the figures."""

import json

import cv2
import numpy as np
import pytest

from showtell_capture import hints
from showtell_capture.loop import Loop
from showtell_capture.stereo.calibration import Calibration
from showtell_capture.stereo.chessboard import calibrate
from showtell_capture.stereo.matching import Stereo
from showtell_common.config.settings import Settings
from showtell_common.config.stations import StationSettings
from showtell_common.footage.stepping import tracked
from showtell_common.imaging.regions import Region
from showtell_common.imaging.resampling import resized
from showtell_common.media.showings import read_showing
from showtell_proto.sight import Feedback
from showtell_vision.vision import Vision
from tests.attention.scenes import Station, centre, holds


def frames_of(path):
    return read_showing(path, pytest.fail)


@pytest.fixture(scope="module")
def vision(models):
    return Vision(Settings(models=models))


@pytest.fixture(scope="module")
def real_pair(footage):
    folder = footage / "stereo" / "chessboard"
    eyes = [sorted(folder.glob(f"{eye}*")) for eye in ("left", "right")]
    pairs = [[cv2.imread(str(path)) for path in pair] for pair in zip(*eyes, strict=True)]
    return pairs, calibrate(pairs)


def test_a_real_chessboard_calibrates_under_half_a_pixel(real_pair):
    _, result = real_pair
    print(f"chessboard: {result.rms:.3f} px over {result.pairs_used} pairs")
    assert result.rms < 0.5 and result.pairs_used >= 12


def test_a_real_pair_fits_its_own_calibration_and_no_other(real_pair, footage):
    pairs, result = real_pair
    other = Calibration.load(footage / "sets" / "stereo50" / "calibration.yml")
    for pair in pairs:
        assert Station(result.calibration).see(np.hstack(pair)).view.hint is None
        assert Station(result.calibration).see(np.hstack(pair[::-1])).view.hint == hints.SWAPPED
        assert Station(other).see(np.hstack(pair)).view.hint == hints.MISFIT


@pytest.mark.parametrize("name", ["cones", "teddy"])
def test_depth_is_within_two_pixels_of_the_truth(footage, name):
    folder = footage / "stereo" / name
    left, right = (cv2.imread(str(folder / f"im{view}.png")) for view in (2, 6))
    truth = cv2.imread(str(folder / "disp2.png"), cv2.IMREAD_GRAYSCALE) / 4
    lens = np.array([[400, 0, 225], [0, 400, 187], [0, 0, 1]])
    flat = Calibration(lens, np.zeros(5), lens, np.zeros(5), np.eye(3), [-0.06, 0, 0])
    stereo = Stereo(flat, (450, 375))
    pair = stereo.rectify(left, right)
    tiles = [Region.of((x, y, 150, 125)) for y in (0, 125, 250) for x in (0, 150, 300)]
    fine = [stereo.detail(pair, tile, 0.35) for tile in tiles]
    for step, depth in [
        ("coarse", stereo.depth(pair, (160, 133), 0.13)),
        ("fine", np.block([fine[:3], fine[3:6], fine[6:]])),
    ]:
        depth = cv2.resize(depth, (450, 375), interpolation=cv2.INTER_NEAREST_EXACT)
        matched = (depth > 0) & (truth > 0)
        right_share = np.mean(np.abs(400 * 0.06 / depth[matched] - truth[matched]) <= 2)
        matched_share = matched.sum() / (truth > 0).sum()
        print(f"{name}, {step}: {right_share:.1%} within 2 px, {matched_share:.1%} matched")
        assert right_share >= 0.85 and matched_share >= 0.7


def test_on_stereo50_the_object_is_in_range_and_an_empty_room_shows_nothing(footage):
    folder = footage / "sets" / "stereo50"
    calibration = Calibration.load(folder / "calibration.yml")
    held = []
    for clip, boxes in list(json.loads((folder / "boxes.json").read_text()).items())[5::30]:
        station = Station(calibration)
        for frame, box in zip(frames_of(folder / clip), boxes, strict=True):
            step = station.see(frame.image, box and tuple(box))
            assert step.view.hint is None and (box or not step.described)
            held += [step.is_on(box)] if box else []
    print(f"stereo50: {sum(held)} of {len(held)} boxes held")
    assert np.mean(held) >= 0.99


def test_no_real_picture_is_taken_for_dark_or_covered(footage):
    for path in [*footage.glob("sets/**/*.jpg"), *footage.glob("household/*/*.jpg")]:
        assert hints.exposure_hint(resized(cv2.imread(str(path)), (160, 160))) is None, path


@pytest.mark.parametrize("name", ["clifbar", "coke", "twinings"])
def test_the_track_follows_a_real_hand(footage, vision, name):
    """The loop gets one frame in two, and takes the showing for steady."""
    boxes = np.loadtxt(footage / "follow" / f"{name}.txt", delimiter=",")
    loop, hits = Loop(StationSettings(), "run"), []
    steady = Feedback(station="main", steady=True)
    for index, frame in enumerate(frames_of(footage / "follow" / f"{name}.mp4")):
        if index % 2 == 0:
            held = tracked(frame, loop, vision, steady).view.held
        if boxes[index : index + 1].any():
            window = held and Region.of(held.box).grown(1.5).box
            hits.append(bool(window and holds(window, (*centre(boxes[index]), 0, 0))))
    print(f"{name}: the held track is on the object in {sum(hits)} of {len(hits)} labelled frames")
    assert np.mean(hits) >= 0.9
