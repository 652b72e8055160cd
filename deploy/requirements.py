"""Prints the packages of an image. `--only pins` prints their tested versions, for pip's `-c`."""

import argparse
import re
import tomllib
from pathlib import Path

ROLES = ("all", "camera", "video", "speech", "vision", "gpu")
TEXT = Path("pyproject.toml").read_text(encoding="utf-8")
PYPROJECT = tomllib.loads(TEXT)
PINS = PYPROJECT["tool"]["uv"]["constraint-dependencies"]


def packages_of(roles: set[str]) -> list[str]:
    """The dependencies under the headings that name one of the roles."""
    if "gpu" in roles:
        return [_for_gpu(each) for each in packages_of(roles - {"gpu"} | {"vision"})]
    packages = []
    for package in PYPROJECT["project"]["dependencies"]:
        heading = re.findall(r"# \[(.*)\]", TEXT[: TEXT.index(f'"{package}"')])[-1]
        if roles & {"all", *heading.split()}:
            packages.append(package)
    return packages


def _for_gpu(package: str) -> str:
    """The same version of ONNX Runtime, with CUDA and cuDNN as Python packages."""
    if not package.startswith("onnxruntime"):
        return package
    (pin,) = (each for each in PINS if each.startswith("onnxruntime=="))
    return pin.replace("onnxruntime", "onnxruntime-gpu[cuda,cudnn]")


def main() -> None:
    offered = PYPROJECT["project"]["optional-dependencies"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extras", nargs="*", help=f"of {', '.join(offered)}")
    parser.add_argument("--roles", nargs="+", choices=ROLES, default=["all"])
    parser.add_argument("--only", choices=["build", "run", "pins"], help="default: build and run")
    arguments = parser.parse_args()
    roles, extras = set(arguments.roles), set(arguments.extras)
    if unknown := extras - offered.keys():
        parser.error(f"there is no extra {', '.join(sorted(unknown))}")
    if "gpu" in roles and (roles & {"all", "speech"} or "piper" in extras):
        parser.error("speech brings the CPU's ONNX Runtime, which would overwrite the GPU's")
    run = packages_of(roles) + [each for name in sorted(extras) for each in offered[name]]
    build = PYPROJECT["build-system"]["requires"]
    print(*{"build": build, "run": run, "pins": PINS, None: run + build}[arguments.only], sep="\n")


if __name__ == "__main__":
    main()
