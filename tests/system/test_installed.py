"""The program as it is installed outside the checkout."""

import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

from tests.running import up
from tests.system.conftest import CUP

ROOT = Path(__file__).parents[2]


def run(*command):
    subprocess.run([str(part) for part in command], check=True, cwd=ROOT)


@pytest.mark.skipif(not shutil.which("uv") or sys.platform == "win32", reason="needs uv and POSIX")
def test_the_wheel_holds_the_whole_program(tmp_path, film):
    environment = tmp_path / "environment"
    run("uv", "build", "--quiet", "--out-dir", tmp_path)  # by way of the source archive
    run("uv", "venv", "--quiet", "--python", sys.executable, environment)
    run("uv", "pip", "install", "--quiet", "--no-deps", "-p", environment, *tmp_path.glob("*.whl"))
    # This lends it the dependencies, but not the path file that leads to the checkout.
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))

    command = [environment / "bin" / "showtell"]
    with up(
        tmp_path / "data", "--camera", film / "teach" / CUP, "--loop", command=command
    ) as system:
        system.wait_for_percept("unknown")
        assert system.say("this is a cup") == "Okay, this is “cup”."
        assert system.http.get("/console/main.js").status_code == 200
