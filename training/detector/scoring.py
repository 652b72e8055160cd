"""A quick score of the detector alone, on single frames of sets that it was not trained on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from showtell.lab.evaluation.sets import read_set
from showtell.lab.evaluation.source import OWN_CALIBRATION, scenes_of
from showtell_capture.loop import Loop
from showtell_common.config.stations import StationSettings
from showtell_common.features.distances import spread_over
from showtell_common.footage.stepping import tracked
from showtell_common.imaging.regions import Region
from showtell_common.imaging.resampling import sample
from showtell_common.media.frame import Frame
from showtell_common.media.showings import read_showing
from showtell_proto.base import Image
from showtell_proto.media import Mode
from showtell_proto.sight import Detection, Instances, Roi, Track
from showtell_vision.detection.detector import Detector
from training.classes import BODY, LOOSE, ROOM, SHOWN
from training.scenes.canvas import Canvas
from training.sheets import write_sheets

FRAMES = 40
"""Of each set, with an object and without."""
SAME_BOX = 0.5


class _Worker:
    """A vision that only detects, and keeps its answers."""

    def __init__(self, detector: Detector) -> None:
        self._detector, self.answers = detector, list[Instances]()

    def detect(self, rois: Sequence[Roi]) -> list[Instances]:
        self.answers += (found := [self._detector(roi) for roi in rois])
        return found

    def describe(self, rois: Sequence[Roi]) -> list[Detection | None]:
        return [None] * len(rois)


def score_set(detector: Detector, folder: Path, sheets: Path) -> str:
    counts, drawn = Counter[str](), []
    for kind, picture in _frames(folder):
        tracks, canvas = _looked_at(picture, "photo", detector)
        counts.update({f"frames {kind} an object": 1, f"of those {kind}, shown": len(tracks)})
        drawn.append((f"{tracks[0].score if tracks else 0:.2f} {kind}", canvas))
    for path, labels in scenes_of(str(folder)).items():
        tracks, canvas = _looked_at(np.asarray(cv2.imread(str(path))), "search", detector)
        counts.update({"scenes": 1, "instances": len(tracks), "true boxes": len(labels)})
        for box in (Region.of(label.box) for label in labels):
            counts["found"] += any(box.overlap(Region.of(e.box)) > SAME_BOX for e in tracks)
        drawn.append((f"{len(tracks)}/{len(labels)}", canvas))
    write_sheets(drawn, sheets / folder.name)
    return ", ".join(f"{name} {count}" for name, count in counts.items())


def _frames(folder: Path) -> Iterator[tuple[str, Image]]:
    tests = read_set(folder)[1]
    for kind in ("with", "without"):
        entries = [entry for entry in tests if bool(entry.name) == (kind == "with")]
        for entry in (entries[place] for place in spread_over(len(entries), FRAMES)):
            frames = list(read_showing(entry.path, print))
            for place in spread_over(len(frames), max(1, FRAMES // len(entries))):
                picture = frames[place].image
                is_stereo = (folder / OWN_CALIBRATION).exists()
                yield kind, picture[:, : picture.shape[1] // 2] if is_stereo else picture


def _looked_at(picture: Image, mode: Mode, detector: Detector) -> tuple[list[Track], Canvas]:
    worker, canvas = _Worker(detector), Canvas.of(picture, ROOM)
    step = tracked(Frame(picture, 0), Loop(StationSettings(), "score", mode=mode), worker, None)
    for whole in worker.answers[:1]:
        canvas.allowed[cv2.resize(whole.people, canvas.size) > 127] = BODY
    for number, roi in enumerate(step.rois, start=1):
        assert roi.relevance is not None
        place = Region.of((0, 0, *canvas.size)).relative_to(Region.of(roi.box), roi.relevance.shape)
        mask = sample(roi.relevance, place, canvas.size) > 127
        canvas.allowed[mask], canvas.instances[mask] = SHOWN if step.view.held else LOOSE, number
    return step.view.tracks, canvas
