"""Counts, and what is missing from a station's kit."""

import numpy as np
import pytest

from showtell_common.events import EventSource
from showtell_common.imaging.coverage import packed
from showtell_proto.commands import (
    Command,
    EndKit,
    Forget,
    Rename,
    SetKit,
    SetMinConfidence,
    UndoLast,
)
from showtell_proto.sight import Coverage, FrameHeader, View
from tests.memory.made_up import track_of

SIDE = 400
KIT = {"drill": 1, "screw": 2}


def box_at(place):
    return (50 * (place % 8), 50 * (place // 8), 30, 30)


def person_at(*places):
    mask = np.zeros((SIDE, SIDE), bool)
    for x, y, width, height in map(box_at, places):
        mask[y : y + height, x : x + width] = True
    return packed(mask)


class Bench:
    """A thing at each place. It has a new track whenever it was out of sight."""

    def __init__(self, desk):
        self.desk, self.events, self._tracks = desk, [], {}
        self.ids = {name: desk.teach(name).object for name in ("drill", "screw", "tape")}
        self._source = EventSource(desk.memory.vocabulary())

    def watch(self, *things, seconds=4, held=None, held_at=7, **coverage):
        desk = self.desk
        lying = [(place, thing, "found") for place, thing in enumerate(things) if thing]
        wanted = lying + ([(7, held, "held")] if held else [])
        self._tracks = {e: self._tracks.get(e, 100 * desk.seq + e[0]) for e in wanted}
        for frame in range(round(5 * seconds)):
            desk.now, desk.seq = desk.now + 0.2, desk.seq + 1
            tracks = [
                track_of(
                    number,
                    state,
                    thing if not frame or place == 7 else None,
                    box=box_at(held_at if place == 7 else place),
                )
                for (place, thing, state), number in self._tracks.items()
            ]
            header = FrameHeader(
                station="main", run="r", seq=desk.seq, frame_size=(SIDE, SIDE), time=desk.now
            )
            desk.memory.see(
                View(header=header, tracks=tracks, coverage=Coverage(**coverage)), desk.now
            )
            percept = self.percept()
        return percept

    def percept(self):
        percept = self.desk.percept()
        told = self._source.note_percept(percept, self.desk.now)
        self.events += [(each.type, each.name) for each in told if each.kit]
        return percept

    def do(self, order):
        memory, command = self.desk.memory, Command(sender="t", source="test", order=order)
        outcome = memory.execute(command, self.desk.now)
        if outcome.kind == "refusal":
            return outcome.sentence
        self._source.note_changes(command, outcome.changes, memory.vocabulary())
        return self.percept().kit

    def restart(self):
        self.desk.restart()
        self._source = EventSource(self.desk.memory.vocabulary())


@pytest.fixture
def bench(desk):
    bench = Bench(desk)
    assert bench.watch("drill", "screw", "screw", "lamp").counts == KIT
    assert bench.do(SetKit(station="main")).expected == KIT
    return bench


def test_each_thing_that_goes_is_told_once_and_so_is_the_return_of_the_last(bench):
    kit = bench.watch("drill", None, "screw", "tape").kit
    assert (kit.missing, kit.extra, kit.complete) == ({"screw": 1}, {"tape": 1}, False)
    assert bench.watch(None, None, None, "tape").kit.missing == KIT
    assert bench.watch("screw", "screw", None, "tape").kit.missing == {"drill": 1}
    assert bench.watch("screw", "screw", "drill", "tape").kit.complete
    assert bench.events == [
        ("missing", "screw"),
        ("missing", "drill"),
        ("missing", "screw"),
        ("complete", None),
    ]


def test_a_person_hides_only_what_is_behind_them(bench):
    percept = bench.watch(None, "screw", "screw", seconds=60, people=person_at(0))
    assert (percept.counts, [each.name for each in percept.hidden]) == (KIT, ["drill"])
    assert bench.watch(None, None, "screw", people=person_at(0)).kit.missing == {"screw": 1}
    assert bench.watch("drill", None, "screw").counts == {"drill": 1, "screw": 1}
    assert bench.events == [("missing", "screw")]


def test_a_held_thing_that_outruns_the_mask_of_people_is_not_hidden_once_it_is_lowered(bench):
    lying = "drill", "screw", "screw"
    bench.watch(*lying, held="tape", people=person_at(7))
    assert bench.watch(*lying, seconds=0.4, held="tape", held_at=15, people=person_at(7)).name
    assert bench.watch(*lying, people=person_at(7, 15)).counts == KIT


def test_a_tool_that_is_taken_and_outruns_the_mask_of_people_goes_missing(bench):
    rest = None, "screw", "screw"
    bench.watch(*rest, seconds=1, held="drill", people=person_at(0, 7))
    bench.watch(*rest, seconds=0.4, held="drill", held_at=15, people=person_at(7))
    assert bench.watch(*rest, seconds=8, people=person_at(7, 15)).kit.missing == {"drill": 1}


def test_a_twin_that_comes_and_goes_does_not_take_a_hidden_thing_with_it(bench):
    things, person = (None, "screw", "screw"), person_at(0)
    for found, held, drills in [("drill", None, 2), (None, "drill", 1)]:
        assert bench.watch(*things, people=person).counts == KIT
        assert bench.watch(*things, found, held=held, people=person).counts["drill"] == drills
    assert bench.watch(*things, people=person).counts == KIT
    assert bench.events == []


@pytest.mark.parametrize("state", ["blind", "searching", "crowded"])
def test_a_station_that_cannot_count_says_so_misses_nothing_and_takes_no_kit(bench, state):
    percept = bench.watch(seconds=30, state=state)
    assert (percept.counting, percept.counts) == (state, KIT)
    assert isinstance(bench.do(SetKit(station="main")), str)
    assert bench.watch("drill", "screw").kit.missing == {"screw": 1}
    assert bench.events == [("missing", "screw")]


def test_a_moving_camera_without_a_kit_lets_go_of_what_it_has_passed(bench):
    assert bench.watch("drill", seconds=40, state="searching").counts == KIT
    bench.do(EndKit(station="main"))
    assert bench.watch("drill", seconds=1, state="searching").counts == {"drill": 1}


def test_a_station_that_is_offline_keeps_its_kit(bench):
    bench.desk.now += 100
    percept = bench.percept()
    assert (percept.state, percept.counting, percept.kit.complete) == ("offline", "blind", True)
    assert bench.watch("drill", "screw", "screw").counts == KIT and not bench.events


def test_nothing_is_missed_before_a_search_has_followed_its_going(bench):
    assert bench.watch("drill", "screw", seconds=6, lag=6).kit.complete
    assert not bench.watch("drill", "screw", seconds=0.2).kit.complete


@pytest.mark.parametrize("held", ["drill", "a side that was never taught"])
def test_a_thing_in_a_hand_is_neither_missing_nor_there_twice(bench, held):
    percept = bench.watch(None, "screw", "screw", seconds=10, held=held, people=person_at(0, 7))
    assert percept.counts == KIT
    assert bench.watch(None, "screw", "screw", held=held, people=person_at(7)).counts == KIT
    assert bench.watch(None, "screw", held=held, people=person_at(7)).kit.missing == {"screw": 1}
    assert bench.watch(None, "screw").kit.missing == {"drill": 1, "screw": 1}


def test_a_thing_that_was_only_shown_does_not_hide_behind_whoever_showed_it(bench):
    things = "drill", "screw", "screw"
    assert bench.watch(*things, held="tape", people=person_at(7)).kit.extra == {"tape": 1}
    assert bench.watch(*things, people=person_at(7)).kit.extra == {}


def test_a_restart_neither_finds_nor_loses_a_thing(bench):
    bench.watch("drill", None, "screw")
    bench.restart()
    percept = bench.watch(None, None, "screw", seconds=10, people=person_at(0, 1))
    assert (percept.kit.expected, percept.kit.missing) == (KIT, {"screw": 1})
    bench.restart()
    assert bench.watch("screw", "screw").kit.missing == {"drill": 1}
    assert bench.events == [("missing", "screw"), ("missing", "drill")]


def test_a_kit_follows_rename_merge_undo_and_forget(bench):
    bench.watch(None, "screw", "screw")
    assert bench.do(Rename(object=bench.ids["drill"], name="borer")).missing == {"borer": 1}
    merged = {"borer": 1, "tape": 2}
    assert bench.do(Rename(object=bench.ids["screw"], name="tape")).expected == merged
    assert bench.watch(None, "screw", "screw").counts == {"tape": 2}
    assert bench.do(UndoLast()).expected == {"borer": 1, "screw": 2}
    assert bench.watch(None, "screw", "screw").counts == {"screw": 2}
    assert bench.do(Forget(object=bench.ids["drill"])).expected == {"screw": 2}
    assert bench.events == [("missing", "drill"), ("complete", None)]
    assert bench.do(Forget(object=bench.ids["screw"])) is None


def test_undo_takes_back_the_kit_and_no_lesson(bench):
    bench.watch("tape")
    assert bench.do(SetKit(station="main")).expected == {"tape": 1}
    assert bench.do(EndKit(station="main")) is None
    assert bench.do(EndKit(station="main")) == "This station has no kit."
    kits = [bench.do(UndoLast(station="main")) for _ in range(3)]
    assert [each and each.expected for each in kits] == [{"tape": 1}, KIT, None]
    assert set(bench.desk.objects()) == {"drill", "screw", "tape"}


def test_a_doubtful_thing_counts_only_where_it_was_named_before(bench):
    bench.desk.do(SetMinConfidence(min_confidence=1))
    bench.watch(seconds=1, state="blind")
    percept = bench.watch("drill", "screw", "lamp", "screw")
    assert (percept.objects, percept.unsure) == ([], {"screw": 1})
    assert percept.kit.missing == {"screw": 1}


def test_a_kit_needs_something_that_is_taught(bench):
    bench.watch("lamp")
    assert "teach me" in bench.do(SetKit(station="main"))
    assert bench.percept().kit.expected == KIT


def test_a_tray_is_counted_whole(bench):
    percept = bench.watch(*["screw"] * 7, None, *["screw"] * 33, seconds=1)
    assert percept.counts["screw"] == len(percept.objects) == 40
