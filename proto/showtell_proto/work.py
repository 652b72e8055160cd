"""What passes between the hub and the workers, apart from live ROIs."""

from showtell_proto.base import Message
from showtell_proto.requests import Reply, Request
from showtell_proto.sight import Roi, Track, View


class Free(Message):
    """A worker asks for one piece of work."""


class Job(Request):
    """An ROI that must not be lost: one from a file."""

    roi: Roi


class JobDone(Reply):
    view: View
    track: Track
