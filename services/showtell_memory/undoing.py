"""Which action an undo reverses, and when it must refuse."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from showtell_common.errors import ShowtellError
from showtell_common.language.changes import describe_change
from showtell_memory.edits import Edits
from showtell_memory.storage.store import Store
from showtell_memory.storage.undo import Step
from showtell_proto import commands
from showtell_proto.commands import Edit
from showtell_proto.knowledge import Change
from showtell_proto.outcomes import Reason

_AT_STATION = commands.Teach | commands.Confirm | commands.Label | commands.SetKit | commands.EndKit
_REVERSIBLE = (
    _AT_STATION
    | commands.TeachFootage
    | commands.AddCategory
    | commands.Rename
    | commands.RemoveView
    | commands.MoveLesson
    | commands.MoveView
    | commands.TeachHistory
    | commands.Dismiss
)


class UndoRefused(ShowtellError):
    def __init__(self, change: Change, why: str, reason: Reason = "conflict") -> None:
        super().__init__(f"Nothing was undone: {describe_change(change)} {why}.", reason)
        self.change = change


@contextmanager
def acting(command_id: str, order: Edit, edits: Edits) -> Iterator[None]:
    """One transaction for an edit, its entries in the log, and its place in the undo history."""
    store, history = edits.store, edits.store.undo
    with store.database.transaction():
        is_import = isinstance(order, commands.Import)
        # An import into an unused memory is a restore, which brings its own past.
        if isinstance(order, _REVERSIBLE) or (is_import and not store.is_unused()):
            with history.recording() as step:
                yield
            is_step = history.has_recorded(step)  # one that changed nothing takes no step
            number = step if is_step else _repeated_step(edits)
            edits.changes = [each.model_copy(update={"step": number}) for each in edits.changes]
            entries = store.log.record(command_id, edits.changes)
            if is_step:
                station = order.station if isinstance(order, _AT_STATION) else None
                history.add(station, entries[-1], edits.changed, is_final=False)
            return
        yield
        entries = store.log.record(command_id, edits.changes)
        last = isinstance(order, commands.Undo) and _just_gave(order.lesson, store)
        if last and not store.log.entry(last.entry).replaced and not history.has_lessons(last.id):
            history.drop(last.id)
        elif entries and not isinstance(order, commands.UndoLast):
            # What came before a final action may depend on what it erased.
            history.clear()
            history.add(None, entries[-1], (), is_final=True)
        if isinstance(order, commands.Forget):
            store.log.erase_forgotten_names()


def undoable(station: str | None, store: Store) -> list[Change]:
    """The action that an undo would reverse, if there is one."""
    try:
        return [store.log.entry(_step_for(commands.UndoLast(station=station), store).entry)]
    except ShowtellError:
        return []


def undo_last(order: commands.UndoLast, edits: Edits) -> None:
    store = edits.store
    step = _step_for(order, store)
    change = store.log.entry(step.entry)
    if order.station and not order.step and not step.station:
        if change.action == "teach":
            why = "came from files or from the history, not from this station"
            raise UndoRefused(change, why, "doubt")
        if change.action == "import":
            raise UndoRefused(change, "is undone with `showtell undo`, not at a station")
    views = store.count_views()
    try:
        store.undo.reverse(step.id)
    except sqlite3.IntegrityError as error:
        raise UndoRefused(change, "has later changes that depend on it") from error
    for subject in (each for each in step.subjects if isinstance(each, int)):
        edits.doubt(subject, change.time)
        if not store.views_of(subject):
            store.delete_object(subject)
    edits.touch(*step.subjects)
    kept = change.model_dump(exclude={"action", "object", "name", "step"})
    if change.action in ("teach", "confirm", "label"):  # the lesson may have gone on storing
        kept["views"] = max(views - store.count_views(), 0)
    edits.log("undo", change.object, change.name, **kept | {"undone": change.action})


def _step_for(order: commands.UndoLast, store: Store) -> Step:
    """Only the actions of other stations can be passed over."""
    steps = store.undo.steps()
    if order.step:
        step = next((each for each in steps if each.id == order.step), None)
        if step is None:
            raise ShowtellError("That action is undone already, or has become final.", "conflict")
    else:
        own = (each for each in steps if not order.station or each.station in (order.station, None))
        if (step := next(own, None)) is None:
            raise ShowtellError("There is nothing to undo.", "conflict")
    change, later = store.log.entry(step.entry), steps[: steps.index(step)]
    if step.is_final:
        raise UndoRefused(change, _why_final(change))
    if any(each.station in (step.station, None) for each in later):
        raise UndoRefused(change, "is not the last action any more")
    if any(each.is_final for each in later) or store.undo.was_overwritten(step.id):
        raise UndoRefused(change, "has later changes that depend on it")
    return step


def _why_final(change: Change) -> str:
    if change.action == "undo":
        return "was erased for good, and that was the last action"
    return "was the last action, and is final"


def _repeated_step(edits: Edits) -> int | None:
    """A repeat of the newest lesson shares its step, so that it can be undone from either."""
    step = _just_gave(edits.changes[-1].lesson, edits.store)
    return step.id if step else None


def _just_gave(lesson: int | None, store: Store) -> Step | None:
    """The newest step, if it is the one that gave this lesson."""
    for step in store.undo.steps()[:1]:
        change = store.log.entry(step.entry)
        is_lesson = change.action in ("teach", "confirm", "label") and not change.repeated
        if is_lesson and change.lesson == lesson and not step.is_final:
            return step
    return None
