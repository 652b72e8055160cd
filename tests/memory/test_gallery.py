from showtell_proto.commands import DescribeObject, Label, ReadView, RemoveView, Teach
from tests.memory.made_up import detection_of, footage_of, sides


def details(desk, name):
    return desk.do(DescribeObject(object=desk.objects()[name].id)).details


def test_an_object_has_its_stored_views_and_one_is_its_cover(desk):
    lesson = desk.teach("cup").lesson
    found = details(desk, "cup")
    assert [view.lesson for view in found.stored] == [lesson] * 5
    assert found.cover in [view.id for view in found.stored]
    first = desk.do(ReadView(view=found.stored[0].id))
    assert (first.picture, first.mask) == (detection_of("cup", 0).picture, b"mask")


def test_what_is_not_there_is_missing(desk):
    for order in (DescribeObject(object=7), ReadView(view=7), RemoveView(view=7)):
        assert desk.do(order).reason == "missing"


def test_the_reason_for_an_answer_is_the_nearest_view(desk):
    desk.teach("pen")
    desk.teach("cup")
    verdict = desk.verdict(footage_of("cup", [50, 3, 51]))
    assert desk.do(ReadView(view=verdict.nearest_view)).picture == detection_of("cup", 3).picture
    assert desk.recognize("key").nearest_view is None


def test_look_alikes_are_those_that_its_views_would_pass_for(desk):
    desk.teach("my mug", footage_of("mug", range(5)))
    desk.teach("your mug", footage_of("mug", range(5, 10)))
    desk.teach("pen")
    assert [(each.name, each.share) for each in details(desk, "my mug").look_alikes] == [
        ("your mug", 1.0)
    ]
    assert details(desk, "pen").look_alikes == []
    desk.memory.knowledge.min_confidence = 0
    assert details(desk, "pen").look_alikes == []


def test_a_removed_view_is_erased_after_an_hour_and_the_last_takes_its_object(desk):
    desk.teach("cup", footage_of("cup", range(2)))
    desk.memory.consolidate()
    first, second = details(desk, "cup").stored
    desk.do(RemoveView(view=first.id))
    desk.wait_until_final()
    assert b"picture of cup/0" not in desk.on_disk()
    assert detection_of("cup", 0).vector.tobytes()[:64] not in desk.on_disk()
    assert (desk.objects()["cup"].views, desk.objects()["cup"].cover) == (1, second.id)
    desk.do(RemoveView(view=second.id))
    assert desk.objects() == {}


def test_a_removed_view_does_not_come_back_with_its_showing(desk):
    showing = desk.show("cup", range(6)).showing
    desk.do(Label(station="main", showing=showing, categories=["red"]))
    desk.name("cap")
    desk.do(RemoveView(view=details(desk, "cap").stored[0].id))
    desk.show("cup", [0] * 10)
    desk.name("cup")
    assert desk.stored() == {"cup": sides("cup", range(1, 6))}
    desk.wait_until_final()
    assert b"picture of cup/0" not in desk.on_disk()


def test_a_known_name_for_something_quite_different_is_doubted(desk):
    def name(thing, called):
        desk.lower()
        showing = desk.show(thing, range(20, 30)).showing
        return desk.do(Teach(station="main", showing=showing, name=called, if_alike=True))

    desk.teach("cup")
    assert name("pen", "cup").reason == "doubt"
    assert desk.stored() == {"cup": sides("cup", range(5))}
    assert name("pen", "pen").changes
    assert name("cup", "cup").changes
