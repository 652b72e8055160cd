"""The files for several machines: each is a Compose project of its own, joined by a key."""

import json
import os

import pytest

from tests.deploy.containers import BOX, CUP, PATIENCE
from tests.deploy.image import ROOT, compose_command, run
from tests.waiting import wait_for

DISK = 6 * 2**20
FILL = """
import os
with open('/data/filler', 'wb', buffering=0) as file:
    while os.statvfs('/data').f_bavail:
        file.write(bytes(4096))
"""


@pytest.fixture(scope="module")
def learning(site):
    """Its memory is on a file system that is small enough to be filled."""
    small = {"type": "tmpfs", "device": "tmpfs", "o": f"size={DISK},uid=10001"}
    yield site.start("deploy/learning.yml", changes={"volumes": {"memory": {"driver_opts": small}}})
    for each in list(site.projects):
        each.remove()


@pytest.fixture(scope="module")
def console(site, learning):
    files, shows = "deploy/with-files.yml", {"SHOWTELL_CAMERA": f"/files/{CUP}"}
    site.start("deploy/camera.yml", files, **shows, **learning.key_for("camera"))
    site.start("deploy/speech.yml", **learning.key_for("speech"))
    site.start("deploy/workers.yml", **learning.key_for("workers"))
    site.start(
        "deploy/station.yml", files, SHOWTELL_STATION="door", **shows, **learning.key_for("door")
    )
    with learning.console() as opened:
        opened.wait_for_working(11)
        yield opened


def test_what_one_station_is_taught_another_names(learning, console):
    assert console.base_url.scheme == "https"
    hosts = {each["host"] for each in console.wait_for_working(11)}
    assert hosts == {learning.name, "camera", "speech", "workers", "door"}
    for station in ("main", "door"):
        console.wait_for_percept(station, state="unknown")
    assert console.say("this is a mug").startswith("Okay")
    at_door = console.wait_for_percept("door", state="known", name="mug")
    assert at_door["lesson"] is None
    assert at_door["showing"] != console.ask("/api/stations/main")["showing"]
    console.wait_for_busy_workers(2)


def test_a_withdrawn_key_shuts_out_that_machine_alone(learning, console):
    learning.showtell("hub", "keys", "withdraw", "door")

    def only_door_is_gone():
        gone = [each["station"] for each in console.services() if each["state"] == "gone"]
        return gone == ["door", "door"] and console.services("hub")[0]["counts"]["refused"]

    wait_for(only_door_is_gone, "the door to be shut out", PATIENCE, 0.2)
    console.wait_for_percept("door", state="offline", settled=False)
    assert console.upload("/api/recognize", BOX).status_code == 200


def test_a_full_disk_refuses_the_lesson_and_keeps_the_old_ones(learning, console):
    def names():
        return {each["name"] for each in console.objects()}

    console.upload("/api/teach", CUP, name="mug").raise_for_status()
    memory = learning.container("memory")
    memory.exec_run(["python", "-c", FILL])
    # The database's files may have room left inside, for a few lessons.
    kept = names()
    for number in range(40):
        answer = console.upload("/api/teach", BOX, count=4, name=f"box {number}")
        if answer.is_error:
            break
        kept.add(f"box {number}")
    assert answer.status_code == 503
    assert "full" in answer.json()["detail"]
    assert names() == kept
    assert console.upload("/api/recognize", CUP).json()[0]["name"] == "mug"

    memory.exec_run(["rm", "/data/filler"])
    console.upload("/api/teach", BOX, name="at last").raise_for_status()
    assert names() == kept | {"at last"}


def configured(*files, **variables):
    arguments = [f"--file={ROOT / file}" for file in files]
    variables = os.environ | {"SHOWTELL_HUB": "hub:7700", "SHOWTELL_KEY": "key"} | variables
    config = run(*compose_command(), *arguments, "config", "--format=json", env=variables)
    return json.loads(config)["services"]


def test_the_overrides_pass_camera_and_sound_through(site):
    files = ("docker-compose.yml", "deploy/with-camera.yml", "deploy/with-sound.yml")
    services = configured(*files)
    with_devices = {name: each["devices"] for name, each in services.items() if "devices" in each}
    assert {name: [each["source"] for each in found] for name, found in with_devices.items()} == {
        "capture": ["/dev/video0"],
        "speech": ["/dev/snd"],
    }


@pytest.mark.parametrize(
    "file", ["docker-compose.yml", "deploy/learning.yml", "deploy/workers.yml"]
)
def test_the_gpu_override_gives_workers_the_gpu_and_demands_it(site, file):
    vision = configured(file, "deploy/with-gpu.yml", PWD=str(ROOT))["vision"]
    assert (vision["build"]["context"], vision["build"]["args"]["ROLES"]) == (str(ROOT), "gpu")
    assert vision["environment"]["SHOWTELL_VISION__PROVIDER"] == "CUDAExecutionProvider"
    (device,) = vision["deploy"]["resources"]["reservations"]["devices"]
    assert device["capabilities"] == ["gpu"]


def test_a_camera_gets_decoders_and_onvif_only_when_it_needs_them(site):
    def image(**variables):
        capture = configured("deploy/camera.yml", **variables)["capture"]
        return capture["image"], *(capture["build"]["args"][key] for key in ("ROLES", "EXTRAS"))

    assert image() == ("showtell-camera", "camera", "")
    full = image(SHOWTELL_CAMERA="rtsp://camera/", SHOWTELL_HEAD="http://camera/")
    assert full == ("showtell-camera-video-head", "camera video", "onvif")


def test_the_swarm_stack_pins_memory_and_leaves_the_workers_free(site):
    stack = run("docker", "stack", "config", "--compose-file", ROOT / "deploy/swarm.yml")
    config = run(*compose_command(), "--file=-", "config", "--format=json", input=stack)
    deploy = {name: each["deploy"] for name, each in json.loads(config)["services"].items()}
    assert deploy["memory"]["placement"]["constraints"] == ["node.labels.showtell == home"]
    assert not deploy["vision"].get("placement")
    assert deploy["bridge"]["replicas"] == 0


@pytest.mark.parametrize("file", ["docker-compose.yml", "deploy/learning.yml", "deploy/swarm.yml"])
def test_memory_is_told_how_strict_to_be_and_what_history_to_keep(site, file):
    given = {
        "SHOWTELL_MIN_CONFIDENCE": "0.7",
        "SHOWTELL_SIGHTINGS": "false",
        "SHOWTELL_HISTORY__DAYS": "1",
        "SHOWTELL_HISTORY__MEGABYTES": "50",
    }
    assert given.items() <= configured(file, **given)["memory"]["environment"].items()


@pytest.mark.parametrize("given", [[], ["MQTT__URL"], ["WEBHOOKS"], ["MQTT__URL", "WEBHOOKS"]])
def test_the_bridge_runs_only_when_it_is_configured(site, tmp_path, given):
    (variables := tmp_path / "env").write_text("".join(f"SHOWTELL_{each}=x\n" for each in given))
    files = f"--file={ROOT / 'docker-compose.yml'}", f"--env-file={variables}"
    services = json.loads(run(*compose_command(), *files, "config", "--format=json"))["services"]
    assert services["bridge"]["deploy"]["replicas"] == bool(given)
    told = [name for name, each in services.items() if "SHOWTELL_WEBHOOKS" in each["environment"]]
    assert told == ["bridge"]
