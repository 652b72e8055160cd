"""Decides whether an ROI shows an object, and where, with as few passes of the head as will do."""

from dataclasses import dataclass

import cv2
import numpy as np

from showtell_common.config.settings import Settings
from showtell_common.imaging.masks import opened
from showtell_common.imaging.regions import Map, Region
from showtell_common.imaging.resampling import size_of
from showtell_proto.sight import Roi
from showtell_vision.networks.runtime import HEAD_TAPS, Dinov2
from showtell_vision.segmentation.candidates import Candidate, Look, differing, painted_out
from showtell_vision.segmentation.figure_ground import (
    Segment,
    bounds,
    cut_along,
    field_of,
    picture_in,
)
from showtell_vision.segmentation.parameters import DetectorParameters
from showtell_vision.segmentation.patch_head import PatchHead, shipped

TOO_SMALL = "The object is too small in the picture: bring it closer."
TOO_DARK = "It is too dark to make out an object."
TWO_OBJECTS = "This looks like two objects: show one at a time."
ONLY_PERSON = "It shows a person, and no object."

SMALLEST_WINDOW = 0.2
"""A share of the frame's shorter side. In less, the head would have no surroundings to go by."""
CLOSER = 0.6
"""A second look is taken if its window would be less than this share of the first."""
GROWTH = 0.2
"""Where a window cuts an object off, so much of its length is taken to lie beyond."""
ARRIVED_LEVEL = 200
"""Of 255. From this novelty on, a pixel is surely not the room's."""
EDGE_SHARE = 0.02
"""A box this share of the frame's side from its edge reaches it."""
SAME_REGION = 0.6
"""Two boxes that overlap by more, as intersection over union, hold the same object."""


@dataclass(frozen=True)
class Finding:
    segment: Segment | None = None
    hint: str | None = None
    """Why nothing was found, or what is doubtful about the segment."""


class Detector:
    """It keeps nothing between ROIs."""

    def __init__(self, settings: Settings, parameters: DetectorParameters | None = None) -> None:
        self._head = PatchHead(Dinov2(settings, HEAD_TAPS), shipped("head"))
        self._parameters = parameters or DetectorParameters()

    def __call__(self, roi: Roi) -> Finding:
        """The object that is being shown."""
        if roi.image is None:
            return Finding()
        if min(field_of(roi).box[2:]) < self._parameters.least_side:
            return Finding(hint=TOO_SMALL)
        if roi.lying:
            return Finding(self._lying(roi))
        if roi.given:
            return Finding(self._in_box(roi, Region.of(roi.given)))
        found = self._follow(roi) or self._search(roi, field_of(roi))
        if not found.segment and roi.search and (new := self._around_new(roi)):
            # A shadow looks like a thing once the room is gone, so the real picture must agree.
            guess = self._search(_without_room(roi), new).segment
            if guess and not _leads_out(roi, Region.of(guess.box)):
                return self._look_at(roi, Region.of(guess.box)) or found
        return found

    def _lying(self, roi: Roi) -> Segment | None:
        """The most prominent thing that nobody touches, where the ROI's novelty allows one."""
        parameters = self._parameters
        least = parameters.least_confidence if roi.search else parameters.least_expected_confidence
        smallest = parameters.least_searched_side if roi.search else parameters.least_side
        look = Look(self._head, roi, field_of(roi), 2 * parameters.close_patches)
        # No window shows more of what the frame cuts off. In a search that is mostly furniture.
        is_inner = np.abs(look.window.edges - (0, 0, *roi.header.frame_size)) > 1
        for first in look.candidates(parameters, clutter=1)[:3]:
            is_whole = not (_reaches_edges(first) & (is_inner | roi.search)).any()
            if first.box.side < smallest:
                continue
            if is_whole and first.confidence >= least and first.contact < parameters.least_contact:
                best = self._refined(roi, first, clutter=1) if roi.search else first
                found = cut_along(roi, best.window, best.relevance) if best else None
                is_speck = found and roi.search and max(found.box[2:]) < smallest
                return None if is_speck else found
        return None

    def _follow(self, roi: Roi) -> Finding | None:
        """Looks where the track expects the object."""
        return None if roi.search or not roi.place else self._look_at(roi, Region.of(roi.place))

    def _look_at(self, roi: Roi, place: Region) -> Finding | None:
        parameters, window = self._parameters, self._around(roi, place)
        clutter = parameters.clutter_weight if roi.in_zone else 0
        look = Look(self._head, roi, window, parameters.close_patches)
        found = look.candidates(parameters, clutter)
        best = self._refined(roi, found[0], clutter) if found else None
        if best is None or best.confidence < parameters.least_expected_confidence:
            return None
        return self._finding(roi, best, found)

    def _search(self, roi: Roi, window: Region) -> Finding:
        """Looks at a wide window, where the surroundings tell a shown thing from a lamp."""
        parameters, photo = self._parameters, roi.header.photo
        patches = parameters.photo_patches if photo else parameters.search_patches
        look = Look(self._head, roi, window, patches if roi.search else patches // 2)
        has_person = look.person.mean() >= parameters.person_share
        still_life = photo and not has_person
        clutter = parameters.clutter_weight if still_life or roi.in_zone else 0
        found, least = look.candidates(parameters, clutter), parameters.least_confidence
        if still_life:
            least = parameters.least_photo_confidence
        elif roi.in_zone or roi.place:
            least = parameters.least_expected_confidence
        elif has_person and not photo:
            touched, arrived = parameters.least_contact, parameters.arrival_novelty
            found = [each for each in found if each.contact >= touched or each.novelty >= arrived]
        for first in found[:2]:
            if first.confidence < 2 * least - 1:  # even a sure second look cannot make up for it
                continue
            best = self._refined(roi, first, clutter) or (first if still_life else None)
            if best and (first.confidence + best.confidence) / 2 >= least:
                return self._finding(roi, best, found)
        if still_life and roi.teaching:
            return Finding(self._in_box(roi, look.window))
        if np.percentile(picture_in(roi, look.window, (32, 32)), 99) < parameters.dark_level:
            return Finding(hint=TOO_DARK)
        return Finding(hint=ONLY_PERSON if photo and has_person else None)

    def _refined(self, roi: Roi, first: Candidate, clutter: float) -> Candidate | None:
        """Looks again if the first window cuts the object off or shows it too small."""
        box = first.box
        if (cut_off := _cut_off(roi, first)).any():
            left, top, right, bottom = box.edges + cut_off * (-1, -1, 1, 1) * GROWTH * box.side
            box = Region.of((left, top, right - left, bottom - top))
        window = self._around(roi, box)
        if not cut_off.any() and window.side > CLOSER * first.window.side:
            return first
        patches = self._parameters.close_patches * (2 if roi.header.photo else 1)
        again = Look(self._head, roi, window, patches).candidates(self._parameters, clutter)
        return next((each for each in again if each.box.overlap(first.box) > 0), None)

    def _in_box(self, roi: Roi, box: Region) -> Segment | None:
        """Someone has said that the object fills this box. The head only takes away the rest."""
        look = Look(self._head, roi, self._around(roi, box), 2 * self._parameters.close_patches)
        inside = box.relative_to(look.window, look.person.shape).mask(look.person.shape)
        found = cut_along(roi, look.window, look.relevance(clutter=1) * inside)
        if found and Region.of(found.box).overlap(box) > SAME_REGION:
            return found
        handless = inside & ~look.person
        rest = handless if 2 * handless.sum() > inside.sum() else inside
        return cut_along(roi, look.window, rest.astype(np.float32))

    def _finding(self, roi: Roi, best: Candidate, seen: list[Candidate]) -> Finding:
        parameters = self._parameters
        segment = cut_along(roi, best.window, best.relevance)
        if segment is None or max(segment.box[2:]) < parameters.least_side:
            return Finding(hint=TOO_SMALL)
        sure = [each.prominence for each in seen if each.confidence >= parameters.least_confidence]
        rivalled = len(sure) > 1 and sure[1] >= parameters.rival_share * sure[0]
        return Finding(segment, TWO_OBJECTS if rivalled else None)

    def _around_new(self, roi: Roi) -> Region | None:
        """Around what differs from the learned room, if that is so small that clutter hides it."""
        if roi.novelty is None or not (new := opened(roi.novelty > ARRIVED_LEVEL, 3)).any():
            return None
        window = self._around(roi, bounds(new, Region.of(roi.box)).grown(0.8))
        return window if window.side < CLOSER * field_of(roi).side else None

    def _around(self, roi: Roi, box: Region) -> Region:
        least = SMALLEST_WINDOW * min(roi.header.frame_size)
        side, field = max(self._parameters.close_margin * box.side, least), field_of(roi)
        return box.square_within(side, field).cut_to(field)


def _without_room(roi: Roi) -> Roi:
    """A busy room misleads the head, and what the station has learned of it can be painted out."""
    assert roi.image is not None and roi.novelty is not None
    new = differing(roi.novelty / np.float32(255)).astype(np.float32)
    kept = cv2.resize(new, size_of(roi.image))
    return roi.model_copy(update={"image": painted_out(roi.image, kept)})


def _leads_out(roi: Roi, box: Region) -> bool:
    """Of the frame, as a sleeve does, which also looks like a thing without the room."""
    return bool((np.abs(box.edges - field_of(roi).edges) < EDGE_SHARE * field_of(roi).side).any())


def _cut_off(roi: Roi, candidate: Candidate) -> Map:
    """Whether it may go on beyond its window's left, top, right and bottom edge."""
    is_inner = np.abs(candidate.window.edges - field_of(roi).edges) > 1
    return np.asarray(_reaches_edges(candidate) & is_inner)


def _reaches_edges(candidate: Candidate) -> Map:
    inside = candidate.relevance > 0.5
    return np.array([edge.any() for edge in (inside[:, 0], inside[0], inside[:, -1], inside[-1])])
