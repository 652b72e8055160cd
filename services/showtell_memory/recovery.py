"""After a call that was cut short, as by Ctrl-C, memory reads the disk again before it goes on."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, Protocol, TypeVar

from showtell_common.errors import ShowtellError
from showtell_memory.storage.database import Database


class Guard:
    """A flag records the interruption, since an `except` block could be interrupted too."""

    def __init__(self, database: Database, reload: Callable[[], None]) -> None:
        self._database, self._reload = database, reload
        self._is_in_call = False

    def __enter__(self) -> None:
        self._database.check_process()
        was_interrupted, self._is_in_call = self._is_in_call, True
        if was_interrupted or self._database.in_transaction:
            self._database.roll_back()
            self._reload()

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is None or isinstance(error, ShowtellError):
            self._is_in_call = False


class _HasGuard(Protocol):
    guard: Guard


Owner = TypeVar("Owner", bound=_HasGuard)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def guarded(
    method: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """Runs the method under its owner's guard. It must call no other guarded method."""

    @wraps(method)
    def call(owner: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with owner.guard:
            return method(owner, *args, **kwargs)

    return call
