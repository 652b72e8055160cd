"""What each edit that can be ordered does."""

from collections.abc import Callable
from pathlib import Path

from showtell_common.errors import ShowtellError
from showtell_memory import undoing
from showtell_memory.backup.importing import adopt
from showtell_memory.edits import Edits, no_such_lesson
from showtell_memory.showings.footage import lesson_of
from showtell_memory.showings.showing import OpenLesson, Showing
from showtell_memory.showings.teaching import label_showing, name_showing
from showtell_memory.switching import Switching
from showtell_proto import commands

NOTHING_SHOWN = "I don't see anything."


def carry_out(
    order: commands.Edit,
    edits: Edits,
    features: Switching,
    data: Path,
    find_showing: Callable[[str, str, float], Showing],
    now: float,
) -> tuple[Showing, OpenLesson | None] | None:
    """An order about a live showing gives that showing, and the lesson that it has opened."""
    match order:
        case commands.Teach() | commands.Confirm() | commands.Label():
            if order.showing is None:
                raise ShowtellError(NOTHING_SHOWN, "conflict")
            showing = find_showing(order.station, order.showing, now)
            if isinstance(order, commands.Label):
                return showing, label_showing(order, showing, edits, now)
            return showing, name_showing(order, showing, edits, features.knowledge, now)
        case commands.TeachFootage():
            detections, left_out = lesson_of(order.footage, features.knowledge)
            if not detections:
                raise ShowtellError(order.footage.hint or NOTHING_SHOWN, "conflict")
            edits.teach_footage(order.name, detections, left_out)
        case commands.AddCategory():
            edits.add_category(order.facet, order.category)
        case commands.Rename():
            edits.rename(order.object, order.name, order.merge)
        case commands.Forget():
            edits.forget(order.object)
        case commands.RemoveView():
            edits.remove_view(order.view)
        case commands.MoveLesson():
            edits.move_lesson(order.lesson, order.name)
        case commands.MoveView():
            edits.move_view(order.view, order.name)
        case commands.TeachHistory():
            for number in dict.fromkeys(order.showings):
                edits.teach_history(number, order.name)
        case commands.Dismiss():
            for number in order.showings:
                edits.store.history.dismiss(number)
            edits.log("dismiss")
        case commands.Undo():
            if not (lesson := edits.store.lesson(order.lesson)):
                raise no_such_lesson(order.lesson)
            edits.erase_lesson(lesson)
        case commands.UndoLast():
            undoing.undo_last(order, edits)
        case commands.ChangeFeatures():
            if features.ask_for(order.features) and edits.store.count_views():
                edits.log("features", features=order.features)
        case commands.Import():
            adopt(data, order.staging, edits)
    return None
