"""A public git repository at one commit."""

import subprocess
from functools import cached_property
from pathlib import Path


class Repository:
    """It is cloned to `clones`/OWNER+NAME/repo, unless it is there."""

    def __init__(self, clones: Path, name: str, commit: str) -> None:
        folder = clones / name.replace("/", "+") / "repo"
        if not folder.exists():
            address = f"https://github.com/{name}"
            subprocess.run(["git", "clone", "--bare", address, folder], check=True)
        self._git = ["git", "-C", str(folder)]
        self._commit = commit

    @cached_property
    def paths(self) -> list[str]:
        listing = [*self._git, "ls-tree", "-rz", "--name-only", self._commit]
        return sorted(subprocess.check_output(listing, text=True).split("\0"))

    def read(self, path: str) -> bytes:
        """The file's content, which is empty if the repository lacks it."""
        command = [*self._git, "cat-file", "blob", f"{self._commit}:{path}"]
        return subprocess.run(command, capture_output=True).stdout
