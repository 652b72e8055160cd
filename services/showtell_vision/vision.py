"""Vision's logic: an ROI goes in, and a view and a track come out. It keeps nothing."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.features.spaces import features_of, space_of
from showtell_common.imaging.codecs import decode_view, decompressed, encode_jpeg, encode_mask
from showtell_proto.base import Vector
from showtell_proto.sight import Detection, Roi, Track, View
from showtell_proto.work import Pictures
from showtell_vision.detection.detector import InstanceDetector
from showtell_vision.detection.network import Network
from showtell_vision.features.hierarchy import HIERARCHY
from showtell_vision.features.registry import Registry
from showtell_vision.segmentation.detector import Detector, Finding
from showtell_vision.segmentation.figure_ground import Segment
from showtell_vision.segmentation.skin import cut_out_by_depth


class Vision:
    def __init__(self, settings: Settings, kind: str | None = None) -> None:
        """`kind` names the features, if not the settings do."""
        self._settings = settings
        self._detector: Detector | None = None
        self.registry = Registry(settings)
        self.use(kind or self.registry.chosen.kind)

    def use(self, kind: str) -> None:
        """Switches `see` and `embed` to other features. What they need is loaded once, and kept."""
        space = space_of(kind, self.registry.spaces)
        if space is not HIERARCHY:
            self.detector()  # so that a damaged model shows now, and not at the first ROI
        self.features, self.space = self.registry.extractor(space), space

    def detector(self) -> Detector:
        self._detector = self._detector or Detector(self._settings)
        return self._detector

    @cached_property
    def instance_detector(self) -> InstanceDetector:
        """Lists all things of a picture, where `detector` finds the shown one."""
        return InstanceDetector(Network(self._settings))

    def see(self, roi: Roi) -> tuple[View, Track]:
        roi = decompressed(roi)
        # With depth the hierarchy runs without the detector, which lying things need.
        if roi.carried or (roi.lying and self.space is HIERARCHY):
            return View(header=roi.header, carried=roi.carried), Track(header=roi.header)
        by_depth = self.space is HIERARCHY and (roi.image is None or roi.near is not None)
        found = Finding(cut_out_by_depth(roi)) if by_depth else self.detector()(roi)
        segment, hint = found.segment, roi.hint or found.hint
        if segment is None:
            return View(header=roi.header, hint=hint), Track(header=roi.header)
        return (
            View(header=roi.header, detection=self.describe(segment, roi), hint=hint),
            Track(
                header=roi.header, box=segment.box, outline=segment.outline, centres=segment.centres
            ),
        )

    def describe(self, segment: Segment, roi: Roi) -> Detection:
        picture, mask = encode_jpeg(segment.picture), encode_mask(segment.mask)
        return Detection(
            picture=picture,
            mask=mask,
            space=self.space.name,
            vector=np.zeros(1, np.float32) if roi.vector_later else self.embed(picture, mask),
            box=segment.box,
            outline=segment.outline,
            position=roi.position,
        )

    def embed(self, picture: bytes, mask: bytes) -> Vector:
        """The vector of a detection's picture and mask, exactly as `see` gave it."""
        return self.features(*decode_view(picture, mask))

    def embed_all(self, space: str, views: Sequence[Pictures]) -> list[Vector | None]:
        """Switches to the features of `space`. None stands for a view that cannot be read."""
        self.use(features_of(space))
        vectors: list[Vector | None] = [None] * len(views)
        for place, view in enumerate(views):
            with suppress(ShowtellError):
                vectors[place] = self.embed(view.picture, view.mask)
        return vectors
