"""Files as showings. A video is cut as a station's views are; pictures are one showing."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from showtell_common.features.distances import distinct
from showtell_common.footage.timeline import QUITE_DIFFERENT, are_different, summed_up
from showtell_memory.knowledge import Knowledge
from showtell_memory.recognition.observation import Observation
from showtell_memory.recognition.recognizer import probability_among, sample_of
from showtell_memory.recognition.size import adds_size
from showtell_memory.showings.cutter import TIMING, Cutter
from showtell_memory.showings.showing import Showing
from showtell_proto.outcomes import Recognized
from showtell_proto.percepts import SETTLE_SECONDS, FileVerdict, Span
from showtell_proto.sight import Detection, Footage

ONE_OBJECT = 0.5
"""From this probability on, two showings in a taught video are of one object. Raise it, and more
sides of the object are left out."""
STRAY_ROUNDS = 2
LYING_SECONDS = 2.0
"""A view that stands for longer is of a thing that lies. Raise it, and a brief swap of such a thing
is missed."""


def recognize(footage: Footage, knowledge: Knowledge) -> Recognized:
    detections = _checked(footage, knowledge)
    if footage.times:
        parts = _parts(footage, knowledge)
        return Recognized(verdict=summed_up(parts, [e.showings[0] for e in parts]), parts=parts)
    if not footage.shows_object:
        return Recognized(verdict=FileVerdict(state="nothing", hint=footage.hint))
    verdict = _verdict(detections, knowledge)
    return Recognized(verdict=verdict.model_copy(update={"hint": verdict.hint or footage.hint}))


def lesson_of(
    footage: Footage, knowledge: Knowledge
) -> tuple[list[Detection], list[tuple[float, float]]]:
    """The distinct views to store, and the seconds of a video that show other objects.

    The teacher has named each picture, but of a video only the object that it shows longest.
    """
    detections, others = _checked(footage, knowledge), []
    if not footage.shows_object:
        return [], []
    is_glimpse = len(set(footage.tracks)) == 1 and np.ptp(footage.times) < TIMING.begin
    if footage.times and not is_glimpse:
        groups = _by_object(_showings(footage, knowledge), knowledge)
        groups.sort(key=lambda group: sum(each.start - each.end for each in group))
        others = [each for group in groups[1:] for each in group]
        detections = _with_strays(groups[0], others, footage, knowledge) if groups else []
    if not detections:
        return [], []
    left_out: list[tuple[float, float]] = []
    for other in sorted(others, key=lambda each: each.start):
        goes_on = left_out and other.start - left_out[-1][1] < TIMING.gone
        left_out.append((left_out.pop()[0] if goes_on else other.start, other.end))
    return _distinct(detections, knowledge), left_out


def _parts(footage: Footage, knowledge: Knowledge) -> list[FileVerdict]:
    """A track is divided only where it surely goes on with another object."""
    showings, cuts, before = _showings(footage, knowledge, LYING_SECONDS), [0], None
    for showing in showings if len(showings) > 1 else []:
        verdict = knowledge.verdict(_sample(showing))
        if showing.end - showing.start < SETTLE_SECONDS[verdict.state]:
            continue
        if before and (
            are_different(before[1], verdict)
            if before[1].name or verdict.name
            else _likeness(showing, [before[0]], knowledge) < QUITE_DIFFERENT
        ):
            cuts.append(bisect_left(footage.times, showing.start))
        elif before and before[1].name:
            continue
        before = showing, verdict
    parts = []
    for first, after in pairwise([*cuts, len(footage.times)]):
        # Naming expects views to vary, and a thing that slides past repeats one view.
        verdict = _verdict(_distinct(footage.detections[first:after], knowledge), knowledge)
        span = Span(
            track=str(footage.tracks[first]),
            start=round(footage.times[first], 2),
            end=round(footage.ends[after - 1], 2),
            **verdict.model_dump(include={"state", "name", "confidence", "candidates"}),
        )
        parts.append(verdict.model_copy(update={"showings": [span]}))
    return parts


def _likeness(showing: Showing, others: Sequence[Showing], knowledge: Knowledge) -> float:
    """The probability that it would be recognised, had only the others been taught."""
    return probability_among(_sample(showing), _views_of(others), knowledge.space)


def _distinct(detections: Sequence[Detection], knowledge: Knowledge) -> list[Detection]:
    """Keeps the views that look new, and those that tell a new size."""
    rows = set(distinct(np.stack([each.vector for each in detections]), knowledge.space.sensory))
    kept: list[Detection] = []
    for row, each in enumerate(detections):
        if row in rows or adds_size(each, kept):
            kept.append(each)
    return kept


def _verdict(detections: Sequence[Detection], knowledge: Knowledge) -> FileVerdict:
    verdict = knowledge.verdict(sample_of(detections))
    outline = next((each.outline for each in detections if each.box == verdict.box), [])
    return FileVerdict(**dict(verdict), outline=outline)


def _by_object(showings: list[Showing], knowledge: Knowledge) -> list[list[Showing]]:
    rest, groups = sorted(showings, key=lambda each: each.start - each.end), []
    while rest:
        group = [rest.pop(0)]
        while same := [e for e in rest if _likeness(e, group, knowledge) >= ONE_OBJECT]:
            group += same
            rest = [each for each in rest if each not in same]
        groups.append(group)
    return groups


def _with_strays(
    own: Sequence[Showing], others: Sequence[Showing], footage: Footage, knowledge: Knowledge
) -> list[Detection]:
    """A quick turn looks like a swap. Its views count after all if the rest recognise them."""
    kept, margin = _views_of(own), TIMING.hold_back
    timed = list(zip(footage.detections, footage.times, strict=True))
    strays = [
        view
        for view, time in timed
        if not any(view is each for each in kept)
        and not any(each.start - margin <= time <= each.seen_until + margin for each in others)
    ]
    for _ in range(STRAY_ROUNDS):
        waiting, strays = strays, []
        for view in waiting:
            fits = probability_among([Observation(view)], kept, knowledge.space) >= ONE_OBJECT
            (kept if fits else strays).append(view)
        if len(strays) == len(waiting):
            break
        strays.reverse()  # A turn is followed forwards, and then back.
    taken = set(map(id, kept))
    return [view for view, _ in timed if id(view) in taken]


def _views_of(showings: Sequence[Showing]) -> list[Detection]:
    return [view for each in showings for view in each.sensory.detections]


def _sample(showing: Showing) -> list[Observation]:
    """Spread over all of it, where a live answer favours the latest views."""
    return sample_of(showing.sensory.detections)


def _checked(footage: Footage, knowledge: Knowledge) -> list[Detection]:
    for detection in footage.detections:
        knowledge.check_space(detection)
    return footage.detections


def _showings(footage: Footage, knowledge: Knowledge, lying: float = math.inf) -> list[Showing]:
    """A view that stands for more than `lying` seconds is a showing by itself."""
    showings: list[Showing] = []
    cutter, before = Cutter(knowledge, showings.append), math.nan
    timed = zip(footage.detections, footage.times, footage.ends, footage.tracks, strict=True)
    for detection, time, end, track in timed:
        if track != before:
            cutter.end()
        cutter.see(detection, time, lies=end - time > lying)
        if end > time:
            cutter.carry(end)
        before = track
    cutter.end()
    for showing in showings:
        showing.admit()
    return showings
