"""Memory's part in a search. Each answer is short, so that live views hardly wait."""

import cv2
import numpy as np

from showtell_common.imaging.codecs import decode
from showtell_memory.knowledge import Knowledge
from showtell_memory.recognition.keypoints import SIDE, TOLERANCE_PIXELS, Keypoints, matches
from showtell_memory.recognition.observation import Observation
from showtell_memory.recognition.recognizer import UNSHOWN_CONFIDENCE
from showtell_memory.storage.store import Store
from showtell_proto.commands import Judge, Locate
from showtell_proto.outcomes import Judged, Located
from showtell_proto.work import Found, Place

WORTH_VERIFYING = 0.1
"""Keypoints seldom save a less likely guess, and are most of memory's work. Lower takes longer."""
GUESSES_TO_LOCATE = 2
LEAST_INLIERS = 6
"""Keypoints that must agree on a place. Lower proposes more places that chance has made."""
MOST_STRETCH = 2.5
"""How much more one direction of a view may be scaled than the other, as when it is tilted."""


def judge(order: Judge, knowledge: Knowledge) -> Judged:
    knowledge.check_space(order.detection)
    found = Found(box=order.detection.box, outline=order.detection.outline)
    seen = [Observation(order.detection)]
    if not (ranked := knowledge.recognizer.rank(seen, verify_from=WORTH_VERIFYING)):
        return Judged(found=found)
    best, taught = ranked[0], sum(each.probability for each in ranked)
    confidence = order.prior * best.probability / (order.prior * taught + max(1 - taught, 0))
    told: dict[str, object] = {"confidence": round(confidence, 4)}
    if confidence >= max(knowledge.min_confidence, UNSHOWN_CONFIDENCE):
        told |= {"name": knowledge.names[best.object], "object": best.object}
    views = [each.view for each in ranked[:GUESSES_TO_LOCATE]]
    return Judged(found=found.model_copy(update=told), guess=best.object, views=views)


def locate(order: Locate, store: Store, knowledge: Knowledge) -> Located:
    """A view that has been forgotten meanwhile has no place."""
    scene, places = Keypoints(order.keypoints.places, order.keypoints.descriptors), []
    for view in order.views:
        ours, theirs = matches(knowledge.recognizer.keypoints(view), scene)
        if len(ours) < LEAST_INLIERS:
            continue
        affine, fitting = cv2.estimateAffine2D(ours, theirs, ransacReprojThreshold=TOLERANCE_PIXELS)
        if affine is None or fitting.sum() < LEAST_INLIERS:
            continue
        longer, shorter = np.linalg.svd(affine[:, :2], compute_uv=False)
        is_plausible = np.linalg.det(affine[:, :2]) > 0 and longer < MOST_STRETCH * shorter
        if is_plausible and (pictures := store.pictures(view)):
            mask = cv2.resize(decode(pictures[1], cv2.IMREAD_GRAYSCALE), (SIDE, SIDE))
            hull = cv2.convexHull(cv2.findNonZero(mask)).reshape(-1, 2)
            outline = (hull @ affine[:, :2].T + affine[:, 2]).round().astype(int).tolist()
            places.append(Place(outline=outline, inliers=int(fitting.sum())))
    return Located(places=places)
