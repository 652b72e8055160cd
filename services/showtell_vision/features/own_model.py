"""Features from the user's own ONNX embedding model, which the setting `vision.model` names."""

from glob import escape
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.features.distances import unit
from showtell_common.features.spaces import FeatureSpace, SpaceCalibration
from showtell_common.imaging.resampling import resized
from showtell_proto.base import ByteMap, Image, Vector
from showtell_vision.features.extractor import Extractor, fingerprint, shipped_file
from showtell_vision.features.rotation import on_grey
from showtell_vision.networks.loading import open_graph
from showtell_vision.networks.runtime import normalise

DEFAULT_SIDE = 224


class OwnModel(Extractor):
    """The model takes 1 x 3 x height x width, red first and normalised as for ImageNet."""

    @classmethod
    def space_in(cls, settings: Settings) -> FeatureSpace | None:
        if settings.vision.model is None:
            return None
        model = settings.vision.model
        weights = model.parent.glob(f"{escape(model.name)}?data")  # a large model has a second file
        mark = fingerprint(_read(model), *map(_read, weights))
        size = len(cls(settings)(np.zeros((8, 8, 3), np.uint8), np.zeros((8, 8), np.uint8)))
        calibration = _calibration(settings.vision.calibration)
        return FeatureSpace("onnx", mark, calibration, size, sensory=0.2, object=0.22, unrelated=1)

    def __init__(self, settings: Settings) -> None:
        assert settings.vision.model is not None
        self._session = open_graph(settings.vision.model, settings)
        self._input, *others = self._session.get_inputs()
        shape = self._input.shape
        has_colours = len(shape) == 4 and (shape[1] == 3 or not isinstance(shape[1], int))
        if others or self._input.type != "tensor(float)" or not has_colours:
            raise ShowtellError(
                f"The model {settings.vision.model} must have one input, of floats in the shape "
                f"1 x 3 x height x width, and not {shape}."
            )
        height, width = (side if isinstance(side, int) else DEFAULT_SIDE for side in shape[2:])
        self._size = width, height

    def __call__(self, picture: Image, mask: ByteMap) -> Vector:
        planes = normalise(resized(on_grey(picture, mask), self._size))
        output = self._session.run(None, {self._input.name: planes[None]})[0][0]
        if output.ndim == 3:  # a map of features
            output = output.mean(axis=(1, 2))
        return unit(output[0] if output.ndim == 2 else output)  # of tokens, the class token


def _calibration(file: Path | None) -> SpaceCalibration:
    """The one that ships was fitted on MobileNetV2's last layer, as a typical model."""
    try:
        return SpaceCalibration.model_validate_json(
            _read(file) if file else shipped_file("onnx.json")
        )
    except ValidationError:
        sentence = f"{file} was not made by this release's `showtell train calibration`."
        raise ShowtellError(sentence) from None


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise ShowtellError(f"{file} cannot be read: {error.strerror}.") from None
