"""Memory as a whole: views and commands in, percepts and outcomes out."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from showtell_common.errors import ShowtellError
from showtell_common.spaces import DEEP, FeatureSpace
from showtell_memory.edits import Edits
from showtell_memory.objects import ObjectMemory
from showtell_memory.sensory import SensoryMemory
from showtell_memory.showing import OpenLesson, Showing
from showtell_memory.station import StationMemory
from showtell_memory.store import Store
from showtell_proto import commands
from showtell_proto.commands import Command, Edit, Footage, Outcome, Query, Refusal
from showtell_proto.knowledge import Action, Verdict
from showtell_proto.sight import Figure, View

DATABASE = "memory.sqlite"
MIN_SHARE = 0.25
"""Footage shows nothing if a smaller share of its frames has an object..."""
ENOUGH_VIEWS = 30
"""...unless this many have: a long film may show it briefly."""
ABANDONED_SECONDS = 600.0
NOTHING_SHOWN = "I don't see anything."

Named = tuple[Showing, OpenLesson]


class Memory:
    def __init__(self, data: Path, space: FeatureSpace = DEEP) -> None:
        self._store = Store(data / DATABASE)
        self.objects = ObjectMemory(self._store, space)
        self.stations: dict[str, StationMemory] = {}

    def close(self) -> None:
        self._store.close()

    def see(self, view: View, now: float) -> bool:
        """False if the view came too late to count."""
        if view.figure:
            self._check_space(view.figure)
        name = view.glance.station
        if name not in self.stations:
            self.stations[name] = StationMemory(name, self.objects)
        station = self.stations[name]
        if not station.see(view, now):
            return False
        if station.showing:
            self._go_on_learning(station.showing, now)
        return True

    def expire(self, now: float) -> None:
        for station in list(self.stations.values()):
            station.expire(now)
            if now - station.heard_at > ABANDONED_SECONDS:
                del self.stations[station.name]

    def execute(self, command: Command, now: float) -> Outcome:
        """An edit takes effect once, however often its command arrives."""
        try:
            if isinstance(command.order, Query):
                return self._query(command.order)
            if earlier := self._store.outcome_of(command.id):
                return earlier
            with self._editing(command.source) as edits:
                named = self._edit(command.order, edits, now)
                outcome = Outcome(changes=edits.changes)
                self._store.record(command.id, outcome)
        except ShowtellError as error:
            return Outcome(refusal=Refusal(reason=error.reason, sentence=str(error)))
        if named:
            showing, lesson = named
            showing.lesson = lesson
        self._follow_lessons()
        return outcome

    def _query(self, order: Query) -> Outcome:
        match order:
            case commands.Recognize():
                matches = [self.objects.match(each.vector) for each in self._shown(order.footage)]
                verdict = self.objects.verdict(matches) if matches else Verdict(state="nothing")
                return Outcome(verdict=verdict.model_copy(update={"hint": order.footage.hint}))
            case commands.ListObjects():
                return Outcome(objects=self.objects.listing())
            case commands.ListLessons():
                return Outcome(lessons=self._store.lessons())
            case commands.ReadLog():
                return Outcome(changes=self._store.log(order.limit))

    def _edit(self, order: Edit, edits: Edits, now: float) -> Named | None:
        match order:
            case commands.Teach():
                return self._name_showing("teach", edits.object_for(order.name), order, edits, now)
            case commands.Confirm():
                return self._name_showing("confirm", order.object, order, edits, now)
            case commands.TeachFootage():
                object_id = edits.object_for(order.name)
                sensory = SensoryMemory(self.objects.space)
                for figure in self._shown(order.footage):
                    sensory.add(figure)
                if not sensory.figures:
                    raise ShowtellError(order.footage.hint or NOTHING_SHOWN, "conflict")
                edits.give_lesson("teach", object_id, None, sensory.figures)
            case commands.Rename():
                edits.rename(order.object, order.name)
            case commands.Forget():
                edits.forget(order.object)
            case commands.Undo():
                if not (lesson := self._store.lesson(order.lesson)):
                    raise ShowtellError(f"There is no lesson {order.lesson}.", "missing")
                edits.undo(lesson)
            case commands.UndoLast():
                if not (lesson := self._store.last_lesson(order.station)):
                    raise ShowtellError("There is nothing to undo.", "conflict")
                edits.undo(lesson)
        return None

    def _name_showing(
        self,
        action: Action,
        object_id: int,
        order: commands.Teach | commands.Confirm,
        edits: Edits,
        now: float,
    ) -> Named | None:
        if order.showing is None:
            raise ShowtellError(NOTHING_SHOWN, "conflict")
        station = self.stations.get(order.station) or StationMemory(order.station, self.objects)
        showing = station.find(order.showing, now)
        if showing.lesson and (earlier := self._store.lesson(showing.lesson.id)):
            if earlier.object == object_id:
                edits.repeat_lesson(earlier)
                return None
            edits.undo(earlier)  # a correction: one showing never has two names
        figures = showing.sensory.figures
        lesson = edits.give_lesson(action, object_id, station.name, figures)
        still_shown = showing is station.showing
        return showing, OpenLesson(lesson, object_id, now, len(figures), learning=still_shown)

    def _go_on_learning(self, showing: Showing, now: float) -> None:
        if showing.lesson and (figures := showing.take_cleared(now)):
            try:
                with self._editing("memory") as edits:
                    edits.extend_lesson(showing.lesson.object, showing.lesson.id, figures)
            except ShowtellError:
                showing.stop_learning()
                raise
            showing.lesson.stored += len(figures)

    def _follow_lessons(self) -> None:
        """Ends the open lessons that were undone or forgotten, and follows those merged."""
        for station in self.stations.values():
            for showing in station.showings():
                if showing.lesson and (stored := self._store.lesson(showing.lesson.id)):
                    showing.lesson.object = stored.object
                else:
                    showing.lesson = None

    @contextmanager
    def _editing(self, source: str) -> Iterator[Edits]:
        edits = Edits(self._store, self.objects.space, source)
        with self._store.transaction():
            yield edits
        for object_id in sorted(edits.touched):
            self.objects.reload(object_id)

    def _shown(self, footage: Footage) -> list[Figure]:
        for figure in footage.figures:
            self._check_space(figure)
        enough = len(footage.figures) >= min(MIN_SHARE * footage.frames, ENOUGH_VIEWS)
        return footage.figures if enough else []

    def _check_space(self, figure: Figure) -> None:
        space = self.objects.space
        if figure.space != space.name or len(figure.vector) != space.size:
            raise ShowtellError(
                f"A vision worker computes features of the space {figure.space[:40]}, "
                f"but memory uses {space.name}; run the same version everywhere.",
                "conflict",
            )
