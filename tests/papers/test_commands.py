import json

import numpy as np
import pytest

from showtell.lab.evaluation import simulated
from showtell.lab.evaluation.clips import Recorder
from showtell.lab.evaluation.scratch_memory import scratch_memory
from showtell.lab.evaluation.sets import Entry
from showtell.runtime.pipeline import Watcher
from showtell_capture.cameras import sim
from showtell_common.config.settings import Settings
from showtell_common.config.stations import StationSettings
from showtell_common.media.showings import read_showing
from showtell_vision.features.hierarchy import HIERARCHY
from showtell_vision.vision import Vision
from tests import scenes
from tests.running import one_sentence, showtell

CUP, BOX = scenes.NAMES[:2]


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    root = tmp_path_factory.mktemp("set")
    for part, count in (("teach", 8), ("test", 4)):
        for name in (CUP, BOX):
            scenes.write_showing(root / part / name, name, stereo=True, count=count)
    scenes.write_showing(root / "test" / "_nothing", scenes.ROOM, stereo=True, count=2)
    scenes.write_calibration(root / "calibration.yml")
    return root


def test_the_hierarchy_is_evaluated_without_a_model_or_the_users_data(film, tmp_path):
    done = showtell(
        *("evaluate", film, "--json", "--out", tmp_path / "out", "--features", "hierarchy"),
        *("--calibration", film / "calibration.yml"),
        *("--experiment", "wersing-6", "--experiment", "wersing-7"),
        SHOWTELL_DATA=str(tmp_path / "data"),
        SHOWTELL_MODELS=str(tmp_path / "models"),
    )
    record = json.loads(done.stdout)
    assert record["features"] == HIERARCHY.name
    assert record["showings"]["named"] == {"count": 2, "of": 2, "share": 1}
    assert record["showings"]["left_untaught"]["count"] == 2
    assert record["showings"]["nothing"]["count"] == 1
    assert record["experiments"]["wersing-6"]["curves"]["ASDF"]["voting"][-1] == 1
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert written == {
        "results.json",
        "confidence.png",
        "confusion.png",
        "lessons.png",
        "misses.png",
        "wersing-6.png",
        "wersing-7.png",
    }
    assert json.loads((tmp_path / "out" / "results.json").read_text()) == record


def test_the_left_eye_the_baseline_and_a_broken_file(film, tmp_path):
    (broken := film / "test" / "broken.mp4").write_text("no video")
    done = showtell(
        *("evaluate", film, "--left-eye", "--experiment", "baseline", "--out", tmp_path), ok=False
    )
    broken.unlink()
    assert "broken.mp4" in done.stderr and len(done.stderr.splitlines()) == 1
    assert any(line.split()[:4] == ["named", "2", "of", "2"] for line in done.stdout.splitlines())
    record = json.loads((tmp_path / "results.json").read_text())
    assert record["experiments"]["baseline"]["nearest"]["showings"]["count"] == 2


def test_an_experiment_that_cannot_run_is_refused_before_any_work(film):
    arguments = ("evaluate", film, "--features", "hierarchy", "--experiment", "layers")
    assert "--features deep" in one_sentence(*arguments)


def test_a_video_is_taught_and_answered_exactly_as_a_users_file(tmp_path):
    video = scenes.write_video(tmp_path / "cup.mp4", CUP, stereo=True)
    vision, entries = Vision(Settings(), "hierarchy"), [Entry(CUP, video)]
    watcher = Watcher(StationSettings(), sim.calibration(), vision)
    recorder = Recorder(watcher, pytest.fail, thorough=True, every_frame=True)
    clips = recorder.clips(entries, entries)
    (lesson,), (test,) = clips.teach, clips.test
    own = watcher.lesson(read_showing(video, pytest.fail), CUP, pytest.fail)
    np.testing.assert_equal(lesson.footage.model_dump(), own.model_dump())
    with scratch_memory(vision.space) as scratch:
        scratch.teach([lesson])
        verdict = watcher.recognize(read_showing(video, pytest.fail), CUP, scratch)
        assert scratch.recognize(test) == verdict and verdict.name == CUP
    assert len(test.detections) < len(test.unspared.detections)
    assert len(test.unspared.detections) < len(test.every_frame.detections)
    assert all(view.detection for view in test.every_frame.views if view.held)


def test_the_simulated_set_has_the_object_in_each_view(monkeypatch):
    for name, value in (("TEACH_VIEWS", 4), ("TEST_VIEWS", 2)):
        monkeypatch.setattr(simulated, name, value)
    watcher = Watcher(StationSettings(), sim.calibration(), Vision(Settings(), "hierarchy"))
    recorder = Recorder(watcher, pytest.fail, every_frame=True)
    clips = simulated.simulated_clips(recorder, [CUP]).every_frame
    assert [len(clip.detections) for clip in clips.teach + clips.test] == [4, 2]
    assert clips.teach[0].period == pytest.approx(simulated.PERIOD)
