"""A video's timeline, with one showing for each track that is shown or known, and its answer."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from showtell_common.config.perception import DEFAULT_MIN_CONFIDENCE
from showtell_common.footage.gathering import FORGOTTEN_SECONDS, Gathering, Hold
from showtell_proto.commands import Asker, Recognize
from showtell_proto.percepts import SETTLE_SECONDS, FileVerdict, Span, Verdict
from showtell_proto.sight import MAX_DETECTIONS, Detection, Footage, Track, View

QUITE_DIFFERENT = 0.05
"""Below this probability, a thing is surely not a given object. Raise it, and more tracks are
divided, and more lessons for a known name are asked about first."""
ROUNDING = 0.01
"""Of the times in a timeline, in seconds."""
_Kind = Literal["named", "unsure", "lying", "brief"]


@dataclass
class _Trace:
    """What one track has shown, and is not yet on the timeline."""

    id: int
    seen_at: float = 0.0
    hold: Hold | None = None
    detections: list[Detection] = field(default_factory=list)
    times: list[float] = field(default_factory=list)
    ends: list[float] = field(default_factory=list)
    latest: FileVerdict | None = None
    """The answer for the object that it followed last, which the next views may continue."""

    def add(self, track: Track, time: float, hold: Hold | None) -> None:
        self.seen_at, self.hold = time, hold
        if track.detection:
            self.detections.append(track.detection)
            self.times.append(time)
            self.ends.append(time)
        elif self.ends:
            self.ends[-1] = time

    def judge(self, memory: Asker) -> list[FileVerdict]:
        """Returns the answers for all objects that it has followed before the latest."""
        count, timed = len(self.detections), {"times": self.times, "ends": self.ends}
        fields = {"frames": count, "detections": self.detections, "tracks": [self.id] * count}
        parts = list(memory.ask(Recognize(footage=Footage.model_validate(timed | fields))).parts)
        self.detections, self.times, self.ends = [], [], []
        if earlier := self.latest:
            first = parts[0]
            if are_different(earlier, first) and _length(first) >= SETTLE_SECONDS[first.state]:
                parts.insert(0, earlier)
            else:
                both = {"start": _span(earlier).start, "end": _span(first).end}
                parts[0] = _changed(max(earlier, first, key=_weight), **both)
        self.latest = parts.pop()
        return parts


class _Timeline:
    """It keeps a whole answer only for the main showing of each kind, since outlines are large."""

    def __init__(self, memory: Asker) -> None:
        self._memory = memory
        self._traces: dict[int, _Trace] = {}
        self._spans: dict[_Kind, list[Span]] = defaultdict(list)
        self._main: dict[_Kind, FileVerdict] = {}

    def add(self, view: View, holds: dict[int, Hold]) -> None:
        time = view.header.time
        for trace in [e for e in self._traces.values() if time - e.seen_at > FORGOTTEN_SECONDS]:
            self._finish(trace)
        for track in view.tracks:
            trace = self._traces.setdefault(track.id, _Trace(track.id))
            if track.detection and len(trace.detections) == MAX_DETECTIONS:
                for part in trace.judge(self._memory):
                    self._enter(part, trace.hold)
            trace.add(track, time, holds.get(track.id))

    def verdict(self, shows_object: bool) -> FileVerdict:
        """The answer is about what is shown, and only else about what merely lies there."""
        for trace in list(self._traces.values()):
            self._finish(trace)
        both: list[_Kind] = ["named", "unsure"]
        shown = [e for e in both if e in self._main and (shows_object or "named" in self._main)]
        if shows_object and not shown and "brief" in self._main:
            shown, self._spans["brief"] = ["brief"], self._main["brief"].showings
        about = shown or [each for each in self._main if each == "lying"]
        spans = [span for kind in about for span in self._spans[kind]]
        verdict = summed_up([self._main[kind] for kind in about], spans)
        lying = self._spans["lying"] if shown else []
        return verdict.model_copy(update={"showings": _in_order(spans + lying)})

    def _finish(self, trace: _Trace) -> None:
        del self._traces[trace.id]
        earlier = trace.judge(self._memory) if trace.detections else []
        for part in [*earlier, trace.latest] if trace.latest else []:
            self._enter(part, trace.hold)

    def _enter(self, part: FileVerdict, hold: Hold | None) -> None:
        span = _span(part)
        is_sure = _is_sure(part)
        start = max(round(hold.first, 2), span.start) if hold else span.start
        held_for = min(round(hold.last, 2), span.end) - start if hold else -1
        if held_for >= 0 and not is_sure:  # An unknown thing is no news before it is picked up.
            part = _changed(part, start=start)
        lasts = _length(part) >= SETTLE_SECONDS[part.state]
        kind: _Kind
        if lasts and held_for >= SETTLE_SECONDS["known"]:
            kind = "named" if is_sure else "unsure"
        elif lasts and is_sure:
            kind = "lying"
        elif held_for >= 0:
            kind = "brief"
        else:
            return
        self._main[kind] = max(self._main.get(kind, part), part, key=_weight)
        if kind != "brief":
            self._spans[kind].append(_span(part))


def recognize_views(views: Iterable[View], is_video: bool, memory: Asker) -> FileVerdict:
    """Pictures are one showing. A known object counts however briefly it seems to be shown."""
    whole, timeline, glimpses = Gathering(), _Timeline(memory), list[Detection]()
    for view in views:
        whole.add(view)
        if is_video:
            timeline.add(view, whole.holds)
        elif view.detection and len(glimpses) < MAX_DETECTIONS:
            glimpses.append(view.detection)
    footage = whole.footage(is_video=False)
    if not is_video:
        if glimpses and not footage.shows_object:
            glimpsed = memory.ask(Recognize(footage=Footage(frames=0, detections=glimpses))).verdict
            if _is_sure(glimpsed):
                return glimpsed
        return memory.ask(Recognize(footage=footage)).verdict
    verdict = timeline.verdict(footage.shows_object)
    return verdict.model_copy(update={"hint": verdict.hint or footage.hint})


def summed_up(parts: Sequence[FileVerdict], spans: Sequence[Span]) -> FileVerdict:
    """The answer for several showings, of which `parts` has at least the main one."""
    if not parts:
        return FileVerdict(state="nothing")
    main, showings = max(parts, key=_weight), _in_order(spans)
    names = list(dict.fromkeys(span.name for span in showings if span.name))
    if len(names) > 1:
        return FileVerdict(state="unknown", candidates=names, box=main.box, showings=showings)
    return main.model_copy(update={"showings": showings})


def are_different(one: Verdict, other: Verdict) -> bool:
    """Whether two answers are surely about different objects."""
    named, rest = (one, other) if one.name else (other, one)
    chance = sum(each.confidence for each in rest.guesses if each.name == named.name)
    return named.name != rest.name and (rest.name is not None or chance < QUITE_DIFFERENT)


def _in_order(spans: Iterable[Span]) -> list[Span]:
    """The showings of track 7 are called "7", "7-2" and so on."""
    counts, ordered = Counter[str](), []
    for span in sorted(spans, key=lambda each: each.start):
        counts[span.track] += 1
        suffix = f"-{counts[span.track]}" if counts[span.track] > 1 else ""
        ordered.append(span.model_copy(update={"track": span.track + suffix}))
    return ordered


def _is_sure(verdict: Verdict) -> bool:
    return verdict.name is not None and verdict.confidence >= DEFAULT_MIN_CONFIDENCE


def _span(part: FileVerdict) -> Span:
    return part.showings[0]


def _length(part: FileVerdict) -> float:
    return _span(part).end - _span(part).start


def _weight(part: FileVerdict) -> tuple[bool, float]:
    return part.name is not None, _length(part)


def _changed(part: FileVerdict, **fields: float) -> FileVerdict:
    return part.model_copy(update={"showings": [_span(part).model_copy(update=fields)]})
