"""A video's timeline and answer, from made-up views through real memory."""

import gc
import json
from contextlib import nullcontext
from itertools import product
from tempfile import TemporaryFile
from types import SimpleNamespace

import numpy as np
import pytest

from showtell.cli import files
from showtell.runtime import annotating
from showtell_common.footage.timeline import recognize_views
from showtell_common.footage.watcher import Seen
from showtell_common.media.frame import Frame
from showtell_proto.outcomes import Recognized
from showtell_proto.percepts import FileVerdict, Span
from showtell_proto.sight import MAX_DETECTIONS, Detection, FrameHeader, Track, View
from tests.memory.made_up import detection_of, views_of

CUP, PEN, STRANGER = (1, "held", "cup"), (2, "held", "pen"), (3, "held", "stranger")
LYING_PEN = (2, "found", "pen", (20, 2, 3, 4))


@pytest.fixture
def answer(desk):
    desk.teach("cup")
    desk.teach("pen")
    return lambda *parts: recognize_views(views_of(*parts), True, SimpleNamespace(ask=desk.do))


def timeline(verdict):
    return [(each.track, each.name, each.start, each.end) for each in verdict.showings]


def test_showings_may_overlap_and_are_in_the_order_of_their_starts(answer):
    verdict = answer((1, LYING_PEN), (2, CUP, (2, "found", None)), (9, (2, "found", None)))
    assert timeline(verdict) == [("2", "pen", 0, 11.9), ("1", "cup", 1, 2.9)]
    assert verdict.name == "cup"


def test_what_is_shown_is_the_answer_even_if_only_what_lies_there_is_known(answer):
    verdict = answer((3, STRANGER, LYING_PEN))
    assert {each.name for each in verdict.showings} == {None, "pen"}
    assert verdict.state == "unknown"
    assert answer((3, LYING_PEN, (4, "found", "lamp"))).name == "pen"
    assert answer((3, (4, "found", "lamp"))).state == "nothing"


def test_two_identical_things_one_after_the_other_are_two_showings(answer):
    verdict = answer((1, CUP), (1, (2, "held", "cup")))
    assert timeline(verdict) == [("1", "cup", 0, 0.9), ("2", "cup", 1, 1.9)]
    assert verdict.name == "cup"


@pytest.mark.parametrize("things", [("cup", "pen"), ("cup", "odd"), ("odd", "pen"), ("odd", "new")])
@pytest.mark.parametrize("seconds", [2, MAX_DETECTIONS / 10 + 2])
def test_a_swap_under_one_track_gives_two_showings(answer, things, seconds):
    first, second = (each if each in ("cup", "pen") else None for each in things)
    verdict = answer((seconds, (1, "held", things[0])), (2, (1, "held", things[1])))
    assert timeline(verdict) == [
        ("1", first, 0, round(seconds - 0.1, 1)),
        ("1-2", second, seconds, round(seconds + 1.9, 1)),
    ]


def test_a_swap_of_a_thing_that_lies_gives_two_showings(answer):
    verdict = answer((5, (1, "found", "cup")), (5, (1, "found", "pen")))
    assert timeline(verdict) == [("1", "cup", 0, 4.9), ("1-2", "pen", 5, 9.9)]


@pytest.mark.parametrize("seconds", [1, MAX_DETECTIONS / 10])
def test_one_faulty_view_does_not_divide_a_showing(answer, seconds):
    verdict = answer((seconds, CUP), (0.1, (1, "held", "blur")))
    assert timeline(verdict) == [("1", "cup", 0, seconds)]


def test_a_number_that_capture_gives_again_makes_another_track(answer):
    assert [each.track for each in answer((1, CUP), (6,), (1, CUP)).showings] == ["1", "1-2"]


@pytest.mark.parametrize("seconds", [0.5, 3])
def test_what_seemed_held_at_first_and_proved_to_be_furniture_is_no_showing(answer, seconds):
    seemed, proved = (seconds, (4, "held", "lamp")), (4, "found", None)
    assert answer(seemed, (0.5, proved)).state == "nothing"
    assert [each.name for each in answer(seemed, (2, CUP, proved)).showings] == ["cup"]


def test_an_unknown_thing_is_shown_from_when_it_is_picked_up(answer):
    assert timeline(answer((3, (3, "found", "stranger")), (2, STRANGER))) == [("3", None, 3, 4.9)]


def test_a_track_that_was_never_described_counts_for_nothing(answer):
    failed = (9, (4, "held", None))
    assert answer(failed) == answer(failed, (0.2, STRANGER)) == FileVerdict(state="nothing")
    assert timeline(answer(failed, (1, CUP))) == [("1", "cup", 9, 9.9)]


def test_the_answer_never_contradicts_the_timeline(answer):
    events = [(0.2, CUP), (1, CUP), (1, PEN), (0.2, STRANGER), (1, STRANGER), (4,)]
    for first, second, lying in product(events, events, [(), ((5, "found", "pen"),)]):
        verdict = answer((*first, *lying), (*second, *lying))
        spans = verdict.showings
        about = [each for each in spans if each.track != "5"] or spans
        names = list(dict.fromkeys(each.name for each in about if each.name))
        assert (verdict.state == "nothing") == (not spans)
        assert verdict.name == (names[0] if len(names) == 1 else None)
        assert verdict.candidates == (names if len(names) > 1 else [])
        assert len({each.track for each in spans}) == len(spans)


@pytest.mark.parametrize(
    ("parts", "told"),
    [
        ([(1, CUP, LYING_PEN)], "cup"),
        ([(1, STRANGER, LYING_PEN, (4, "found", "cup"))], "unknown"),
        ([(1, CUP), (1, PEN)], "cup, pen"),
    ],
)
def test_the_commands_line_agrees_with_its_json(answer, parts, told, monkeypatch, capsys):
    monkeypatch.setattr(files, "_recognized", lambda *_: answer(*parts))
    monkeypatch.setattr("showtell.runtime.session.open_session", lambda _: nullcontext())
    monkeypatch.setattr("showtell.runtime.session.settle_features", lambda *_: None)
    files.recognize(["clip.mp4"], as_json=True)
    record = json.loads(capsys.readouterr().out)
    files.recognize(["clip.mp4"])
    summary, *entries = capsys.readouterr().out.splitlines()
    assert summary == f"clip.mp4: {told}"
    assert (record["name"] or ", ".join(record["candidates"]) or record["state"]) == told
    assert len(entries) == len(record["showings"])


def test_each_showing_is_drawn_for_as_long_as_it_lasts(answer, monkeypatch):
    monkeypatch.setattr(annotating, "annotated", lambda _, things: {e.name: e.box for e in things})
    moved, lamp = (2, "found", None, (30, 2, 3, 4)), (4, "found", "lamp")
    parts = (1, CUP, LYING_PEN), (1, (1, "held", "stranger"), moved, lamp), (1, lamp)
    with TemporaryFile() as file:
        outlines = annotating.Outlines(file)
        for view in views_of(*parts):
            outlines.note(Seen(Frame({}, view.header.time), None, view))
        frames = [Frame({}, at / 30) for at in range(90)]
        drawn = [things for _, things in outlines.drawn(frames, answer(*parts))]
    assert drawn[:28] == [{"cup": (1, 2, 3, 4), "pen": (20, 2, 3, 4)}] * 28
    assert drawn[30:58] == [{None: (1, 2, 3, 4), "pen": (30, 2, 3, 4)}] * 28
    assert drawn[60:] == [{}] * 30


@pytest.mark.slow
def test_the_fourth_hour_of_a_video_takes_no_more_room_than_the_first():
    """One thing is held throughout, and each second has new clutter. Memory knows none of them."""
    found, counts = detection_of("stranger"), []

    def ask(order):
        footage, told = order.footage, {"state": "unknown", "name": None, "confidence": 0}
        span = Span(
            track=str(footage.tracks[0]), start=footage.times[0], end=footage.ends[-1], **told
        )
        part = FileVerdict(state="unknown", showings=[span])
        return Recognized(verdict=part, parts=[part])

    def views(outlines):
        for second in range(4 * 3600):
            about = {"station": "main", "run": "file", "seq": second, "frame_size": (9, 9)}
            tracks = [
                Track(id=number, state=state, box=found.box, detection=found.model_copy())
                for number, state in [(0, "held"), (1 + second, "found")]
            ]
            view = View(header=FrameHeader(**about, time=second), tracks=tracks)
            outlines.note(Seen(Frame(None, second), None, view))
            yield view
            count(second)

    def frames():
        for second in range(4 * 3600):
            yield Frame(np.zeros((1, 1, 3), np.uint8), second)
            count(second)

    def count(second):
        if second % 3600 == 3599:
            kinds = [type(each) for each in gc.get_objects()]
            counts.append(sum(map(kinds.count, (Detection, Track, Span, FileVerdict))))

    count(-1)
    with TemporaryFile() as file:
        outlines = annotating.Outlines(file)
        verdict = recognize_views(views(outlines), True, SimpleNamespace(ask=ask))
        assert sum(1 for _ in outlines.drawn(frames(), FileVerdict(state="nothing"))) == 4 * 3600
    assert timeline(verdict) == [("0", None, 0, 4 * 3600 - 1)]
    assert max(counts) - counts[0] < 4 * MAX_DETECTIONS
