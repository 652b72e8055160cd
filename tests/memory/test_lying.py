"""Things that lie still, and where each object was last seen."""

from types import SimpleNamespace

import pytest

from showtell_common.footage.timeline import recognize_views
from showtell_memory.showings.station import RELEASED_SECONDS
from showtell_proto.commands import (
    ChangeFeatures,
    DescribeObject,
    Forget,
    Judge,
    ReadSighting,
    Rename,
    SetMinConfidence,
    Teach,
    UndoLast,
)
from tests.memory.made_up import is_picture_of, track_of, views_of

ASIDE = (50, 50, 9, 9)


def last_seen(desk, object_id):
    return desk.do(DescribeObject(object=object_id)).details.last_seen


def test_a_showing_lasts_while_its_object_lies_and_when_it_is_picked_up(desk):
    showing = desk.show("cup").showing
    desk.name("cup")
    assert desk.lay(track_of(1, "placed", "cup")).showing == showing
    assert desk.show("cup", range(10, 30)).showing == showing
    assert ("cup", 20) in desk.stored()["cup"]
    assert desk.lay().state == "nothing"


@pytest.mark.parametrize("is_held", [True, False])
def test_what_takes_the_place_of_a_lying_thing_never_enters_its_lesson(desk, is_held):
    showing = desk.show("cup").showing
    desk.name("cup")
    desk.lay(track_of(1, "placed", "cup"))
    percept = desk.show("box", range(30)) if is_held else desk.lay(track_of(1, "placed", "box"))
    assert percept.state == "unknown" and percept.showing != showing
    assert {name for name, _ in desk.stored()["cup"]} == {"cup"}


@pytest.mark.parametrize("described", ["cup", None])
def test_a_name_at_the_moment_of_picking_up_does_not_go_to_what_lay_there(desk, described):
    desk.show("cup")
    desk.lay(track_of(1, "placed", described))
    assert desk.show("box", [0]).showing is None
    desk.show("box", range(1, 5))
    desk.name("box")
    assert {name for name, _ in desk.stored()["box"]} == {"box"}


def test_the_held_object_alone_is_this(desk):
    desk.lower()
    lying = desk.lay(track_of(2, "placed", "box", box=ASIDE)).showing
    assert desk.show("cup", range(1)).showing is None
    percept = desk.show("cup", range(1, 20))
    assert [each.track for each in percept.objects] == [percept.showing, lying]
    desk.name("cup")
    assert desk.lower().showing == lying
    assert {name for name, _ in desk.stored()["cup"]} == {"cup"}


def test_a_thing_that_was_put_down_is_this_for_some_seconds_only(desk):
    showing = desk.show("cup").showing
    desk.name("cup")
    assert desk.lay(track_of(1, "placed", "cup")).showing == showing
    percept = desk.lower(RELEASED_SECONDS)
    assert (percept.state, percept.showing) == ("nothing", None)
    assert [(each.track, each.name) for each in percept.objects] == [(showing, "cup")]
    assert desk.name("pen").reason == "conflict"
    assert set(desk.stored()) == {"cup"}

    desk.show("cup", range(10, 30))
    assert desk.lay(track_of(1, "placed", "cup")).showing == showing


def test_a_thing_that_is_named_where_it_lies_can_then_be_turned(desk):
    desk.lower()
    track = desk.lay(track_of(1, "placed", "cup")).showing
    desk.lower(RELEASED_SECONDS)
    desk.name("cup", showing=track)
    assert desk.lower().showing == track
    desk.show("cup", range(20))
    assert ("cup", 10) in desk.stored()["cup"]


@pytest.mark.parametrize("loss", ["restart", "other features"])
def test_memory_asks_for_the_lying_things_that_it_has_lost_and_none_becomes_this(desk, loss):
    things = track_of(1, "placed", "cup"), track_of(2, "found", "lamp", box=ASIDE)
    desk.lay(*things)
    assert desk.feedback().lacking == []
    if loss == "restart":
        desk.restart()
    else:
        for features in ("hierarchy", "deep"):
            desk.do(ChangeFeatures(features=features))
    desk.teach("cup")
    assert desk.lower().objects == [] and desk.feedback().lacking == [1, 2]
    percept = desk.lay(*things)
    assert (percept.state, [each.name for each in percept.objects]) == ("nothing", ["cup"])
    assert desk.feedback().lacking == []


@pytest.mark.parametrize("before", [[], ["cup"], ["pen"] * 9 + ["cup"]])
def test_a_lying_thing_without_a_clear_view_is_asked_for_until_it_has_one(desk, before):
    desk.teach("cup")
    for side, thing in enumerate(before):
        desk.show(thing, [side])
    desk.lay(track_of(1, "placed"))
    assert desk.feedback().lacking == [1]
    assert [each.name for each in desk.lay(track_of(1, "placed", "cup")).objects] == ["cup"]
    assert desk.feedback().lacking == []


def test_a_lying_things_name_follows_each_edit_at_once(desk):
    def names():
        return [each.name for each in desk.percept().objects]

    cup = desk.teach("cup").object
    desk.lay(track_of(1, "found", "cup"))
    for name in ("mug", "beaker", "jug"):
        desk.do(Rename(object=cup, name="for a moment"))
        desk.do(Rename(object=cup, name=name))
        assert names() == [name]
    desk.do(SetMinConfidence(min_confidence=1))
    assert names() == []


def test_a_second_name_replaces_the_first_only_if_that_is_asked_for(desk):
    careful = {"station": "main", "showing": desk.show("cup").showing, "replace": False}
    desk.do(Teach(name="cup", **careful))
    assert desk.do(Teach(name="Cup", **careful)).changes[-1].repeated
    refusal = desk.do(Teach(name="pen", **careful))
    assert refusal.reason == "conflict" and "“cup”" in refusal.sentence
    assert set(desk.objects()) == {"cup"}


def test_no_strictness_turns_the_room_into_objects(desk):
    cup = desk.teach("cup").object
    desk.do(SetMinConfidence(min_confidence=0))
    desk.lower()
    room = track_of(2, "found", "lamp", box=ASIDE)
    assert desk.lay(room).objects == []
    assert desk.do(Judge(detection=room.detection, prior=1)).found.name is None
    for part in [(0.5, (1, "held", "lamp")), (30, (1, "found", "lamp"))]:
        video = views_of(part, (49.5,))
        assert recognize_views(video, True, SimpleNamespace(ask=desk.do)).state == "nothing"

    assert desk.show("box").name == "cup"  # among the names, it does choose for what is shown
    desk.lay(room, track_of(1, "placed", "box"))
    assert [each.name for each in desk.lower(RELEASED_SECONDS).objects] == [None]
    assert last_seen(desk, cup) is None
    percept = desk.lay(room, track_of(3, "found", "cup", box=(20, 20, 5, 5)))
    assert [each.name for each in percept.objects] == ["cup"] and last_seen(desk, cup)


def test_a_thing_that_was_only_found_is_listed_once_it_is_known_and_is_never_this(desk):
    desk.lower()
    assert desk.lay(track_of(1, "found", "box")).objects == []
    desk.teach("box")
    percept = desk.percept()
    assert percept.state == "nothing" and [each.name for each in percept.objects] == ["box"]


def test_clutter_does_not_push_out_a_showing_that_can_still_be_named(desk):
    showing = desk.show("cup").showing
    for number in range(2, 20):
        desk.lay(track_of(number, "found", f"clutter {number}"))
    assert desk.name("cup", showing=showing).changes


def test_a_sighting_outlasts_a_restart_and_goes_with_a_forget(desk):
    cup = desk.teach("cup").object
    assert last_seen(desk, cup) is None
    desk.pass_by("cup")
    seen = last_seen(desk, cup)
    desk.restart()
    assert last_seen(desk, cup) == seen and seen.station == "main" and seen.time > 1.1
    picture = desk.do(ReadSighting(object=cup)).picture
    assert is_picture_of("cup", picture) and picture[-300:] in desk.on_disk()
    desk.show("cup", range(100, 110))
    desk.do(Forget(object=cup))
    desk.restart()
    assert picture[-300:] not in desk.on_disk() and desk.memory.vocabulary().sightings == []


def test_no_sighting_stays_under_a_name_that_was_taken_back(desk):
    cup, mug = desk.teach("cup").object, desk.teach("mug").object
    desk.show("box")
    desk.name("cup")
    desk.show("box", range(10, 12))
    desk.lower()
    assert last_seen(desk, cup)
    desk.do(UndoLast())
    assert last_seen(desk, cup) is None
    desk.do(Rename(object=mug, name="cup"))
    desk.show("mug")
    desk.restart()
    desk.do(UndoLast())
    assert last_seen(desk, cup) is None and last_seen(desk, mug) is None
