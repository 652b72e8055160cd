"""When the whole field is searched for what is too small for a scan, and how old that search is."""

from showtell_capture.parameters import GATE


class Searches:
    """A search is done once all that it found has been described."""

    def __init__(self, time: float) -> None:
        self.is_first = True
        """None is done since the camera began, moved or was covered."""
        self.begun_at: float | None = None
        """Of the one that is not done yet."""
        self._changed_at: float | None = time
        """The first change that no search has followed."""
        self._lacks_since = time

    def restart(self, time: float) -> None:
        self.is_first, self.begun_at, self._changed_at = True, None, time

    def note_change(self, time: float) -> None:
        if self._changed_at is None:
            self._changed_at = time

    def is_due(self, time: float, is_idle: bool, is_urgent: bool) -> bool:
        """An urgent one does not wait for ever until everyone keeps still."""
        if self._changed_at is None or self.begun_at is not None:
            return False
        return is_idle or (is_urgent and time - self._changed_at >= GATE.recount_seconds)

    def begin(self, time: float) -> None:
        self._lacks_since = time if self._changed_at is None else self._changed_at
        self.begun_at, self._changed_at = time, None

    def finish(self) -> None:
        self.is_first, self.begun_at = False, None

    def lag(self, time: float) -> float:
        """Seconds since the first change that no finished search has followed."""
        since = self._changed_at if self.begun_at is None else self._lacks_since
        return 0 if since is None else max(time - since, 0)
