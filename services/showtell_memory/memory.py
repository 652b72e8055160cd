"""Memory as a whole: views and commands in, percepts and outcomes out."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from showtell_common.config.perception import CategorySettings
from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.features.spaces import Spaces
from showtell_common.language.twins import with_twins
from showtell_memory import queries, undoing
from showtell_memory.categories.memory import Subject
from showtell_memory.edits import Edits
from showtell_memory.embedding import Embedding
from showtell_memory.erasing import erase_pictures_gradually, sweep
from showtell_memory.history.recording import Recorder
from showtell_memory.knowledge import Knowledge
from showtell_memory.orders import carry_out
from showtell_memory.recognition.lvq import Steps
from showtell_memory.recognition.objects import ObjectMemory
from showtell_memory.recovery import Guard, guarded
from showtell_memory.showings.showing import Showing
from showtell_memory.showings.station import StationMemory
from showtell_memory.showings.teaching import (
    TaughtAlready,
    extend_lesson,
    follow_edits,
    stored_lesson,
)
from showtell_memory.storage.database import DiskFull
from showtell_memory.storage.disk import Disk
from showtell_memory.storage.schema import DATABASE, open_database
from showtell_memory.storage.store import Store
from showtell_memory.switching import Switching
from showtell_proto import commands
from showtell_proto.commands import Command, Edit, Query
from showtell_proto.knowledge import Change, MemoryState, Vocabulary
from showtell_proto.outcomes import Changes, Outcome, Perceived, Refusal, State
from showtell_proto.sight import View

ABANDONED_SECONDS = 600.0
DEFAULT_CATEGORIES = CategorySettings()
log = logging.getLogger(__name__)


class MemoryCore:
    """Background work happens only in `work` and `consolidate`."""

    def __init__(
        self,
        data: Path,
        spaces: Spaces,
        categories: CategorySettings = DEFAULT_CATEGORIES,
        consolidating: bool = True,
        rescue: str | None = None,
    ) -> None:
        """Not `consolidating`, objects keep all their representatives.

        `rescue` names the features to change to if the stored ones are not among `spaces`.
        """
        self.stations: dict[str, StationMemory] = {}
        self.private: set[str] = set()
        """The stations whose views come in commands. Their percepts are not published."""
        self._store = Store(open_database(data / DATABASE))
        self._store.undo.watch()
        self.guard = Guard(self._store.database, self._reload)
        self._data = data
        self.disk = Disk(data, self._store.database)
        self._recorder = Recorder(self._store, self.disk)
        sweep(data)
        self._tidy_store()
        self._learning: set[Subject] = set()
        with self._starting():
            self._features = Switching(
                self._store,
                spaces,
                rescue,
                lambda space: Knowledge(self._store, space, categories, consolidating),
                self.stations.clear,
            )
        self._steps: Steps[None] | None = self._working()

    @classmethod
    def of(cls, settings: Settings, spaces: Spaces, is_service: bool = False) -> "MemoryCore":
        """A command that sets no limits for the history keeps to those of the last system."""
        memory = cls(settings.data, spaces, settings.categories, rescue=settings.features)
        memory.knowledge.min_confidence = settings.min_confidence
        recorder, is_set = memory._recorder, is_service or "history" in settings.model_fields_set
        recorder.is_on = settings.sightings
        with memory._starting():
            if not settings.sightings:
                memory._clear_history()
            if is_set and recorder.limits != settings.history:
                recorder.limits = settings.history
                with suppress(DiskFull):
                    memory._store.history.set_limits(settings.history)
            while recorder.prune():
                pass
        return memory

    @property
    def knowledge(self) -> Knowledge:
        return self._features.knowledge

    @property
    def embedding(self) -> Embedding | None:
        return self._features.embedding

    @property
    def objects(self) -> ObjectMemory:
        return self.knowledge.objects

    def close(self) -> None:
        with suppress(ShowtellError, OSError):  # the folder may be gone
            self._recorder.save()
        self._store.database.close()

    @guarded
    def see(self, view: View, now: float) -> bool:
        """False if the view came too late to count."""
        return self._see(view, now)

    @guarded
    def expire(self, now: float) -> None:
        for station in list(self.stations.values()):
            station.expire(now)
            if now - station.heard_at > ABANDONED_SECONDS:
                del self.stations[station.name]
        self.private &= self.stations.keys()

    @guarded
    def tidy(self) -> None:
        """Upkeep of the disk, for every second or so."""
        self._tidy_store()
        self._recorder.tidy(time.monotonic())

    @guarded
    def execute(self, command: Command, now: float) -> Outcome:
        """An edit takes effect once, however often its command arrives."""
        order = command.order
        try:
            if isinstance(order, Query):
                return queries.answer(
                    order, self._store, self.knowledge, self._recorder, self.state
                )
            if isinstance(order, commands.Perceive):
                return self._perceive(order.view, now)
            if isinstance(order, commands.SetMinConfidence):
                self.knowledge.min_confidence = order.min_confidence
                return State(state=self.state())
            if isinstance(order, commands.ClearHistory):
                self._clear_history()
                return Changes(changes=[])
            if (earlier := self._store.log.changes_of(command.id)) is not None:
                return self._answer(earlier)
            try:
                return self._answer(self._apply(command, order, now))
            except DiskFull:
                if not isinstance(order, commands.Forget):
                    raise
                return Changes(changes=self._forget_on_full_disk(command, order, now))
        except ShowtellError as error:
            log.info("Refused %s from %s: %s.", order.kind, command.source, error.reason)
            about = error.change if isinstance(error, undoing.UndoRefused) else None
            name = error.name if isinstance(error, TaughtAlready) else None
            return Refusal(reason=error.reason, sentence=str(error), change=about, taught_as=name)

    @guarded
    def work(self) -> bool:
        """A few milliseconds of background work. False if there was none to do."""
        if ended := self._learning - self._lessons_under_way():
            self._refresh(ended)
        if self._steps is None and not self._learning and self._features.is_ready:
            self._steps = self._working()
        steps, self._steps = self._steps, None  # after an error, the next edit tries again
        try:
            if steps is not None and next(steps, False) is None:
                self._steps = steps
        except DiskFull:  # `disk` reports it, and short-term memory answers meanwhile
            return False
        return steps is not None

    def consolidate(self) -> None:
        """Does all background work now."""
        while not self._store.database.is_inherited and self.work():
            pass

    def state(self) -> MemoryState:
        return MemoryState(
            space=self.knowledge.space.name,
            short_term=self.objects.short_term,
            long_term=self.objects.long_term,
            consolidating=self._steps is not None,
            next_space=self.embedding.space.name if self.embedding else None,
            progress=self.embedding.progress if self.embedding else None,
            blind=self.knowledge.is_blind,
            min_confidence=self.knowledge.min_confidence,
        )

    @guarded
    def vocabulary(self) -> Vocabulary:
        facets = self.knowledge.categories.facets.categories
        sightings = list(self._recorder.sightings().values())
        return Vocabulary(objects=self.knowledge.listing(), facets=facets, sightings=sightings)

    def _tidy_store(self) -> None:
        with suppress(DiskFull):
            self._store.undo.erase_pictures()
        self.disk.keep_reserve()

    def _clear_history(self) -> None:
        try:
            self._recorder.erase()
        except DiskFull:
            self.disk.spend_reserve()
            self._recorder.erase()

    def _see(self, view: View, now: float) -> bool:
        for track in view.tracks:
            if track.detection:
                self.knowledge.check_space(track.detection)
        name = view.header.station
        if name not in self.stations:
            self.stations[name] = self._station(name)
        station = self.stations[name]
        if not station.see(view, now):
            return False
        if (showing := station.showing) and (views := showing.take_unstored(now)):
            extend_lesson(showing, views, self._edits("memory"), self.knowledge)
        if name not in self.private:
            self._recorder.note(station)
        return True

    def _perceive(self, view: View, now: float) -> Perceived:
        self.private.add(view.header.station)
        self._see(view, now)
        station = self.stations[view.header.station]
        return Perceived(percept=station.percept(now), feedback=station.feedback())

    def _answer(self, changes: list[Change]) -> Changes:
        """Twins are added here and not logged, since the log would keep their names too long."""
        if changes and (last := changes[-1]).action in ("teach", "confirm"):
            changes = [*changes[:-1], with_twins(last, self.knowledge.twins_of(last.object))]
        return Changes(changes=changes)

    def _apply(self, command: Command, order: Edit, now: float, erased: int = 0) -> list[Change]:
        edits = self._edits(command.source)
        edits.erased_before = erased
        self._recorder.save_resumed()
        if isinstance(order, commands.Forget):
            self._recorder.erase(order.object)  # first, since it takes many transactions
        elif isinstance(order, commands.Undo):
            self._recorder.erase_lesson(order.lesson)
        with undoing.acting(command.id, order, edits):
            if isinstance(order, commands.SetKit | commands.EndKit):
                self._station(order.station).kit.carry_out(order, edits)
            opened = carry_out(order, edits, self._features, self._data, self._showing, now)
        edits.announce()
        if isinstance(order, commands.Forget):
            sweep(self._data)
        if opened and opened[1]:
            opened[0].lesson = opened[1]
        follow_edits(self._showings(), edits, self._store)
        self._recorder.follow_edit(edits.doubted)
        self._refresh(edits.changed)
        for station in self.stations.values():
            station.kit.follow_edit()
        # A past showing's vectors may be of earlier features.
        if isinstance(order, commands.ChangeFeatures | commands.UndoLast | commands.TeachHistory):
            self._features.follow()
        return edits.changes

    def _forget_on_full_disk(
        self, command: Command, order: commands.Forget, now: float
    ) -> list[Change]:
        self.disk.spend_reserve()
        sweep(self._data)
        try:
            self._recorder.erase(order.object)
            try:
                erased = erase_pictures_gradually(order.object, self._store)
            finally:
                self._refresh({order.object})
            changes = self._apply(command, order, now, erased)
        except DiskFull as error:
            sentence = "The disk is too full even to forget; make a little room, and try again."
            raise ShowtellError(sentence, "unavailable") from error
        self.disk.keep_reserve()
        return changes

    @contextmanager
    def _starting(self) -> Iterator[None]:
        try:
            yield
        except DiskFull as error:
            self.close()
            sentence = f"The data folder {self._data} cannot be opened; make room on its full disk."
            raise ShowtellError(sentence, "unavailable") from error
        except BaseException:
            self.close()
            raise

    def _reload(self) -> None:
        self._features.reload()
        self._recorder.follow_edit(set())
        for showing in self._showings():
            showing.lesson = stored_lesson(showing, self._store)
        for station in self.stations.values():
            station.kit.follow_edit()
        self._learning, self._steps = set(), self._working()

    def _edits(self, source: str) -> Edits:
        return Edits(self._store, self.knowledge.space, self.knowledge.categories.facets, source)

    def _showing(self, station: str, showing: str, now: float) -> Showing:
        return self._station(station).find(showing, now)

    def _station(self, name: str) -> StationMemory:
        return self.stations.get(name) or StationMemory(name, self.knowledge, self._store.kits)

    def _showings(self) -> Iterator[Showing]:
        return (showing for station in self.stations.values() for showing in station.showings())

    def _lessons_under_way(self) -> set[Subject]:
        current = (station.showing for station in self.stations.values() if station.showing)
        return {each.named or each.id for each in current if each.lesson and each.lesson.learning}

    def _refresh(self, changed: set[Subject]) -> None:
        """Work that began before a change is dropped, so that it brings nothing back."""
        learning = self._lessons_under_way()
        self.knowledge.refresh(changed | (self._learning - learning))
        self._learning = learning
        self._steps = self._working()

    def _working(self) -> Steps[None]:
        if self._features.is_ready and not self._learning:
            yield from self._features.steps()
        if not self.knowledge.is_partial:  # no prototype is saved from a part of the views
            yield from self.knowledge.categories.consolidating()
            yield from self.objects.consolidating({e for e in self._learning if isinstance(e, int)})
