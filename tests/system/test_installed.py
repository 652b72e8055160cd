"""The program as it is installed outside the checkout."""

import shlex
import shutil
import site
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.running import environment, up
from tests.system.conftest import CUP

ROOT = Path(__file__).parents[2]
NEIGHBOURS = "mediapipe>=1.5 numba>=0.68 roboflow>=1.7 supervision>=0.34 ultralytics>=8.4"
pytestmark = pytest.mark.skipif(
    not shutil.which("uv") or sys.platform != "linux", reason="needs uv and Linux"
)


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


def install(folder, package):
    run("uv", "pip", "install", "--quiet", "--no-deps", "-p", folder, package)


def installed(folder, package):
    """The command, in a new environment."""
    run("uv", "venv", "--quiet", "--python", sys.executable, folder)
    install(folder, package)
    # This lends it the dependencies, but not the path file that leads to the checkout.
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    return [folder / "bin" / "showtell"]


@pytest.mark.parametrize("source", [wheel, git_address])
def test_an_installation_holds_the_whole_program(tmp_path, film, source):
    command = installed(tmp_path / "environment", source(tmp_path / "source"))
    with up(
        tmp_path / "data", "--camera", film / "teach" / CUP, "--loop", command=command
    ) as system:
        system.wait_for_percept("unknown")
        assert system.say("this is a cup") == "Okay, this is “cup”."
        assert system.http.get("/console/main.js").status_code == 200


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return wheel(tmp_path_factory.mktemp("wheel"))


@pytest.mark.parametrize("others", ["numpy<2 requests==2.32.3", f"opencv-python>=5.1 {NEIGHBOURS}"])
def test_the_wheel_resolves_beside_other_libraries(tmp_path, built, others):
    (tmp_path / "wanted.in").write_text("\n".join([str(built), *others.split()]))
    resolve = (
        "uv",
        "pip",
        "compile",
        "--quiet",
        "--no-config",
        "--universal",
        "--python-version=3.12",
    )
    run(*resolve, tmp_path / "wanted.in", "--output-file", tmp_path / "found.txt")
    assert "onnxruntime==" in (tmp_path / "found.txt").read_text()


def test_the_doctor_gives_the_line_that_mends_opencv(tmp_path, built):
    folder = tmp_path / "environment"
    command = installed(folder, built)

    def told(*arguments):
        done = subprocess.run([*command, *arguments], capture_output=True, env=environment())
        return (done.stdout + done.stderr).decode().strip()

    def follow(sentence):
        run(*shlex.split(sentence.partition("run: ")[2]))

    for name in ("opencv-python", "opencv-python-headless"):
        install(folder, f"{name}=={version('opencv-python-headless')}")
    clash = told("doctor", "opencv")
    assert "cv2.imshow does not work" in clash
    follow(clash)
    assert told("doctor", "opencv").endswith("with cv2.imshow.")

    # As on a bare server, one of the libraries for its windows is missing.
    next(folder.glob("lib/*/site-packages/opencv_python.libs/libQt*Gui*")).unlink()
    failure = told("find", "--data", tmp_path / "data", "a.jpg")
    assert "cannot be loaded" in failure
    follow(failure)
    run(folder / "bin" / "python", "-c", "import cv2")
