"""A video's timeline, with one showing for each track that is shown or known, and its answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from showtell_common.config.perception import DEFAULT_MIN_CONFIDENCE
from showtell_common.footage.gathering import Gathering
from showtell_proto.commands import Asker, Recognize
from showtell_proto.percepts import SETTLE_SECONDS, FileVerdict, Span
from showtell_proto.sight import MAX_DETECTIONS, Detection, Footage, Track, View

FORGOTTEN_SECONDS = 5.0
"""A track that has been absent this long is judged, since capture has given it up by then."""


@dataclass
class _Trace:
    """All that one track has shown."""

    id: int
    seen_at: float
    detections: list[Detection] = field(default_factory=list)
    times: list[float] = field(default_factory=list)
    ends: list[float] = field(default_factory=list)
    held: list[float] = field(default_factory=list)
    """When it was first and last held, unless it has proved to be furniture since."""
    parts: list[FileVerdict] = field(default_factory=list)
    """One for each object that it has followed, with that object's showing."""

    def add(self, track: Track, time: float) -> None:
        self.seen_at = time
        if track.state != "placed":
            self.held = [min([time, *self.held]), time] if track.state == "held" else []
        if track.detection:
            self.detections.append(track.detection)
            self.times.append(time)
            self.ends.append(time)
        elif self.ends:
            self.ends[-1] = time

    def judge(self, memory: Asker) -> None:
        """A long track is judged piece by piece."""
        if not (count := len(self.detections)):
            return
        timed = {"times": self.times, "ends": self.ends, "tracks": [self.id] * count}
        footage = Footage.model_validate(timed | {"frames": count, "detections": self.detections})
        self.detections, self.times, self.ends = [], [], []
        for part in memory.ask(Recognize(footage=footage)).parts:
            if self.parts and self.parts[-1].name == part.name:
                part = _changed(part, start=_span(self.parts.pop()).start)
            suffix = f"-{len(self.parts) + 1}" if self.parts else ""
            self.parts.append(_changed(part, track=f"{self.id}{suffix}"))


def recognize_views(views: Iterable[View], is_video: bool, memory: Asker) -> FileVerdict:
    """Pictures are one showing. In a video, a known object counts however briefly it is seen."""
    whole, traces, done = Gathering(), dict[int, _Trace](), list[_Trace]()
    for view in views:
        whole.add(view)
        time = view.header.time
        for track in view.tracks if is_video else []:
            trace = traces.setdefault(track.id, _Trace(track.id, time))
            if track.detection and len(trace.detections) == MAX_DETECTIONS:
                trace.judge(memory)
            trace.add(track, time)
        for trace in [e for e in traces.values() if time - e.seen_at > FORGOTTEN_SECONDS]:
            trace.judge(memory)
            done.append(traces.pop(trace.id))
    footage = whole.footage(is_video=False)
    if not is_video:
        return memory.ask(Recognize(footage=footage)).verdict
    for trace in traces.values():
        trace.judge(memory)
    verdict = _with_timeline([*done, *traces.values()], footage.shows_object)
    return verdict.model_copy(update={"hint": verdict.hint or footage.hint})


def summed_up(parts: Sequence[FileVerdict]) -> FileVerdict:
    """The answer for several showings. Different taught objects have no one name."""
    if not parts:
        return FileVerdict(state="nothing")
    spans = sorted(map(_span, parts), key=lambda each: each.start)
    main = max(parts, key=lambda each: (each.name is not None, _length(each)))
    names = list(dict.fromkeys(span.name for span in spans if span.name))
    if len(names) > 1:
        return FileVerdict(state="unknown", candidates=names, box=main.box, showings=spans)
    return main.model_copy(update={"showings": spans})


def _with_timeline(traces: Sequence[_Trace], shows_object: bool) -> FileVerdict:
    """The answer is about what is shown, and only else about what is merely there."""
    shown, known, brief = [], [], []
    for trace in traces:
        for part in trace.parts:
            is_sure = part.name is not None and part.confidence >= DEFAULT_MIN_CONFIDENCE
            first, last = trace.held or (0, -1)
            if last >= first and not is_sure and first < _span(part).end:
                part = _changed(part, start=max(round(first, 2), _span(part).start))
            lasts = _length(part) >= SETTLE_SECONDS[part.state]
            if lasts and last - first >= SETTLE_SECONDS["known"] and (is_sure or shows_object):
                shown.append(part)
            elif lasts and is_sure:
                known.append(part)
            elif trace.held and shows_object:
                brief.append(part)
    shown = shown or sorted(brief, key=_length)[-1:]
    spans = sorted(map(_span, shown + known), key=lambda each: each.start)
    return summed_up(shown or known).model_copy(update={"showings": spans})


def _span(part: FileVerdict) -> Span:
    return part.showings[0]


def _length(part: FileVerdict) -> float:
    return _span(part).end - _span(part).start


def _changed(part: FileVerdict, **fields: object) -> FileVerdict:
    return part.model_copy(update={"showings": [_span(part).model_copy(update=fields)]})
