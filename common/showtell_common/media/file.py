"""A file that may lie on disk, in memory, in a zip or in an upload."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from stat import S_ISREG
from typing import IO, Any, Self

from pydantic import ValidationError

from showtell_common.errors import ShowtellError

Content = Path | IO[bytes]


@dataclass(frozen=True, eq=False)
class File:
    name: str
    shown: str
    """What messages call it: its path as the user knows it."""
    open: Callable[[], AbstractContextManager[Content]]

    @classmethod
    def at(cls, path: Path, name: str | None = None, shown: str | None = None) -> Self:
        shown = shown or str(path)
        return cls(name or path.name, shown, lambda: nullcontext(_regular(path, shown)))

    @classmethod
    def holding(cls, content: bytes, name: str) -> Self:
        return cls(name, name, lambda: io.BytesIO(content))

    @property
    def stem(self) -> str:
        return self.name[: len(self.name) - len(self.suffix)]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @contextmanager
    def stream(self) -> Iterator[IO[bytes]]:
        with (
            self.open() as content,
            content.open("rb") if isinstance(content, Path) else content as file,
        ):
            yield file

    def read_bytes(self, megabytes: int) -> bytes:
        """Refuses a file that is larger than that."""
        limit = megabytes * 10**6
        try:
            with self.stream() as file:
                data = file.read(limit + 1)
        except OSError as error:
            raise unreadable(self.shown, error) from None
        if len(data) > limit:
            raise ShowtellError(f"{self.shown} is over {megabytes} MB, too large.", "too_large")
        return data

    def read_text(self, megabytes: int = 1) -> str:
        try:
            text = self.read_bytes(megabytes).decode("utf-8-sig")
        except UnicodeDecodeError:
            text = None
        if text is None or "\0" in text:
            raise ShowtellError(f"{self.shown} is not UTF-8 text; save it as UTF-8.")
        return text

    def read_yaml(self) -> dict[str, Any]:
        """All values stay text, so that "no" and "007" are read as they are written."""
        import yaml  # A worker's image lacks it.

        text = re.sub(r"\A%YAML:.*", "", self.read_text())  # OpenCV's first line is not YAML.
        try:
            content = yaml.load(text, yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            where = f", at line {mark.line + 1}" if mark else ""
            raise ShowtellError(f"{self.shown} is not valid YAML{where}.") from None
        return content if isinstance(content, dict) else {}


def first_fault(error: ValidationError) -> str:
    """Where a file's content does not fit its model, and how."""
    fault = error.errors()[0]
    return ": ".join(filter(None, (".".join(map(str, fault["loc"])), fault["msg"])))


def unreadable(shown: object, error: OSError) -> ShowtellError:
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return ShowtellError(f"{shown} does not exist.", "missing")
    return ShowtellError(f"{shown} cannot be read: {error.strerror}.")


def _regular(path: Path, shown: str) -> Path:
    """Opening a pipe or a device could wait for ever."""
    try:
        mode = path.stat().st_mode
    except OSError as error:
        raise unreadable(shown, error) from None
    if not S_ISREG(mode):
        raise ShowtellError(f"{shown} is not a file.")
    return path
