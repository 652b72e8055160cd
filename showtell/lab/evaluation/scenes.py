"""How well taught objects are found in a set's scenes, beside a baseline of keypoints alone."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np
from pydantic import BaseModel, PositiveFloat, TypeAdapter, ValidationError

from showtell.lab.evaluation.clips import Clips, progress
from showtell.lab.evaluation.scores import Tally
from showtell.lab.evaluation.scratch_memory import ScratchMemory
from showtell_common.errors import ShowtellError
from showtell_common.features.distances import spread_over
from showtell_common.footage.watcher import FileWatcher
from showtell_common.imaging.codecs import decode_view
from showtell_common.imaging.regions import Region
from showtell_common.language.names import name_key
from showtell_common.media.file import File
from showtell_common.media.frame import Frame
from showtell_common.media.showings import OnBroken, read_pictures
from showtell_proto.base import ByteMap, FloatMap, Image
from showtell_proto.work import Found

LEAST_OVERLAP = 0.5
"""Of an answer's box with the true one, as intersection over union."""
BASELINE_VIEWS, BASELINE_RATIO, BASELINE_INLIERS, BASELINE_PIXELS = 20, 0.8, 6, 5.0


class Label(BaseModel):
    name: str
    box: tuple[float, float, PositiveFloat, PositiveFloat]


Scenes = Mapping[Path, Sequence[Label]]


def read_scenes(labels: Path) -> Scenes:
    try:
        listed = TypeAdapter(dict[str, list[Label]]).validate_json(File.at(labels).read_text())
    except ValidationError as error:
        first = error.errors()[0]
        raise ShowtellError(
            f"{labels} must give each picture a list of names and boxes: "
            f"{' '.join(map(str, first['loc']))}: {first['msg']}."
        ) from None
    return {labels.parent / name: truth for name, truth in listed.items()}


def score_scenes(
    scenes: Scenes, clips: Clips, scratch: ScratchMemory, watcher: FileWatcher, on_broken: OnBroken
) -> dict[str, dict[str, Tally]]:
    """`scratch` has been taught the clips. Labels of other names are not expected to be found."""
    taught = set(map(name_key, clips.names))
    methods: dict[str, Callable[[Frame], list[Found]]] = {
        "search": lambda photo: watcher.find(photo, scratch),
        "baseline": _KeypointBaseline(clips),
    }
    table = {method: {"found": Tally(), "right": Tally()} for method in methods}
    for path in progress(list(scenes), "Searching the scenes"):
        truth = [label for label in scenes[path] if name_key(label.name) in taught]
        for photo in read_pictures([File.at(path)], on_broken):
            for method, find in methods.items():
                right = list(rightness(find(photo), truth))
                table[method]["right"].add(right)
                table[method]["found"].add(each < sum(right) for each in range(len(truth)))
    return table


def rightness(answers: Sequence[Found], truth: Sequence[Label]) -> Iterator[bool]:
    """For each answer that has a name. A label makes only one answer right."""
    left = list(truth)
    for answer in answers:
        if answer.name:
            box, key = Region.of(answer.box), name_key(answer.name)
            overlaps = [box.overlap(Region.of(e.box)) * (name_key(e.name) == key) for e in left]
            if is_right := max(overlaps, default=0) >= LEAST_OVERLAP:
                del left[int(np.argmax(overlaps))]
            yield is_right


class _KeypointBaseline:
    """find-object's recipe: SIFT, the ratio test, and a homography by RANSAC for each view."""

    def __init__(self, clips: Clips) -> None:
        self._views: dict[str, list[tuple[FloatMap, FloatMap, FloatMap]]] = {}
        for name in clips.names:
            detections = [each for clip in clips.only([name]).teach for each in clip.detections]
            self._views[name] = []
            for row in spread_over(len(detections), BASELINE_VIEWS):
                picture, mask = decode_view(detections[row].picture, detections[row].mask)
                hull = cv2.convexHull(cv2.findNonZero(mask)).astype(np.float32)
                self._views[name].append((*_sift(picture, mask), hull))

    def __call__(self, photo: Frame) -> list[Found]:
        """Each object at most once, where its view with the most inliers lies."""
        scene, found = _sift(photo.image, None), []
        for name, views in self._views.items():
            fits = [(*_fitted(view[:2], scene), view[2]) for view in views]
            inliers, homography, hull = max(fits, key=lambda fit: fit[0], default=(0, None, None))
            if homography is not None and hull is not None and inliers >= BASELINE_INLIERS:
                corners = cv2.perspectiveTransform(hull, homography) * np.float32(photo.scale)
                found.append(Found(name=name, box=Region.of(_box_of(corners)).box))
        return found


def _box_of(corners: FloatMap) -> tuple[float, float, float, float]:
    (left, top), (width, height) = corners.min(axis=(0, 1)), np.ptp(corners, axis=(0, 1))
    return float(left), float(top), float(width), float(height)


def _sift(picture: Image, mask: ByteMap | None) -> tuple[FloatMap, FloatMap]:
    found, descriptors = cv2.SIFT.create().detectAndCompute(picture, mask)
    return np.array([each.pt for each in found], np.float32), np.asarray(descriptors)


def _fitted(view: Sequence[FloatMap], scene: Sequence[FloatMap]) -> tuple[int, FloatMap | None]:
    if min(len(view[0]), len(scene[0])) < BASELINE_INLIERS:
        return 0, None
    pairs = cv2.BFMatcher().knnMatch(view[1], scene[1], k=2)
    clear = [best for best, second in pairs if best.distance < BASELINE_RATIO * second.distance]
    if len(clear) < BASELINE_INLIERS:
        return 0, None
    ours, theirs = view[0][[e.queryIdx for e in clear]], scene[0][[e.trainIdx for e in clear]]
    homography, fitting = cv2.findHomography(ours, theirs, cv2.RANSAC, BASELINE_PIXELS)
    if homography is None:
        return 0, None
    return len(np.unique(theirs[fitting.ravel() > 0], axis=0)), homography  # not many to one
