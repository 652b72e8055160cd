"""Builds deploy/Dockerfile where no image can be pulled. As a program, it prepares for that."""

import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

ROOT = Path(__file__).parents[2]
CACHE = user_cache_path("showtell-tests", appauthor=False)
BASE, IMAGE = f"showtell-test-base:{platform.python_version()}", "showtell-test"
OFFLINE = {"BASE_IMAGE": BASE, "PIP_NO_INDEX": "1", "SYSTEM_PACKAGES": ""}
TOOLS = ("sh", "install", "cat", "rm", "sleep")
# What a manylinux wheel may expect of the system.
LIBRARIES = r"lib(stdc\+\+|gcc_s|atomic|z|m|mvec|dl|rt|pthread|util|resolv)\.so\.\d+"
ACCOUNTS = {
    "passwd": "root:x:0:0::/root:/bin/sh\n",
    "group": "root:x:0:\naudio:x:29:\nvideo:x:44:\n",
}


def run(*command, check=True, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0 or not check, f"{command}\n{done.stdout[-3000:]}{done.stderr}"
    return done.stdout.strip()


def compose_command():
    own = CACHE / "compose" / "bin" / "docker-compose"
    return [own] if own.exists() else ["docker", "compose"]


def what_is_missing():
    if not shutil.which("docker") or not run("docker", "version", "-f", "{{.Server}}", check=False):
        return "needs a Docker engine"
    if not run("docker", "images", "--quiet", BASE, check=False) or not own_wheels().is_dir():
        return "needs .ci/prepare-docker to be run"
    return None


@contextmanager
def copy_of_tree(wheels=None):
    """With the wheels in it, so that a build needs no network."""
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        tree = Path(scratch) / "showtell"
        shutil.copytree(ROOT, tree, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.whl"))
        shutil.copy(ROOT / ".dockerignore", tree)
        link_wheels(wheels or own_wheels(), tree)
        yield tree


def link_wheels(wheels, tree):
    for wheel in wheels.iterdir():
        if not (link := tree / "deploy" / "wheels" / wheel.name).exists():
            os.link(wheel, link)


def build():
    """The image for all services. The engine's cache makes it quick."""
    with copy_of_tree() as tree:
        return run(
            *("docker", "build", "--network=none", "--force-rm", "--tag", IMAGE),
            *(f"--build-arg={name}={value}" for name, value in OFFLINE.items()),
            *("--file", tree / "deploy" / "Dockerfile", tree),
        )


def requirements(*arguments, tree=ROOT):
    return run(sys.executable, "deploy/requirements.py", *arguments, cwd=tree)


def own_wheels():
    pinned = requirements("onvif") + requirements("--only", "pins") + sys.version
    return CACHE / f"wheels-{hashlib.sha256(pinned.encode()).hexdigest()[:12]}"


def fill_wheels(target, wanted, pins):
    """Wheels that were fetched before are not fetched again."""
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        run(sys.executable, "-m", "venv", scratch)
        Path(scratch, "wanted.txt").write_text(wanted)
        Path(scratch, "pins.txt").write_text(pins)
        run(
            *("bin/pip", "wheel", "--wheel-dir=wheels", "-r", "wanted.txt", "-c", "pins.txt"),
            *(f"--find-links={at}" for at in CACHE.glob("wheels-*")),
            cwd=scratch,
        )
        return Path(scratch, "wheels").rename(target)


def _import_base():
    """This machine's Python, a shell, and the libraries that they load."""
    python, stdlib = Path(sys.executable).resolve(), Path(sysconfig.get_path("stdlib"))
    tools = {f"bin/{tool}": shutil.which(tool) for tool in TOOLS}
    system = re.findall(rf"\s{LIBRARIES} .*=> (\S+)", run("ldconfig", "-p"))
    programs = [python, *tools.values(), *stdlib.glob("lib-dynload/*.so")]
    loaded = re.findall(r"(/\S+) \(0x", run("ldd", *programs))
    files = {
        python,
        *(Path(os.path.normpath(path)) for path in loaded),
        *(Path(path) for _, path in system),
    }

    def wanted(entry):
        parts = Path(entry.name).parts
        unwanted = {"site-packages", "test", "idlelib"} & set(parts) or ".opt-" in parts[-1]
        return None if unwanted or entry.name.endswith(".a") else entry

    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        extra = Path(scratch, "extra")
        for folder in ("etc", "bin", "tmp"):
            (extra / folder).mkdir(parents=True)
        (extra / "tmp").chmod(0o1777)
        (extra / "bin" / "python").symlink_to(python)
        for name, text in ACCOUNTS.items():
            (extra / "etc" / name).write_text(text)
        with tarfile.open(Path(scratch, "base.tar"), "w") as archive:
            archive.add(extra, ".")
            archive.add(stdlib, filter=wanted)
            archive.dereference = True
            for name, path in [*tools.items(), *((None, file) for file in files)]:
                archive.add(path, name)
        changes = ("--change=ENV PATH=/bin", "--change=ENV LANG=C.UTF-8")
        run("docker", "import", *changes, Path(scratch, "base.tar"), BASE)


if __name__ == "__main__":
    CACHE.mkdir(parents=True, exist_ok=True)
    if not run("docker", "images", "--quiet", BASE):
        _import_base()
    if not own_wheels().is_dir():
        older = list(CACHE.glob("wheels-*"))
        fill_wheels(own_wheels(), requirements("onvif"), requirements("--only", "pins"))
        for folder in older:
            shutil.rmtree(folder)
