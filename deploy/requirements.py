"""Prints what a build needs: the dependencies, those of the extras named, and the build backend."""

import sys
import tomllib
from pathlib import Path

pyproject = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))
project = pyproject["project"]
extras = [each for name in sys.argv[1:] for each in project["optional-dependencies"][name]]
print(*project["dependencies"], *extras, *pyproject["build-system"]["requires"], sep="\n")
