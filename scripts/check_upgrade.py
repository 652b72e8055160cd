"""Runs the commands of docs/guide/upgrading.md, from an old release to the newest commit and back.

It needs git's history and PyPI. After .ci/prepare-docker:
    python -m scripts.check_upgrade compose|laptop
"""

import argparse
import json
import os
import shutil
import tempfile
import time
from pathlib import Path

from showtell_common.config.settings import Settings
from showtell_proto.base import VERSION
from tests import scenes
from tests.deploy import containers, image
from tests.deploy.containers import BOX, CUP, PATIENCE, lines_of_manual
from tests.deploy.image import ROOT, run
from tests.waiting import wait_for

RELEASE, RELEASE_COMMIT, RELEASE_PROTOCOL = "0.2.0", "686c319", 2
FILES = "deploy/with-files.yml"
TAUGHT, UNTAUGHT = (CUP, BOX), scenes.NAMES[2]
WANTED = [*TAUGHT, None]


def old_clone(folder):
    """It is at the release, and `git pull` brings it to this repository's newest commit."""
    run("git", "clone", "--quiet", "--no-checkout", ROOT, folder)
    run("git", "branch", "newest", run("git", "rev-parse", "HEAD", cwd=ROOT), cwd=folder)
    run("git", "checkout", "--quiet", "-b", "installed", RELEASE_COMMIT, cwd=folder)
    run("git", "branch", "--set-upstream-to", "newest", cwd=folder)
    return folder


def downloaded_models(folder):
    """Only the downloads, so that each version has to build its own networks from them."""
    shutil.copytree(Settings().models / "downloads", folder / "downloads")
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o777)  # containers run as another user
    return folder


def follow(section, shell):
    for line in lines_of_manual("upgrading", section):
        print(f"$ {line}", flush=True)
        shell(line)


def require(found, wanted, what):
    print(f"{what}: {found}", flush=True)
    if found != wanted:
        raise SystemExit(f"It should be {wanted}.")


def check_compose(folder):
    hub_tree, camera_tree = (old_clone(folder / name) for name in ("hub", "camera"))
    old_packages = image.requirements("onvif", tree=hub_tree)
    old_pins = (hub_tree / "requirements.txt").read_text()
    old_wheels = image.fill_wheels(folder / "wheels", old_packages, old_pins)
    for wheels in (old_wheels, image.own_wheels()):
        image.link_wheels(wheels, hub_tree)
        image.link_wheels(wheels, camera_tree)

    with containers.site(folder) as site:
        site.models = f"{downloaded_models(folder / 'models')}:/models"
        tags = [f"{image.IMAGE}-upgraded-{name}" for name in ("hub", "camera")]
        hub = site.project("docker-compose.yml", tree=hub_tree, IMAGE=tags[0])
        hub.compose("up", "--detach", "--build")
        run("docker", "tag", *tags)
        with hub.console() as console:
            console.wait_for_working(len(hub.containers()))
            for name in TAUGHT:
                console.upload("/api/teach", name, count=12, name=name).raise_for_status()
            taught = _objects(console)
            shows = {"SHOWTELL_STATION": "door", "SHOWTELL_CAMERA": f"/files/{CUP}"}
            joins = hub.key_for("door") | {"SHOWTELL_HUB": "hub:7700"}
            camera = site.start(
                "deploy/camera.yml", FILES, tree=camera_tree, IMAGE=tags[1], **shows, **joins
            )
            _check_system(console, taught, "Before")
            console.wait_for_percept("door", state="known", name=CUP)

            follow("Compose", _shell_of(hub, hub_tree))
            start = time.monotonic()
            _check_system(console, taught, "Upgraded")  # with the token from before
            print(f"It recognised them {time.monotonic() - start:.0f} s after the last command.")
            if VERSION != RELEASE_PROTOCOL:
                _check_left_behind(console)

            follow("Several machines", _shell_of(camera, camera_tree))
            console.wait_for_percept("door", state="known", name=CUP)
            console.wait_for_working(len(hub.containers()) + 1)
            require(len(console.services("capture")), 2, "Cameras listed after the door's upgrade")

            follow("With Compose", _shell_of(hub, hub_tree))
            _check_system(console, taught, "Gone back")
            releases = {each["version"] for each in console.working("memory")}
            require(releases, {RELEASE}, "Gone back, memory runs")


def _shell_of(project, tree):
    def shell(line):
        # The project has this machine's files and key already.
        line = line.replace("--env-file camera.key -f deploy/camera.yml ", "")
        project.shell(f"cd {tree} && {line}")
        project.confine()

    return shell


def _objects(console):
    """The ids of each one's stored views, by its name."""
    details = [console.ask(f"/api/objects/{each['id']}") for each in console.objects()]
    return {each["name"]: sorted(view["id"] for view in each["stored"]) for each in details}


def _check_system(console, taught, when):
    def recognised(what):
        answer = console.upload("/api/recognize", what, count=8, take=1)
        return answer.is_success and [answer.json()[0]["name"]]

    wait_for(lambda: console.read("/status"), "the console", PATIENCE, 0.5)
    wait_for(lambda: recognised(CUP), "an answer", PATIENCE, 0.5)
    require(_objects(console), taught, f"{when}, it has")
    require([recognised(each)[0] for each in (*TAUGHT, UNTAUGHT)], WANTED, f"{when}, it names")


def _check_left_behind(console):
    def listed():
        return [
            each for each in console.services() if each["station"] == "door" and each["problem"]
        ]

    for each in wait_for(listed, "the old camera in /status", PATIENCE, 0.5):
        print("Left behind:", json.dumps(each))


def check_laptop(folder):
    tree = old_clone(folder / "clone")
    own = ("SHOWTELL_", "PYTHONPATH", "VIRTUAL_ENV", "UV_NO_SYNC")
    variables = {key: value for key, value in os.environ.items() if not key.startswith(own)}
    variables["SHOWTELL_DATA"] = str(folder / "data")
    variables["SHOWTELL_MODELS"] = str(downloaded_models(folder / "models"))

    def shell(line):
        # Any command that opens the data converts it, and this one ends by itself.
        line = line.replace("showtell up", "showtell objects")
        return run("sh", "-c", line, cwd=tree, env=variables)

    def check(when, options=""):
        answers = shell(f"uv run showtell recognize --json ../seen/* {options}").splitlines()
        require([json.loads(each)["name"] for each in answers], WANTED, f"{when}, it names")

    for number, name in enumerate((*TAUGHT, UNTAUGHT)):
        scenes.write_showing(folder / "seen" / str(number), name, take=1, room=0, count=8)
        if name in TAUGHT:
            scenes.write_showing(folder / "taught" / name, name, room=0, count=12)
    shell("uv run showtell teach ../taught")
    check("Before")
    follow("A laptop", shell)
    check("Upgraded")
    follow("On a laptop", shell)
    require(shell("uv run showtell --version"), RELEASE, "Gone back, it runs")
    check("Gone back", "--data restored")


CHECKS = {"compose": check_compose, "laptop": check_laptop}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=CHECKS)
    chosen = parser.parse_args().check
    if chosen == "compose" and (reason := image.what_is_missing()):
        raise SystemExit(f"This {reason}.")
    image.CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=image.CACHE) as scratch:  # near the wheels, for links
        CHECKS[chosen](Path(scratch))
    print("The guide works.")
