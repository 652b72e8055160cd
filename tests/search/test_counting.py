"""Counting, expecting and CSV, on made-up tracks and with no model."""

from collections import Counter, defaultdict

import cv2
import numpy as np
import pytest

from showtell_common.errors import ShowtellError
from showtell_common.footage.counting import Paths, without_parts
from showtell_common.footage.inventory import Inventory, as_csv, expected_counts
from showtell_proto.knowledge import KnownObject
from showtell_proto.percepts import Span
from showtell_proto.sight import Detection, FrameHeader, Track, View
from showtell_proto.work import Found

WIDTH, HEIGHT, SIDE = 320, 240, 40
SHELF = cv2.resize(np.random.default_rng(0).integers(0, 256, (24, 96, 3), np.uint8), (960, HEIGHT))
STILL = SHELF[:, :WIDTH]


def square(left, top=100, side=SIDE):
    corners = [(left, top), (left + side, top), (left + side, top + side), (left, top + side)]
    return {"box": (left, top, side, side), "outline": corners}


def counted(frames):
    """Each frame is a picture, and the place of each track. All are cups."""
    paths, times = Paths(), defaultdict(list)
    for seq, (picture, places) in enumerate(frames):
        tracks = []
        for number, place in places.items():
            seen = None if times[number] else Detection.model_construct(**place)
            tracks.append(Track(id=number, state="found", box=place["box"], detection=seen))
            times[number].append(seq / 10)
        header = FrameHeader(station="a", run="a", seq=seq, frame_size=(0, 0), time=seq / 10)
        paths.add(picture, View(header=header, tracks=tracks), scale=1)
    cup = {"state": "known", "name": "cup", "confidence": 0.9}
    spans = [Span(track=str(n), start=each[0], end=each[-1], **cup) for n, each in times.items()]
    return len(paths.things(spans, {"cup": 1}, end=99))


def passing(lefts, shifts, picture_at):
    """A thing gets a new track each time that it comes into view."""
    entries, before = Counter(), set()
    for shift in shifts:
        visible = {left for left in lefts if 0 <= left - shift <= WIDTH - SIDE}
        entries.update(visible - before)
        before = visible
        yield picture_at(shift), {10 * e + entries[e]: square(e - shift) for e in visible}


def test_a_pan_there_and_back_counts_each_thing_once():
    there = list(range(0, 640, 8))
    frames = list(
        passing(range(20, 900, 110), there + there[::-1], lambda x: SHELF[:, x:][:, :WIDTH])
    )
    assert len({number for _, places in frames for number in places}) > 12
    assert counted(frames) == 8


@pytest.mark.parametrize("speed", [3, 30])
def test_things_that_follow_each_other_on_a_belt_are_each_counted(speed):
    assert counted(passing([330, 660, 990], range(0, 1000, speed), lambda x: STILL)) == 3


def test_things_that_someone_walks_in_front_of_are_not_counted_again():
    before = [(STILL, {1: square(50), 2: square(200)})] * 10
    walking = [(SHELF[::-1, x:][:, :WIDTH], {}) for x in range(0, 400, 20)]
    after = [(STILL, {3: square(200), 4: square(50), 5: square(120)})] * 10
    assert counted(before + walking + after) == 3


def test_neighbours_are_two_things_and_a_part_is_none():
    assert counted([(STILL, {1: square(50), 2: square(70)})] * 5) == 2
    assert counted([(STILL, {1: square(50, side=100), 2: square(110, side=30)})] * 5) == 1


def test_a_part_is_dropped_only_inside_the_outline_of_its_namesake():
    whole, part, other = (
        Found(name=name, **square(10, side=side))
        for name, side in [("board", 100), ("board", 30), ("chip", 30)]
    )
    assert without_parts([part, whole, other]) == [whole, other]
    pens = [
        Found(name="pen", box=(x, 0, 110, 100), outline=[(x, 0), (x + 10, 0), (x + 110, 100)])
        for x in (0, 12)
    ]
    assert without_parts(pens) == pens


TAUGHT = [KnownObject.model_construct(name=name) for name in ("Hex Key", "R=10k", "x=2", "screw")]


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (["hex  KEY", "screw=4"], {"Hex Key": 1, "screw": 4}),
        (["screw", "Screw = 2", "hex key=0"], {"screw": 3, "Hex Key": 0}),
        (["r=10K", "x=2"], {"R=10k": 1, "x=2": 1}),
        (["R=10k=3", "x=2=5"], {"R=10k": 3, "x=2": 5}),
    ],
)
def test_expected_names_match_as_elsewhere(entries, expected):
    assert expected_counts(entries, TAUGHT) == expected


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("nut=2", "'nut' is expected, but has never been taught"),
        ("hexkey", "did you mean 'Hex Key'"),
        ("", "never been taught"),
        *((f"screw={count}", "whole number") for count in ("", "-1", "1.5", "9" * 5000)),
    ],
    ids=range(7),
)
def test_a_wrong_expectation_names_its_cause(entry, cause):
    with pytest.raises(ShowtellError, match=cause):
        expected_counts([entry], TAUGHT)


def test_csv_has_a_row_for_each_file_and_name_and_keeps_names_as_text():
    found = [Found(name=name, box=(0, 0, 1, 1)) for name in ("=1+1", "a,b", "a,b", None)]
    reports = [
        Inventory.of("kit.jpg", found, {"a,b": 2, "nut": 3}),
        Inventory.of("empty.jpg", [], {}),
        Inventory(source="bad.jpg", error="Damaged."),
    ]
    assert as_csv(reports).splitlines() == [
        "source,name,count,missing,extra,error",
        "kit.jpg,'=1+1,1,0,1,",
        'kit.jpg,"a,b",2,0,0,',
        "kit.jpg,nut,0,3,0,",
        "empty.jpg,,0,0,0,",
        "bad.jpg,,,,,Damaged.",
    ]
