"""Things that lie still, and where each object was last seen."""

import pytest
from showtell_memory.showings.lying import RELEASED_SECONDS

from showtell_common.config.settings import Settings
from showtell_memory.memory import MemoryCore
from showtell_memory.storage.sightings import STATIONS_PER_OBJECT
from showtell_proto.commands import (
    DescribeObject,
    Forget,
    Judge,
    ReadSighting,
    Rename,
    SetMinConfidence,
    Teach,
    UndoLast,
)
from showtell_proto.sight import Footage, FrameHeader, Lying, LyingThing
from tests.memory.made_up import SPACES, detection_of

ASIDE = (50, 50, 9, 9)


def thing(name, box=(1, 2, 3, 4), placed=True, disturbed=False):
    detection = detection_of(name, 50).model_copy(update={"box": box})
    return LyingThing(track=name, detection=detection, placed=placed, disturbed=disturbed)


def lay(desk, *things):
    header = FrameHeader(station="main", run=desk.run, seq=desk.seq, frame_size=(9, 9))
    desk.memory.see_lying(Lying(header=header, things=list(things)))
    return desk.lower()


def last_seen(desk, object_id):
    return desk.do(DescribeObject(object=object_id)).details.last_seen


def test_a_showing_lasts_while_its_object_lies_and_when_it_is_picked_up(desk):
    showing = desk.show("cup").showing
    desk.name("cup")
    assert lay(desk, thing("cup")).showing == showing
    lay(desk, thing("cup", disturbed=True))
    assert desk.show("cup", range(10, 30)).showing == showing
    assert ("cup", 20) in desk.stored()["cup"]
    assert lay(desk).state == "nothing"


@pytest.mark.parametrize("is_held", [True, False])
def test_what_takes_the_place_of_a_lying_thing_never_enters_its_lesson(desk, is_held):
    showing = desk.show("cup").showing
    desk.name("cup")
    if is_held:
        lay(desk, thing("cup"))
        lay(desk, thing("cup", disturbed=True))
    percept = desk.show("box", range(30)) if is_held else lay(desk, thing("box"))
    assert percept.state == "unknown" and percept.showing != showing
    assert {name for name, _ in desk.stored()["cup"]} == {"cup"}


def test_the_held_object_alone_is_this(desk):
    desk.lower()
    lying = lay(desk, thing("box", ASIDE)).showing
    assert desk.show("cup", range(1)).showing is None
    percept = desk.show("cup", range(1, 20))
    assert [each.track for each in percept.objects] == [percept.showing, lying]
    desk.name("cup")
    assert desk.lower().showing == lying
    assert {name for name, _ in desk.stored()["cup"]} == {"cup"}


def test_a_thing_that_was_put_down_is_this_for_some_seconds_only(desk):
    showing = desk.show("cup").showing
    desk.name("cup")
    assert lay(desk, thing("cup")).showing == showing
    percept = desk.lower(RELEASED_SECONDS)
    assert (percept.state, percept.showing) == ("nothing", None)
    assert [(each.track, each.name) for each in percept.objects] == [(showing, "cup")]
    assert desk.name("pen").reason == "conflict"
    assert set(desk.stored()) == {"cup"}

    lay(desk, thing("cup", disturbed=True))
    desk.show("cup", range(10, 30))
    assert lay(desk, thing("cup")).showing == showing


def test_a_thing_that_is_named_where_it_lies_can_then_be_turned(desk):
    desk.lower()
    track = lay(desk, thing("cup")).showing
    desk.lower(RELEASED_SECONDS)
    desk.name("cup", showing=track)
    assert lay(desk, thing("cup", disturbed=True)).showing == track
    desk.show("cup", range(20))
    assert ("cup", 10) in desk.stored()["cup"]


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
    room = thing("lamp", ASIDE, placed=False)
    assert lay(desk, room).objects == []
    assert desk.do(Judge(detection=room.detection, prior=1)).found.name is None
    glimpse = [detection_of("lamp", side) for side in range(5)]
    video = Footage(frames=500, detections=glimpse, times=[0, 0.1, 0.2, 0.3, 0.4], absences=[0] * 5)
    assert desk.verdict(video).state == "nothing"

    assert desk.show("box").name == "cup"  # among the names, it does choose for what is shown
    lay(desk, room, thing("box"))
    assert [each.name for each in desk.lower(RELEASED_SECONDS).objects] == [None]
    assert last_seen(desk, cup) is None
    percept = lay(desk, room, thing("cup", (20, 20, 5, 5), placed=False))
    assert [each.name for each in percept.objects] == ["cup"] and last_seen(desk, cup)


def test_a_thing_that_was_only_found_is_listed_once_it_is_known_and_is_never_this(desk):
    desk.lower()
    assert lay(desk, thing("box", placed=False)).objects == []
    desk.teach("box")
    percept = desk.percept()
    assert percept.state == "nothing" and [each.name for each in percept.objects] == ["box"]


def test_a_sighting_outlasts_a_restart_and_goes_with_a_forget(desk):
    cup = desk.teach("cup").object
    assert last_seen(desk, cup) is None
    desk.show("cup", range(100, 110))
    picture = detection_of("cup", 109).picture
    desk.restart()
    assert (last_seen(desk, cup).station, last_seen(desk, cup).time) == ("main", desk.now)
    assert desk.do(ReadSighting(object=cup)).picture == picture
    desk.show("cup", range(100, 110))
    desk.do(Forget(object=cup))
    desk.restart()
    assert picture[:30] not in desk.on_disk() and desk.memory.vocabulary().sightings == []


def test_sightings_are_bounded_and_can_be_turned_off(desk):
    desk.teach("cup")
    for number in range(STATIONS_PER_OBJECT + 3):
        desk.show("cup", station=f"s{number}")
    desk.memory.close()
    assert len(desk.tables("sightings")[0]) == STATIONS_PER_OBJECT
    desk.memory = MemoryCore.of(Settings(data=desk.data, sightings=False), SPACES)
    assert desk.show("cup").name == "cup"
    desk.restart()
    assert desk.tables("sightings") == [[]]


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
