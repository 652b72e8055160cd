"""How a process is doing."""

from showtell_proto.base import Message, Station
from showtell_proto.requests import Id


class Heartbeat(Message):
    """All of it but `detail` is shown without a token, so it holds no names or passwords."""

    service: str
    instance: Id
    """New with each process, which reveals a restart."""
    host: str
    pid: int
    station: Station | None = None
    uptime: float
    problem: str | None = None
    """What keeps the service from doing its job."""
    detail: str | None = None
    """The problem in full, with file names or addresses."""
    rate: float = 0.0
    """Pieces of work per second."""
    latency: float | None = None
    """Mean seconds per piece of work."""
    counts: dict[str, int] = {}
    """Totals since the start: `done`, `dropped`, `malformed` and `errors`."""
    last_error: str | None = None
    facts: dict[str, str] = {}
