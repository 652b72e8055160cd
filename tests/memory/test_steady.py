"""When memory lets capture spare views, and what it makes of the frames between them."""

import pytest

from showtell_common.footage.gathering import HINT_SECONDS, footage_of
from showtell_vision.features.deep import DEEP
from tests.memory.made_up import detection_of, sides, track_of, views_of

HINT = "Show one object."


def carry(desk, frames=4, box=(1, 2, 3, 4)):
    for _ in range(frames):
        desk.see(track_of(1, "held", box=box).model_copy(update={"position": (0, 0, 1)}))
    return desk.percept()


def test_a_showing_is_steady_only_after_its_answer_and_never_in_a_lesson_or_in_doubt(desk):
    desk.teach("cup")
    assert not desk.show("cup", range(3)).steady
    assert desk.show("cup", range(3, 5)).steady
    assert not desk.show("pen", range(1)).steady
    assert not desk.show("pen", range(1, 30)).steady  # unknown, and soon to be named
    assert desk.show("pen", range(30, 50)).steady
    desk.name("pen")
    assert not desk.show("pen", range(50, 100)).steady
    assert desk.memory.stations["main"].feedback().learning


def test_a_carried_frame_moves_the_outline_and_keeps_the_answer(desk):
    desk.teach("cup")
    before = desk.show("cup")
    desk.send(detection_of("cup", 3).model_copy(update={"outline": [(1, 2), (4, 6)]}))
    after = carry(desk, box=(4, 3, 3, 4))
    assert (after.box, after.outline, after.position) == ((4, 3, 3, 4), [(4, 3), (7, 7)], (0, 0, 1))
    assert (after.name, after.showing, after.seq) == ("cup", before.showing, desk.seq)
    wider = carry(desk, box=(4, 3, 6, 4))
    assert (wider.box, wider.outline) == ((4, 3, 6, 4), [(4, 3), (10, 7)])


def test_a_hint_lasts_from_one_scan_to_the_next_and_ends_with_its_cause(desk):
    desk.show("cup")
    for at in range(30):
        desk.see(track_of(1, "held", "cup" if at % 3 else None), hint=None if at % 10 else HINT)
        assert desk.percept().hint == HINT
    assert carry(desk, round(10 * HINT_SECONDS)).hint is None
    desk.see(hint="It is too dark.")
    assert desk.show("cup", [1]).hint is None


def test_a_hint_that_comes_with_each_scan_of_a_video_is_the_videos():
    def hint_with(every):
        views = enumerate(views_of((10, (1, "held", "cup"))))
        hinted = (e if at % every else e.model_copy(update={"hint": HINT}) for at, e in views)
        return footage_of(hinted, is_video=True).hint

    assert (hint_with(10), hint_with(100)) == (HINT, None)


def test_a_few_misses_after_carried_frames_do_not_end_the_showing(desk):
    showing = desk.show("cup").showing
    carry(desk)
    assert desk.lower(0.4).showing == showing
    assert desk.lower(0.3).showing is None
    assert carry(desk).state == "nothing"


def test_spared_views_do_not_make_the_test_for_a_swap_more_lenient(desk):
    for _ in range(10):
        desk.send(detection_of("cup"))
    continuity, pen = desk.memory.stations["main"].showing.continuity, detection_of("pen")
    before = continuity.cues(pen, desk.now)["usual_jump"]
    for side in range(1, 4):
        carry(desk, 8)
        desk.show("cup", [side])
    assert len(continuity.sensory.detections) == 3
    assert continuity.cues(pen, desk.now)["usual_jump"] <= before


def test_a_swap_that_capture_has_missed_is_still_caught(desk):
    desk.teach("cup")
    for side in range(10, 20):
        desk.show("cup", range(10) if side == 10 else [side])
        carry(desk)
    assert desk.show("pen").state == "unknown"
    desk.name("pen")
    assert {thing for thing, _ in desk.stored()["pen"]} == {"pen"}


@pytest.mark.parametrize(("before", "spread"), [([0] * 4, 2), (range(10, 14), 2.5)])
def test_a_slow_station_learns_a_turn_and_stops_at_a_swap(desk, monkeypatch, before, spread):
    monkeypatch.setattr("tests.memory.made_up.SPREAD", spread * DEEP.object)
    desk.period = 1.2
    showing = desk.show("cup", before).showing
    desk.name("cup")
    assert desk.show("cup", range(1, 8)).showing == showing
    assert desk.show("pen").showing != showing
    assert desk.stored() == {"cup": sides("cup", [*before, *range(1, 7)])}
