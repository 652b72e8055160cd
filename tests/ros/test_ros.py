"""The ROS 2 package, with a real rclpy, in a network namespace with loopback alone."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.running import showtell
from tests.system import isolated

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
PYTHON = CACHE / "showtell-tests/ros/bin/python"


@pytest.fixture
def run_isolated(tmp_path):
    if not (PYTHON.exists() and isolated.is_possible()):
        pytest.skip("needs `.ci/install-ros`, and Linux with user namespaces and iproute2")

    def run(*command, **variables):
        # Shared memory would reach out of the namespace.
        variables |= {"FASTDDS_BUILTIN_TRANSPORTS": "UDPv4", "ROS_HOME": str(tmp_path)}
        start = ["sh", "-c", 'ip link set lo up && exec "$0" "$@"']
        done = subprocess.run(
            [*isolated.UNSHARE, *start, *command],
            env=os.environ | variables,
            cwd=ROOT,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr

    return run


def test_its_parts_on_real_messages(run_isolated):
    alone = ("--noconftest", "-c", os.devnull, "-p", "no:cacheprovider")
    run_isolated(PYTHON, "-m", "pytest", *alone, "tests/ros/inside/parts.py", PYTHONPATH="ros")


def test_a_robot_teaches_and_talks_and_either_side_restarts(run_isolated, tmp_path):
    showtell("models", "--no-speech")  # nothing can be downloaded in there
    run_isolated(sys.executable, "-m", "tests.ros.scenario", PYTHON, tmp_path)
