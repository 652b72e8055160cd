"""The bridge and a real Mosquitto."""

import json
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import jinja2
import numpy as np
import pytest
import yaml

from showtell_bridge.backlog import KEEP_SECONDS
from showtell_bridge.connection import Connection
from showtell_bridge.discovery import OBJECT_TEMPLATE, announcements
from showtell_bridge.mqtt import MqttPublisher
from showtell_bridge.waiting_room import RECONNECT_SECONDS
from showtell_common.config.bridge import MqttSettings
from showtell_common.config.settings import Settings
from showtell_common.security.certificate import certificate_file, public_part
from showtell_proto.events import ObjectEvent
from showtell_proto.percepts import Kit, Percept
from showtell_proto.sight import Detection, FrameHeader, Track, View
from tests.waiting import wait_for

pytestmark = pytest.mark.slow
STATE, EVENT, AVAILABILITY = (f"showtell/main/{end}" for end in ("state", "event", "availability"))
COUNTS = "showtell/main/counts"
HOME_EVENT = "homeassistant/event/showtell/station_main/state"
ODD_NAME = 'a/b+# {{ "Tür" }}'
PASSWORD = "p@ss/w:rd#1"


def test_state_is_retained_and_published_only_when_it_changes(broker, bridged):
    subscriber = broker.start().subscribe()
    memory, bridge = bridged(mqtt={"url": broker.url})
    subscriber.wait_for(STATE, "nothing")
    memory.show(ODD_NAME)
    subscriber.wait_for(STATE, "known")
    memory.announce("recognized", ODD_NAME)
    memory.announce("forgotten", ODD_NAME, station=None)
    subscriber.wait_for(EVENT, "recognized")
    subscriber.wait_for("showtell/event", "forgotten")
    (event,) = subscriber.parsed(EVENT)
    assert (event["event_type"], event["name"], event["time"]) == ("recognized", ODD_NAME, 1.5)
    retained = broker.retained()
    assert json.loads(retained[STATE]) == {"state": "known", "name": ODD_NAME, "names": [ODD_NAME]}
    own = {topic for topic in retained if topic.startswith("showtell/")}
    assert own == {STATE, COUNTS, AVAILABILITY, "showtell/availability"}
    assert retained[AVAILABILITY] == "online"

    memory.show(None)
    subscriber.wait_for(STATE, "unknown")
    assert "Tür" not in "".join(broker.retained().values())
    memory.show("cup")
    subscriber.wait_for(STATE, "cup")
    bridge.stop()
    subscriber.wait_for(AVAILABILITY, "offline")
    states = [each["state"] for each in subscriber.parsed(STATE)]
    assert states == ["nothing", "known", "unknown", "known", "offline"]


def test_a_station_goes_offline_when_memory_falls_silent(broker, bridged):
    subscriber = broker.start().subscribe()
    memory, _ = bridged(mqtt={"url": broker.url})
    subscriber.wait_for(AVAILABILITY, "online")
    memory.stop()
    subscriber.wait_for(AVAILABILITY, "offline")
    assert subscriber.payloads("showtell/availability") == [b"online"]


def test_a_name_that_a_killed_bridge_left_behind_is_removed(broker, bridged):
    subscriber = broker.start().subscribe()
    stale = '{"state": "known", "name": "cup", "names": ["cup"]}'
    subscriber.client.publish("showtell/attic/state", stale, retain=True)
    subscriber.wait_for("showtell/attic/state", "cup")
    bridged(mqtt={"url": broker.url})
    subscriber.wait_for("showtell/attic/state", "offline")
    assert "cup" not in broker.retained()["showtell/attic/state"]


def test_a_dead_broker_is_reported_holds_up_no_webhook_and_is_caught_up(broker, bridged, receiver):
    memory, bridge = bridged(mqtt={"url": broker.url}, webhooks=[receiver.url])
    memory.announce("appeared")
    wait_for(receiver.events, "the webhook")
    wait_for(lambda: bridge.problem == "The MQTT broker cannot be reached.")
    for _ in range(2):  # the second time, it has lost what it had retained
        broker.kill()
        wait_for(lambda: bridge.facts["mqtt"] == "not connected")
        subscriber = broker.start().subscribe()
        subscriber.wait_for(AVAILABILITY, "online")
        subscriber.wait_for("homeassistant/sensor/showtell/station_main/config", STATE)
        wait_for(lambda: bridge.facts["mqtt"] == "connected" and not bridge.problem)
    assert bridge.counts["dropped"] == 0


def test_events_wait_for_the_broker_but_not_for_ever(broker, stack):
    connection = Connection(MqttSettings(url=broker.url), None, AVAILABILITY)
    stack.callback(connection.close, {})
    for payload, now in [("outdated", 0), ("first", KEEP_SECONDS), ("second", KEEP_SECONDS)]:
        connection.send(EVENT, payload, now)
        connection.flush({}, now)
    subscriber = broker.start().subscribe()
    wait_for(lambda: connection.is_up, "the connection")
    connection.flush({}, KEEP_SECONDS + 1)
    subscriber.wait_for(EVENT, "second")
    assert (subscriber.payloads(EVENT), connection.dropped) == ([b"first", b"second"], 1)


@pytest.mark.parametrize("absence", ["broker", "will"])
@pytest.mark.parametrize("is_born", [True, False])
def test_events_wait_for_home_assistant_alone(broker, stack, absence, is_born):
    publisher = MqttPublisher(MqttSettings(url=broker.url))
    stack.callback(publisher.close, 0)

    def tick_until(condition, now=0):
        wait_for(lambda: publisher.tick(now) or condition())

    if absence == "broker":
        tick_until(lambda: publisher.problem)
    subscriber = broker.start().subscribe()
    tick_until(lambda: subscriber.payloads("showtell/availability"))
    if absence == "will":
        subscriber.client.publish("homeassistant/status", "offline")
        wait_for(lambda: publisher._devices[None].connection.found, "the will")
        publisher.tick(0)
    now = 0 if absence == "broker" else KEEP_SECONDS - RECONNECT_SECONDS
    publisher.send(ObjectEvent(type="recognized", time=1, station="main", name="cup"), now)
    tick_until(lambda: subscriber.payloads(EVENT), now)
    assert not subscriber.payloads(HOME_EVENT)

    if is_born:
        subscriber.client.publish("homeassistant/status", "online")
    tick_until(lambda: subscriber.payloads(HOME_EVENT), now if is_born else now + RECONNECT_SECONDS)
    assert subscriber.payloads(HOME_EVENT) == subscriber.payloads(EVENT)


def test_the_guide_triggers_on_an_entity_that_outlasts_its_station():
    guide = (Path(__file__).parents[2] / "docs/guide/home-assistant.md").read_text("utf-8")
    (trigger,) = yaml.safe_load(guide.split("```yaml")[1].split("```")[0])["triggers"]
    announced = announcements(MqttSettings(), "main", "showtell/main")
    entity = json.loads(announced[HOME_EVENT.replace("/state", "/config")])
    entity_id = f"event.{entity['device']['name']} {entity['name']}".lower().replace(" ", "_")
    assert trigger["target"] == {"entity_id": entity_id}
    assert set(trigger["options"]["event_type"]) <= set(entity["event_types"])
    assert entity["availability_topic"] == "showtell/availability"


@pytest.mark.parametrize(
    ("state", "name", "shown"),
    [
        *(("known", name, f"{name} (object)") for name in ("None", "unknown", "unavailable")),
        ("known", ODD_NAME, ODD_NAME),
        ("unknown", None, "unknown object"),
        ("nothing", None, "nothing"),
    ],
)
def test_no_name_becomes_a_state_without_a_value(state, name, shown):
    template = jinja2.Template(OBJECT_TEMPLATE)
    assert template.render(value_json={"state": state, "name": name}) == shown


def test_a_birth_message_brings_the_entities_back(broker, bridged):
    subscriber = broker.start().subscribe()
    bridged(mqtt={"url": broker.url})
    config = "homeassistant/sensor/showtell/station_main/config"
    subscriber.wait_for(config, STATE)
    subscriber.wait_for("showtell/availability", "online")
    subscriber.client.publish(config, "", retain=True)
    subscriber.client.publish("homeassistant/status", "online")
    wait_for(lambda: len(subscriber.payloads(config)) == 3, "the announcement")
    assert STATE in broker.retained()[config]


@pytest.mark.parametrize("pictures", [False, True])
def test_pictures_and_their_entity_come_only_if_asked_for(broker, bridged, pictures):
    subscriber = broker.start().subscribe()
    memory, _ = bridged(mqtt={"url": broker.url, "pictures": pictures})
    memory.show("cup")
    subscriber.wait_for(STATE, "cup")
    header = FrameHeader(station="main", run="r", seq=1, frame_size=(8, 8))
    vector, box = np.ones(2, np.float32), (0, 0, 8, 8)
    found = Detection(picture=b"JPEG", mask=b"", space="s", vector=vector, box=box, outline=[])

    def tried_enough():
        memory.send(
            View(header=header, tracks=[Track(id=1, state="held", box=box, detection=found)])
        )
        memory.announce("appeared")
        sent = subscriber.payloads("showtell/main/picture")
        return sent if pictures else len(subscriber.payloads(EVENT)) > 5

    wait_for(tried_enough)
    assert set(subscriber.payloads("showtell/main/picture")) == ({b"JPEG"} if pictures else set())
    retained = broker.retained()
    assert "showtell/main/picture" not in retained
    entities = {
        topic.split("/")[1]: json.loads(payload)
        for topic, payload in retained.items()
        if topic.endswith("/showtell/station_main/config")
    }
    assert entities.keys() == {"sensor", "binary_sensor", "event"} | (
        {"image"} if pictures else set()
    )
    assert len({each["unique_id"] for each in entities.values()}) == len(entities)
    named = {each[key] for each in entities.values() for key in each if key.endswith("_topic")}
    wait_for(lambda: named <= {each.topic for each in list(subscriber.heard)}, "each named topic")


def test_home_assistant_reads_the_counts_and_the_kit(broker, bridged):
    subscriber = broker.start().subscribe()
    memory, bridge = bridged(mqtt={"url": broker.url})

    def states():
        retained = broker.retained()
        topics = (
            "sensor/showtell/count",
            "sensor/showtell/missing",
            "binary_sensor/showtell/complete",
        )
        entities = [json.loads(retained[f"homeassistant/{each}_main/config"]) for each in topics]
        return [
            jinja2.Template(each["value_template"]).render(
                value_json=json.loads(retained[each["state_topic"]])
            )
            for each in entities
        ]

    def lacking(count):
        missing = {ODD_NAME: count} if count else {}
        kit = Kit(expected={ODD_NAME: 3}, missing=missing, extra={}, complete=not missing)
        return {"counts": {ODD_NAME: 3 - count}, "kit": kit}

    for fields, word, wanted in [
        ({"counting": "ready"}, '"total": 0', ["0", "None", "None"]),
        ({"counting": "ready"} | lacking(2), '"total": 1', ["1", "2", "OFF"]),
        ({"counting": "crowded"} | lacking(0), "crowded", ["None", "0", "ON"]),
    ]:
        memory.percept = Percept(station="main", state="nothing", **fields)
        subscriber.wait_for(COUNTS, word)
        assert states() == wanted
    bridge.stop()
    subscriber.wait_for(AVAILABILITY, "offline")
    assert states() == ["None"] * 3 and "Tür" not in "".join(broker.retained().values())


@pytest.mark.parametrize(
    ("password", "is_trusted", "problem"),
    [
        (PASSWORD, True, None),
        ("wrong", True, "refuses the connection (not authorized)"),
        (PASSWORD, False, "has a certificate that is not trusted, or is for another name"),
    ],
)
def test_tls_and_passwords(broker, bridged, tmp_path, caplog, password, is_trusted, problem):
    pem = certificate_file(Settings(data=tmp_path / "broker"))
    (authority := tmp_path / "ca.pem").write_text(public_part(pem))
    broker.guard(pem, "ann", PASSWORD)
    subscriber = broker.start().subscribe()
    url = f"mqtts://ann:{quote(password, safe='')}@127.0.0.1:{broker.guarded_port}"
    _, bridge = bridged(mqtt={"url": url, "ca_file": authority if is_trusted else None})
    if problem:
        assert wait_for(lambda: bridge.problem) == f"The MQTT broker {problem}."
        wait_for(lambda: problem in caplog.text, "the log")
        assert not subscriber.payloads(AVAILABILITY)
    else:
        subscriber.wait_for(AVAILABILITY, "online")
    assert password not in caplog.text and url not in caplog.text


def test_the_example_switches_a_lamp(broker, bridged, stack):
    subscriber = broker.start().subscribe()
    memory, _ = bridged(mqtt={"url": broker.url})
    example = Path(__file__).parents[2] / "examples" / "lamp.py"
    command = [sys.executable, example, "127.0.0.1", str(broker.port), "red cup"]
    stack.callback(stack.enter_context(subprocess.Popen(command)).kill)
    for name, power in [("red cup", "ON"), ("cup", "OFF"), ("red cup", "ON")]:
        memory.show(name)
        subscriber.wait_for("cmnd/lamp/POWER", power)
    memory.lower()
    subscriber.wait_for("cmnd/lamp/POWER", "OFF")
