"""A robot's day with a real showtell. `test_ros.py` runs it in a network namespace."""

import json
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from tests import scenes
from tests.running import environment, showtell, up
from tests.waiting import wait_for

ROOT = Path(__file__).parents[2]
SHOTS = scenes.shots(scenes.NAMES[0], count=12)
HEIGHT, WIDTH = SHOTS[0].object_mask.shape


class Program:
    def __init__(self, process):
        self.process, self.lines = process, []
        threading.Thread(target=lambda: [*map(self.lines.append, process.stdout)]).start()

    def printed(self, words):
        wait_for(lambda: any(words in line for line in self.lines), (words, self.lines))

    def tell(self, topic, text):
        print(json.dumps([topic, text]), file=self.process.stdin, flush=True)

    def all_on(self, topic):
        heard = (json.loads(line) for line in list(self.lines) if line.startswith(f'["{topic}"'))
        return [text if topic == "said" else json.loads(text) for _, text in heard]

    def next_on(self, topic, is_wanted):
        before = len(self.all_on(topic))
        return wait_for(
            lambda: next(filter(is_wanted, self.all_on(topic)[before:]), None), topic, pause=0.2
        )

    def ask(self, topic, text):
        self.tell(topic, text)
        return wait_for(lambda: [e for e in self.all_on("replies") if e["request"] == text])[0]


@contextmanager
def running(*command, **variables):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, env=environment(**variables), **pipes) as process:
        program = Program(process)
        try:
            yield program
        finally:
            process.kill()
            print(*program.lines[-10:], sep="", file=sys.stderr)


def check_against_its_frame(percept, scale):
    """The object's distance is the frame's own, which shows that the header is the right one."""
    number, thing = percept["header"]["stamp"]["sec"], percept["objects"][0]
    stamp = {"sec": number, "nanosec": 123_456_789}
    assert percept["header"] == {"stamp": stamp, "frame_id": f"eye {number}"}
    assert percept["frame_size"] == [scale * WIDTH, scale * HEIGHT]
    x, y, width, height = SHOTS[number % len(SHOTS)].box
    assert np.divide(thing["box"], scale) == pytest.approx((x, y, width, height), abs=width / 3)
    if scale == 1:
        z = 0.5 + number % 2 / 10
        right, below = (x + (width - WIDTH) / 2) * z / 500, (y + (height - HEIGHT) / 2) * z / 500
        assert thing["position"] == pytest.approx((right, below, z), abs=0.04)


def is_cup(percept):
    return percept["name"] == "cup" and percept["settled"]


def has_depth(parity, percept):
    """Best effort may lose a frame's depth."""
    is_wanted = percept["header"]["stamp"]["sec"] % 2 == parity
    return is_wanted and is_cup(percept) and percept["position"]


def main(python, folder):
    build = ["--log-base", "/dev/null", "build", "--merge-install", "--base-paths", ROOT / "ros"]
    subprocess.run(
        [python.with_name("colcon"), *build], cwd=folder, check=True, stdout=subprocess.DEVNULL
    )
    masks = [shot.object_mask for shot in SHOTS]
    np.savez(folder / "film.npz", [shot.image for shot in SHOTS], masks)

    with ExitStack() as stack:
        system = stack.enter_context(up(folder / "data", "--tls"))
        certificate = showtell("keys", "certificate", "--data", system.data).stdout
        (folder / "console.crt").write_text(certificate)
        address = f"https://127.0.0.1:{system.port}"

        def node(*parameters, **variables):
            given = [part for each in (f"address:={address}", *parameters) for part in ("-p", each)]
            start = f'. {folder}/install/setup.sh && exec "$0" "$@"'
            program = folder / "install/lib/showtell_ros/station"  # where `ros2 run` looks
            return running("sh", "-c", start, program, "--ros-args", *given, **variables)

        trusting = f"certificate:={folder / 'console.crt'}"
        robot = stack.enter_context(
            running(python, ROOT / "tests/ros/inside/robot.py", folder / "film.npz")
        )
        with node(SHOWTELL_TOKEN=system.token) as wary:
            wary.printed("certificate is not trusted")
        with node(trusting, SHOWTELL_TOKEN="wrong") as stranger:
            stranger.printed("token is not this showtell's")

        with node(trusting, "rate:=10", SHOWTELL_TOKEN=system.token) as first:
            with running(python, ROOT / "examples/ros_pupil.py", "cup") as example:
                example.printed("cup [")
            for parity in (0, 1):
                check_against_its_frame(robot.next_on("objects", partial(has_depth, parity)), 1)
            assert "cup" in robot.ask("say", "What is this?")["answer"]["reply"]
            wait_for(lambda: any("cup" in each for each in robot.all_on("said")), "speech")
            assert {"taught", "recognized"} <= {each["type"] for each in robot.all_on("events")}
            assert robot.ask("teach", "")["error"]
            assert "JSON" in robot.ask("teach", "{")["error"]

            system.process_of("status").kill()
            wait_for(lambda: "".join(first.lines).count("Connected") == 2, first.lines)
            robot.next_on("objects", is_cup)
        # It was killed, and another one takes over.
        robot.tell("camera", "compressed")
        with node(trusting, f"token_file:={system.data / 'keys/token'}") as second:
            large = robot.next_on("objects", lambda e: is_cup(e) and e["frame_size"][0] > WIDTH)
            check_against_its_frame(large, 3)
            second.process.send_signal(signal.SIGINT)
            assert second.process.wait(30) == 0
            assert "Traceback" not in "".join(second.lines)
        assert system.token not in "".join(first.lines + second.lines)
        numbers = [each["header"]["stamp"]["sec"] for each in robot.all_on("objects")]
        assert numbers == sorted(set(numbers))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
