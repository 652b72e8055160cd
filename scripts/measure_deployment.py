"""Measures what CI only checks for being true: how fast, how often and for how long.

After .ci/prepare-docker:  python -m scripts.measure_deployment faults|scaling|kills|soak|images
"""

import argparse
import json
import os
import random
import threading
import time
from collections import defaultdict
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from statistics import median

import psutil
from websockets.sync.client import connect

from showtell_common.files import scratch_folder
from tests import scenes
from tests.deploy import containers, faults, image
from tests.deploy.containers import BOX, CUP, PATIENCE
from tests.running import showtell
from tests.waiting import wait_for

FILES = "deploy/with-files.yml"


@contextmanager
def system(site, **variables):
    project = site.start(
        "docker-compose.yml", FILES, **{"SHOWTELL_CAMERA": f"/files/{CUP}"} | variables
    )
    with project.console() as console:
        console.wait_for_working(len(project.containers()))
        yield project, console


def seconds_until(condition, start):
    wait_for(condition, timeout=PATIENCE, pause=0.1)
    return time.monotonic() - start


def megabytes(project):
    """The resident memory of each container's processes."""
    found = {}
    for container in project.containers():
        if pid := container.attrs["State"]["Pid"]:
            processes = psutil.Process(pid).children(recursive=True)
            service = container.labels["com.docker.compose.service"]
            found[service] = sum(each.memory_info().rss for each in processes) / 2**20
    return found


def report_lessons(teachers):
    lost, doubled = teachers.lost_and_doubled()
    count = len(teachers.uploaded) + len(teachers.told)
    print(f"{count} lessons acknowledged, {len(lost)} lost, {len(doubled)} applied twice")
    return not lost and not doubled


def measure_faults(site):
    with system(site) as (project, console), faults.Teachers(console, "thing", 0.5) as teachers:
        print("service   fault     shown after  teaching again after  load")
        for service in faults.SERVICES:
            for fault in faults.FAULTS:
                began = time.monotonic()
                with fault(project, service):
                    shown = seconds_until(partial(faults.is_reported, console, service), began)
                    returned = time.monotonic()
                console.wait_for_working(len(faults.SERVICES))
                again = seconds_until(teachers.next_lessons(), returned)
                load = os.getloadavg()[0]
                print(f"{service:10}{fault.__name__:10}{shown:9.1f} s{again:20.1f} s{load:6.1f}")
        return report_lessons(teachers)


def _socket(console, path):
    token = {"Authorization": console.headers["Authorization"]}
    address = str(console.base_url.copy_with(scheme="ws", path=path))
    return connect(address, additional_headers=token, proxy=None)


@contextmanager
def view_times(console):
    """When each view reached memory, from the age that its percept gives."""
    times, done = [], threading.Event()

    def listen(events):
        while not done.is_set():
            if (age := json.loads(events.recv(PATIENCE)).get("age")) is not None:
                times.append(time.monotonic() - age)

    with _socket(console, "/api/events") as events:
        listener = threading.Thread(target=listen, args=[events])
        listener.start()
        try:
            yield times
        finally:
            done.set()
            listener.join()


def measure_scaling(site):
    with system(site, SHOWTELL_RATE="15") as (project, console):
        console.wait_for_percept(state="unknown")
        for count in (1, 3, 1):
            with view_times(console) as times:
                showtell("cluster", "scale", count, "--project", project.name)
                console.wait_for_working(count, "vision")
                time.sleep(10)
            gap = max(later - earlier for earlier, later in pairwise(sorted(times)))
            rate = sum(each["rate"] for each in console.working("capture"))
            print(f"to {count} workers: longest gap {gap:.2f} s, {rate:.1f} views a second")
        showtell("cluster", "scale", 0, "--project", project.name)
        time.sleep(5)
        before = megabytes(project)
        time.sleep(60)
        print("a minute without workers:", console.get("/readyz").json()["missing"])
        for service, after in sorted(megabytes(project).items()):
            print(f"  {service:10}{before[service]:6.1f} to {after:6.1f} MB")
    return True


def measure_kills(site, kills):
    chance = random.Random(1)
    with system(site) as (project, console), faults.Teachers(console, "thing", 0.05) as teachers:
        for _ in range(kills):
            wait_for(teachers.next_lessons(), timeout=PATIENCE)
            time.sleep(chance.uniform(0, 0.3))
            with faults.killed(project, "memory"):
                pass
        wait_for(teachers.next_lessons(), timeout=PATIENCE)
        print(f"{kills} SIGKILLs of memory")
        return report_lessons(teachers)


def measure_soak(site, minutes, stations=4):
    acts = (CUP, scenes.ROOM, BOX, scenes.EMPTY_HAND)
    scenes.write_video(site.folder / "files" / "day.mp4", *acts, count=60)
    camera = {"SHOWTELL_CAMERA": "/files/day.mp4", "SHOWTELL_RATE": "2"}
    samples = defaultdict(lambda: defaultdict(list))
    with system(site, **camera) as (project, console):
        for name in (CUP, BOX):
            console.upload("/api/teach", name, count=4, name=name).raise_for_status()
        for name in (f"station-{number}" for number in range(2, stations + 1)):
            key = project.key_for(name)
            site.start("deploy/camera.yml", FILES, SHOWTELL_STATION=name, **camera, **key)
        console.wait_for_working(stations, "capture")
        instances, start = {each["instance"] for each in console.services()}, time.monotonic()
        while (spent := (time.monotonic() - start) / (60 * minutes)) < 1:
            for label, value in _sample(project, console).items():
                samples[label][int(4 * spent)].append(value)
            time.sleep(5)
        listed = console.services()
    print(f"{stations} stations for {minutes:g} minutes: the median of each quarter")
    for label, quarters in samples.items():
        print(f"{label:24}" + "".join(f"{median(each):9.1f}" for each in quarters.values()))
    restarts = len(instances - {each["instance"] for each in listed})
    errors = sum(each["counts"]["errors"] for each in listed)
    print(f"{restarts} restarts, {errors} errors")
    return not restarts and not errors


def _sample(project, console):
    sample = {f"{service} MB": size for service, size in sorted(megabytes(project).items())}
    for service in ("capture", "vision", "memory"):
        reports = [each for each in console.services(service) if each["latency"]]
        if reports:
            sample[f"{service} ms"] = 1000 * median(each["latency"] for each in reports)
            sample[f"{service} per second"] = sum(each["rate"] for each in reports)
    start = time.monotonic()
    console.upload("/api/recognize", CUP, count=1)
    return sample | {"recognize ms": 1000 * (time.monotonic() - start), "load": os.getloadavg()[0]}


def measure_images(site):
    """Each file builds its own image, which then has to work with the others."""
    footage = {"SHOWTELL_CAMERA": f"/files/{CUP}"}
    machines = {
        "camera": (["deploy/camera.yml"], {"SHOWTELL_STATION": "usb"}),
        "camera-video": (["deploy/camera.yml", FILES], footage),
        "speech": (["deploy/speech.yml"], {}),
        "station": (["deploy/station.yml", FILES], footage | {"SHOWTELL_STATION": "door"}),
        "vision": (["deploy/workers.yml"], {}),
    }

    def report(name, tag):
        print(f"{name:14}{site.engine.images.get(tag).attrs['Size'] / 1e6:6.0f} MB", flush=True)

    report("the base", image.BASE)
    report("all", image.IMAGE)
    hub = site.start("deploy/learning.yml", SHOWTELL_WORKERS="0", SHOWTELL_TLS="false")
    with image.copy_of_tree() as tree, hub.console() as console:
        for name, (files, variables) in machines.items():
            tag = f"{image.IMAGE}-{name}"
            machine = site.project(*files, tree=tree, IMAGE=tag, **variables, **hub.key_for(name))
            machine.compose("up", "--detach", "--build")
            report(name, tag)
        console.wait_for_working(sum(len(each.containers()) for each in site.projects))
        console.wait_for_percept(state="unknown")
        console.say("this is a mug")
        console.wait_for_percept("door", state="known", name="mug")
        with _socket(console, "/api/stations/usb/simulator"):
            wait_for(
                lambda: console.ask("/api/stations/usb")["state"] != "offline", "usb", PATIENCE
            )
        errors = sum(each["counts"]["errors"] for each in console.services())
        print(f"Every service works, and the stations share a lesson. {errors} errors")
    return not errors


MEASURES = {
    "images": measure_images,
    "faults": measure_faults,
    "scaling": measure_scaling,
    "kills": measure_kills,
    "soak": measure_soak,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=MEASURES)
    parser.add_argument("--minutes", type=float, default=20, help="of the soak")
    parser.add_argument("--kills", type=int, default=50, help="how often memory is killed")
    arguments = parser.parse_args()
    measure = MEASURES[arguments.measure]
    if measure is measure_soak:
        measure = partial(measure, minutes=arguments.minutes)
    if measure is measure_kills:
        measure = partial(measure, kills=arguments.kills)
    if reason := image.what_is_missing():
        raise SystemExit(f"This {reason}.")
    image.build()
    with scratch_folder() as folder, containers.site(folder) as made:
        raise SystemExit(0 if measure(made) else 1)
