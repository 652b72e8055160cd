"""Tracks, and which of them is held, with a detector that knows the truth."""

import numpy as np
import pytest

from showtell_capture import hints
from showtell_capture.parameters import WINDOWS
from showtell_common.imaging.coverage import share_of_people
from showtell_common.imaging.regions import Region
from showtell_proto.sight import MAX_TRACKS
from tests.attention.scenes import Station, area, centre, holds, room_with, texture

THING = (130, 90, 60, 50)
ASIDE = (10, 10, 60, 60)


def ids(steps):
    return {step.held.id for step in steps if step.held}


def put_down(station, box):
    station.watch(1, room_with())
    station.hold(1, box)
    return station.watch(2, room_with(box), loose=[box])[-1]


def test_the_first_frame_is_scanned_and_the_held_thing_then_gets_a_close_look():
    first, _, second = Station().hold(0.3, THING)
    assert first.asked[0].box == (0, 0, 320, 240) and first.is_viewed and second.is_viewed
    (close,) = second.asked
    assert close.box[2] == close.box[3] < 120 and holds(close.box, THING)
    assert [first.view.header.seq, second.view.header.seq] == [0, 2]


@pytest.mark.parametrize("stride", [1, 3])
def test_a_moving_thing_keeps_its_track_also_when_frames_are_few(stride):
    station, steps = Station(), []
    for frame in range(0, 60, stride):
        box = (round(130 + 110 * np.sin(frame / 6)), round(90 + 50 * np.cos(frame / 5)), 50, 50)
        station.frames = frame
        steps.append(station.see(room_with(box), box))
        assert steps[-1].is_on(box)
    assert len(ids(steps)) == 1


def test_things_that_pass_side_by_side_keep_their_tracks():
    station, rows = Station(), {}
    station.watch(1, room_with())
    for frame in range(25):
        boxes = [(10 + 10 * frame, top, 40, 40) for top in (60, 120)]
        for track in station.see(room_with(*boxes), loose=boxes).view.tracks:
            rows.setdefault(track.id, set()).add(round(centre(track.box)[1] / 10))
    assert sorted(map(sorted, rows.values())) == [[8], [14]]


def test_a_lost_thing_is_searched_for_at_once_and_its_track_ends():
    station = Station()
    before = station.hold(1, THING)
    assert max(roi.box[2] for roi in station.see(room_with()).asked) > 2 * THING[2]
    assert not station.watch(1, room_with())[0].view.tracks
    assert ids(station.hold(0.5, THING)).isdisjoint(ids(before))


def test_what_is_put_down_is_placed_and_keeps_its_track_when_it_is_picked_up():
    station = Station()
    (track,) = put_down(station, THING).view.tracks
    assert track.state == "placed"
    assert ids(station.hold(1, (140, 80, 60, 50))) == {track.id}


def test_a_lying_thing_is_described_once_and_again_if_memory_lacks_it():
    station = Station()
    (track,) = put_down(station, THING).view.tracks
    assert not any(step.described for step in station.watch(5, room_with(THING), loose=[THING]))
    station.lacking = [track.id]
    assert list(station.see(room_with(THING), loose=[THING]).described) == [track.id]


def test_a_lying_thing_outlasts_an_arm_in_front_of_it_and_ends_once_it_is_taken():
    station, arm = Station(), (110, 70, 100, 170)
    (track,) = put_down(station, THING).view.tracks
    covered = room_with(THING)
    covered[area(arm)] = (120, 150, 200)
    steps = station.watch(2, covered, hand=arm) + station.watch(2, room_with(THING), loose=[THING])
    assert all([each.id for each in step.view.tracks] == [track.id] for step in steps)
    assert not ids(steps)
    assert not station.watch(1.2, room_with())[-1].view.tracks


@pytest.mark.parametrize("cover", ["person", "unseen sleeve", "darkness"])
def test_a_drawn_box_comes_back_after_it_was_covered_and_is_then_not_attended(cover):
    station, arm = Station(), (110, 70, 100, 170)
    station.watch(1, room_with(THING))
    station.see(room_with(THING), drawn=THING)
    covered = room_with(THING)
    covered[area(arm) if cover != "darkness" else ...] = 0
    seconds, hand = (5, None) if cover == "unseen sleeve" else (20, arm)
    last = station.watch(seconds, covered, hand=hand)[-1].view
    assert not last.tracks and (last.coverage.state == "blind") == (cover == "darkness")
    assert (share_of_people(last, Region.of(THING)) == 1) == (cover == "person")
    steps = station.watch(1, room_with(THING))
    (track,) = steps[-1].view.tracks
    assert track.state == "found" and track.box == pytest.approx(THING, abs=2)
    assert any(track.id in step.described for step in steps)


@pytest.mark.parametrize("is_counting", [True, False])
def test_only_a_station_that_keeps_count_searches_while_something_moves(is_counting):
    station, steps = Station(), []
    station.counting = is_counting
    for frame in range(180):
        steps.append(station.see(room_with(THING, (10 + 20 * (frame % 2), 10, 40, 40))))
    searches = [e for e in steps if any(roi.patches == WINDOWS.photo_patches for roi in e.asked)]
    assert len(searches) == 2 * is_counting
    assert steps[0].view.coverage.state == "searching"
    assert steps[-1].view.coverage.state == ("ready" if is_counting else "searching")
    assert (0 < steps[-1].view.coverage.lag < 3) == is_counting


def test_the_track_of_a_taken_thing_does_not_stay_on_its_twin():
    station, left, right = Station(), (100, 90, 30, 30), (140, 90, 30, 30)
    one = np.full_like(room_with(), 150)
    one[area(left)] = texture(7, 30, 30, grain=5)
    both = one.copy()
    both[area(right)] = one[area(left)]
    station.watch(1, both, loose=[left, right])
    for box in (left, right):
        tracks = station.see(both, loose=[left, right], drawn=box).view.tracks
    assert len(station.watch(2, both, loose=[left, right])[-1].view.tracks) == 2
    assert [e.id for e in station.watch(2, one, loose=[left])[-1].view.tracks] == [tracks[0].id]


def test_a_thing_that_moves_in_a_hand_is_held_and_one_under_a_hand_is_not():
    station, hand = Station(), (130, 140, 60, 100)
    assert not ids(station.watch(2, room_with(THING), loose=[THING], hand=hand))
    for shift in range(0, 30, 3):
        box, hand = (130 + shift, *THING[1:]), (130 + shift, *hand[1:])
        step = station.see(room_with(box), loose=[box], hand=hand)
    assert step.is_on(box)


@pytest.mark.parametrize("tremor", [0, 2])
def test_a_lamp_becomes_furniture_while_others_move_but_a_trembling_thing_does_not(tremor):
    station = Station()
    for frame in range(40):
        box = (10 + tremor * (frame % 2), 10, 60, 60)
        step = station.see(room_with(box, (100 + 4 * frame, 150, 40, 40)), box)
    assert step.states() == ["held" if tremor else "found"]


def test_a_thing_that_was_put_down_is_no_lamp():
    station = Station()
    put_down(station, ASIDE)
    for frame in range(35):
        step = station.see(room_with(ASIDE, (100 + 4 * frame, 150, 40, 40)), loose=[ASIDE])
    assert step.states() == ["placed"]


def test_what_lay_alone_from_the_start_gives_way_to_what_is_held_up():
    station = Station()
    assert station.watch(0.3, room_with(None, ASIDE), ASIDE)[-1].is_on(ASIDE)
    step = station.hold(1.5, THING, ASIDE, loose=[ASIDE])[-1]
    assert step.is_on(THING) and step.states() == ["found", "held"]


def test_a_thing_held_quite_still_stays_held():
    station, hand = Station(), (130, 140, 60, 100)
    station.watch(1, room_with())
    station.hold(0.5, THING)
    for frame in range(200):
        waving = (10 + 20 * (frame % 2), 10, 40, 40)
        assert station.see(room_with(THING, waving), THING, hand=hand).is_on(THING)


def test_a_second_thing_in_a_hand_gives_a_hint_and_does_not_take_over():
    station, steps = Station(), []
    station.watch(1, room_with())
    for frame in range(30):
        left, right = (85 + 2 * (frame % 2), 90, 60, 50), (205 - frame, 90, 60, 50)
        others = [right] * (frame > 5)
        hand = (85, 140, 180, 100)
        steps.append(station.see(room_with(left, *others), left, loose=others, hand=hand))
    assert len(ids(steps)) == 1 and steps[-1].view.hint == hints.TWO_OBJECTS


def test_a_drawn_box_is_placed_though_the_detector_finds_nothing():
    station = Station()
    station.watch(1, room_with(THING))
    step = station.see(room_with(THING), drawn=THING)
    assert list(step.described) == [step.view.tracks[0].id]
    (track,) = station.watch(6, room_with(THING))[-1].view.tracks
    assert track.state == "placed" and track.box == pytest.approx(THING, abs=2)


def test_a_nudge_to_the_camera_keeps_what_lies_and_makes_nothing_held():
    station = Station()
    put_down(station, THING)
    station.watch(2, room_with(THING, ASIDE), loose=[THING])
    before = station.see(room_with(THING, ASIDE), loose=[THING], drawn=ASIDE).view.tracks
    nudged = np.roll(room_with(THING, ASIDE), 2, axis=1)
    for step in station.watch(2, nudged, loose=[(132, *THING[1:])]):
        assert [(e.id, e.state) for e in step.view.tracks] == [(e.id, "placed") for e in before]


def test_a_box_outside_the_zone_is_ignored_and_a_lacking_one_is_described_again():
    station = Station(zone=(0.25, 0.25, 0.5, 0.5))
    station.watch(1, room_with(THING))
    assert not station.see(room_with(THING), drawn=(5, 5, 40, 40)).view.tracks
    station.lacking = list(station.see(room_with(THING), drawn=THING).described)
    assert any(step.described for step in station.watch(1, room_with(THING)))


def test_the_tracks_are_bounded_and_a_crowd_does_not_keep_a_thing_from_being_held():
    boxes = [(x, y, 24, 24) for x in range(4, 296, 32) for y in range(4, 216, 30)]
    station, picture = Station(), room_with()
    for box in boxes:
        picture[area(box)] = texture(sum(box), 24, 24, grain=4)
    view = station.watch(10, picture, loose=boxes)[-1].view
    assert len(view.tracks) == MAX_TRACKS < len(boxes) and view.coverage.state == "crowded"
    picture[area(THING)] = texture(100, *THING[2:], grain=8)
    assert station.see(picture, THING, loose=boxes[:27] + boxes[49:]).is_on(THING)


def test_the_same_frames_give_the_same_steps():
    def run():
        station = Station()
        boxes = [None] * 5 + [(20 + 9 * frame, 90, 60, 50) for frame in range(20)]
        steps = [station.see(room_with(box), box) for box in boxes]
        return [(step.view, [roi.picture for roi in step.asked]) for step in steps]

    assert run() == run()
