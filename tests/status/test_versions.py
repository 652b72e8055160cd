"""What /status says of machines and their versions, with a real hub and real sockets."""

from contextlib import closing

import httpx
import msgpack
import pytest

from showtell_common.bus.identity import RELEASE
from showtell_common.bus.node import Node
from showtell_common.bus.sockets import Bus
from showtell_common.security.keys import hub_key
from showtell_proto.base import VERSION
from showtell_proto.topics import Lane
from tests.waiting import wait_for

CONTAINER = "3fa9c0d1e2b4"
# Every field that release 0.1.0 sends.
OLD_HEARTBEAT = {
    "version": 1,
    "service": "vision",
    "instance": "old",
    "host": "attic",
    "pid": 7,
    "station": None,
    "uptime": 60.0,
    "problem": None,
    "detail": None,
    "rate": 0.0,
    "latency": None,
    "counts": {"done": 0, "dropped": 0, "malformed": 9, "errors": 0},
    "last_error": None,
    "facts": {},
    "busy_for": 0.0,
    "standing_by": False,
    "leaving": False,
}


def status_of(settings):
    answer = httpx.get(f"http://127.0.0.1:{settings.port}/status", trust_env=False)
    return answer.raise_for_status().json()


def entry_of(settings, instance):
    services = status_of(settings)["services"]
    return next((each for each in services if each["instance"] == instance), {})


def test_each_service_is_listed_with_its_machine_and_version(served_hub):
    node = Node("vision", served_hub.model_copy(update={"machine": "attic"}))
    with node.in_background():
        entry = wait_for(lambda: entry_of(served_hub, node.instance))
    assert (entry["host"], entry["version"], entry["state"]) == ("attic", RELEASE, "ok")


@pytest.mark.parametrize(
    ("fields", "machine"),
    [
        ({}, "attic"),
        ({"host": CONTAINER}, "name-of-key"),
        ({"host": CONTAINER, "service": "capture", "station": "door"}, "door"),
    ],
)
def test_a_machine_of_the_first_release_is_named_with_what_to_do(served_hub, fields, machine):
    beat = OLD_HEARTBEAT | fields
    with closing(Bus(served_hub.hub, hub_key(served_hub).add("name-of-key"), "old", [])) as old:

        def entry_after(beat):
            old.send(Lane.EVENT, [b"heartbeat/old/", msgpack.packb(beat)])
            if beat["service"] == "vision":
                old.send(Lane.WORK, [b"free/", msgpack.packb({"version": 1})])
            return entry_of(served_hub, "old")

        wait_for(lambda: entry_after(beat).get("host") == machine, machine)
        entry = entry_after(beat)
        assert (entry["version"], entry["station"]) == ("0.1.0", beat["station"])
        assert entry["container"] == fields.get("host")
        assert entry["state"] == "problem" and "protocol version 1" in entry["problem"]
        assert entry["advice"] == f"Upgrade showtell on {machine} to {RELEASE}, and start it again."
        assert f"{beat['service']}: {entry['advice']}" in status_of(served_hub)["advice"]

        if beat["service"] == "vision":  # it is stopped for the upgrade, and not missed
            wait_for(lambda: not entry_after(beat | {"leaving": True}), "the worker to leave")


@pytest.mark.parametrize(
    ("fields", "work"),
    [({}, b"free/"), ({"service": "capture", "station": "door"}, b"roi/door/")],
)
def test_a_worker_or_camera_of_protocol_version_2_is_named_with_the_cause(served_hub, fields, work):
    beat = OLD_HEARTBEAT | {"version": 2, "release": "0.2.0"} | fields
    with closing(Bus(served_hub.hub, hub_key(served_hub).add("attic"), "old", [])) as old:

        def listed():
            old.send(Lane.EVENT, [b"heartbeat/old/", msgpack.packb(beat)])
            old.send(Lane.WORK, [work, msgpack.packb({"version": 2})])
            return entry_of(served_hub, "old")

        entry = wait_for(listed)
    assert (entry["state"], entry["version"]) == ("problem", "0.2.0")
    assert entry["station"] == beat["station"]
    assert f"protocol version 2, and the system speaks {VERSION}" in entry["problem"]
    assert entry["advice"] == f"Upgrade showtell on attic to {RELEASE}, and start it again."
