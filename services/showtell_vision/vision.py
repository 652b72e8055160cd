"""Vision's logic: it lists the things in an ROI, and describes one. It keeps nothing."""

from collections.abc import Sequence
from contextlib import suppress

from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.features.spaces import features_of, space_of
from showtell_common.imaging.codecs import decode_view, encode_jpeg, encode_mask
from showtell_proto.base import Vector
from showtell_proto.sight import Detection, Instances, Roi
from showtell_proto.work import Pictures
from showtell_vision.detection.detector import Detector
from showtell_vision.detection.skin import detect_by_depth
from showtell_vision.features.hierarchy import HIERARCHY
from showtell_vision.features.registry import Registry
from showtell_vision.segmentation.figure_ground import cut_out


class Vision:
    def __init__(self, settings: Settings, kind: str | None = None) -> None:
        """`kind` names the features, if not the settings do."""
        self._settings = settings
        self._detector: Detector | None = None
        self.registry = Registry(settings)
        self.use(kind or self.registry.chosen.kind)

    def use(self, kind: str) -> None:
        """Switches to other features. What they need is loaded once, and kept."""
        space = space_of(kind, self.registry.spaces)
        if space is not HIERARCHY:
            self.detector()  # so that a damaged model shows now, and not at the first ROI
        self.features, self.space = self.registry.extractor(space), space

    def detector(self) -> Detector:
        self._detector = self._detector or Detector(self._settings)
        return self._detector

    def detect(self, rois: Sequence[Roi]) -> list[Instances]:
        """With depth, the papers' hierarchy needs no model."""
        by_depth = self.space is HIERARCHY
        return [
            detect_by_depth(roi) if by_depth and roi.depth is not None else self.detector()(roi)
            for roi in rois
        ]

    def describe(self, rois: Sequence[Roi]) -> list[Detection | None]:
        return [self._described(roi) for roi in rois]

    def _described(self, roi: Roi) -> Detection | None:
        if (segment := cut_out(roi)) is None:
            return None
        picture, mask = encode_jpeg(segment.picture), encode_mask(segment.mask)
        return Detection(
            picture=picture,
            mask=mask,
            space=self.space.name,
            vector=self.embed(picture, mask),
            box=segment.box,
            outline=segment.outline,
        )

    def embed(self, picture: bytes, mask: bytes) -> Vector:
        """The vector of a detection's picture and mask, exactly as `describe` gave it."""
        return self.features(*decode_view(picture, mask))

    def embed_all(self, space: str, views: Sequence[Pictures]) -> list[Vector | None]:
        """Switches to the features of `space`. None stands for a view that cannot be read."""
        self.use(features_of(space))
        vectors: list[Vector | None] = [None] * len(views)
        for place, view in enumerate(views):
            with suppress(ShowtellError):
                vectors[place] = self.embed(view.picture, view.mask)
        return vectors
