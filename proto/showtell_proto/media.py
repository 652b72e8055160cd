"""Pictures on their way from and to a browser."""

from showtell_proto.base import Message, Station


class BrowserFrame(Message):
    station: Station
    sender: str
    """Changes with each connection of a browser, which starts a new run."""
    jpeg: bytes


class Watch(Message):
    """Someone is looking at this station. Capture sends previews while these keep coming."""

    station: Station


class Preview(Message):
    station: Station
    jpeg: bytes
