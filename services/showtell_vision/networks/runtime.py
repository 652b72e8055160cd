"""The two pretrained networks: fetched and built once, then run on ONNX Runtime."""

import math
import zlib
from collections.abc import Callable
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.files import atomic_file
from showtell_common.models import HubFile, fetch
from showtell_common.telemetry import load_onnxruntime
from showtell_proto.base import Image

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

DINOV2 = HubFile(
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "sha256:ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
)
MOBILENET = HubFile(
    "timm/mobilenetv2_100.ra_in1k",
    "5afa12513b048c79b9147a5d210e9bdc50035481",
    "sha256:55ea4fb3a96010b933710ebf44fc965b070d5cd054d3f35e44f2d1320b4a714e",
)
_BUILDER = (files(__package__) / "graphs.py").read_text("utf-8")  # as text, CRLF reads as LF
FOLDER = f"vision-{zlib.crc32(_BUILDER.encode()):08x}"
"""Graphs that other code has built are never loaded."""
STEM = "dinov2-stem.safetensors"
HEAD_TAPS, FEATURE_TAPS = (3, 9, 12), (7, 12)
"""Of DINOv2's twelve layers. A graph ends at its last tap."""
CPU = "CPUExecutionProvider"
PATCH = 14
MEAN = np.array([0.485, 0.456, 0.406], np.float32).reshape(3, 1, 1) * 255
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32).reshape(3, 1, 1) * 255


def prepare(models: Path) -> None:
    """Downloads and builds what a worker needs. A filled cache is only read."""
    _stem_file(models)
    for whole in (True, False):
        _mobilenet_file(models, whole)
    for taps, int8 in product((HEAD_TAPS, FEATURE_TAPS), (True, False)):
        _dinov2_file(models, taps, int8)


def _built(models: Path, name: str, source: HubFile, build: Callable[[Any], bytes]) -> Path:
    path = models / FOLDER / name
    if not path.is_file():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_name("lock")):
                if not path.is_file():
                    with atomic_file(path) as file:
                        file.write(build(load_file(fetch(source, models))))
        except OSError as error:
            raise ShowtellError(
                f"The models could not be written to {models} ({error.strerror}).", "unavailable"
            ) from error
    return path


def _stem_file(models: Path) -> Path:
    def build(weights: Any) -> bytes:
        return save({name: weights[name] for name in weights if name.startswith("embeddings.")})

    return _built(models, STEM, DINOV2, build)


def _dinov2_file(models: Path, taps: tuple[int, ...], int8: bool) -> Path:
    def build(weights: Any) -> bytes:
        from showtell_vision.networks import graphs  # onnx is slow to import

        return bytes(graphs.dinov2(weights, taps, int8).SerializeToString())

    name = f"dinov2-{'-'.join(map(str, taps))}-{'int8' if int8 else 'float32'}.onnx"
    return _built(models, name, DINOV2, build)


def _mobilenet_file(models: Path, whole: bool) -> Path:
    def build(weights: Any) -> bytes:
        from showtell_vision.networks import graphs

        return bytes(graphs.mobilenet(weights, whole).SerializeToString())

    return _built(models, f"mobilenet{'' if whole else '-trunk'}.onnx", MOBILENET, build)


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
        raise _damaged(path) from error
    if provider not in session.get_providers():
        raise ShowtellError(
            f"{provider} is installed but did not start; check its driver and libraries.",
            "unavailable",
        )
    session.disable_fallback()
    return session


def _damaged(path: Path) -> ShowtellError:
    advice = "; delete its folder to have it built again" if path.parent.name == FOLDER else ""
    return ShowtellError(f"The model {path} cannot be loaded{advice}.", "unavailable")


def patch_grid(width: float, height: float, patches: int) -> tuple[int, int]:
    """The size in pixels, near that shape, of a picture of about so many patches."""
    rows = round(math.sqrt(patches * height / width))
    rows = min(max(rows, 3), patches // 3)
    return round(patches / rows) * PATCH, rows * PATCH


def normalise(picture: Image) -> NDArray[np.float32]:
    """As planes of red, green and blue."""
    planes = picture.transpose(2, 0, 1)[::-1].astype(np.float32, order="C")
    return (planes - MEAN) / DEVIATION


class Dinov2:
    """DINOv2-small, in int8 on a CPU unless `float32` is asked for."""

    def __init__(
        self, settings: Settings, taps: tuple[int, ...] = HEAD_TAPS, float32: bool = False
    ) -> None:
        int8 = settings.vision.provider == CPU and not float32
        self._session = open_graph(_dinov2_file(settings.models, taps, int8), settings)
        try:
            self._stem = load_file(stem := _stem_file(settings.models))
        except SafetensorError as error:
            raise _damaged(stem) from error
        self._offsets: dict[tuple[int, int], NDArray[Any]] = {}

    def __call__(self, picture: Image, kept: NDArray[Any] | None = None) -> list[NDArray[Any]]:
        """The class token, then the patches' tokens, after each tapped layer.

        With `kept`, a flag for each patch, the network does not see the other patches at all.
        """
        tokens = self.tokens(picture)
        if kept is not None:
            tokens = tokens[:, np.append(True, kept)]
        return [tap[0] for tap in self._session.run(None, {"tokens": tokens})]

    def tokens(self, picture: Image) -> NDArray[Any]:
        """The input of the first layer. The picture's sides are multiples of `PATCH`."""
        rows, columns = picture.shape[0] // PATCH, picture.shape[1] // PATCH
        patches = normalise(picture).reshape(3, rows, PATCH, columns, PATCH)
        patches = patches.transpose(1, 3, 0, 2, 4).reshape(rows * columns, -1)
        kernel = self._stem["embeddings.patch_embeddings.projection.weight"]
        offsets = self._offset(rows, columns)
        embedded = patches @ kernel.reshape(len(kernel), -1).T + offsets[1:]
        return np.vstack([offsets[0], embedded])[None]

    def _offset(self, rows: int, columns: int) -> NDArray[Any]:
        if (rows, columns) not in self._offsets:
            learned = self._stem["embeddings.position_embeddings"][0]
            planes = learned[1:].T.reshape(-1, 37, 37)
            grid = [cv2.resize(p, (columns, rows), interpolation=cv2.INTER_CUBIC) for p in planes]
            bias = self._stem["embeddings.patch_embeddings.projection.bias"]
            first = learned[0] + self._stem["embeddings.cls_token"][0]
            rest = np.stack(grid, axis=-1).reshape(rows * columns, -1) + bias
            self._offsets[rows, columns] = np.vstack([first, rest])
        return self._offsets[rows, columns]


def patch_tokens(backbone: Dinov2, picture: Image) -> NDArray[Any]:
    """Rows x columns of the tapped layers' tokens, side by side. The early layer knows edges."""
    tokens = np.hstack([tap[1:] for tap in backbone(picture)])
    return tokens.reshape(picture.shape[0] // PATCH, picture.shape[1] // PATCH, -1)


class MobileNet:
    """MobileNetV2 without its classifier: `whole`, or the trunk that the features need."""

    def __init__(self, settings: Settings, whole: bool = True) -> None:
        self._session = open_graph(_mobilenet_file(settings.models, whole), settings)

    def __call__(self, picture: Image) -> list[NDArray[Any]]:
        """Channels x height x width, for each output of `graphs.mobilenet`."""
        return [maps[0] for maps in self._session.run(None, {"picture": normalise(picture)[None]})]
