import json
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from showtell.lab.evaluation.categories import with_words_of
from showtell.lab.evaluation.clips import Clips
from showtell.lab.evaluation.experiments import Experiment
from showtell.lab.evaluation.report import Report
from showtell.lab.evaluation.sets import read_set
from showtell.lab.papers.curves import CONDITIONS, ROTATED, UNSEGMENTED, Ablation, voted
from showtell_common.config.perception import CategorySettings
from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_vision.features.deep import DEEP
from tests.papers.made_up import clip, direction, jpeg

COLOURS = {"red": (20, 20, 210), "green": (30, 190, 30), "blue": (210, 40, 20)}


def report_of(teach, test):
    return Report(Clips(teach, test), None, DEEP, Settings())


def counts(records):
    return {key: (each["count"], each["of"]) for key, each in records.items()}


def plot_all(report, folder):
    for name, plot in report.plots.items():
        plot(folder / f"{name}.png")
        assert cv2.imread(str(folder / f"{name}.png")).std() > 1


def test_each_kind_of_answer_is_counted(tmp_path):
    odd = r"杯 $\frac$"
    teach = [clip("a", 1), clip("b", 2), clip(odd, 3), clip("unseen", 4, views=0, empty=5)]
    test = [
        clip("a", 1, seed=1, empty=4),
        clip("b", 1, seed=2),
        clip(odd, 3.8),  # too far off to be named, yet nearer to its own than to the others
        clip("unseen", 4),
        clip("stranger", 7),
        clip("double", 2, seed=3),
        clip(None, 0, views=0, empty=6),
        clip(None, 8, views=6),
    ]
    report = report_of(teach, test)
    report.add_objects()
    assert counts(report.record["showings"]) == {
        "best_guess": (2, 4),
        "named": (1, 4),
        "wrong_name": (1, 4),
        "missed": (0, 6),
        "left_untaught": (3, 4),
        "never_taught": (1, 2),
        "nothing": (1, 2),
    }
    frames = counts(report.record["frames"])
    assert (frames["named"], frames["wrong_name"]) == ((3, 12), (3, 12))
    assert (frames["object_found"], frames["nothing"]) == ((48, 52), (6, 12))
    assert report.record["not_learned"] == ["made/unseen"]
    assert any(line.startswith("  made/b: a at") for line in report.lines)
    plot_all(report, tmp_path)


def test_an_object_that_gives_nothing_is_missed_and_a_spared_frame_is_not():
    spared = clip("a", 1, views=20, seed=1)
    spared.is_video = True
    for view in spared.views[3:]:
        view.tracks[0] = view.held.model_copy(update={"detection": None})
    unseen = [clip(name, 1, views=0, empty=5) for name in ("a", "stranger")]
    report = report_of([clip("a", 1)], [spared, *unseen])
    report.add_objects()
    showings, frames = counts(report.record["showings"]), counts(report.record["frames"])
    assert (showings["missed"], showings["named"]) == ((2, 3), (1, 2))
    assert frames["object_found"] == (20, 25)


def test_an_object_is_taught_again_after_it_was_left_out():
    report = report_of([clip("a", 1), clip("b", 2)], [clip("a", 2, seed=1), clip("b", 1, seed=1)])
    report.add_objects()
    left_out = [each for each in report.record["answers"] if each["trial"] == "left_untaught"]
    assert [each["name"] for each in left_out] == ["b", "a"]


def test_core50_is_read_as_it_unpacks(tmp_path):
    for recording in range(1, 12):
        for number in (1, 2, 10):
            folder = tmp_path / "core50_128x128" / f"s{recording}" / f"o{number}"
            folder.mkdir(parents=True)
            (folder / f"C_{recording:02}_{number:02}_000.png").touch()
    teach, test = read_set(tmp_path / "core50_128x128")
    assert (teach, test) == read_set(tmp_path)
    assert [each.name for each in teach] == ["o1", "o2", "o10"] * 8
    assert [each.path.parent.name for each in test[::3]] == ["s3", "s7", "s10"]


def test_two_spellings_are_one_name(tmp_path):
    for path in (
        "teach/Tea Cup.mp4",
        "teach/_nothing.mp4",
        "test/tea cup.mp4",
        "test/_nothing.mp4",
    ):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).touch()
    teach, test = read_set(tmp_path)
    assert [each.name for each in teach + test] == ["Tea Cup", None, "Tea Cup"]


@pytest.mark.parametrize(("inside", "cause"), [("missing", "not a folder"), ("", "teach and a")])
def test_a_folder_that_is_no_set_is_refused(tmp_path, inside, cause):
    with pytest.raises(ShowtellError, match=cause):
        read_set(tmp_path / inside)


def test_voting_takes_the_commonest_of_the_last_ten_and_the_latest_in_a_tie():
    assert voted(np.array([0, 1, 1, 0, 2])).tolist() == [0, 1, 1, 0, 0]
    assert voted(np.array([0] * 20 + [1] * 6)).tolist()[-3:] == [0, 1, 1]


def test_the_curves_rise_with_teaching_and_fall_with_more_objects():
    def showing(name, *looks):
        made = clip(name, 0, views=0)
        made.views = [view for each in looks for view in clip(name, each, views=4).views]
        made.views = [
            view.model_copy(update={"header": header.header})
            for view, header in zip(made.views, clip(name, 0, 4 * len(looks)).views, strict=True)
        ]
        made.rois = [jpeg(0)] * len(made.views)
        return made

    def blind(picture, mask):
        return direction(0).astype(np.float32)

    # Each has two sides. The test's last views are more like the next object than like their own.
    teach = [showing(f"o{n}", n, 10 + n) for n in range(1, 5)]
    test = [showing(f"o{n}", 10 + n, 10 + n, 10 + n, n % 4 + 1) for n in range(1, 5)]
    for own, shown in enumerate(test, start=1):
        for detection in shown.detections[-4:]:
            detection.vector[:] += 0.4 * direction(own)
    ablation = Ablation(Clips(teach, test), SimpleNamespace(unturned=blind), DEEP)
    over_time, over_objects = ablation.over_time(), ablation.over_objects()
    assert over_time["views"] == list(range(1, 9))
    assert over_time["seconds"][-1] == pytest.approx(0.8)
    assert list(over_time["curves"]) == list(CONDITIONS)
    best = over_time["curves"][ROTATED]
    assert best["single"][3] < 0.5 and best["single"][-1] == 0.75 and best["voting"][-1] == 1
    assert over_time["curves"][UNSEGMENTED]["single"][-1] == 0.25
    assert over_objects["objects"] == [2, 3, 4]
    falling = over_objects["curves"][ROTATED]["single"]
    assert falling[0] > falling[1] > falling[2] == 0.75


def test_the_dialogue_fills_sensory_memory_and_then_the_object(tmp_path):
    teach = [clip(f"o{n}", n, views=16) for n in range(3)]
    report = report_of(teach, [clip(f"o{n}", n, views=16, seed=1) for n in range(3)])
    report.add_experiment(Experiment.WERSING_5)
    record = json.loads(json.dumps(report.record))["experiments"]["wersing-5"]
    phases = [turn["phase"] for turn in record["turns"]]
    assert phases == ["teach 1"] * 2 + ["check 1"] * 2 + ["teach 2"] + ["check 2"] * 3
    for turn in record["turns"]:
        assert turn["answer"] == ("unknown" if "teach" in turn["phase"] else turn["shown"])
    first = record["objects"][record["turns"][0]["shown"]]
    assert record["sensory"][8] > 0 == first[8] and first[15] > 0 and first[-1] > first[30]
    assert record["sensory"][-1] == 0
    plot_all(report, tmp_path)


def test_consolidation_and_forgetting_are_measured():
    teach = [clip(f"o{n}", n, views=150 if n == 0 else 10) for n in range(5)]
    report = report_of(teach, [clip("o0", 0, seed=1), clip("o4", 4, seed=1)])
    report.add_experiment(Experiment.CONSOLIDATION)
    report.add_experiment(Experiment.FORGETTING)
    consolidation, forgetting = report.record["experiments"].values()
    plain, condensed = (counts(row) for row in consolidation.values())
    assert condensed["views kept"][0] < plain["views kept"][0] <= plain["views kept"][1] == 190
    assert condensed["frames nearest"] == plain["frames nearest"] == (24, 24)
    assert {row: counts(cells)["showings named"] for row, cells in forgetting.items()} == {
        "the first 1": (1, 1),
        "after 4 more": (1, 1),
    }


def test_an_experiment_with_nothing_to_test_says_so():
    with pytest.raises(ShowtellError, match="seen in teach and in test"):
        report_of([clip("a", 1)], [clip("b", 2)]).add_experiment(Experiment.WERSING_6)


def test_words_that_are_no_category_become_one():
    clips = Clips([clip("red wooden gnome 2", 0)], [clip("The Blue cup", 0)])
    settings = CategorySettings(facets={"colour": ["red", "blue"], "shape": ["cup"]})
    assert with_words_of(clips, settings).facets == {
        "colour": ["red", "blue"],
        "shape": ["cup", "gnome"],
        "other": ["wooden"],
    }


def test_categories_are_scored_by_facet_and_by_epoch(tmp_path):
    def showing(name, seed):
        colour, shape = name.split()
        return clip(name, len(shape), views=4, seed=seed, colour=COLOURS[colour])

    names = [f"{colour} {shape}" for colour in COLOURS for shape in ("cup", "gnome")]
    teach = [showing(name, seed) for seed, name in enumerate(names)]
    test = [showing(name, 50 + seed) for seed, name in enumerate(names)]
    test.append(clip("red cup", len("gnome"), views=4, seed=99, colour=COLOURS["red"]))
    report = report_of(teach, test)
    report.add_categories()
    assert counts(report.record["showings"])["shape"] == (6, 7)
    assert not report.record["answers"][-1]["right"]
    for each in (Experiment.FISCHER_3, Experiment.FISCHER_4, Experiment.LAYERS):
        report.add_experiment(each)
    by_layer, by_learner, layers = report.record["experiments"].values()
    assert (len(by_layer), len(by_learner), len(layers)) == (3, 4, 8)
    earlier, _, default, _ = by_learner.values()
    # The hierarchy sees only the pictures, which are plain colour.
    assert earlier["colour"][-1] == 1 and earlier["shape"][-1] < 0.6
    for curve in (next(iter(by_layer.values())), default):
        assert len(curve["shape"]) == 6
        assert curve["shape"][0] < 0.6 and curve["shape"][-1] == pytest.approx(6 / 7)
    assert counts(layers["vector and colour"])["colour, showings"] == (7, 7)
    plot_all(report, tmp_path)
