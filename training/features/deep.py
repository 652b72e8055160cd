"""Fits the whitening and the calibration of the default features, and scores them on new sets."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

import numpy as np

from showtell.lab.calibration.fitting import Calibrator
from showtell.lab.calibration.record import write_record
from showtell.lab.evaluation.clips import Clip, Clips
from showtell.lab.evaluation.scores import Scores, score
from showtell.lab.evaluation.scratch_memory import scratch_memory
from showtell_common.features.spaces import FeatureSpace
from showtell_common.imaging.codecs import decode_view
from showtell_proto.sight import Track
from showtell_vision.features.deep import DEEP, WHITENED, DeepFeatures, Parts, joined, nouns_for
from showtell_vision.features.whitening import Whitening
from training.features.weights import save
from training.features.whitening import Moments, moments_of, whitening_from

Describe = Callable[[bytes, bytes], Parts]


class Fit:
    """The calibration sees each set through a whitening without it, as it will a new room."""

    def __init__(
        self, features: DeepFeatures, sets: Mapping[str, Clips], kinds: Mapping[str, Clips]
    ) -> None:
        """The names of `kinds` stand for many things, whose differences must not be damped."""
        self._features = features
        describe = cache(lambda picture, mask: features.layers(*decode_view(picture, mask)))
        self._moments = {name: _moments(clips, describe) for name, clips in sets.items()}
        self._unseen: dict[str, tuple[Clips, FeatureSpace]] = {}
        for name, clips in {**sets, **kinds}.items():
            whitenings = self._whitenings(without=name)
            parts = (
                [_embedded(e, describe, whitenings) for e in p] for p in (clips.teach, clips.test)
            )
            self._unseen[name] = Clips(*parts), replace(DEEP, nouns=nouns_for(whitenings))
        self._calibrator = Calibrator(list(self._unseen.values()))

    def write(self, out: Path) -> list[Path]:
        self._features.whitenings = whitenings = self._whitenings()
        weights = {
            f"{layer}.{name}": values
            for layer, whitening in whitenings.items()
            for name, values in asdict(whitening).items()
        }
        save(weights, out / "deep.safetensors")
        fitted = self._calibrator.fitted()
        return [out / "deep.safetensors", write_record(fitted, DEEP, self._features, out)]

    def left_out(self, name: str) -> tuple[Clips, FeatureSpace]:
        """A set's views and their space, as if it had been in no fit."""
        clips, space = self._unseen[name]
        fitted = self._calibrator.fitted(without=list(self._unseen).index(name))
        return clips, replace(space, calibration=fitted)

    def scores(self) -> Iterator[tuple[str, Scores]]:
        for name in self._unseen:
            clips, space = self.left_out(name)
            with scratch_memory(space) as scratch:
                yield name, score(clips, scratch)

    def _whitenings(self, without: str | None = None) -> dict[str, Whitening]:
        others = [each for name, each in self._moments.items() if name != without]
        return {layer: whitening_from([each[layer] for each in others]) for layer in WHITENED}


def _moments(clips: Clips, describe: Describe) -> dict[str, Moments]:
    def described(takes: Sequence[Clip]) -> list[Parts]:
        return [describe(each.picture, each.mask) for take in takes for each in take.detections]

    owns = (clips.only([name]) for name in clips.names)
    objects = [[views for views in map(described, (e.teach, e.test)) if views] for e in owns]
    return {
        layer: moments_of(
            [[np.stack([v[layer] for v in views]) for views in each] for each in objects if each]
        )
        for layer in WHITENED
    }


def _embedded(clip: Clip, describe: Describe, whitenings: Mapping[str, Whitening]) -> Clip:
    def renewed(track: Track) -> Track:
        if (found := track.detection) is None:
            return track
        vector = joined(describe(found.picture, found.mask), whitenings)
        found = found.model_copy(update={"vector": vector, "space": DEEP.name})
        return track.model_copy(update={"detection": found})

    views = [v.model_copy(update={"tracks": [*map(renewed, v.tracks)]}) for v in clip.views]
    unspared = clip.unspared and _embedded(clip.unspared, describe, whitenings)
    return replace(clip, views=views, unspared=unspared)
