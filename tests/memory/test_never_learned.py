"""A wrong lesson is data corruption. One section for each rule that prevents one."""

import pytest

from showtell_common.footage import gathering
from showtell_proto.commands import Confirm, Forget, TeachFootage, UndoLast
from tests.memory.made_up import HELD_BACK, detection_of, footage_of, sides, track_of, views_of

# Views before the name belong to it; later ones once it is clear that nothing was swapped.


def test_the_views_before_the_name_are_on_disk_with_the_answer(desk):
    desk.show("cup", range(8))
    assert desk.stored() == {}
    desk.name("cup")
    assert desk.stored() == {"cup": sides("cup", range(8))}


def test_later_views_are_stored_once_further_views_have_fitted(desk):
    desk.show("cup", range(5))
    desk.name("cup")
    desk.show("cup", range(5, 20))
    assert desk.stored() == {"cup": sides("cup", range(20 - HELD_BACK))}


def test_nothing_is_stored_on_the_systems_own_guess(desk):
    desk.do(TeachFootage(name="cup", footage=footage_of("cup")))
    percept = desk.show("cup", range(20, 60))
    assert percept.name == "cup"
    assert desk.stored() == {"cup": sides("cup", range(5))}
    desk.do(Confirm(station="main", showing=percept.showing, object=percept.object))
    assert desk.stored()["cup"] >= sides("cup", range(20, 60))


def test_a_stray_view_is_not_stored_and_does_not_end_the_showing(desk):
    showing = desk.show("cup", range(5)).showing
    desk.show("lamp", [0])
    desk.show("cup", range(5, 8))
    desk.name("cup")
    desk.show("lamp", [1])
    assert desk.show("cup", range(8, 20)).showing == showing
    assert {thing for thing, _ in desk.stored()["cup"]} == {"cup"}


# A name belongs to the showing during which the speaker began it.


def test_a_name_goes_to_its_showing_although_another_has_begun(desk):
    first = desk.show("cup").showing
    desk.lower()
    desk.show("pen")
    desk.name("cup", showing=first)
    assert desk.show("pen", range(10, 20)).state == "unknown"
    assert desk.stored() == {"cup": sides("cup", range(10))}


def test_a_closed_showing_expires(desk):
    showing = desk.show("cup").showing
    desk.lower(seconds=32)
    assert desk.name("cup", showing=showing).reason == "conflict"
    assert desk.stored() == {}
    assert desk.objects() == {}


def test_a_showing_cannot_be_named_from_another_station(desk):
    showing = desk.show("cup").showing
    desk.show("pen", station="bench")
    assert desk.name("cup", showing=showing, station="bench").kind == "refusal"


def test_a_name_for_a_thing_that_vision_fails_on_goes_to_nothing_else(desk):
    desk.show("cup")
    desk.lay(track_of(1, "placed"))
    for _ in range(10):
        desk.see(track_of(2, "held"))
    assert desk.name("pen").reason == "conflict"
    assert desk.stored() == {}


def test_a_lesson_does_not_go_on_with_a_second_thing_that_is_held_beside_the_first(desk):
    desk.show("cup")
    desk.name("cup")
    for side in range(20):
        desk.see(track_of(2, "held", "pen", side), track_of(1, "placed", "cup", 10 + side))
    desk.name("pen")
    assert desk.stored()["cup"] == sides("cup", range(10))
    assert desk.stored()["pen"] == sides("pen", range(20))


# A showing ends when the object is gone or swapped, its views stop, or capture restarts.


def test_a_swap_without_a_gap_ends_the_lesson(desk):
    first = desk.show("cup").showing
    desk.name("cup")
    percept = desk.show("pen", range(30))
    assert percept.showing != first
    assert percept.state == "unknown"
    desk.name("pen")
    assert desk.stored() == {"cup": sides("cup", range(10)), "pen": sides("pen", range(30))}


@pytest.mark.parametrize("interruption", ["gone", "views stop", "capture restarts"])
def test_an_interruption_ends_the_lesson(desk, interruption):
    first = desk.show("cup").showing
    desk.name("cup")
    if interruption == "gone":
        assert desk.lower().state == "nothing"
    elif interruption == "views stop":
        desk.now += 4
        assert desk.percept().state == "offline"
    else:
        desk.run, desk.seq = "second", 0
    assert desk.show("cup", range(10, 30)).showing != first
    assert desk.stored() == {"cup": sides("cup", range(10))}


def test_in_doubt_it_stops_storing(desk):
    desk.show("cup")
    desk.name("cup")
    for number in range(10):
        desk.show(f"blur {number}", [0])
    desk.show("cup", range(10, 30))
    assert desk.stored() == {"cup": sides("cup", range(10))}


def test_late_views_are_dropped(desk):
    desk.show("pen")
    desk.run = "second"
    showing = desk.show("cup").showing
    for side in range(5):
        assert not desk.send(detection_of("pen", side), seq=1 + side)
        assert not desk.send(detection_of("pen", side), run="first")
    assert desk.percept().showing == showing


# Naming nothing stores nothing.


def test_naming_nothing_is_refused(desk):
    desk.lower()
    assert desk.name("cup").sentence == "I don't see anything."
    assert desk.objects() == {}


def test_one_false_sighting_is_no_showing(desk):
    for _ in range(5):
        assert desk.show("shadow", [0]).state == "nothing"
        desk.lower(0.3)


def test_one_view_is_no_showing_however_long_its_track_is_listed(desk):
    desk.show("shadow", [0])
    for _ in range(20):
        desk.see(track_of(1, "held"))
    assert desk.percept().state == "nothing"


def test_furniture_that_seemed_held_at_first_is_not_this(desk):
    desk.show("lamp", range(5))
    assert desk.lay(track_of(1, "found")).state == "nothing"
    assert desk.name("cup").reason == "conflict"


def test_footage_with_hardly_an_object_teaches_nothing(desk):
    glimpse = footage_of("shadow", [0]).model_copy(update={"frames": 12})
    assert desk.do(TeachFootage(name="cup", footage=glimpse)).reason == "conflict"
    assert desk.objects() == {}


# Forget and undo end the lessons that they touch.


@pytest.mark.parametrize("removal", ["forget", "undo"])
def test_nothing_is_written_back_after_a_removal(desk, removal):
    desk.show("cup")
    (taught,) = desk.name("cup").changes
    desk.show("cup", range(10, 12))
    desk.do(Forget(object=taught.object) if removal == "forget" else UndoLast(station="main"))
    assert desk.show("cup", range(12, 40)).state == "unknown"
    desk.lower()
    assert desk.stored() == {}


def test_undo_means_that_stations_last_lesson(desk):
    desk.show("cup")
    desk.name("cup")
    desk.show("pen", station="bench")
    desk.name("pen", station="bench")
    desk.do(UndoLast(station="main"))
    assert list(desk.objects()) == ["pen"]
    assert desk.do(UndoLast(station="main")).kind == "refusal"


def test_a_correction_takes_the_views_from_the_wrong_name(desk):
    desk.show("cup")
    desk.name("cap")
    desk.show("cup", range(10, 15))
    desk.name("cup")
    assert desk.stored() == {"cup": sides("cup", range(15))}


# When two objects match about equally, the answer is `unknown`.


def test_two_equal_matches_are_unknown_with_both_as_candidates(desk):
    desk.do(TeachFootage(name="my mug", footage=footage_of("mug", range(5))))
    desk.do(TeachFootage(name="your mug", footage=footage_of("mug", range(5))))
    percept = desk.show("mug", range(20, 30))
    assert (percept.state, percept.name) == ("unknown", None)
    assert sorted(percept.candidates) == ["my mug", "your mug"]


# A view that arrives in doubt never vouches for a later one.


def test_a_glimpse_of_the_first_object_does_not_let_the_second_in(desk):
    desk.show("cup")
    desk.name("cup")
    for thing, numbers in (("pen", range(2)), ("cup", range(10, 12)), ("pen", range(2, 30))):
        desk.show(thing, numbers)
    assert {thing for thing, _ in desk.stored()["cup"]} == {"cup"}


@pytest.mark.parametrize("rate", [3, 10, 30, 100])
def test_the_last_moments_before_a_swap_are_held_back_at_any_rate(desk, rate):
    desk.period = 1 / rate
    desk.show("cup", range(rate))
    desk.name("cup")
    desk.show("cup", range(rate, 2 * rate))
    desk.show("pen", range(rate))
    last = max(side for _, side in desk.stored()["cup"])
    assert 0.28 <= (2 * rate - 1 - last) / rate <= 0.4
    assert {thing for thing, _ in desk.stored()["cup"]} == {"cup"}


# Of a taught video, only the object that it shows longest gets the name.


def video_of(*parts):
    return gathering.footage_of(views_of(*parts), is_video=True)


def things_in(desk, name):
    return {thing for thing, _ in desk.stored()[name]}


@pytest.mark.parametrize("tracks", [(1, 1, 1), (1, 2, 2), (1, 2, 3)])
def test_an_object_that_is_shown_twice_counts_with_both_times(desk, tracks):
    first, again, pen = zip(tracks, ["held"] * 3, ["cup", "cup", "pen"], strict=True)
    change = desk.teach("it", video_of((2, first), (1,), (2, again), (3, pen)))
    assert things_in(desk, "it") == {"cup"}
    assert {side // 30 for _, side in desk.stored()["it"]} == {0, 1}
    assert change.left_out == [(5.0, 7.9)]


def test_an_object_with_many_short_tracks_outweighs_a_second_one_between_them(desk):
    things = [(0.6, "cup"), (0.6, "cup"), (1.5, "pen"), (0.6, "cup"), (0.6, "cup")]
    parts = [(seconds, (number, "held", each)) for number, (seconds, each) in enumerate(things)]
    assert desk.teach("it", video_of(*parts)).left_out == [(1.2, 2.6)]
    assert things_in(desk, "it") == {"cup"}


def test_a_thing_that_is_put_aside_first_does_not_win_by_lying_there(desk):
    aside = (1, (1, "held", "pen")), (9, (1, "placed", "pen"))
    desk.teach("it", video_of(*aside, (3, (2, "held", "cup"), (1, "placed", None))))
    assert things_in(desk, "it") == {"cup"}


def test_what_lies_in_a_taught_video_is_not_learned(desk):
    lamp = (2, "found", "lamp")
    video = video_of((2, (1, "held", "cup"), lamp), (1, (1, "placed", "cup"), lamp))
    assert desk.teach("it", video).left_out == []
    swapped = video_of(
        (2, (1, "held", "mug")), (1, (1, "placed", "mug")), (9, (1, "placed", "pen"))
    )
    desk.teach("other", swapped)
    assert (things_in(desk, "it"), things_in(desk, "other")) == ({"cup"}, {"mug"})


@pytest.mark.parametrize("seconds", [0.5, 5])
def test_furniture_that_seemed_held_at_first_is_not_learned(desk, seconds):
    seemed, proved = (seconds, (1, "held", "lamp")), (1, "found", None)
    assert desk.teach("it", video_of(seemed, (3, (2, "held", "cup"), proved))).left_out == []
    assert things_in(desk, "it") == {"cup"}
    assert desk.do(TeachFootage(name="it", footage=video_of(seemed, (1, proved)))).kind == "refusal"


def test_a_thing_that_is_carried_out_of_range_at_the_end_is_still_learned(desk):
    far = (20, 20, 2, 2)
    parts = (2, (1, "held", "cup")), (0.3, (1, "held", "cup", far)), (1, (1, "found", None, far))
    desk.teach("it", video_of(*parts))
    assert desk.stored()["it"] >= sides("cup", range(15))


@pytest.mark.parametrize("things", [2, 20])
def test_a_montage_of_many_things_teaches_nothing(desk, things):
    montage = video_of(*((0.1, (number, "held", f"thing {number}")) for number in range(things)))
    assert desk.do(TeachFootage(name="it", footage=montage)).reason == "conflict"


def test_a_montage_under_one_track_teaches_nothing(desk):
    montage = video_of(*((0.1, (1, "held", f"thing {number}")) for number in range(20)))
    assert desk.do(TeachFootage(name="it", footage=montage)).reason == "conflict"
