"""Runs a scenario in a network namespace of its own, and counts what tries to leave it.

The namespace has loopback alone. The kernel counts each connection or packet that finds no route,
and each datagram for a closed local port, which is how a look-up at a local resolver ends there.
"""

import os
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import showtell
from tests.running import up
from tests.waiting import wait_for

UNSHARE = ["unshare", "--map-root-user", "--net"]


def is_possible():
    with suppress(OSError):
        trial = subprocess.run([*UNSHARE, "ip", "link", "set", "lo", "up"], capture_output=True)
        return trial.returncode == 0
    return False


def attempts_of(scenario, home, *arguments):
    """With a new user's environment: ONNX Runtime keeps quiet by itself if it finds `CI` set."""
    variables = {"PATH": os.environ["PATH"], "PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(
        [*UNSHARE, sys.executable, "-m", __name__, scenario.__name__, *arguments],
        env=variables | {"HOME": str(home)},
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return int(done.stdout)


def connect():
    with suppress(OSError):
        socket.create_connection(("192.0.2.1", 443), 1)


def look_up():
    with suppress(OSError):
        socket.getaddrinfo("showtell.invalid", 443)


def whole_run(models, camera, recording):
    """Sees, hears, learns, recognises and stops."""
    settings = {"SHOWTELL_MODELS": models, "SHOWTELL_SPEECH__ENGINE": "auto"}
    with up(Path.home() / "data", "--camera", camera, "--loop", speech=True, **settings) as system:
        system.wait_until_ready()

        def is_heard():
            answer = system.http.post(
                "/api/stations/main/hear", content=Path(recording).read_bytes()
            )
            return answer.is_success and "banana" in answer.json()["text"]

        wait_for(is_heard, "speech", timeout=200, pause=0.5)
        wait_for(lambda: system.percept()["sensory"], "views")
        system.http.post("/api/stations/main/teach", json={"name": "cup"}).raise_for_status()
        system.wait_for_percept("known")
        system.launcher.terminate()
        assert system.launcher.wait() == 0


def library(models, pictures):
    with showtell.open(Path.home() / "data", models=models) as memory:
        memory.teach("cup", pictures)


def _attempts():
    rows = [line.split() for line in Path("/proc/net/snmp").read_text().splitlines()]
    counters = {
        names[0] + name: value
        for names, values in zip(rows[::2], rows[1::2], strict=True)
        for name, value in zip(names, values, strict=True)
    }
    with suppress(FileNotFoundError):  # a kernel without IPv6
        counters |= map(str.split, Path("/proc/net/snmp6").read_text().splitlines())
    wanted = ("Ip:OutNoRoutes", "Udp:NoPorts", "Ip6OutNoRoutes", "Udp6NoPorts")
    return sum(int(counters.get(name, 0)) for name in wanted)


if __name__ == "__main__":
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    globals()[sys.argv[1]](*sys.argv[2:])
    print(_attempts())
