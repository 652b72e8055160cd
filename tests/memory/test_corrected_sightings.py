"""Naming a showing moves the sighting that it left under another name."""

import pytest

from showtell_proto.commands import Forget, ReadSighting
from tests.memory.made_up import is_picture_of, pictured


def seen(desk):
    return {each.object for each in desk.memory.vocabulary().sightings}


@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize("is_over", [False, True])
def test_a_thing_that_was_taken_for_another_takes_its_sighting_along(desk, is_saved, is_over):
    orange = desk.teach("orange").object
    for side in range(100, 110):
        desk.send(pictured("orange", side))
    showing = desk.percept().showing
    if is_saved:
        desk.history()
    if is_over:
        desk.lower()
    mandarin = desk.name("mandarin", showing).changes[-1].object
    desk.restart()
    assert seen(desk) == {mandarin}
    picture = desk.do(ReadSighting(object=mandarin)).picture
    assert is_picture_of("orange", picture) and orange not in seen(desk)
    desk.do(Forget(object=mandarin))
    assert picture[-300:] not in desk.on_disk()


def test_a_saved_sighting_from_another_showing_stays(desk):
    orange = desk.teach("orange").object
    desk.pass_by("orange")
    desk.restart()
    desk.show("orange", range(200, 210))
    mandarin = desk.name("mandarin").changes[-1].object
    desk.restart()
    assert seen(desk) == {orange, mandarin}
    assert is_picture_of("orange", desk.do(ReadSighting(object=orange)).picture)
