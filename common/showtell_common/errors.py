"""The one kind of error that is shown to users as it is."""

import os

from showtell_proto.outcomes import Reason

STATUS_CODES: dict[Reason, int] = {
    "invalid": 422,
    "missing": 404,
    "conflict": 409,
    "doubt": 409,
    "too_large": 413,
    "unavailable": 503,
}


class ShowtellError(Exception):
    """Its text is one sentence that names the cause. `reason` picks the HTTP status."""

    def __init__(self, sentence: str, reason: Reason = "invalid") -> None:
        super().__init__(sentence)
        self.reason: Reason = reason


def refuse_forked_child(opener: int) -> None:
    """Raises in every process but the one with that id, which opened the memory."""
    if os.getpid() != opener:
        raise ShowtellError(
            "This memory was opened before the process was forked, and only the parent can use "
            "it; use threads, or run `showtell up` and open the folder in each process.",
            "conflict",
        )
