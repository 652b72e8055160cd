"""Long videos and large folders, through real memory. A frame's one pixel says what it shows."""

import threading
from dataclasses import dataclass, replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from showtell_capture.parameters import FILE_PACE
from showtell_common.config.stations import StationSettings
from showtell_common.footage.timeline import recognize_views
from showtell_common.footage.watcher import FileWatcher
from showtell_common.media.frame import Frame
from showtell_proto.media import Tracked
from showtell_proto.sight import MAX_DETECTIONS, FrameHeader, Roi, View
from tests.memory.made_up import detection_of, track_of

THINGS = [None, "cup", "pen", "stranger"]


class MadeUpLoop:
    """It spares views as capture does, and keeps one track for as long as anything is held."""

    def __init__(self, mode):
        self.is_photo, self.thing, self.track = "photo" in mode, 0, 0

    def look(self, frame, feedback=None):
        self.picture, time = frame.image, frame.time
        about = {"station": "main", "run": "file", "seq": 0, "frame_size": (1, 1)}
        header = FrameHeader(**about, time=time, photo=self.is_photo)
        if (thing := int(frame.image[0, 0, 0])) != self.thing:
            self.track += not self.thing
            self.thing, self.changed_at, self.viewed_at = thing, time, -1
        if not thing:
            return Tracked(view=View(header=header))
        view = View(header=header, tracks=[track_of(self.track, "held")])
        pause = FILE_PACE.pause(self.viewed_at - self.changed_at)
        if feedback and feedback.steady and time - self.viewed_at < pause:
            return Tracked(view=view)
        self.viewed_at = time
        roi = Roi(box=(thing, round(10 * time), 1, 1), size=(1, 1), picture=b"made up")
        return Tracked(view=view, rois=[roi], tracks=[self.track])


@dataclass
class MadeUpWatcher(FileWatcher):
    at_once: int = 1
    views: int = 0
    station, loop = StationSettings(), MadeUpLoop

    @property
    def workers(self):
        return self

    def describe(self, rois):
        self.views += len(rois)
        return [detection_of(THINGS[roi.box[0]], roi.box[1]) for roi in rois]


def video(*parts):
    shown = [THINGS.index(thing) for thing, seconds in parts for _ in range(round(10 * seconds))]
    return (Frame(np.full((1, 1, 3), each, np.uint8), at / 10) for at, each in enumerate(shown))


def photos(count):
    for at in range(count):  # Their sizes differ, so that none follows another.
        yield Frame(np.ones((1, 1 + at % 2, 3), np.uint8), at / 10, source=f"{at}.jpg")


@pytest.fixture
def memory(desk):
    desk.teach("cup")
    desk.teach("pen")
    return SimpleNamespace(ask=desk.do)


def timeline(verdict):
    return [(each.name, each.start, each.end) for each in verdict.showings]


@pytest.mark.slow
def test_a_long_video_has_the_times_of_a_short_one(memory):
    frames = video(("cup", 100), ("pen", 1), (None, 60), ("stranger", 45), (None, 60))
    verdict = MadeUpWatcher().recognize(frames, "long", memory)
    assert timeline(verdict) == [("cup", 0, 99.9), ("pen", 100, 100.9), (None, 161, 205.9)]
    assert (verdict.name, verdict.candidates) == (None, ["cup", "pen"])


@pytest.mark.parametrize("seconds", [5.0, 5.1, 5.2, 5.3])
def test_a_steady_showing_needs_fewer_views_and_gives_the_same_times(memory, seconds):
    parts = ("cup", seconds), ("pen", 5), (None, 1), ("pen", 2)
    sparing, thorough = MadeUpWatcher(), MadeUpWatcher()
    spared = timeline(sparing.recognize(video(*parts), "swap", memory))
    views = (each.view for each in thorough.seen(video(*parts), "swap", thorough=True))
    assert spared == timeline(recognize_views(views, True, memory))
    assert [name for name, _, _ in spared] == ["cup", "pen", "pen"]
    assert sparing.views < 0.6 * thorough.views


def test_a_late_showing_has_its_times_and_the_frames_before_it_need_no_view(memory):
    watcher = MadeUpWatcher()
    verdict = watcher.recognize(video((None, 20.1), ("cup", 1)), "late", memory)
    assert timeline(verdict) == [("cup", 20.1, 21.0)]
    assert watcher.views <= 10


def test_a_taught_object_counts_however_briefly_it_is_shown(memory):
    for thing, state in [("cup", "known"), ("stranger", "nothing")]:
        frames = video((None, 20), (thing, 1), (None, 20))
        assert MadeUpWatcher().recognize(frames, "brief", memory).state == state


def test_a_lesson_says_so_when_it_cannot_take_all_pictures():
    notes = []
    footage = MadeUpWatcher().lesson(photos(700), "shelf", notes.append)
    assert len(footage.detections) == MAX_DETECTIONS
    assert [note.partition(":")[0] for note in notes] == ["400 of the 700 pictures of shelf"]


def test_a_long_video_is_taught_from_fewer_views_and_without_another_object(desk):
    watcher = MadeUpWatcher()
    frames = (replace(each, length=150) for each in video(("cup", 140), ("pen", 10)))
    desk.teach("cup", watcher.lesson(frames, "long", print))
    assert watcher.views < 200
    assert {thing for thing, _ in desk.stored()["cup"]} == {"cup"}
    assert len(desk.stored()["cup"]) > 150


@pytest.mark.parametrize("frames", [partial(photos, 6), partial(video, ("cup", 0.6))])
def test_photos_and_a_films_frames_are_described_side_by_side_and_kept_in_order(frames):
    together = threading.Barrier(3, timeout=30)

    class Waiting(MadeUpWatcher):
        def describe(self, rois):
            together.wait()
            return super().describe(rois)

    footage = Waiting(at_once=3).lesson(frames(), "shelf", pytest.fail)
    expected = [detection_of("cup", side).picture for side in range(6)]
    assert [each.picture for each in footage.detections] == expected


def test_a_photo_that_vision_fails_on_is_told_and_does_not_count():
    class Failing(MadeUpWatcher):
        def describe(self, rois):
            return [None] if rois[0].box[1] == 1 else super().describe(rois)

    notes = []
    footage = Failing().lesson(photos(3), "shelf", notes.append)
    assert (len(footage.detections), footage.passed_over) == (2, 0)
    assert [note.partition(":")[0] for note in notes] == ["1.jpg"]
