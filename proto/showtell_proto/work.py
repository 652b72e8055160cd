"""What passes between the hub and the workers, apart from live ROIs."""

from showtell_proto.base import Box, ByteMap, Image, Message, Point, Vector
from showtell_proto.requests import Reply, Request
from showtell_proto.sight import Detection, Roi, Track, View

VIEWS_PER_JOB = 4
"""So few that a live station hardly waits for its turn."""


class Free(Message):
    """A worker asks for one piece of work."""


class Pictures(Message):
    """Those of a stored view."""

    picture: bytes
    mask: bytes


class Proposal(Message):
    """A thing that the detector has found in a scene."""

    relevance: ByteMap
    """Covers the window, at a size of its own: up to 255 on the thing, and 0 away from it."""
    window: Box | None = None
    """None stands for the whole scene."""
    objectness: float
    """From 0 to 1: how sure the detector is that this is one whole thing."""


class Survey(Message):
    """One step of a search, for a worker."""

    image: Image
    proposals: list[Proposal] = []
    """Those to describe. With none, the worker proposes."""


class Surveyed(Message):
    proposals: list[Proposal] = []
    """The surest first."""
    detections: list[Detection | None] = []
    """One for each proposal that was sent; None if a closer look has not borne it out."""


class Found(Message):
    """One thing in a scene."""

    name: str | None = None
    """None for a thing that was not recognised, as is `object`."""
    object: int | None = None
    confidence: float = 0.0
    """From 0 to 1: the probability that the best guess is right."""
    box: Box
    outline: list[Point] = []


class Job(Request):
    """Work that must not be lost: an ROI from a file, a step of a search, or pictures to embed."""

    roi: Roi | None = None
    survey: Survey | None = None
    pictures: list[Pictures] = []
    space: str | None = None


class JobDone(Reply):
    view: View | None = None
    """With `track`, the answer to an ROI."""
    track: Track | None = None
    surveyed: Surveyed | None = None
    vectors: list[Vector | None] = []
    """One for each of the pictures; None for one that cannot be read."""
    space: str | None = None
    """That of `vectors`."""
