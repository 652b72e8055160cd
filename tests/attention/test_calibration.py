import dataclasses

import cv2
import numpy as np
import pytest
import yaml

from showtell.cli.tools.calibrate import calibrate as command
from showtell_capture.cameras import sim
from showtell_capture.preprocessor import Preprocessor
from showtell_capture.stereo.calibration import Calibration
from showtell_capture.stereo.chessboard import PoseCollector, calibrate
from showtell_capture.stereo.formats import KEYS
from showtell_common.errors import ShowtellError
from showtell_common.media.frame import Frame
from showtell_common.media.size import kept_size
from tests.attention.scenes import texture

TRUTH = sim.calibration()
SQUARE = 0.025


def board_pair(seed):
    """A 9x6 board in some pose, as the simulator's two lenses see it."""
    chance, pixels = np.random.default_rng(seed), 20
    squares = np.pad(np.indices((7, 10)).sum(axis=0) % 2, 1, constant_values=1) * 220 + 15
    board = np.kron(squares, np.ones((pixels, pixels))).astype(np.uint8)
    to_metres = np.array([[SQUARE / pixels, 0, -0.15], [0, SQUARE / pixels, -0.11], [0, 0, 1]])
    turn = cv2.Rodrigues(chance.uniform(-0.45, 0.45, 3))[0]
    place = chance.uniform((-0.05, -0.06, 0.5), (0.11, 0.06, 0.65))
    eyes = []
    for shift in (0, TRUTH.T.ravel()):
        to_eye = np.diag([2, 2, 1]) @ TRUTH.M1 @ np.column_stack([turn[:, :2], place + shift])
        large = cv2.warpPerspective(board, to_eye @ to_metres, (960, 720), borderValue=130)
        eyes.append(cv2.cvtColor(cv2.pyrDown(large), cv2.COLOR_GRAY2BGR))
    return eyes


@pytest.fixture(scope="module")
def pairs():
    return [board_pair(seed) for seed in range(10)]


@pytest.mark.parametrize("name", ["pair.yml", "caméra gauche.XML"])
def test_a_saved_calibration_loads_the_same(tmp_path, name):
    TRUTH.save(tmp_path / name)
    loaded = Calibration.load(tmp_path / name)
    assert loaded.size == TRUTH.size
    assert all(np.array_equal(getattr(loaded, key), getattr(TRUTH, key)) for key in KEYS)


def test_a_file_saved_by_a_windows_editor_loads(tmp_path):
    path = tmp_path / "pair.yml"
    dataclasses.replace(TRUTH, size=None).save(path)
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    loaded = Calibration.load(path)
    assert loaded.size is None and loaded.baseline == pytest.approx(0.06)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "does not exist"),
        (b"", "not a calibration"),
        (b"\xff\xd8\xff\xe0", "not UTF-8"),
        (b"%YAML:1.0\n---\nM1: [1, 2", "not a calibration"),
        (b"%YAML:1.0\n---\nM1: 3\n", "not a calibration"),
        (b"%YAML:1.0\n---\nfps: 3\n", "lacks M1, D1, M2, D2, R, T"),
        pytest.param(b" " * 1_000_001, "too large", id="huge"),
    ],
)
def test_a_file_that_is_no_calibration_is_named(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "pair.yml").write_bytes(content)
    with pytest.raises(ShowtellError, match=cause):
        Calibration.load(tmp_path / "pair.yml")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"T": [-60, 0, 0]}, "in metres"),
        ({"T": [0, 0, 0]}, "in metres"),
        ({"T": [0.06, 0, 0]}, "swapped"),
        ({"T": [0, -0.06, 0]}, "side by side"),
        ({"R": np.zeros((3, 3))}, "rotation"),
        ({"M2": np.eye(2)}, "M2"),
        ({"D1": np.zeros(3)}, "D1"),
        ({"D2": np.full(5, np.nan)}, "not a number"),
    ],
)
def test_numbers_that_cannot_be_right_are_named(change, cause):
    with pytest.raises(ShowtellError, match=cause):
        dataclasses.replace(TRUTH, **change)


ASKEW = dataclasses.replace(
    TRUTH,
    D1=[-0.2, 0.05, 1e-05, 0, 0],
    R=cv2.Rodrigues(np.array([0.01, -0.03, 0.02]))[0],
    T=[-0.06, 0.002, 0.003],
)


def write_ros(folder, model="plumb_bob"):
    """As ROS's camera_calibration makes them, from OpenCV's rectification."""
    c = ASKEW
    r1, r2, p1, p2, *_ = cv2.stereoRectify(c.M1, c.D1, c.M2, c.D2, c.size, c.R, c.T)
    keys = ("camera_matrix", "distortion_coefficients", "rectification_matrix", "projection_matrix")
    for eye, matrices in (("left", (c.M1, c.D1, r1, p1)), ("right", (c.M2, c.D2, r2, p2))):
        content = {"image_width": c.size[0], "image_height": c.size[1], "distortion_model": model}
        content |= {
            key: {"data": m.ravel().tolist()} for key, m in zip(keys, matrices, strict=True)
        }
        (folder / f"{eye}.yaml").write_text(yaml.safe_dump(content))
    return folder / "right.yaml"


def write_kalibr(folder, model="radtan"):
    c = ASKEW
    chain = {
        name: {
            "camera_model": "pinhole",
            "intrinsics": lens[[0, 1, 0, 1], [0, 1, 2, 2]].tolist(),
            "distortion_model": model,
            "distortion_coeffs": terms.ravel()[:4].tolist(),
            "resolution": list(c.size),
        }
        for name, lens, terms in (("cam0", c.M1, c.D1), ("cam1", c.M2, c.D2))
    }
    chain["cam1"]["T_cn_cnm1"] = np.vstack([np.hstack([c.R, c.T]), [0, 0, 0, 1]]).tolist()
    (folder / "camchain.yaml").write_text(yaml.safe_dump(chain))
    return folder / "camchain.yaml"


@pytest.mark.parametrize("write", [write_ros, write_kalibr])
def test_ros_and_kalibr_give_the_same_pair_and_refuse_a_fisheye_model(tmp_path, write):
    loaded = Calibration.load(write(tmp_path))
    assert loaded.size == ASKEW.size
    for key in ("M1", "M2", "R", "T"):
        assert getattr(loaded, key) == pytest.approx(getattr(ASKEW, key), abs=1e-9)
    assert loaded.D1[:4] == pytest.approx(ASKEW.D1[:4])
    with pytest.raises(ShowtellError, match=r"lens model .*equidistant"):
        Calibration.load(write(tmp_path, "equidistant"))


def test_one_eye_of_ros_is_not_enough(tmp_path):
    write_ros(tmp_path).unlink()
    with pytest.raises(ShowtellError, match="needs the other beside it"):
        Calibration.load(tmp_path / "left.yaml")


def lenses_for(width, height):
    lens = [[width, 0, width / 2], [0, width, height / 2], [0, 0, 1]]
    return dataclasses.replace(TRUTH, M1=lens, M2=lens, size=(width, height))


@pytest.mark.parametrize("eye", [(2208, 1242), (1920, 1200), (1920, 2160)])
@pytest.mark.parametrize("is_stated", [True, False])
def test_a_calibration_shrinks_with_its_frames(eye, is_stated):
    calibration = dataclasses.replace(lenses_for(*eye), size=eye if is_stated else None)
    width, height = kept_size(2 * eye[0], eye[1], "The frame")
    frame = Frame(np.hstack([texture(0, width // 2, height, grain=60)] * 2), 0.0)
    depth = Preprocessor(calibration, near=0.15).prepare(frame).depth
    assert depth.camera[0, 0] == pytest.approx(depth.small.shape[1], rel=0.01)


@pytest.mark.parametrize(
    ("eye", "frame"),
    [((2208, 1242), (3840, 1080)), ((2208, 1242), (3840, 1200)), ((1280, 720), (4416, 1242))],
)
def test_a_calibration_for_other_large_frames_is_refused(eye, frame):
    with pytest.raises(ShowtellError, match="does not fit"):
        lenses_for(*eye).eye_size(*kept_size(*frame, "The frame"))


def test_a_chessboard_gives_the_true_lenses_in_spite_of_a_pair_out_of_step(pairs):
    out_of_step = pairs[0][0], np.roll(pairs[0][1], 6, axis=0)
    result = calibrate([*pairs, out_of_step], (9, 6), SQUARE)
    assert result.rms < 0.2 and result.pairs_used == 10
    assert result.calibration.size == TRUTH.size
    assert result.calibration.baseline == pytest.approx(0.06, rel=0.01)
    assert np.allclose(result.calibration.M1, TRUTH.M1, atol=5)


def test_what_cannot_give_a_calibration_is_named(pairs):
    small = [eye[:200] for eye in pairs[0]]
    for given, options, cause in [
        (pairs[:3], {}, "3 of 3 pairs"),
        (pairs[:1] * 6, {}, "one place"),
        ([pair[::-1] for pair in pairs[:6]], {}, "swapped"),
        ([pairs[0], small], {}, "pair 2 differ in size"),
        (pairs, {"square": 25}, "in metres"),
        (pairs, {"corners": (7, 7)}, "inner corners"),
    ]:
        with pytest.raises(ShowtellError, match=cause):
            calibrate(given, **options)


def test_live_only_steady_and_new_poses_are_kept(pairs):
    collector = PoseCollector()
    kept = [collector.offer(np.hstack(pairs[index])) for index in (0, 1, 1, 1, 2, 2, 1, 1)]
    assert kept == [False, False, True, False, False, True, False, False]


@pytest.mark.parametrize("layout", ["eyes", "side by side", "video"])
def test_the_command_writes_the_file_and_reports_the_error(tmp_path, capsys, pairs, layout):
    source = tmp_path
    if layout == "video":
        source = tmp_path / "board.avi"
        video = cv2.VideoWriter(str(source), cv2.VideoWriter.fourcc(*"MJPG"), 20, (960, 360))
        for pair in np.repeat(pairs, 4, axis=0):
            video.write(np.hstack(pair))
        video.release()
    for index, (left, right) in enumerate(pairs):
        if layout == "eyes":
            cv2.imwrite(str(tmp_path / f"Left{index}.png"), left)
            cv2.imwrite(str(tmp_path / f"right{index}.png"), right)
        elif layout == "side by side":
            cv2.imwrite(str(tmp_path / f"{index}.png"), np.hstack([left, right]))
    command(str(source), out=tmp_path / "pair.yml", poses=6)
    assert "RMS error: 0." in capsys.readouterr().out
    assert Calibration.load(tmp_path / "pair.yml").baseline == pytest.approx(0.06, rel=0.02)


def test_a_failed_command_leaves_the_old_file(tmp_path):
    (tmp_path / "pair.yml").write_text("old")
    for options, cause in [({}, "no pictures"), ({"corners": "nine"}, "9x6")]:
        with pytest.raises(ShowtellError, match=cause):
            command(str(tmp_path), out=tmp_path / "pair.yml", **options)
    assert (tmp_path / "pair.yml").read_text() == "old"
