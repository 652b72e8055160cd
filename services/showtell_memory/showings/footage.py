"""Files as showings. A video is cut as a station's views are; pictures are one showing."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from showtell_common.features.distances import distinct
from showtell_common.footage.timeline import joined, with_timeline
from showtell_memory.knowledge import QUITE_DIFFERENT, Knowledge
from showtell_memory.recognition.observation import Observation
from showtell_memory.recognition.recognizer import UNSHOWN_CONFIDENCE, sample_of
from showtell_memory.showings.cutter import TIMING, Cutter
from showtell_memory.showings.showing import SETTLE_SECONDS, Showing
from showtell_proto.percepts import FileVerdict, Span
from showtell_proto.sight import Detection, Footage


def recognize(footage: Footage, knowledge: Knowledge) -> FileVerdict:
    """An object that is recognised counts, however briefly a video shows it."""
    detections = _checked(footage, knowledge)
    spans = _spans(_showings(footage, knowledge), knowledge)
    is_recognized = any(span.name and span.confidence >= UNSHOWN_CONFIDENCE for span in spans)
    if not (footage.shows_object or is_recognized):
        return FileVerdict(state="nothing", hint=footage.hint)
    whole = knowledge.verdict(sample_of(_without_strays(footage, spans)))
    outline = next((each.outline for each in detections if each.box == whole.box), [])
    more = {"hint": whole.hint or footage.hint, "outline": outline}
    return with_timeline(FileVerdict(**dict(whole) | more), spans)


def lesson_of(
    footage: Footage, knowledge: Knowledge
) -> tuple[list[Detection], list[tuple[float, float]]]:
    """The distinct views to store, and the seconds of a video that show other objects.

    The teacher has named each picture, but of a video only the object that it shows longest.
    """
    detections, others = _checked(footage, knowledge), []
    if not footage.shows_object:
        return [], []
    if footage.times and footage.times[-1] - footage.times[0] >= TIMING.begin:
        groups = _by_object(_showings(footage, knowledge), knowledge)
        groups.sort(key=lambda group: sum(each.start - each.end for each in group))
        detections = _views_of(groups[0]) if groups else []
        others = [each for group in groups[1:] for each in group]
    if not detections:
        return [], []
    kept = distinct(np.stack([each.vector for each in detections]), knowledge.space.sensory)
    parts = joined(
        Span(start=each.start, end=each.end, state="unknown", name=None, confidence=0)
        for each in sorted(others, key=lambda each: each.start)
    )
    return [detections[row] for row in kept], [(part.start, part.end) for part in parts]


def _without_strays(footage: Footage, spans: Sequence[Span]) -> list[Detection]:
    """A brief sight of something that is surely untaught must not spoil a video's answer."""
    strays = [span for span in spans if span.confidence < QUITE_DIFFERENT]
    if not strays or 2 * sum(s.end - s.start for s in strays) >= np.ptp(footage.times):
        return footage.detections
    kept = [
        detection
        for detection, time in zip(footage.detections, footage.times, strict=True)
        if not any(span.start <= round(time, 2) <= span.end for span in strays)
    ]
    return kept or footage.detections


def _by_object(showings: list[Showing], knowledge: Knowledge) -> list[list[Showing]]:
    rest, groups = sorted(showings, key=lambda each: each.start - each.end), []
    while rest:
        group = [rest.pop(0)]
        while same := [e for e in rest if knowledge.are_one(_sample(e), _views_of(group))]:
            group += same
            rest = [each for each in rest if each not in same]
        groups.append(group)
    return groups


def _views_of(showings: Sequence[Showing]) -> list[Detection]:
    return [view for each in showings for view in each.sensory.detections]


def _sample(showing: Showing) -> list[Observation]:
    """Spread over all of it, where a live answer favours the latest views."""
    return sample_of(showing.sensory.detections)


def _checked(footage: Footage, knowledge: Knowledge) -> list[Detection]:
    for detection in footage.detections:
        knowledge.check_space(detection)
    return footage.detections


def _showings(footage: Footage, knowledge: Knowledge) -> list[Showing]:
    showings: list[Showing] = []
    cutter, before = Cutter(knowledge, showings.append), 0.0
    for detection, time, absence, carried in zip(
        footage.detections,
        footage.times,
        footage.absences,
        footage.carried or repeat(0.0),
        strict=False,
    ):
        if absence > 0:
            cutter.see(None, min(before + absence, time))
        cutter.see(detection, time)
        before = time + carried
        if carried:
            cutter.carry(before)
    cutter.end()
    for showing in showings:
        showing.admit()
    return showings


def _spans(showings: Sequence[Showing], knowledge: Knowledge) -> list[Span]:
    spans = []
    for showing in (each for each in showings if each.end - each.start >= SETTLE_SECONDS["known"]):
        told = knowledge.verdict(_sample(showing)).model_dump(
            include={"state", "name", "confidence"}
        )
        spans.append(Span(start=round(showing.start, 2), end=round(showing.end, 2), **told))
    return spans
