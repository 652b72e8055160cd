"""Works out from a recording's events the order in which memory took its inputs."""

from collections.abc import Sequence
from itertools import dropwhile

from showtell.replay.file import Event, Reader, frame_name
from showtell_proto.commands import Answer, Command
from showtell_proto.knowledge import Vocabulary
from showtell_proto.percepts import Percept


def from_first_frame(file: Reader) -> list[Event]:
    """Earlier percepts are of frames from before the recording's own run."""

    def is_early(event: Event) -> bool:
        return not (isinstance(event.message, Percept) and frame_of(event.message) in file.places)

    return list(dropwhile(is_early, file.events))


def frame_of(percept: Percept) -> str | None:
    seq, time = percept.seq, percept.time
    return None if seq is None or time is None else frame_name(seq, time)


def edits_by_place(events: Sequence[Event]) -> dict[int, Command]:
    """Memory sends its vocabulary after an edit, then percepts that show it, then the answer."""
    asked: dict[str, Command] = {}
    edits, vocabulary = {}, 0
    for place, (_, message) in enumerate(events):
        if isinstance(message, Command):
            asked[message.id] = message
        elif isinstance(message, Vocabulary):
            vocabulary = place
        elif isinstance(message, Answer) and message.id in asked:
            edits[vocabulary] = asked.pop(message.id)
    return edits
