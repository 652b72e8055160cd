"""What a feature extractor is, and the files that ship beside one."""

import zlib
from abc import ABC, abstractmethod
from importlib.resources import files

import numpy as np
from safetensors.numpy import load

from showtell_common.config.settings import Settings
from showtell_common.features.spaces import FeatureSpace, SpaceCalibration
from showtell_proto.base import ByteMap, FloatMap, Image, Vector

SIGNATURE_SIZE = 64
SIGNATURE_TOLERANCE = 0.12
"""Another CPU's rounding moves a signature by less than this distance."""


class Extractor(ABC):
    """A subclass in any module of this folder is found by the registry."""

    @classmethod
    @abstractmethod
    def space_in(cls, settings: Settings) -> FeatureSpace | None:
        """The space of its vectors, or None if these settings do not provide for it."""

    @abstractmethod
    def __init__(self, settings: Settings) -> None: ...

    @abstractmethod
    def __call__(self, picture: Image, mask: ByteMap) -> Vector:
        """A unit vector. The picture is square, of any size, and as the camera saw it."""

    def unturned(self, picture: Image, mask: ByteMap) -> Vector:
        """The same without laying the object level first, for the papers' experiments."""
        return self(picture, mask)


class Record(SpaceCalibration, frozen=True):
    """The JSON file beside an extractor."""

    signature: list[float]
    """What the extractor gave when the calibration was fitted. A test holds it to that."""


def signature(extractor: Extractor) -> Vector:
    """A short summary of the vector of a fixed picture."""
    y, x = np.indices((256, 256)) - 128
    picture = np.dstack([x / 2 + 100, (y // 32 % 2) * 150, 220 - np.hypot(x, y)]).astype(np.uint8)
    vector = extractor(picture, (np.hypot(x + y / 2, 2 * y) < 104) * np.uint8(255))
    places = np.arange(len(vector), dtype=np.uint64)
    signs = 1 - 2.0 * (places * places * np.uint64(2654435761) >> np.uint64(16) & np.uint64(1))
    return np.bincount(places.astype(int) % SIGNATURE_SIZE, signs * vector).astype(np.float32)


def fingerprint(*parts: bytes) -> str:
    return f"{zlib.crc32(b''.join(parts)):08x}"


def shipped_file(name: str) -> bytes:
    return (files(__package__) / name).read_bytes()


def shipped_weights(kind: str) -> dict[str, FloatMap]:
    stored = load(shipped_file(f"{kind}.safetensors"))
    return {name: values.astype(np.float32) for name, values in stored.items()}


def shipped_record(kind: str) -> tuple[str, Record]:
    """The fingerprint covers the weights, and through the signature the extractor's code."""
    record = Record.model_validate_json(shipped_file(f"{kind}.json"))
    return fingerprint(shipped_file(f"{kind}.safetensors"), repr(record.signature).encode()), record
