"""Plays a recording through capture's loop, vision, a copy of memory, and the dialogue."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from showtell.replay.file import Event, Reader, reading
from showtell.replay.frames import Frames
from showtell.replay.order import edits_by_place, frame_of, from_first_frame
from showtell.replay.timeline import Line, compared, lines_of
from showtell.runtime.session import Local, settle_features
from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.features.spaces import features_of
from showtell_common.files import scratch_folder
from showtell_dialogue.conversation import Conversation
from showtell_dialogue.language import Language
from showtell_dialogue.lexicon import Lexicon
from showtell_dialogue.sightings import Sightings
from showtell_memory.memory import MemoryCore
from showtell_proto.commands import Command, Confirm, Edit, Label, Teach
from showtell_proto.knowledge import Vocabulary
from showtell_proto.percepts import Percept
from showtell_proto.requests import new_id
from showtell_proto.talk import Heard, Say, Speaking
from showtell_vision.features.registry import Registry
from showtell_vision.vision import Vision

LAST_WORDS = 0.5
"""Seconds at the end that are not compared, since a reply may have come too late for the file."""


@dataclass(frozen=True)
class Replay:
    lines: list[Line]
    frames: int
    attended: int
    """The frames that needed the detector."""
    found: int
    """The frames in which a thing was held up."""
    lost: int
    """Frames that memory saw, and that did not reach the recorder."""

    @property
    def differences(self) -> list[Line]:
        return [line for line in self.lines if line.source != "both"]


def replay(path: Path, settings: Settings) -> Replay:
    """Of `settings`, the data folder is never used. Those that are set replace the recording's."""
    with reading(path) as file, scratch_folder() as data:
        recorded = {"min_confidence", "categories"} - settings.model_fields_set
        update = {name: getattr(file.manifest, name) for name in recorded}
        settings = settings.model_copy(update=update | {"data": data})
        events = from_first_frame(file)
        if not events:
            raise ShowtellError(f"{path} has no frame that memory answered; record again.")
        file.unpack_memory(data)
        with closing(MemoryCore.of(settings, Registry(settings).spaces)) as memory:
            if memory.knowledge.is_partial:  # another release made its vectors
                settle_features(Local(settings, memory), None)
            player = _Player(file, events, memory, settings)
            lines = compared(lines_of(events), lines_of(player.play()))
    end = events[-1].time - LAST_WORDS
    return Replay(
        [line for line in lines if line.source == "both" or line.time < end],
        **{name: player.counts[name] for name in ("frames", "attended", "found", "lost")},
    )


class _Player:
    """Each recorded event is a cue to do what the services did at that moment."""

    def __init__(
        self, file: Reader, events: Sequence[Event], memory: MemoryCore, settings: Settings
    ) -> None:
        self.counts: Counter[str] = Counter()
        self._events, self._memory = events, memory
        self._station = file.manifest.station
        self._source = f"station {self._station}"
        self._frames = Frames(file, Vision(settings, features_of(memory.knowledge.space.name)))
        self._language = Language(settings.language)
        self._now = 0.0
        self._sightings = Sightings(clock=lambda: file.manifest.started + self._now)
        self._conversation = Conversation(self._station, Lexicon(self._language), self._sightings)
        self._edits = edits_by_place(events)
        self._frame: str | None = None
        self._showings: dict[str | None, str | None] = {}
        """The replay's own id for each showing of the recording."""
        self._heard: set[str] = set()
        self._waiting: dict[str, Edit] = {}
        """The dialogue's edits, until the moment at which memory got to them."""

    def play(self) -> Iterator[Event]:
        self._update_vocabulary()
        for place, (now, message) in enumerate(self._events):
            self._now = now
            self._memory.consolidate()
            if isinstance(message, Percept):
                yield from self._perceive(message, now)
            elif isinstance(message, Speaking):
                self._conversation.wait_for_teacher(now)
            elif isinstance(message, Heard) and message.id not in self._heard:
                yield from self._hear(message, now)
            elif isinstance(message, Vocabulary):
                if command := self._edits.get(place):
                    yield from self._edit(command, now)
                self._update_vocabulary()
                self._sightings.remember(message.sightings)  # other stations add to them too

    def _perceive(self, recorded: Percept, now: float) -> Iterator[Event]:
        frame = frame_of(recorded)
        if frame and frame != self._frame:
            self._see(frame, now)
        else:
            self._memory.expire(now)
        self._frame = frame
        if station := self._memory.stations.get(self._station):
            percept = station.percept(now)
            at_place = {each.box: each.track for each in percept.objects}
            self._showings |= {
                e.track: at_place[e.box] for e in recorded.objects if e.box in at_place
            }
            if recorded.showing and percept.showing:
                self._showings[recorded.showing] = percept.showing
            yield Event(now, percept)
            if offer := self._conversation.perceive(percept, now):
                yield Event(now, offer)

    def _see(self, frame: str, now: float) -> None:
        view = self._frames.view(frame)
        self.counts["frames" if view else "lost"] += 1
        if view:
            self._memory.see(view, now)
            self.counts["attended"] += self._frames.has_detected
            self.counts["found"] += view.held is not None

    def _hear(self, heard: Heard, now: float) -> Iterator[Event]:
        self._heard.add(heard.id)
        yield Event(now, heard)
        own = heard.model_copy(update={"showing": self._showings.get(heard.showing)})
        step = self._conversation.hear(own, now)
        if not isinstance(step, Say) and any(each.id == heard.id for each in self._edits.values()):
            self._waiting[heard.id] = step
        else:
            yield self._carry_out(step, heard.id, now)

    def _edit(self, command: Command, now: float) -> Iterator[Event]:
        """The dialogue's own edits are made anew. All others are repeated as they were."""
        if command.id in self._waiting:
            yield self._carry_out(self._waiting.pop(command.id), command.id, now)
        elif command.source != self._source:
            order = command.order
            if isinstance(order, Teach | Confirm | Label):
                order = order.model_copy(update={"showing": self._showings.get(order.showing)})
            self._memory.execute(command.model_copy(update={"order": order}), now)

    def _carry_out(self, step: Say | Edit, command_id: str, now: float) -> Event:
        while not isinstance(step, Say):
            command = Command(id=command_id, sender="replay", source=self._source, order=step)
            outcome = self._memory.execute(command, now)
            self._update_vocabulary()
            step, command_id = self._conversation.report(step, outcome, now), new_id()
        return Event(now, step)

    def _update_vocabulary(self) -> None:
        self._conversation.lexicon = Lexicon(self._language, self._memory.vocabulary())
