"""A view, with its distances to the taught objects, so that these are computed once."""

from dataclasses import dataclass, field

from showtell_proto.sight import Detection


@dataclass(eq=False)
class Observation:
    detection: Detection
    distances: dict[int, float] = field(default_factory=dict)
    """To each taught object that could be the nearest."""
    matched_with: int = -1
    """The version of the object memory that `distances` are from."""
