"""Graphs in the model folder: each is built once, and opened on the provider that is set."""

import zlib
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.files import atomic_file
from showtell_common.telemetry import load_onnxruntime

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_BUILDER = (files(__package__) / "graphs.py").read_text("utf-8")  # as text, CRLF reads as LF
FOLDER = f"vision-{zlib.crc32(_BUILDER.encode()):08x}"
"""Graphs that other code has built are never loaded."""


def built(models: Path, name: str, build: Callable[[], bytes]) -> Path:
    path = models / FOLDER / name
    if not path.is_file():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_name("lock")):
                if not path.is_file():
                    with atomic_file(path) as file:
                        file.write(build())
        except OSError as error:
            raise ShowtellError(
                f"The models could not be written to {models} ({error.strerror}).", "unavailable"
            ) from error
    return path


def open_graph(path: Path, settings: Settings) -> "InferenceSession":
    """Refuses to run anywhere but on the provider that the settings name."""
    onnxruntime = load_onnxruntime()
    provider, available = settings.vision.provider, onnxruntime.get_available_providers()
    if provider not in available:
        raise ShowtellError(
            f"ONNX Runtime has no provider {provider} here, only {', '.join(available)}.",
            "unavailable",
        )
    if provider == "CUDAExecutionProvider":
        onnxruntime.preload_dlls()  # CUDA from pip is not where the system looks for libraries
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = settings.vision.threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        session = onnxruntime.InferenceSession(path, options, providers=[provider])
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise damaged(path) from error
    if provider not in session.get_providers():
        raise ShowtellError(
            f"{provider} is installed but did not start; check its driver and libraries.",
            "unavailable",
        )
    session.disable_fallback()
    return session


def damaged(path: Path) -> ShowtellError:
    advice = "; delete its folder to have it built again" if path.parent.name == FOLDER else ""
    return ShowtellError(f"The model {path} cannot be loaded{advice}.", "unavailable")
