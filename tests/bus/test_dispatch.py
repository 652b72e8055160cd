from showtell_hub.dispatch import IN_HAND, MAX_WAITING, Dispatcher


def next_piece(dispatcher, now=0.0):
    dispatcher.add_worker(b"worker", now)
    return next((frames for _, frames in dispatcher.assignments(now)), None)


def test_a_worker_gets_the_newest_roi_and_only_when_it_asks():
    dispatcher = Dispatcher(admits=bool)
    for number in (b"1", b"2", b"3"):
        dispatcher.add_roi([b"roi/a/", number], 0)
    assert list(dispatcher.assignments(0)) == []
    assert next_piece(dispatcher) == [b"roi/a/", b"3"]
    assert dispatcher.dropped == 2
    dispatcher.add_roi([b"roi/a/", b"4"], 0)
    assert list(dispatcher.assignments(0)) == []


def test_stations_and_jobs_take_turns():
    dispatcher = Dispatcher(admits=bool)
    for number in range(20):
        dispatcher.add_job([b"job/%d/" % number], 0)
    served = []
    for _ in range(9):
        for station in (b"roi/a/", b"roi/a/", b"roi/b/"):
            dispatcher.add_roi([station], 0)
        served.append(next_piece(dispatcher)[0])
    assert [topic[:3] for topic in served].count(b"job") == 3
    assert served.count(b"roi/a/") == served.count(b"roi/b/") == 3


def test_without_workers_nothing_piles_up_or_goes_stale():
    dispatcher = Dispatcher(admits=bool)
    for number in range(10 * MAX_WAITING):
        dispatcher.add_job([b"job/%d/" % number], 0)
    assert dispatcher.dropped == 9 * MAX_WAITING
    dispatcher.add_roi([b"roi/a/"], 0)
    assert next_piece(dispatcher, now=60) is None


def test_a_worker_that_went_silent_gets_nothing():
    dispatcher = Dispatcher(admits=bool)
    dispatcher.add_worker(b"silent", 0)
    dispatcher.add_worker(b"alive", 10)
    dispatcher.add_roi([b"roi/a/"], 10)
    assert [worker for worker, _ in dispatcher.assignments(10)] == [b"alive"]


def test_a_job_that_is_sent_again_is_not_done_twice_unless_its_worker_is_lost():
    dispatcher = Dispatcher(admits=bool)
    dispatcher.add_job([b"job/1/"], 0)
    assert next_piece(dispatcher) == [b"job/1/"]
    for now, given in ((1, []), (IN_HAND, [(b"other", [b"job/1/"])])):
        dispatcher.add_worker(b"other", now)
        dispatcher.add_job([b"job/1/"], now)
        assert list(dispatcher.assignments(now)) == given
