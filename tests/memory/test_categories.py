"""Made-up things whose vector has their shape alone, and whose picture has their colour."""

import cv2
import numpy as np
import pytest

from showtell_common.config.perception import CategorySettings
from showtell_common.features.colour import colours
from showtell_common.imaging.codecs import decode_view
from showtell_memory.categories.facets import Facets
from showtell_memory.categories.learner import CategoryLearner
from showtell_proto.commands import AddCategory, Forget, Label, ListLessons, Rename, Undo, UndoLast
from showtell_proto.sight import Footage
from showtell_vision.features.deep import DEEP
from tests import scenes
from tests.memory.made_up import detection_of, direction

PAINT = {
    "red": (30, 30, 200),
    "green": (40, 170, 40),
    "blue": (200, 60, 30),
    "pink": (200, 90, 240),
}
APART = 0.8 * DEEP.unrelated
"""Between two things of one shape: not the same object, but of one kind."""
MASK = cv2.imencode(".png", np.pad(np.full((32, 32), 255, np.uint8), 16))[1].tobytes()


def picture(colour, side=0, light=(1, 1, 1)):
    image = np.full((64, 64, 3), 225.0)
    image[16:48, 16:48] = np.add(PAINT[colour], side % 10)
    return scenes.jpeg((image * light).astype(np.uint8))


def view(name, side):
    colour, shape, *_ = name.split()
    own = 0.9 * direction(name) + 0.19**0.5 * direction(f"{name} {side}")
    mixed = (1 - APART**2 / 2) ** 0.5 * direction(shape) + APART / 2**0.5 * own
    mixed[-DEEP.colours :] = 0.35 * colours(*decode_view(picture(colour, side), MASK))
    vector = (mixed / np.linalg.norm(mixed)).astype(np.float32)
    changed = {"vector": vector, "picture": picture(colour, side), "mask": MASK}
    return detection_of(name).model_copy(update=changed)


def footage(name, sides=range(6)):
    return Footage(frames=len(sides), detections=[view(name, side) for side in sides])


def show(desk, name, sides=range(6)):
    desk.lower()
    for side in sides:
        desk.send(view(name, side))
    return desk.percept()


def label(desk, *categories, also=False):
    showing = desk.percept().showing
    return desk.do(Label(station="main", showing=showing, categories=categories, also=also))


def told(desk, name):
    desk.memory.consolidate()
    return desk.verdict(footage(name, range(20, 26))).categories


def guessed(desk, name):
    """The categories of a thing that is not taken for its taught look-alike."""
    desk.memory.knowledge.min_confidence = 1
    return told(desk, name)


@pytest.fixture
def schooled(desk):
    for name in ("red car", "red cup", "green cup", "green box", "blue box", "blue car"):
        desk.teach(name, footage(name))
    return desk


def test_colour_and_shape_carry_over_to_new_objects(schooled):
    for name in ("green car", "blue cup", "red box"):
        assert told(schooled, name) == name.split()
    before = schooled.verdict(footage("green car"))
    schooled.restart()
    schooled.memory.consolidate()
    assert schooled.verdict(footage("green car")) == before


def test_a_facet_in_which_nothing_is_near_has_no_answer(schooled):
    assert told(schooled, "pink cup") == ["cup"]
    assert told(schooled, "green kettle") == ["green"]


def test_one_red_car_speaks_for_other_red_cars_alone(desk):
    desk.teach("red car", footage("red car"))
    assert guessed(desk, "red car of another make") == ["red", "car"]
    assert guessed(desk, "blue car") == guessed(desk, "red cup") == []


@pytest.mark.parametrize("name", ["orange juice", "apple juice", "backpack dog", "car key"])
def test_a_word_in_one_longer_name_does_not_spread(desk, name):
    desk.teach(name, footage("green carton"))
    assert guessed(desk, "green carton of milk") == guessed(desk, "blue dinosaur") == []


def test_brands_of_one_product_are_no_evidence_for_a_word_in_its_name(desk):
    for brand in "vwxyz":
        desk.teach(f"{brand} apple juice", footage(f"green carton {brand}"))
    assert guessed(desk, "green carton of milk") == []


def test_two_things_of_one_colour_do_not_make_a_shape_of_it(desk):
    desk.teach("backpack dog", footage("pink backpack"))
    desk.teach("hot dog", footage("pink sausage"))
    assert guessed(desk, "pink cup") == []


def test_a_word_in_longer_names_spreads_from_the_things_that_bear_it_out(desk):
    for name in ("red kettle", "red stapler", "green folder", "green lamp"):
        assert guessed(desk, "red vase") == []
        desk.teach(name, footage(name))
    desk.teach("red bull", footage("blue can"))
    assert (guessed(desk, "red vase"), guessed(desk, "blue vase")) == (["red"], [])


def test_a_label_makes_a_word_of_a_longer_name_count(desk):
    show(desk, "green carton")
    desk.name("green tea")
    assert guessed(desk, "green carton of milk") == []
    label(desk, "green")
    assert guessed(desk, "green carton of milk") == ["green"]


def test_two_categories_of_a_facet_are_told_only_if_an_example_had_both():
    """Each category rests on a part of its own, so a view can be near to both."""
    learner = CategoryLearner(witnesses=[2, 2])

    def parts(*texts):
        return [direction(text).astype(np.float32) for text in texts]

    for number in range(6):
        learner.add(f"a{number}", [parts("a", f"noise {number}")], {"kind": frozenset("a")})
        learner.add(f"b{number}", [parts(f"noise {number}", "b")], {"kind": frozenset("b")})
    learner.consolidate()
    assert len(learner.detect(parts("a", "b"))["kind"]) == 1


def test_which_features_matter_is_learned_from_the_labels():
    """Here the first part has what is called shape, and the second nothing of use."""
    learner = CategoryLearner(witnesses=[2, 2, 2])
    for number, (a, b) in enumerate((a, b) for a in "xyz" for b in "uvw"):
        parts = [direction(a), direction(f"noise {number}"), direction(b)]
        labels = {"shape": frozenset(a), "colour": frozenset(b)}
        learner.add(str(number), [[part.astype(np.float32) for part in parts]], labels)

    def detected(*parts):
        found = learner.detect([direction(part).astype(np.float32) for part in parts])
        return set().union(*found.values())

    assert detected("x", "new noise", "new colour") == set()
    learner.consolidate()
    for shape, colour in zip("xyz", "uvw", strict=True):
        assert detected(shape, "new noise", "new colour") == {shape}
        assert detected("new shape", "new noise", colour) == {colour}


def test_a_facet_that_was_not_mentioned_is_unknown_not_absent(schooled):
    schooled.teach("my box", footage("red box"))
    assert schooled.objects()["my box"].categories == ["box"]
    assert told(schooled, "red box") == ["red", "box"]


def test_a_category_alone_is_a_lesson_that_can_be_undone(desk):
    show(desk, "green car")
    (change,) = label(desk, "Green").changes
    assert (change.action, change.name, change.categories) == ("label", None, ["green"])
    percept = desk.percept()
    assert (percept.state, percept.categories, percept.lesson) == ("unknown", ["green"], None)
    assert desk.objects() == {}
    assert show(desk, "green car", range(10, 16)).categories == ["green"]
    desk.do(UndoLast(station="main"))
    assert desk.percept().categories == []
    assert picture("green") not in desk.on_disk()


def test_labels_replace_or_add_and_each_is_undone_alone(desk):
    show(desk, "red car")
    desk.name("red car")
    (green,) = label(desk, "green").changes
    assert (green.views, desk.percept().categories) == (0, ["green", "car"])
    label(desk, "blue", also=True)
    assert desk.objects()["red car"].categories == ["green", "blue", "car"]
    desk.do(Undo(lesson=green.lesson))
    assert desk.objects()["red car"].categories == ["red", "blue", "car"]


def test_a_name_after_a_label_has_the_last_word(desk):
    show(desk, "red car")
    label(desk, "green", "car")
    desk.name("red racer")
    assert desk.percept().categories == ["red", "car"]


def test_forgetting_erases_the_labels_of_an_object_with_their_views(desk):
    show(desk, "red car")
    label(desk, "red")
    (taught,) = desk.name("racer").changes
    assert show(desk, "red car", range(6, 12)).name == "racer"
    label(desk, "car")
    assert desk.objects()["racer"].categories == ["red", "car"]
    desk.do(Forget(object=taught.object))
    assert desk.do(ListLessons()).lessons == []
    assert told(desk, "red car") == []
    assert not any(picture("red", side) in desk.on_disk() for side in range(10))


def test_a_rename_or_a_new_category_relabels_what_was_taught(schooled):
    kettle = schooled.teach("red kettle", footage("red kettle"))
    assert kettle.categories == ["red"]
    schooled.do(AddCategory(facet="shape", category=" Kettle"))
    schooled.restart()
    assert "kettle" in schooled.memory.vocabulary().facets["shape"]
    assert told(schooled, "green kettle") == ["green", "kettle"]
    schooled.do(Rename(object=kettle.object, name="thing"))
    assert told(schooled, "green kettle") == ["green"]


def test_bad_categories_are_refused(desk):
    show(desk, "red car")
    assert label(desk, "red", "mauve").reason == "missing"
    assert desk.do(AddCategory(facet="shape", category="red")).reason == "conflict"
    assert desk.do(AddCategory(facet="", category="soft")).reason == "invalid"
    desk.lower()
    assert label(desk, "red").sentence == "I don't see anything."
    assert desk.do(ListLessons()).lessons == []


def test_the_vocabulary_is_a_setting(new_desk):
    desk = new_desk(categories=CategorySettings(facets={"Farbe": ["rot"], "Form": ["Auto"]}))
    assert desk.teach("Auto rot red").categories == ["rot", "auto"]


def test_the_longest_category_in_a_name_wins():
    facets = Facets({"colour": ["red", "dark red"], "shape": ["cup"]})
    assert facets.listed(facets.in_name("The Dark Red cup")) == ["dark red", "cup"]
    assert facets.in_name("cupboard") == {}


def test_another_light_changes_a_colour_little():
    def of(colour, **options):
        return colours(*decode_view(picture(colour, **options), MASK))

    dim = of("red", light=(0.55, 0.65, 0.75))
    assert max(PAINT, key=lambda colour: dim @ of(colour)) == "red"
    assert dim @ of("red") > 0.85
