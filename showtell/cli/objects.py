"""The commands that list and edit what memory holds: objects, lessons, the log and the history."""

import json
import os
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Annotated, TypeVar

from typer import Argument, Option, confirm, echo

from showtell.api.methods import object_named
from showtell.cli.options import Config, Data, Json
from showtell.cli.tables import print_table
from showtell.runtime.session import Session, open_session, settle_features
from showtell_common import checking
from showtell_common.config.loading import load_settings
from showtell_common.errors import ShowtellError
from showtell_common.history import history_csv, read_history
from showtell_common.language.changes import describe_change
from showtell_proto.base import STATION_PATTERN, Message
from showtell_proto.commands import (
    ClearHistory,
    Forget,
    ListHistory,
    ListLessons,
    ListObjects,
    MoveLesson,
    MoveView,
    ReadLog,
    Rename,
    Undo,
    UndoLast,
)
from showtell_proto.knowledge import Change, KnownObject, Lesson
from showtell_proto.outcomes import PastShowing

Row = TypeVar("Row", bound=Message)
Name = Annotated[str, Argument(help="The object's name.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask first.")]


def objects(as_json: Json = False, data: Data = None, config: Config = None) -> None:
    """List the objects that were taught."""
    with open_session(load_settings({"data": data}, config)) as session:
        known = session.ask(ListObjects()).objects
    _show(
        known,
        as_json,
        "id name views categories",
        lambda each: [each.id, each.name, each.views, ", ".join(each.categories)],
    )


def rename(
    name: Name,
    new_name: Annotated[str, Argument(help="What it is to be called.")],
    yes: Yes = False,
    data: Data = None,
    config: Config = None,
) -> None:
    """Rename an object. Giving it the name of another object merges the two."""
    with open_session(load_settings({"data": data}, config)) as session:
        known = _find(session, name)
        try:
            order = Rename(object=known.id, name=new_name, merge=yes or not _can_ask())
            (change,) = session.ask(order).changes
        except ShowtellError as error:
            if error.reason != "doubt":
                raise
            confirm(f"{error} Go on?", abort=True, err=True)
            (change,) = session.ask(Rename(object=known.id, name=new_name)).changes
    verb = "Merged {} into {}." if change.action == "merge" else "Renamed {} to {}."
    print(verb.format(change.former, change.name))


def forget(
    name: Name,
    yes: Yes = False,
    data: Data = None,
    config: Config = None,
) -> None:
    """Forget an object and erase its pictures. This cannot be undone."""
    with open_session(load_settings({"data": data}, config)) as session:
        known = _find(session, name)
        if not yes and _can_ask():
            confirm(f"Forget {known.name}, with all its pictures?", abort=True, err=True)
        session.ask(Forget(object=known.id))
    print(f"Forgot {known.name}.")


def lessons(as_json: Json = False, data: Data = None, config: Config = None) -> None:
    """List the lessons, oldest first."""
    with open_session(load_settings({"data": data}, config)) as session:
        given = session.ask(ListLessons()).lessons
    _show(
        given,
        as_json,
        "lesson time name views from",
        lambda e: [e.id, _when(e.time), _about(e), e.views, e.station or "files"],
    )


def undo(
    lesson: Annotated[
        int | None,
        Argument(
            min=1,
            max=2**62,
            help="Erase the lesson with this number for good instead; see `showtell lessons`. "
            "Without a terminal, that needs --yes.",
        ),
    ] = None,
    yes: Yes = False,
    data: Data = None,
    config: Config = None,
) -> None:
    """Reverse the last lesson, correction, label, renaming, merge, move, import or view removal."""
    with open_session(load_settings({"data": data}, config)) as session:
        if lesson and not yes:
            _confirm_erasing(session, lesson)
        (change,) = session.ask(Undo(lesson=lesson) if lesson else UndoLast()).changes
    print(f"{'Erased' if lesson else 'Undid'} {describe_change(change)}.")


def log(
    limit: Annotated[int, Option(min=1, max=100_000, help="How many entries.")] = 50,
    as_json: Json = False,
    data: Data = None,
    config: Config = None,
) -> None:
    """Show the changes to memory, newest first."""
    with open_session(load_settings({"data": data}, config)) as session:
        changes = session.ask(ReadLog(limit=limit)).changes
    _show(
        changes,
        as_json,
        "time action name former lesson views source",
        lambda c: [_when(c.time), c.action, _about(c), c.former, c.lesson, c.views, c.source],
    )


def move(
    lesson: Annotated[
        int, Argument(min=1, max=2**62, help="The lesson's number; see `showtell lessons`.")
    ],
    name: Annotated[str, Argument(help="The object that it belongs to, which may be new.")],
    is_view: Annotated[
        bool, Option("--view", help="The number is a view's, as `showtell check` gives it.")
    ] = False,
    data: Data = None,
    config: Config = None,
) -> None:
    """Move a lesson, or one view, to another object."""
    order = MoveView(view=lesson, name=name) if is_view else MoveLesson(lesson=lesson, name=name)
    with open_session(load_settings({"data": data}, config)) as session:
        (change,) = session.ask(order).changes
    print(
        f"Moved {'view' if is_view else 'lesson'} {lesson} from {change.former} to {change.name}."
    )


def check(as_json: Json = False, data: Data = None, config: Config = None) -> None:
    """List the lessons that look misnamed and the pairs that memory confuses, worst first."""
    with open_session(load_settings({"data": data}, config)) as session:
        settle_features(session, None)
        found = checking.check(session)
    _show(
        found,
        as_json,
        "problem score finding",
        lambda each: [each.problem, f"{each.score:.0%}", each.sentence],
        "No lesson looks misnamed, and no objects are confused.",
    )
    if not as_json and any(not each.problem.startswith("twins") for each in found):
        print("`showtell move` gives a lesson to another object. The console shows the pictures.")


def history(
    name: Annotated[str | None, Option(help="Only the showings of this object.")] = None,
    station: Annotated[str | None, Option(help="Only those at this station.")] = None,
    since: Annotated[datetime | None, Option(help="Only those from this local time on.")] = None,
    limit: Annotated[
        int | None, Option(min=1, help="How many. Default: 50 in a table, and else all.")
    ] = None,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV for a spreadsheet.")] = False,
    as_json: Json = False,
    clear: Annotated[bool, Option("--clear", help="Erase the whole history instead.")] = False,
    yes: Yes = False,
    data: Data = None,
    config: Config = None,
) -> None:
    """List what the stations have seen, newest first."""
    if as_csv and as_json:
        raise ShowtellError("Choose either --csv or --json.")
    if clear and (name, station, since, limit) != (None,) * 4:
        raise ShowtellError("--clear erases the whole history, so it takes no filter.")
    if station is not None and not re.fullmatch(STATION_PATTERN, station):
        raise ShowtellError("A station's name has only letters, digits, - and _.")
    if clear and not yes and _can_ask():
        confirm("Erase the whole history, with each last sighting?", abort=True, err=True)
    with open_session(load_settings({"data": data}, config)) as session:
        if clear:
            session.ask(ClearHistory())
            print("Cleared the history.")
            return
        filters = ListHistory(
            name=name, station=station, since=since.timestamp() if since else None
        )
        found = read_history(session, filters, limit or (None if as_csv or as_json else 50))
        listed = history_csv(found) if as_csv else list(found)
    if isinstance(listed, str):
        echo(listed.encode(), nl=False)
    else:
        empty = "has no such showing" if name or station or since else "is empty"
        columns = "id start seconds station name confidence guesses"
        _show(listed, as_json, columns, _history_cells, f"The history {empty}.")


def _history_cells(past: PastShowing) -> list[object]:
    confidence = f"{past.confidence:.0%}" if past.name and past.confidence else None
    guesses = [
        f"{e.name} {e.confidence:.0%}"
        for e in past.guesses
        if e.name != past.name and e.confidence >= 0.01
    ]
    when = _when(past.start), f"{past.end - past.start:.0f}"
    return [past.id, *when, past.station, past.name or "(unknown)", confidence, ", ".join(guesses)]


def _confirm_erasing(session: Session, number: int) -> None:
    """A script must say --yes, since `undo 2` is easily taken to mean two steps back."""
    lesson = next((each for each in session.ask(ListLessons()).lessons if each.id == number), None)
    if lesson is None:
        raise ShowtellError(f"There is no lesson {number}.", "missing")
    warning = f"This erases lesson {number}, about “{_about(lesson)}”, for good"
    if not _can_ask():
        raise ShowtellError(
            f"{warning}; add --yes to do that, or leave out the number to go one step back."
        )
    confirm(f"{warning}; `showtell undo` alone goes one step back. Erase it?", abort=True, err=True)


def _can_ask() -> bool:
    """A script is not asked. With only the output on a terminal, the answer is piped in."""
    from rich.console import Console

    return os.isatty(0) or Console().is_interactive


def _find(session: Session, name: str) -> KnownObject:
    return object_named(session.ask(ListObjects()).objects, name)


def _about(entry: Lesson | Change) -> str:
    features = entry.features if isinstance(entry, Change) else None
    return entry.name or features or ", ".join(entry.categories)


def _when(time: float) -> str:
    return f"{datetime.fromtimestamp(time):%Y-%m-%d %H:%M:%S}"


def _show(
    rows: Sequence[Row],
    as_json: bool,
    columns: str,
    cells: Callable[[Row], list[object]],
    empty: str = "Nothing has been taught yet.",
) -> None:
    if as_json:
        print(json.dumps([row.model_dump() for row in rows]))
    elif rows:
        print_table(columns, map(cells, rows))
    else:
        print(empty)
