"""Processes that must get no work, on a real bus with a real status service."""

import time
from contextlib import closing

import msgpack
import pytest

from showtell_common.bus.node import Node
from showtell_common.bus.remote import Remote
from showtell_common.bus.sockets import Bus
from showtell_common.security.keys import machine_key
from showtell_hub.service import HubService
from showtell_memory.service import MemoryService
from showtell_proto.base import VERSION
from showtell_proto.codec import encode
from showtell_proto.commands import Answer, Command, ListObjects, TeachFootage
from showtell_proto.topics import Lane
from showtell_proto.work import Free, Job, JobDone
from showtell_status.service import StatusService
from tests.bus.peers import ROI, Worker
from tests.memory.made_up import SPACES, footage_of
from tests.waiting import wait_for


@pytest.fixture
def status(settings, start):
    start(HubService(settings))
    return start(StatusService(settings))


def reports_of(status, instance):
    return [
        each for each in status.registry.services(time.monotonic()) if each.instance == instance
    ]


def refusal_of(status, instance):
    return next((each for each in reports_of(status, instance) if each.state == "problem"), None)


def run_jobs(status):
    for _ in range(4):
        status.request(Job(sender=status.instance, describe=[ROI]), JobDone, 60).result()


def test_a_worker_of_an_unwanted_feature_space_gets_no_work(
    settings, start, status, monkeypatch, caplog
):
    # The hub would forget the wanted space while memory is held up.
    monkeypatch.setattr("showtell_hub.workers.SILENCE", 60)
    start(MemoryService(settings, SPACES))
    misfit = Worker(settings)
    misfit.space = "other-9"
    start(misfit)
    report = wait_for(lambda: refusal_of(status, misfit.instance))
    assert "other-9" in report.problem
    wait_for(lambda: "vision: It is refused" in "".join(status.registry.missing(time.monotonic())))
    wait_for(lambda: "Refused vision" in caplog.text, "the hub to know it too")
    start(Worker(settings))
    run_jobs(status)
    assert misfit.jobs == 0


def test_a_worker_of_another_protocol_is_named_and_gets_no_work(settings, start, status):
    lasting = {"service": "vision", "instance": "new", "host": "attic", "pid": 7, "uptime": 1}
    beat = msgpack.packb({"version": VERSION + 1, **lasting, "rate": "means something else now"})
    with closing(Bus(settings.hub, machine_key(settings), "new", [])) as newer:

        def refused():
            newer.send(Lane.EVENT, [b"heartbeat/new/", beat])
            newer.send(Lane.WORK, encode(Free()))
            return refusal_of(status, "new")

        report = wait_for(refused)
        assert (report.host, report.pid) == ("attic", 7)
        assert f"protocol version {VERSION + 1}" in report.problem
        start(Worker(settings))
        run_jobs(status)
        assert newer.receive(0) == []


@pytest.mark.slow
def test_a_second_memory_is_refused_and_never_takes_over(
    settings, start, status, tmp_path, monkeypatch
):
    elsewhere = settings.model_copy(update={"data": tmp_path / "2", "keys": settings.key_folder})
    remote = Remote(status, "test", 60)
    with MemoryService(settings, SPACES).in_background(), monkeypatch.context() as patch:
        remote.ask(ListObjects())
        second = MemoryService(elsewhere, SPACES)
        # Its second of listening begins after this block, however late it hears the first.
        patch.setattr(second._seniority, "note_joined", lambda now: None)
        start(second)
        remote.ask(TeachFootage(name="cup", footage=footage_of("cup")))
        assert "has the job" in wait_for(lambda: refusal_of(status, second.instance)).problem
    order = TeachFootage(name="box", footage=footage_of("box"))
    asked = status.request(Command(sender=status.instance, source="test", order=order), Answer, 60)
    wait_for(lambda: any("memory" in each for each in status.registry.missing(time.monotonic())))
    start(MemoryService(settings, SPACES))
    asked.result()
    assert [each.name for each in remote.ask(ListObjects()).objects] == ["cup", "box"]
    assert second._memory.vocabulary().objects == []


@pytest.mark.slow
def test_a_second_camera_of_one_station_stands_by_until_the_first_has_gone(settings, start, status):
    first = Node("capture", settings, station="main")
    other = start(Node("capture", settings, station="door"))
    with first.in_background():
        # The second gives way only if the first is older by more than a heartbeat's delay.
        wait_for(lambda: any(each.uptime > 1 for each in reports_of(status, first.instance)))
        second = start(Node("capture", settings, station="main"))
        assert "station name" in wait_for(lambda: refusal_of(status, second.instance)).advice
        assert not refusal_of(status, other.instance)
    wait_for(lambda: status.registry.stations().get("main", first).instance == second.instance)
