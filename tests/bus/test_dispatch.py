from concurrent.futures import Future

import pytest

from showtell_common.bus.pending import Pending
from showtell_hub.dispatch import IN_HAND, MAX_WAITING, Dispatcher
from showtell_proto.codec import encode
from showtell_proto.work import LiveJob


def next_piece(dispatcher, now=0.0):
    dispatcher.add_worker(b"worker", now)
    return next((frames for _, frames in dispatcher.assignments(now)), None)


def test_a_worker_gets_one_copy_of_a_stations_job_and_only_when_it_asks():
    dispatcher = Dispatcher(admits=bool)
    for _ in range(3):
        dispatcher.add_job([b"live/1/"], 0, live=True)
    assert list(dispatcher.assignments(0)) == []
    assert next_piece(dispatcher) == [b"live/1/"]
    assert dispatcher.dropped == 2
    dispatcher.add_job([b"live/2/"], 0, live=True)
    assert list(dispatcher.assignments(0)) == []
    assert [next_piece(dispatcher), next_piece(dispatcher)] == [[b"live/2/"], None]


def test_stations_and_jobs_take_turns():
    dispatcher = Dispatcher(admits=bool)
    for number in range(20):
        dispatcher.add_job([b"job/%d/" % number], 0)
    for station in (b"a", b"b"):
        dispatcher.add_job([b"live/%s/" % station, station], 0, live=True)
    served = []
    for number in range(9):
        topic, *station = next_piece(dispatcher)
        served += station or [topic[:3]]
        if station:
            dispatcher.add_job([b"live/%d/" % number, *station], 0, live=True)
    assert served.count(b"job") == served.count(b"a") == served.count(b"b") == 3


def test_without_workers_nothing_piles_up_or_goes_stale():
    dispatcher = Dispatcher(admits=bool)
    for number in range(10 * MAX_WAITING):
        dispatcher.add_job([b"job/%d/" % number], 0)
    assert dispatcher.dropped == 9 * MAX_WAITING
    dispatcher.add_job([b"live/a/"], 0, live=True)
    assert next_piece(dispatcher, now=60) is None


def test_a_worker_that_went_silent_gets_nothing():
    dispatcher = Dispatcher(admits=bool)
    dispatcher.add_worker(b"silent", 0)
    dispatcher.add_worker(b"alive", 10)
    dispatcher.add_job([b"live/a/"], 10, live=True)
    assert [worker for worker, _ in dispatcher.assignments(10)] == [b"alive"]


@pytest.mark.parametrize("lost_at", [0.0, 0.3, 2.0])
def test_a_stations_job_goes_to_another_worker_within_a_second(lost_at):
    dispatcher, pending, given = Dispatcher(admits=bool), Pending(), {}
    pending.add(LiveJob(sender="station"), Future(), 0, patience=10)
    for now in (tick / 100 for tick in range(500)):
        for job in pending.due(now):
            dispatcher.add_job(encode(job), now, live=True)
        if now >= lost_at and len(given) < 2:
            dispatcher.add_worker(b"other" if given else b"lost", now)
        given |= {worker: now for worker, _ in dispatcher.assignments(now)}
    assert 0.5 < given[b"other"] - given[b"lost"] <= 1


def test_a_job_that_is_sent_again_is_not_done_twice_unless_its_worker_is_lost():
    dispatcher = Dispatcher(admits=bool)
    dispatcher.add_job([b"job/1/"], 0)
    assert next_piece(dispatcher) == [b"job/1/"]
    for now, given in ((1, []), (IN_HAND, [(b"other", [b"job/1/"])])):
        dispatcher.add_worker(b"other", now)
        dispatcher.add_job([b"job/1/"], now)
        assert list(dispatcher.assignments(now)) == given
