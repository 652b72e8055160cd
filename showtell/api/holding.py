"""One session for all that have the same folder open in this process.

A notebook's cell is often run again, and must not wait for the lock that its last run holds.
"""

import os
import threading
import weakref
from contextlib import ExitStack
from pathlib import Path

from showtell.runtime.session import Local, Session, open_session
from showtell_common.config.settings import Settings
from showtell_common.errors import refuse_forked_child

LONGEST_WAIT = 30.0
"""Seconds to wait for another program's hold on the folder. A notebook may keep it for days."""

_holds: "weakref.WeakValueDictionary[Path, Hold]" = weakref.WeakValueDictionary()
_changing = threading.RLock()
_inherited: list[ExitStack] = []
"""A forked child keeps its parent's sessions, since collecting one would close it."""


class Hold:
    """It ends when its last user releases it or is collected, or when Python exits."""

    def __init__(self, settings: Settings) -> None:
        stack = ExitStack()
        self._session = stack.enter_context(open_session(settings, "python", LONGEST_WAIT))
        self.is_local = isinstance(self._session, Local)
        self._users: weakref.WeakSet[object] = weakref.WeakSet()
        self._process = os.getpid()
        self._end = weakref.finalize(self, _close, stack, self._process)

    @classmethod
    def on(cls, settings: Settings, user: object) -> "Hold":
        folder = settings.data.resolve()
        with _changing:
            hold = _holds.get(folder)
            # A connection is not shared, since its system may have stopped meanwhile.
            if hold is None or not (hold.is_local and hold._end.alive):
                # The folder's full path, as the program may change its working directory.
                hold = _holds[folder] = cls(settings.model_copy(update={"data": folder}))
            hold._users.add(user)
            return hold

    def session(self, min_confidence: float) -> Session:
        """With one user's own strictness, unless a running system has the folder."""
        refuse_forked_child(self._process)
        shared = self._session
        return shared.as_strict_as(min_confidence) if isinstance(shared, Local) else shared

    def release(self, user: object) -> None:
        with _changing:
            self._users.discard(user)
            if not self._users:
                self._end()


def _close(stack: ExitStack, process: int) -> None:
    if os.getpid() == process:
        stack.close()
    else:
        _inherited.append(stack)
