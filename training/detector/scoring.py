"""A quick score of the detector alone, on single frames of sets that it was not trained on."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from showtell.lab.evaluation.sets import read_set
from showtell.lab.evaluation.source import OWN_CALIBRATION, scenes_of
from showtell_common.features.distances import spread_over
from showtell_common.imaging.regions import Region
from showtell_common.imaging.resampling import sample, size_of
from showtell_common.media.showings import read_showing
from showtell_proto.base import Image
from showtell_vision.detection.detector import InstanceDetector, whole_photo
from showtell_vision.detection.instances import Instance
from showtell_vision.segmentation.figure_ground import field_of
from training.classes import BODY, LOOSE, ROOM, SHOWN
from training.scenes.canvas import Canvas
from training.sheets import write_sheets

FRAMES = 40
"""Of each set, with an object and without."""
PATCHES = 192
LEAST_SHOWN = 0.4
"""A frame shows a thing whose score, times its probability of being shown, reaches this."""
SAME_BOX = 0.5


def score_set(detector: InstanceDetector, folder: Path, sheets: Path) -> str:
    counts, drawn = Counter[str](), []
    for kind, picture in _frames(folder):
        roi = whole_photo(picture)
        seen = detector.detect(roi, field_of(roi), PATCHES)
        best = max((each.score * each.shown for each in seen.instances), default=0)
        counts[f"frames {kind} an object"] += 1
        counts[f"of those {kind}, shown"] += best >= LEAST_SHOWN
        canvas = _drawn(picture, seen.instances, detector)
        canvas.allowed[cv2.resize(seen.people.astype(np.uint8), canvas.size) > 0] = BODY
        drawn.append((f"{best:.2f} {kind}", canvas))
    for path, labels in scenes_of(str(folder)).items():
        picture = np.asarray(cv2.imread(str(path)))
        instances = detector.detect_all(whole_photo(picture))
        counts.update({"scenes": 1, "instances": len(instances), "true boxes": len(labels)})
        for label in labels:
            counts["found"] += any(
                e.box.overlap(Region.of(label.box)) > SAME_BOX for e in instances
            )
        drawn.append((f"{len(instances)}/{len(labels)}", _drawn(picture, instances, detector)))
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


def _drawn(picture: Image, instances: list[Instance], detector: InstanceDetector) -> Canvas:
    canvas, whole = Canvas.of(picture, ROOM), Region.of((0, 0, *size_of(picture)))
    listed = [each for each in instances if each.score >= detector.parameters.least_listed_score]
    for number, each in enumerate(listed, start=1):
        place = whole.relative_to(each.window, each.relevance.shape)
        mask = sample(each.relevance, place, canvas.size) > 0.5
        canvas.allowed[mask], canvas.instances[mask] = SHOWN if each.shown > 0.5 else LOOSE, number
    return canvas
