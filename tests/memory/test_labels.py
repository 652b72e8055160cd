"""Labels without a name: which of them counts, and what becomes of their pictures."""

import pytest

from showtell_memory.categories.cues import ViewCues
from showtell_memory.categories.memory import FIRST_EXAMPLES, LATEST_EXAMPLES
from showtell_proto.commands import DescribeObject, Forget, Label, ListLessons, RemoveView, Undo
from showtell_vision.features.deep import DEEP
from tests.memory.made_up import detection_of


def label(desk, thing, category, sides=range(20, 30)):
    """On a showing of its own."""
    desk.lower()
    desk.show(thing, sides)
    return add_label(desk, category)


def add_label(desk, category):
    order = Label(station="main", showing=desk.percept().showing, categories=[category])
    return desk.do(order).changes[0]


def lessons(desk):
    return [(each.name, each.categories, each.views) for each in desk.do(ListLessons()).lessons]


@pytest.mark.parametrize("removal", ["undo", "remove views"])
def test_an_object_takes_along_the_labels_given_while_it_was_recognised(desk, removal):
    mug = desk.teach("mug")
    label(desk, "mug", "green")
    if removal == "undo":
        desk.do(Undo(lesson=mug.lesson))
    else:
        for view in desk.do(DescribeObject(object=mug.object)).details.stored:
            desk.do(RemoveView(view=view.id))
    desk.show("mug", range(30, 40))
    assert lessons(desk) == []
    desk.wait_until_final()
    assert b"picture of mug" not in desk.on_disk()


def test_a_label_on_the_undone_lessons_own_showing_stays(desk):
    first = desk.teach("mug")
    label(desk, "mug", "green")
    (second,) = desk.name("mug").changes
    for each in (first, second):
        desk.do(Undo(lesson=each.lesson))
    assert lessons(desk) == [(None, ["green"], 10)]


def test_a_label_follows_an_object_whose_only_name_is_corrected(desk):
    showing = desk.show("mug").showing
    desk.name("jug")
    label(desk, "mug", "green")
    desk.name("mug", showing)
    assert desk.objects()["mug"].categories == ["green", "mug"]
    desk.do(Forget(object=desk.objects()["mug"].id))
    assert b"picture of mug" not in desk.on_disk()


def test_an_undone_label_hands_its_views_to_the_next(desk):
    green = label(desk, "racer", "green")
    car = add_label(desk, "car")
    desk.lower()
    assert desk.do(Undo(lesson=green.lesson)).changes[0].views == 0
    assert lessons(desk) == [(None, ["car"], 10)]
    assert desk.recognize("racer").categories == ["car"]
    desk.do(Undo(lesson=car.lesson))
    assert b"picture of racer" not in desk.on_disk()


def test_a_confirmation_brings_back_no_older_label(desk):
    desk.show("thing")
    desk.name("thing")
    add_label(desk, "green")
    label(desk, "thing", "blue")
    desk.name("thing")
    assert desk.objects()["thing"].categories == ["blue"]


def test_a_newly_named_object_teaches_its_category_after_many_labels(desk):
    for number in range(FIRST_EXAMPLES):
        desk.teach(f"red thing {number}")
    for number in range(LATEST_EXAMPLES):
        label(desk, f"nameless {number}", "red", range(4))
    desk.teach("red cup")
    categories, cup = desk.memory.knowledge.categories, detection_of("red cup")
    found = categories.detect(ViewCues(DEEP, cup.vector, cup.picture, cup.mask))
    assert found["colour"] == {"red"}


@pytest.mark.parametrize("category", ["blue", "box"])
def test_a_confirmation_does_not_bring_back_the_colour_in_the_name(desk, category):
    desk.show("thing")
    desk.name("red thing")
    add_label(desk, "blue")
    label(desk, "thing", category)
    desk.name("red thing")
    assert set(desk.objects()["red thing"].categories) == {"blue", category}
