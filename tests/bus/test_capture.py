"""Capture's and the files service's side of the bus, with a worker that finds nothing."""

from concurrent.futures import Future

import pytest

from showtell_capture.files import FilesService
from showtell_capture.live import LiveLoop
from showtell_capture.service import CaptureService
from showtell_common.bus.remote import Remote
from showtell_common.config.stations import StationSettings
from showtell_common.errors import ShowtellError
from showtell_common.imaging.codecs import encode_jpeg
from showtell_common.media.frame import Frame
from showtell_hub.service import HubService
from showtell_proto.media import BrowserFrame, Tap, Tapped
from showtell_proto.sight import Feedback, View
from showtell_proto.work import JobDone
from showtell_status.service import StatusService
from showtell_status.watching import UploadWatcher
from tests import scenes
from tests.bus.peers import Listener, Worker, answer_to
from tests.waiting import wait_for

IMAGE = scenes.images(scenes.NAMES[0], count=1)[0]


class Wire:
    """Stands in for the node, so that a test says when and how each job is answered."""

    instance = "capture"

    def __init__(self):
        self.sent, self.jobs = [], []

    def send(self, message):
        self.sent.append(message)

    def request(self, job, reply, patience):
        self.jobs.append((job, Future()))
        return self.jobs[-1][1]

    def note_work(self, seconds):
        pass

    def finish(self, live):
        while live.is_busy:
            job, future = self.jobs.pop()
            future.set_result(answer_to(job))
            live.advance()


@pytest.fixture
def wire():
    return Wire()


@pytest.fixture
def live(wire):
    return LiveLoop(wire, StationSettings(), None, None)


def test_feedback_counts_only_in_the_run_that_it_answers(wire, live):
    def given_after(run, seq):
        live.note(Feedback(station="main", run=run, lacking=[1]))
        live.look(Frame(IMAGE, seq), seq, is_tapped=True)
        wire.finish(live)
        return [each for each in wire.sent if isinstance(each, Tapped)][-1]

    first = given_after("earlier", 1)
    assert first.feedback.lacking == []
    assert given_after(first.run, 2).feedback.lacking == [1]


@pytest.mark.parametrize("fault", ["frame", "silence", "answer"])
def test_the_next_frame_is_seen_after_a_fault(wire, live, fault):
    if fault == "frame":
        with pytest.raises(ShowtellError):
            live.look(Frame(IMAGE[:20], 0), 1)
    elif fault == "silence":
        live.look(Frame(IMAGE, 0), 1)
        wire.jobs.pop()[1].set_exception(ShowtellError("No worker answered."))
        live.advance()
    else:
        live.look(Frame(IMAGE, 0), 1)
        wire.jobs.pop()[1].set_result(JobDone(id="a", to="capture"))
        with pytest.raises(ValueError):
            live.advance()
    live.look(Frame(IMAGE, 1), 2)
    wire.finish(live)
    assert [view.header.seq for view in wire.sent] == [2]


def test_a_new_tap_or_another_size_of_frame_begins_a_new_run(settings, start):
    start(HubService(settings))
    start(Worker(settings))
    start(CaptureService(settings, StationSettings()))
    browser = start(Listener(settings, View))
    runs = []

    def is_in_new_run(image, *more):
        for each in (*more, BrowserFrame(station="main", sender="a", jpeg=encode_jpeg(image))):
            browser.send(each)
        views = (each for each in list(browser.heard) if isinstance(each, View))
        return next((view.header.run for view in views if view.header.run not in runs), None)

    runs.append(wait_for(lambda: is_in_new_run(IMAGE)))
    runs.append(wait_for(lambda: is_in_new_run(IMAGE[::2, ::2])))
    for tap in (Tap(station="main", id="first"), Tap(station="main", id="second")):
        runs.append(wait_for(lambda tap=tap: is_in_new_run(IMAGE[::2, ::2], tap)))
    assert len(set(runs)) == 4


@pytest.mark.parametrize("frames", [1, 3])
def test_the_files_service_forgets_an_upload_that_is_over(settings, start, frames):
    start(HubService(settings))
    start(Worker(settings))
    files, status = start(FilesService(settings)), start(StatusService(settings))
    watcher = UploadWatcher(status, StationSettings(), None, Remote(status, "test"))
    seen = list(watcher.seen([Frame(IMAGE, time) for time in range(frames)], "upload"))
    assert len(seen) == frames and files.counts["done"]
    wait_for(lambda: not files._runs, "the run to be forgotten", timeout=30)
