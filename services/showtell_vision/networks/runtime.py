"""The pretrained networks: fetched and built once, then run on ONNX Runtime."""

import json
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from showtell_common.config.settings import Settings
from showtell_common.models import HubFile, fetch
from showtell_proto.base import Image
from showtell_vision.networks.loading import built, damaged, open_graph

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
SIGLIP_HEADER = HubFile(
    "google/siglip-base-patch16-224",
    "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    "sha256:e5616e023b256b912f3fd3fb2bf6f62aba5edabd74f333f57e315b6af47aba05",
    span=(0, 48_440),
)
SIGLIP_VISION = replace(
    SIGLIP_HEADER,
    checksum="sha256:89850951e5b57d1446b847d41cc1bbb5290aa0cf75d58d6df26b9ad3245cb632",
    span=(441_135_424, 812_672_320),
)
"""The file ends with the vision tower. The text tower before it is not downloaded."""
STEM = "dinov2-stem.safetensors"
HEAD_TAPS, SIGLIP_TAPS = (3, 9, 12), (9,)
"""The layers of DINOv2 and of SigLIP whose tokens are used. Each has twelve."""
SIGLIP_GRID, SIGLIP_PATCH = 10, 16
CPU = "CPUExecutionProvider"
PATCH = 14
MEAN = np.array([0.485, 0.456, 0.406], np.float32).reshape(3, 1, 1) * 255
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32).reshape(3, 1, 1) * 255


def prepare(models: Path, provider: str = CPU) -> None:
    """Downloads and builds what a worker needs. A filled cache is only read."""
    _stem_file(models)
    _mobilenet_file(models)
    _dinov2_file(models, int8=provider == CPU)
    _siglip_file(models, int8=provider == CPU)


def _stem_file(models: Path) -> Path:
    def build() -> bytes:
        weights = load_file(fetch(DINOV2, models))
        return save({name: weights[name] for name in weights if name.startswith("embeddings.")})

    return built(models, STEM, build)


def _dinov2_file(models: Path, int8: bool) -> Path:
    def build() -> bytes:
        from showtell_vision.networks import graphs  # onnx is slow to import

        graph = graphs.dinov2(load_file(fetch(DINOV2, models)), HEAD_TAPS, int8)
        return bytes(graph.SerializeToString())

    return built(models, f"dinov2-{'int8' if int8 else 'float32'}.onnx", build)


def _siglip_file(models: Path, int8: bool) -> Path:
    def build() -> bytes:
        from showtell_vision.networks import graphs

        graph = graphs.siglip(_vision_tower(models), SIGLIP_GRID, SIGLIP_TAPS, int8)
        return bytes(graph.SerializeToString())

    return built(models, f"siglip-{'int8' if int8 else 'float32'}.onnx", build)


def _vision_tower(models: Path) -> dict[str, NDArray[np.float32]]:
    """The safetensors library opens whole files only."""
    listed = json.loads(fetch(SIGLIP_HEADER, models).read_bytes()[8:])  # after its length
    tensors = {name: each for name, each in listed.items() if name.startswith("vision_model.")}
    first = min(each["data_offsets"][0] for each in tensors.values())
    values = np.memmap(fetch(SIGLIP_VISION, models), mode="r")
    return {
        name.partition(".")[2]: np.ndarray(e["shape"], "<f4", values, e["data_offsets"][0] - first)
        for name, e in tensors.items()
    }


def _mobilenet_file(models: Path) -> Path:
    def build() -> bytes:
        from showtell_vision.networks import graphs

        return bytes(graphs.mobilenet(load_file(fetch(MOBILENET, models))).SerializeToString())

    return built(models, "mobilenet.onnx", build)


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

    def __init__(self, settings: Settings, float32: bool = False) -> None:
        int8 = settings.vision.provider == CPU and not float32
        self._session = open_graph(_dinov2_file(settings.models, int8), settings)
        try:
            self._stem = load_file(stem := _stem_file(settings.models))
        except SafetensorError as error:
            raise damaged(stem) from error
        self._offsets: dict[tuple[int, int], NDArray[Any]] = {}

    def __call__(self, picture: Image) -> list[NDArray[Any]]:
        """The class token, then the patches' tokens, after each tapped layer."""
        return [tap[0] for tap in self._session.run(None, {"tokens": self.tokens(picture)})]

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


class Siglip:
    """SigLIP-base's vision tower, in int8 on a CPU unless `float32` is asked for."""

    SIDE = SIGLIP_GRID * SIGLIP_PATCH

    def __init__(self, settings: Settings, float32: bool = False) -> None:
        int8 = settings.vision.provider == CPU and not float32
        self._session = open_graph(_siglip_file(settings.models, int8), settings)

    def __call__(self, picture: Image) -> list[NDArray[Any]]:
        """For a square of `SIDE` pixels: the tokens after each tap, and then the pooled one."""
        shape = (SIGLIP_GRID, SIGLIP_PATCH) * 2
        patches = picture[..., ::-1].reshape(*shape, 3).transpose(0, 2, 4, 1, 3)
        scaled = patches.reshape(1, SIGLIP_GRID**2, -1) / np.float32(127.5) - 1
        return [each[0] for each in self._session.run(None, {"patches": scaled})]


class MobileNet:
    """MobileNetV2 without its classifier: the peer of `evaluate`, and the unit of `bench`."""

    def __init__(self, settings: Settings) -> None:
        self._session = open_graph(_mobilenet_file(settings.models), settings)

    def __call__(self, picture: Image) -> NDArray[Any]:
        """The last layer's maps, as channels x height x width."""
        return np.asarray(self._session.run(None, {"picture": normalise(picture)[None]})[0][0])
