"""The product's memory in a temporary folder, so that the user's objects are never touched."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from showtell.lab.evaluation.clips import Clip
from showtell_common.bus.remote import ask_through
from showtell_common.config.perception import CategorySettings
from showtell_common.errors import ShowtellError
from showtell_common.features.spaces import FeatureSpace
from showtell_common.files import scratch_folder
from showtell_common.footage.timeline import recognize_views
from showtell_memory.memory import MemoryCore
from showtell_proto.commands import (
    Command,
    Expecting,
    Forget,
    Order,
    Recognize,
    Result,
    TeachFootage,
)
from showtell_proto.outcomes import Outcome
from showtell_proto.percepts import Verdict
from showtell_proto.sight import Detection, Footage

NO_CATEGORIES = CategorySettings(facets={})
"""Categories have no say in which object is named, and take time."""


class ScratchMemory:
    def __init__(self, memory: MemoryCore) -> None:
        self.memory = memory
        self.ids: dict[str, int] = {}
        """The objects that it has learned, by name."""

    def ask(self, order: Expecting[Result], now: float = 0) -> Result:
        def execute(order: Order) -> Outcome:
            command = Command(sender="local", source="evaluation", order=order)
            return self.memory.execute(command, now)

        return ask_through(execute, order)

    def teach(self, clips: Iterable[Clip]) -> list[Clip]:
        """Returns the clips in which too little was seen to learn from."""
        refused = []
        for clip in clips:
            assert clip.name is not None
            try:
                (change,) = self.ask(TeachFootage(name=clip.name, footage=clip.footage)).changes
            except ShowtellError as error:
                if error.reason != "conflict":
                    raise
                refused.append(clip)
            else:
                assert change.object is not None
                self.ids[clip.name] = change.object
        self.memory.consolidate()
        return refused

    def forget(self, name: str) -> None:
        if name in self.ids:
            self.ask(Forget(object=self.ids.pop(name)))
            self.memory.consolidate()

    def recognize(self, clip: Clip) -> Verdict:
        return recognize_views(clip.views, clip.is_video, self)

    def glimpse(self, detection: Detection) -> Verdict:
        """The answer if this one view were the whole showing."""
        return self.ask(Recognize(footage=Footage(frames=1, detections=[detection]))).verdict

    def is_nearest(self, name: str | None, detection: Detection) -> bool:
        """The papers' measure, which has no "unknown"."""
        if name not in self.ids:
            return False
        match = self.memory.objects.match(detection.vector)
        return min(match, key=match.__getitem__) == self.ids[name]


@contextmanager
def scratch_memory(
    space: FeatureSpace, categories: CategorySettings = NO_CATEGORIES, consolidating: bool = True
) -> Iterator[ScratchMemory]:
    with (
        scratch_folder() as folder,
        closing(MemoryCore(folder, {space.kind: space}, categories, consolidating)) as memory,
    ):
        yield ScratchMemory(memory)
