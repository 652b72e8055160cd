"""Size as a cue, with made-up views. Twins have the very same vectors."""

import math

import pytest

from showtell_memory.recognition.size import SizeMemory
from showtell_proto.commands import RemoveView, UndoLast
from showtell_proto.sight import Footage, ObjectSize, Place, Track
from tests.memory.made_up import HELD_BACK, detection_of

MAT, BLUE_MAT, DIM_MAT = "46642d" * 16, "a0642d" * 16, "324820" * 16
MAT_FROM_AFAR = "46642d" * 8 + "c8c8c8" * 8
ROWS = 0.3, 0.4, 0.5, 0.6, 0.7
EVEN = {0: 0.48, 1: 0.48}


def lying(length, row=0.5, area=None, station=None, colours=MAT, aspect=4 / 3):
    place = Place(aspect=aspect, colours=colours, row=row, is_fixed=bool(station), station=station)
    return ObjectSize(length=length, root_area=area or 0.8 * length, place=place)


def metres(length):
    return ObjectSize(length=length, root_area=0.8 * length)


def photos(length):
    return [lying(length, row) for row in ROWS]


def view(size):
    return detection_of("nut").model_copy(update={"size": size, "picture": repr(size).encode()})


def weighed(seen, *taught, chances=EVEN):
    return SizeMemory(taught.__getitem__).weigh([view(seen)], chances)


def teach(desk, name, sizes):
    return desk.teach(name, Footage(frames=1, detections=[view(each) for each in sizes]))


def answer(desk, size):
    return desk.verdict(Footage(frames=1, detections=[view(size)]))


def track(number, state, size):
    return Track(id=number, state=state, box=(1, 2, 3, 4), detection=view(size))


@pytest.mark.parametrize("seen", [lying(0.1, 0.2), lying(0.104), lying(0.1, colours=DIM_MAT)])
def test_the_twin_of_that_size_gets_the_probability_of_both(seen):
    chances = weighed(seen, photos(0.1), photos(0.125))
    assert chances[0] > 0.9 and sum(chances.values()) == pytest.approx(0.96)


@pytest.mark.parametrize(
    "seen",
    [
        None,
        metres(0.1),
        lying(0.1, colours=BLUE_MAT),
        lying(0.1, colours=MAT_FROM_AFAR),
        lying(0.1, colours="00" * 48),
        lying(0.1, aspect=16 / 9),
        *map(lying, (0.05, 0.09, 0.112, 0.14, 0.3)),
    ],
)
def test_a_size_that_is_unrelated_or_fits_neither_twin_changes_nothing(seen):
    assert weighed(seen, photos(0.1), photos(0.125)) == EVEN


@pytest.mark.parametrize("lengths", [[0.1], [0.1, 0.1], [0.1, 0.07, 0.085, 0.06, 0.075]])
def test_photos_must_show_that_their_camera_is_fixed(lengths):
    taught = [lying(length, row) for length, row in zip(lengths, ROWS, strict=False)]
    assert weighed(lying(0.15), taught, photos(0.15)) == EVEN
    assert not SizeMemory([taught, photos(0.15)].__getitem__).separates(0, 1)


def test_a_twin_of_unknown_size_stays_as_likely_as_the_one_that_fits():
    thirds = dict.fromkeys(range(3), 0.33)
    chances = weighed(lying(0.1), photos(0.1), photos(0.15), [], chances=thirds)
    assert chances[0] == pytest.approx(chances[2], rel=0.01) and chances[1] < 0.05


def test_size_decides_among_more_twins_than_the_shortlist_holds(desk):
    lengths = [0.04 * 1.3**step for step in range(7)]
    for at, length in enumerate(lengths):
        teach(desk, f"M{at + 2}", photos(length))
    assert [answer(desk, lying(each)).name for each in lengths] == [f"M{n}" for n in range(2, 9)]


def test_from_photos_size_takes_no_name_that_the_looks_have_settled():
    sure = {0: 0.9, 1: 0.05}
    assert weighed(lying(0.3), photos(0.1), photos(0.3), chances=sure) == sure


def test_twins_of_one_size_are_not_told_apart_by_noise():
    taught = photos(0.1), photos(0.104)
    assert weighed(lying(0.109), *taught) == EVEN
    assert not SizeMemory(taught.__getitem__).separates(0, 1)


def test_a_thing_may_lie_on_any_side_that_it_was_taught_on():
    def nut(length):
        return [lying(length, row, area=length * share) for row in ROWS for share in (0.8, 0.6)]

    for area in (0.08, 0.06):
        assert weighed(lying(0.1, area=area), nut(0.1), nut(0.14))[0] > 0.9


def test_on_a_slanted_desk_a_near_small_thing_is_not_a_far_large_one():
    def at(length, row):
        return lying(length * math.exp(row - 0.3), row, station="desk")

    near_small = at(0.1, 0.3 + math.log(1.4))
    assert weighed(near_small, [at(0.1, 0.3)], [at(0.14, 0.3)]) == pytest.approx(EVEN)
    assert weighed(near_small, [at(0.1, 0.3), at(0.1, 0.8)], [at(0.14, 0.3)])[0] > 0.9


@pytest.mark.parametrize(
    ("taught", "seen", "is_kept"),
    [
        (metres(0.1), metres(0.2), False),
        (metres(0.1), metres(0.05), False),
        (metres(0.1), metres(0.075), True),
        (lying(0.1, station="desk"), lying(0.2, station="desk"), False),
        (lying(0.1, 0.3, station="desk"), lying(0.2, 0.8, station="desk"), True),
        (lying(0.1, station="desk"), lying(0.2, station="door"), True),
        (lying(0.1, station="desk"), lying(0.2, station="desk", colours=MAT_FROM_AFAR), True),
        (lying(0.1, station="desk"), lying(0.2), True),
        (lying(0.1), lying(0.2, station="desk"), True),
        (lying(0.1), lying(0.2), True),
    ],
)
def test_only_a_size_that_is_truly_known_counts_against_a_name(taught, seen, is_kept):
    chance = weighed(seen, [taught] * 3, chances={0: 0.9})[0]
    assert chance > 0.88 if is_kept else chance < 0.1


def test_sizes_follow_lessons_restarts_and_undo(desk):
    small, large = teach(desk, "M4", photos(0.1)), teach(desk, "M6", photos(0.14))
    assert [answer(desk, lying(each)).name for each in (0.1, 0.14)] == ["M4", "M6"]
    assert answer(desk, None).name is None
    desk.restart()
    assert desk.memory.knowledge.sizes.separates(small.object, large.object)
    before = desk.tables("sizes")
    for number in range(1, 4):
        desk.do(RemoveView(view=number))
    assert answer(desk, lying(0.1)).name is None
    for _ in range(3):
        desk.do(UndoLast())
    assert desk.tables("sizes") == before and answer(desk, lying(0.1)).name == "M4"


def test_a_thing_that_is_named_in_the_hand_has_its_size_once_it_lies(desk):
    for _ in range(2 * HELD_BACK):
        desk.send(view(None))
    desk.name("M4")
    assert desk.tables("sizes") == [[]]
    desk.lay(track(desk.track, "placed", lying(0.1, station="main")))
    assert len(desk.tables("sizes")[0]) == 1


def test_a_twin_that_is_swapped_in_under_one_track_is_a_new_showing(desk):
    desk.lower()
    first = desk.lay(track(1, "placed", lying(0.1, station="main"))).showing
    assert desk.lay(track(1, "placed", lying(0.103, station="main"))).showing == first
    desk.name("M4")
    assert desk.lay(track(1, "placed", lying(0.14, station="main"))).showing not in (None, first)
    assert len(desk.tables("sizes")[0]) == 1
