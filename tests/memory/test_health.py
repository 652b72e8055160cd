"""Memory's check of its lessons, and moving a lesson or a view to where it belongs."""

from types import SimpleNamespace

from showtell_common.checking import check, with_warnings
from showtell_proto.commands import MoveLesson, MoveView, UndoLast
from showtell_proto.sight import Footage
from tests.memory.made_up import detection_of, footage_of, sides


def findings(desk):
    return [(e.problem, e.name, e.other_name) for e in check(SimpleNamespace(ask=desk.do))]


def warnings(desk, *lessons):
    return [each.warning for each in with_warnings(lessons, SimpleNamespace(ask=desk.do))]


def test_one_misnamed_lesson_among_thirty_objects_comes_before_the_pairs(desk):
    for number in range(30):  # the last eight are twins of the first
        desk.teach(f"thing {number}", footage_of(str(number % 22), range(number, 150, 30)))
    pairs = findings(desk)
    assert [problem for problem, *_ in pairs] == ["twins"] * 8
    wrong = desk.teach("thing 12", footage_of("17", range(200, 205)))
    assert findings(desk) == [("misnamed", "thing 12", "thing 17"), *pairs]
    assert "taught as “thing 12”, looks like “thing 17”" in warnings(desk, wrong)[0]
    desk.do(MoveLesson(lesson=wrong.lesson, name="thing 17"))
    assert findings(desk) == pairs and desk.recognize("17").name == "thing 17"


def test_the_same_files_under_another_name_are_told(desk):
    assert warnings(desk, desk.teach("cup"), desk.teach("pen")) == [None, None]
    again = desk.teach("mug", footage_of("cup"))
    assert "were also taught as “cup”" in warnings(desk, again)[0]
    assert findings(desk) == [("duplicate", "mug", "cup")]


def test_a_view_of_another_object_is_found_and_moved_and_undone(desk):
    desk.teach("pen")
    views = [*footage_of("cup").detections, detection_of("pen", 9)]
    desk.teach("cup", Footage(frames=6, detections=views))
    before = desk.stored()
    (found,) = check(SimpleNamespace(ask=desk.do))
    assert (found.problem, found.other_name) == ("stray_view", "pen")
    desk.do(MoveView(view=found.view, name="pen"))
    assert desk.stored() == {"cup": sides("cup", range(5)), "pen": sides("pen", [*range(5), 9])}
    assert findings(desk) == []
    assert desk.do(UndoLast()).changes[0].undone == "move_view" and desk.stored() == before


def test_an_objects_only_lesson_takes_its_showings_along_and_back(desk):
    lesson = desk.teach("cpu", footage_of("cup")).lesson
    desk.pass_by("cup")
    before = desk.tables("objects", "lessons", "views")
    assert desk.do(MoveLesson(lesson=lesson, name="CPU")).reason == "conflict"
    assert desk.do(MoveLesson(lesson=99, name="cup")).reason == "missing"
    assert desk.do(MoveView(view=99, name="cup")).reason == "missing"
    desk.do(MoveLesson(lesson=lesson, name="cup"))
    assert list(desk.objects()) == ["cup"] and desk.history()[0].name == "cup"
    desk.do(UndoLast())
    assert desk.tables("objects", "lessons", "views") == before
    assert desk.recognize("cup").name == desk.history()[0].name == "cpu"
