"""What passes between the hub and the workers."""

from showtell_proto.base import Box, Message, Point, Vector
from showtell_proto.requests import Reply, Request
from showtell_proto.sight import Detection, Instances, Roi

VIEWS_PER_JOB = 4
"""So few that a live station hardly waits for its turn."""


class Free(Message):
    """A worker asks for one piece of work."""


class Pictures(Message):
    """Those of a stored view."""

    picture: bytes
    mask: bytes


class Found(Message):
    """One thing in a scene."""

    name: str | None = None
    """None for a thing that was not recognised, as is `object`."""
    object: int | None = None
    confidence: float = 0.0
    """From 0 to 1: the probability that the best guess is right."""
    candidates: list[str] = []
    """The names of two or more objects that match about equally."""
    box: Box
    """In a video: where it was first seen."""
    outline: list[Point] = []
    """Empty in a video."""
    start: float | None = None
    """In a video: the second at which it was first seen."""
    end: float | None = None
    """In a video: the second at which it was last seen."""


class Job(Request):
    detect: list[Roi] = []
    describe: list[Roi] = []
    """Each is a square around one thing, whose rough mask is its `relevance`."""
    pictures: list[Pictures] = []
    """Stored views that need a vector in the feature space `space`."""
    space: str | None = None


class LiveJob(Job):
    """A station's job, which never waits behind those of files."""


class JobDone(Reply):
    instances: list[Instances] = []
    """One for each ROI in `detect`."""
    detections: list[Detection | None] = []
    """One for each ROI in `describe`; None if next to nothing is left of its mask."""
    vectors: list[Vector | None] = []
    """One for each of the pictures; None for one that cannot be read."""
    space: str | None = None
    """That of `vectors`."""
