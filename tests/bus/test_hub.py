"""The hub and its clients over real, encrypted sockets."""

import threading
from contextlib import closing

import msgpack
import pytest

from showtell_common.bus import watchdog
from showtell_common.bus.remote import Remote
from showtell_common.bus.sockets import Bus
from showtell_common.errors import ShowtellError
from showtell_common.security.keys import MachineKey, machine_key
from showtell_hub.service import HubService
from showtell_memory.service import MemoryService
from showtell_proto.base import VERSION
from showtell_proto.codec import MAX_BYTES, encode
from showtell_proto.commands import Answer, Command, ListObjects, ReadLog, TeachFootage
from showtell_proto.health import Heartbeat
from showtell_proto.media import Preview
from showtell_proto.talk import Say
from showtell_proto.topics import Lane
from showtell_proto.work import Free, Job, JobDone, LiveJob
from tests.bus.peers import ROI, Listener, Worker, say_until_heard
from tests.memory.made_up import SPACES, footage_of
from tests.waiting import wait_for


def test_services_start_in_any_order_and_outlive_the_hub(settings, start):
    speaker, listener = start(Listener(settings)), start(Listener(settings, Say))
    for text in ("first hub", "second hub"):
        with HubService(settings).in_background():
            say_until_heard(speaker, listener, text)


def test_a_subject_is_not_matched_by_its_prefix(settings, start):
    start(HubService(settings))
    speaker, listener = start(Listener(settings)), start(Listener(settings, (Say, "a")))
    say_until_heard(speaker, listener, "before", "a")
    speaker.send(Say(station="ab", text="not for a"))
    say_until_heard(speaker, listener, "after", "a")
    assert "not for a" not in listener.texts()


def test_a_client_with_another_key_neither_reads_nor_writes(settings, start):
    start(HubService(settings))
    key = MachineKey(hub=machine_key(settings).hub, secret=bytes(range(32)))
    with closing(Bus(settings.hub, key, "stranger", [Say])) as stranger:
        speaker, listener = start(Listener(settings)), start(Listener(settings, Say))
        for number in range(5):
            stranger.send(Lane.EVENT, encode(Say(station="main", text="intruding")))
            say_until_heard(speaker, listener, str(number))
            assert stranger.receive(0.05) == []
    assert "intruding" not in listener.texts()


def test_a_malformed_message_is_counted_and_the_service_goes_on(settings, start):
    start(HubService(settings))
    listener = start(Listener(settings, Say))
    with closing(Bus(settings.hub, machine_key(settings), "faulty", [])) as faulty:

        def counted():
            faulty.send(Lane.EVENT, [b"say/main/", b"\xc1 no msgpack"])
            return listener.counts["malformed"]

        wait_for(counted)
    say_until_heard(listener, listener, "still here")


def test_a_slow_subscriber_skips_to_the_newest_of_a_stream(settings, start):
    class Slow(Listener):
        busy = threading.Event()

        def tick(self, now):
            if b"first" in pictures(self):
                self.busy.wait()

    def pictures(listener):
        return [message.jpeg for message in listener.heard if isinstance(message, Preview)]

    def both_listen():
        camera.send(Preview(station="main", jpeg=b"hello"))
        return pictures(slow) and pictures(quick)

    def send(jpeg, until):
        """Only once, since copies could fill a queue and be read as a batch of their own."""
        camera.send(Preview(station="main", jpeg=jpeg))
        wait_for(lambda: jpeg in pictures(until), jpeg)

    start(HubService(settings))
    camera, slow = start(Listener(settings)), start(Slow(settings, Preview))
    quick = start(Listener(settings, Preview))
    wait_for(both_listen, pause=0.25)
    try:
        send(b"first", until=slow)
        for number in range(10):
            send(b"%d" % number, until=quick)
    finally:
        slow.busy.set()
    wait_for(lambda: b"9" in pictures(slow))
    assert b"0" not in pictures(slow)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Job, LiveJob])
def test_a_job_that_a_worker_loses_goes_to_another(settings, start, kind):
    start(HubService(settings))
    client, faulty = start(Listener(settings)), start(Worker(settings, faulty=True))
    done = client.request(kind(sender=client.instance, describe=[ROI]), JobDone, 60)
    wait_for(lambda: faulty.jobs)
    start(Worker(settings))
    assert done.result().detections == [None]


@pytest.mark.slow
def test_a_command_waits_for_memory_and_acts_once_across_its_restart(settings, start):
    start(HubService(settings))
    client = start(Listener(settings))
    order = TeachFootage(name="cup", footage=footage_of("cup"))
    command = Command(sender=client.instance, source="test", order=order)
    early = client.request(command, Answer, 60)
    with MemoryService(settings, SPACES).in_background():
        first = early.result()
    start(MemoryService(settings, SPACES))
    assert client.request(command, Answer, 60).result() == first
    assert len(Remote(client, "test").ask(ReadLog()).changes) == 1


def test_a_program_of_protocol_version_2_still_has_its_commands_carried_out(settings, start):
    start(HubService(settings))
    start(MemoryService(settings, SPACES))
    remote = Remote(start(Listener(settings)), "test", 60)
    remote.ask(TeachFootage(name="cup", footage=footage_of("cup")))
    order = {"kind": "rename", "object": 1, "name": "mug"}
    body = {"version": 2, "id": "c1", "sender": "me", "source": "my script", "order": order}
    with closing(Bus(settings.hub, machine_key(settings), "me", [(Answer, "me")])) as program:

        def answered():
            program.send(Lane.EVENT, [b"command/", msgpack.packb(body)])
            return program.receive(0.4)

        answer = msgpack.unpackb(wait_for(answered)[0][1])
    assert (answer["id"], answer["outcome"]["kind"]) == ("c1", "changes")
    assert [each.name for each in remote.ask(ListObjects()).objects] == ["mug"]


def test_an_unanswered_command_ends_in_a_sentence(settings, start):
    client = start(Listener(settings))
    command = Command(sender=client.instance, source="test", order=ListObjects())
    with pytest.raises(ShowtellError, match="Memory did not answer"):
        client.request(command, Answer, 0.1).result()


@pytest.mark.parametrize("lane", [Lane.EVENT, Lane.WORK])
@pytest.mark.parametrize("fault", ["version", "size"])
def test_a_foreign_or_oversized_message_is_counted_and_dropped(settings, start, lane, fault):
    hub, listener = start(HubService(settings)), start(Listener(settings, Say))
    topic, body = encode(Say(station="main", text="bad") if lane is Lane.EVENT else Free())
    newer = msgpack.packb(msgpack.unpackb(body) | {"version": VERSION + 1})
    frames = [topic, newer] if fault == "version" else [topic, body, bytes(MAX_BYTES)]
    counter = listener if lane is Lane.EVENT else hub
    with closing(Bus(settings.hub, machine_key(settings), "faulty", [])) as faulty:
        wait_for(lambda: counter.counts["malformed"] or faulty.send(lane, frames), pause=0.5)
    say_until_heard(listener, listener, "still here")
    assert "bad" not in listener.texts()


@pytest.mark.slow
def test_a_loop_that_hangs_goes_on_beating_and_says_so(settings, start):
    class Hanging(Listener):
        released = threading.Event()

        def tick(self, now):
            if self.connected:
                self.released.wait()

    start(HubService(settings))
    listener, hanging = start(Listener(settings, Heartbeat)), start(Hanging(settings))
    try:
        wait_for(lambda: any(b.busy_for > 2 * watchdog.HELD_UP for b in listener.beats(hanging)))
    finally:
        hanging.released.set()
    wait_for(lambda: listener.beats(hanging)[-1].busy_for == 0)


def test_a_service_that_is_stopped_says_goodbye(settings, start, monkeypatch):
    start(HubService(settings))
    listener, leaver = start(Listener(settings, Heartbeat)), Listener(settings)
    with monkeypatch.context() as patch, leaver.in_background():
        patch.setattr(
            "showtell_common.bus.sockets.LAST_WORDS_MS", 60_000
        )  # a busy machine needs longer
        wait_for(lambda: listener.beats(leaver))
    wait_for(lambda: any(beat.leaving for beat in listener.beats(leaver)))
