"""Runs each service as a process of its own, and restarts one that dies."""

import logging
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from showtell.client import Client
from showtell.runtime.services import ServiceName
from showtell_capture.cameras.sources import check_station, has_depth
from showtell_capture.stereo.calibration import Calibration
from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.features.spaces import features_of
from showtell_common.logs import start_logging
from showtell_common.ports import free_hub_port, listen, reachable
from showtell_common.security.keys import api_token, hub_key
from showtell_common.web import own_address, own_trust
from showtell_dialogue.language import Language
from showtell_memory.memory import MemoryCore
from showtell_memory.storage.lock import FolderLock
from showtell_vision.features.registry import Registry
from showtell_vision.networks.runtime import prepare

log = logging.getLogger(__name__)
FIRST_PAUSE = 0.2
LONGEST_PAUSE = 10.0
GOOD_LIFE = 10.0
"""A process that lived this long is restarted at once; one that keeps dying, ever later."""
START_SECONDS = 120.0


class Child:
    def __init__(self, name: ServiceName, settings: Settings) -> None:
        self.name = name
        self._settings = settings
        self._pause = FIRST_PAUSE
        self._restart_at: float | None = None
        self._start()

    def keep_alive(self, now: float) -> None:
        if self._restart_at is None and self.process.poll() is not None:
            lived_well = now - self._started > GOOD_LIFE
            self._pause = FIRST_PAUSE if lived_well else min(2 * self._pause, LONGEST_PAUSE)
            self._restart_at = now + self._pause
            log.warning("%s ended with %s; restarting it.", self.name, self.process.returncode)
            self.finish(0)
        if self._restart_at is not None and now >= self._restart_at:
            self._restart_at = None
            self._start()

    def ask_to_stop(self) -> None:
        self._tell("\n")

    def finish(self, patience: float) -> None:
        try:
            self.process.wait(patience)
        except subprocess.TimeoutExpired:
            log.warning("%s did not stop, and is killed.", self.name)
            self.process.kill()
            self.process.wait()
        if self.process.stdin:
            self.process.stdin.close()

    def _start(self) -> None:
        self._started = time.monotonic()
        # -P: a file in the current folder must not stand in for a module.
        command = [sys.executable, "-P", "-m", "showtell", "run", self.name, "--launched"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0)
        self._tell(self._settings.model_dump_json(exclude_unset=True) + "\n")

    def _tell(self, text: str) -> None:
        if (pipe := self.process.stdin) and not pipe.closed:
            with suppress(OSError):  # it has died already, which `keep_alive` will find
                pipe.write(text.encode())


class System:
    """All services of one machine."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.token = api_token(settings)
        self.address = own_address(settings)
        self.client = Client(self.address, self.token, own_trust(settings))
        self.children: list[Child] = []

    def start(self) -> None:
        settings = self.settings
        for name in ServiceName:
            if name is ServiceName.SPEECH and not settings.speech.enabled:
                continue
            if name is ServiceName.BRIDGE and not settings.has_bridge:
                continue
            if name in (ServiceName.CAPTURE, ServiceName.SPEECH):
                for station in settings.chosen_stations:
                    own = settings.model_copy(update={"station": station.name})
                    self.children.append(Child(name, own))
            else:
                count = settings.workers if name is ServiceName.VISION else 1
                self.children += [Child(name, settings) for _ in range(count)]
        self._wait_until_all_run()

    def keep_alive(self) -> None:
        for child in self.children:
            child.keep_alive(time.monotonic())

    def stop(self) -> None:
        # The hub goes last: libzmq aborts if both ends close in the middle of a message.
        hub = [child for child in self.children if child.name is ServiceName.HUB]
        for group in ([child for child in self.children if child not in hub], hub):
            for child in group:
                child.ask_to_stop()
            deadline = time.monotonic() + 3
            for child in group:
                child.finish(max(0, deadline - time.monotonic()))
        self.client.close()

    def _wait_until_all_run(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            for child in self.children:
                if child.process.poll() == 1:  # it has said why
                    raise ShowtellError(f"The {child.name} service could not start.")
            self.keep_alive()
            with suppress(ShowtellError):
                listed = self.client.call("GET", "/status")["services"]
                own = [each for each in listed if each["service"] in set(ServiceName)]
                if sum(each["state"] != "gone" for each in own) >= len(self.children):
                    return
            time.sleep(0.1)
        raise ShowtellError("The services did not all start within two minutes.")


@contextmanager
def launch(settings: Settings) -> Iterator[System]:
    start_logging("up", settings)  # first, since the check may upgrade the database
    _check(settings)
    if "hub" not in settings.model_fields_set:
        hub = f"{reachable(settings.host)}:{free_hub_port(settings.host)}"
        settings = settings.model_copy(update={"hub": hub})
    system = System(settings)
    try:
        system.start()
        yield system
    finally:
        system.stop()


def _check(settings: Settings) -> None:
    """What can never work is said once, before any process starts."""
    listen(settings.host, settings.port).close()
    Language(settings.language)
    for station in settings.chosen_stations:
        check_station(station)
        if station.calibration:
            Calibration.load(station.calibration)
    _check_key_folder(settings.key_folder)
    lock = FolderLock(settings.data)
    lock.take()
    try:
        with closing(MemoryCore.of(settings, Registry(settings).spaces)) as memory:
            features = settings.features or features_of(memory.knowledge.space.name)
        hub_key(settings)
    finally:
        lock.release()
    if features != "hierarchy" or not all(map(has_depth, settings.chosen_stations)):
        prepare(settings.models, settings.vision.provider)


def _check_key_folder(folder: Path) -> None:
    """The services overwrite these files. Before showtell has made a key, they are the user's."""
    if not any((folder / name).exists() for name in ("hub.key", "machine.key", "read-token")):
        for path in (folder / "console.pem", folder / "stations.json"):
            if path.exists():
                raise ShowtellError(
                    f"{path} is not showtell's, and would be overwritten; move it, or choose "
                    "another folder with the setting `keys`."
                )
