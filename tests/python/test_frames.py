"""A program's own frames with depth, and results as supervision's `Detections`."""

import pickle
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import showtell
from showtell import CameraFrame, ShowtellError
from showtell.api.frames import frame_of
from showtell.api.results import Picture
from showtell_common.imaging.regions import Region

EXAMPLE = Path(__file__).parents[2] / "examples" / "depth_camera.py"
IMAGE, METRES = np.zeros((60, 80, 3), np.uint8), np.full((60, 80), 0.5, np.float32)
LENS, MATRIX = (70, 71, 40, 30), [[70, 0, 40], [0, 71, 30], [0, 0, 1]]
SQUARE = {"box": (10, 20, 20, 20), "outline": [(10, 20), (29, 20), (29, 39), (10, 39)]}
CUP = {"name": "cup", "object": 7, "confidence": 0.75, **SQUARE}


@pytest.fixture
def sv():
    return pytest.importorskip("supervision", reason="needs the package supervision")


@pytest.mark.parametrize(
    ("depth", "intrinsics"),
    [
        (METRES, LENS),
        (METRES.astype(np.float64)[..., None], MATRIX),
        (np.full((60, 80), 500, np.uint16), np.ravel(MATRIX)),
        (np.full((60, 80), 500, ">u2"), LENS),
    ],
)
def test_each_form_of_depth_and_intrinsics_gives_the_same_frame(depth, intrinsics):
    frame = frame_of((IMAGE, depth, intrinsics), "Frame 1", 0)
    assert np.array_equal(frame.depth, METRES) and frame.camera_matrix.tolist() == MATRIX
    assert frame.depth.dtype == np.float32 and not np.shares_memory(frame.depth, depth)


def test_what_was_not_measured_becomes_zero():
    depth = METRES.copy()
    depth[0, :3] = np.nan, np.inf, -np.inf
    assert frame_of((IMAGE, depth, LENS), "Frame 1", 0).depth[0, :4].tolist() == [0, 0, 0, 0.5]


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (CameraFrame(IMAGE, METRES.T, LENS), r"shape \(80, 60\)"),
        (CameraFrame(IMAGE, IMAGE, LENS), r"shape \(60, 80, 3\)"),
        (CameraFrame(IMAGE, IMAGE[..., 0], LENS), "uint8"),
        (CameraFrame(IMAGE, METRES * 1000, LENS), "must be metres"),
        (CameraFrame(IMAGE, "depth.png", LENS), "give an array"),
        (CameraFrame(IMAGE, METRES), "needs intrinsics"),
        (CameraFrame(IMAGE, METRES, np.transpose(MATRIX)), "needs intrinsics"),
        (CameraFrame(IMAGE, METRES, (0, 0, 0, 0)), "needs intrinsics"),
        (CameraFrame(IMAGE, time=np.nan), "no number"),
        ((True, IMAGE), "type bool"),
        ((), "is a tuple"),
    ],
)
def test_a_wrong_frame_names_its_cause(frame, cause):
    with pytest.raises(ShowtellError, match=f"Frame 3 .*{cause}"):
        frame_of(frame, "Frame 3", 0)


def percept(*things):
    return showtell.LivePercept(station="a", state="nothing", frame_size=(80, 60), objects=things)


@pytest.mark.slow
def test_a_percept_becomes_detections_whose_ids_last(sv):
    cup, unknown = {"track": "a", **CUP}, {"track": "b", **SQUARE}
    both = pickle.loads(pickle.dumps(percept(cup, unknown)))
    detections = both.to_supervision()
    assert detections.xyxy.tolist() == [[10, 20, 30, 40]] * 2
    assert np.array_equal(detections.mask[0], both.objects[0].mask)
    assert detections.mask.shape == (2, 60, 80) and detections.mask[1].sum() == 400
    assert detections.confidence.tolist() == [0.75, 0] and detections.class_id.tolist() == [7, 0]
    assert detections["class_name"].tolist() == ["cup", "unknown"]
    first, second = detections.tracker_id.tolist()
    assert first != second and percept(unknown).to_supervision().tracker_id.tolist() == [second]


@pytest.mark.slow
def test_the_annotators_take_each_result_even_if_it_is_empty(sv):
    things = [showtell.Thing(**CUP), showtell.Thing(**SQUARE)]
    results = [
        (2, percept({"track": "a", **CUP}, {"track": "b", **SQUARE})),
        (0, percept()),
        (2, showtell.Scene(source="a", objects=things).about(Picture(IMAGE))),
        (0, showtell.Scene(source="a", objects=[]).about(Picture(IMAGE))),
        (1, showtell.Answer(source="a", state="known", **CUP).about(Picture(IMAGE))),
        (1, showtell.Answer(source="a.mp4", state="known", **CUP)),
        (0, showtell.Answer(source="a", state="nothing")),
    ]
    for count, result in results:
        detections, marked = result.to_supervision(), IMAGE.copy()
        tracing = [sv.TraceAnnotator] * isinstance(result, showtell.LivePercept)
        for annotator in (sv.BoxAnnotator, sv.MaskAnnotator, sv.LabelAnnotator, *tracing):
            marked = annotator().annotate(marked, detections)
        assert len(detections) == count and marked.any() == bool(count)


def test_without_supervision_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "supervision", None)
    with pytest.raises(ShowtellError, match="needs the package supervision"):
        percept().to_supervision()


def test_the_example_names_a_lying_thing_and_knows_where_each_is(sv, models, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["depth_camera.py", str(tmp_path / "marked.jpg")])
    things = sorted(runpy.run_path(str(EXAMPLE))["percept"].objects, key=lambda each: each.box)
    assert [each.name for each in things] == ["left thing", None]
    for thing in things:
        box = Region.of(thing.box)
        truth = (box.x - 240) / 1000, (box.y - 180) / 1000, 0.6
        assert thing.position == pytest.approx(truth, abs=0.02)
        assert Region.around(thing.mask).overlap(box) > 0.9
    assert (tmp_path / "marked.jpg").is_file()
