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


def wheel(folder):
    run("uv", "build", "--quiet", "--out-dir", folder)  # by way of the source archive
    (built,) = folder.glob("*.whl")
    return built


def git_address(folder):
    """Of a new repository with the files as they are now, since ours may be shallow or behind."""
    run("git", "init", "--quiet", "--bare", folder)
    git = ["git", "--git-dir", folder, "--work-tree", ROOT]
    run(*git, "add", ".")
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    run(*git, *author, "commit", "--quiet", "--no-gpg-sign", "--message", "All")
    return f"git+{folder.as_uri()}"


@pytest.mark.skipif(not shutil.which("uv") or sys.platform == "win32", reason="needs uv and POSIX")
@pytest.mark.parametrize("source", [wheel, git_address])
def test_an_installation_holds_the_whole_program(tmp_path, film, source):
    environment, package = tmp_path / "environment", source(tmp_path / "source")
    run("uv", "venv", "--quiet", "--python", sys.executable, environment)
    run("uv", "pip", "install", "--quiet", "--no-deps", "-p", environment, package)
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
