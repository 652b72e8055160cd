"""What memory tells the teacher about twins: in a lesson's answer, in percepts and in a search."""

from types import SimpleNamespace

from showtell_common.language.twins import with_final_twins
from showtell_proto.commands import Forget, Judge, ListTwins, ReadLog, Recognize, Rename
from tests.memory.made_up import detection_of, footage_of, track_of
from tests.memory.test_size import photos, teach
from tests.memory.test_twins import TWINS, teach_twins


def names(twins):
    return [each.name for each in twins]


def test_a_lesson_names_its_twins_but_the_log_does_not(desk):
    first = desk.teach("left", footage_of("glove", range(9)))
    assert (first.confused_with, first.warning) == ([], None)
    second = desk.teach("right", footage_of("glove", range(10, 19)))
    assert names(second.confused_with) == ["left"]
    assert second.warning.startswith("I can't tell “right” from “left”")
    desk.do(Forget(object=first.object))
    assert "left" not in desk.do(ReadLog()).model_dump_json().replace("left_out", "")
    assert [desk.do(ListTwins(object=each.object)).twins for each in (first, second)] == [[], []]


def test_twins_of_two_sizes_are_said_to_differ_in_size_alone(desk):
    teach(desk, "M4", photos(0.1))
    assert "from “M4” by size alone" in teach(desk, "M6", photos(0.14)).warning


def test_lessons_taught_together_get_one_warning_for_each_group(desk):
    things = {"left": "glove", "salt": "jar", "right": "glove", "spare": "glove", "sugar": "jar"}
    lessons = [
        desk.teach(name, footage_of(thing, range(10 * at, 10 * at + 9)))
        for at, (name, thing) in enumerate((things | {"mug": "mug"}).items())
    ]
    final = with_final_twins(lessons, SimpleNamespace(ask=desk.do))
    assert names(final[0].confused_with) == ["right", "spare"]
    assert [each.name for each in final if each.warning] == ["spare", "sugar"]


def test_the_percept_follows_a_live_lesson_until_a_merge(desk):
    left = desk.teach("left", footage_of("glove", range(100, 109)))
    assert desk.show("glove").confused_with == []
    right = desk.name("right").changes[-1]
    assert names(desk.show("glove", range(10, 20)).confused_with) == ["left"]
    desk.do(Rename(object=right.object, name=left.name))
    assert desk.percept().confused_with == []


def test_a_search_a_video_and_a_table_give_all_candidates(desk):
    teach_twins(desk, TWINS)
    found = desk.do(Judge(detection=detection_of("glove", 50), prior=1)).found
    timed = {"times": [0, 1, 2], "ends": [1, 2, 3], "tracks": [1] * 3}
    video = footage_of("glove", range(50, 53)).model_copy(update=timed)
    (span,) = desk.do(Recognize(footage=video)).verdict.showings
    desk.lower()
    (lying,) = desk.lay(track_of(2, "placed", "glove")).objects
    for each in (found, span, lying):
        assert (each.name, sorted(each.candidates)) == (None, TWINS)
