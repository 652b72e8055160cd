"""What passes from the camera to memory: ROIs, instances, tracks and views."""

from typing import Literal, Self

from pydantic import Field, model_validator

from showtell_proto.base import Box, ByteMap, FloatMap, Message, Point, Position, Station, Vector

UNKNOWN = 128
"""The relevance of a place about which capture knows nothing."""


class FrameHeader(Message):
    """Says which frame a message is about, so that a late one can be told from a new one."""

    station: Station
    run: str
    """Capture's id for one unbroken run of its camera."""
    seq: int
    frame_size: tuple[int, int]
    """Width and height of the full frame."""
    time: float = 0.0
    """When the frame was captured, in Unix seconds. For a file, seconds from its start."""
    photo: bool = False
    """A separate photo: it follows no other picture, so its time and place say nothing."""


class Roi(Message):
    """A region of a frame, for vision. The picture and the maps each cover all of it."""

    box: Box
    """Where the region lies in the frame. It may reach past the frame's edge."""
    size: tuple[int, int]
    """The picture's width and height."""
    picture: bytes = b""
    """JPEG. Whoever holds the frame cuts it out."""
    depth: FloatMap | None = None
    """Metres. Zero is "not measured", which may be too near as well as too far."""
    relevance: ByteMap | None = None
    """255 on what is new, near or to be described, 0 on the rest, and else `UNKNOWN`."""
    patches: int = Field(128, ge=9, le=1024)
    """How finely the detector looks."""


class Instance(Message):
    """One thing, as one pass of the detector saw it."""

    relevance: ByteMap
    """Covers the ROI. It is above 127 on this thing, and 0 away from it."""
    score: float
    """From 0 to 1: how sure the detector is that this is one whole thing."""
    shown: float
    """The probability that someone holds it, or that the picture is about it."""
    appearance: Vector | None = None
    """A unit vector, by which the tracker tells it from what is at its place in another frame."""


class Instances(Message):
    """All that the detector has found in an ROI."""

    things: list[Instance]
    """The surest first."""
    people: ByteMap
    """Covers the ROI: 255 on people, hands included, and else 0."""
    hands: ByteMap
    by_depth: bool = False
    """The papers' detector has answered. It needs fine depth, and the arm in its window."""


PLACE_CELLS = 4
"""A place's colours are given for so many cells across the frame, and as many down."""


class Place(Message):
    """Where a thing lies. Shares of the frame are only compared within one place."""

    aspect: float = Field(gt=0)
    """The frame's width over its height."""
    colours: str = Field(pattern=f"^[0-9a-f]{{{6 * PLACE_CELLS**2}}}$")
    """Blue, green and red of each cell in hex, row by row. A cell that is hidden is all zeros."""
    row: float = Field(ge=0, le=1)
    """How far down the frame the thing lies. On a slanted desk, lower is nearer."""
    is_fixed: bool = False
    """The camera was seen to stand still, or watches a bench zone."""
    station: Station | None = None
    """The station whose fixed camera this is. None for a file."""


class ObjectSize(Message):
    """Two measures of an outline that do not change when it is turned in the picture."""

    length: float = Field(gt=0)
    """The diameter of the smallest circle around it."""
    root_area: float = Field(gt=0)
    """The square root of its convex hull's area, which neither holes nor fingers change much."""
    place: Place | None = None
    """With a place, the measures are shares of the frame's longer side. Without, metres."""


class Ruler(Message):
    """Turns the pixels of a thing's outline into an `ObjectSize`."""

    pixel: float = Field(gt=0)
    """What one pixel measures."""
    place: Place | None = None


class Detection(Message):
    """The object in one view. `picture` and `mask` are enough to compute `vector` again."""

    picture: bytes
    """JPEG."""
    mask: bytes
    """PNG of the picture's size: 255 on the object, else 0."""
    space: str
    """The feature space of `vector`. Vectors of two spaces are never compared."""
    vector: Vector
    box: Box
    outline: list[Point]
    """The mask's contour in the full frame."""
    size: ObjectSize | None = None
    """None for a thing that the frame cuts off, and for one that is held and has no depth."""


MAX_TRACKS = 64
TrackState = Literal["held", "placed", "found"]


class Track(Message):
    """One thing that capture follows from frame to frame."""

    id: int
    """It is unique within a run."""
    state: TrackState
    """At most one is `held`: the thing that is shown. One that was put down, or whose box the user
    drew, is `placed`. Anything else is `found`, and is often mere clutter."""
    box: Box
    """As capture has followed it. The last detection's outline moves as this box does."""
    position: Position | None = None
    score: float = 1.0
    """From 0 to 1: how sure the detector is that this is one whole thing."""
    detection: Detection | None = None
    """None unless vision has described it in this frame."""
    is_hidden: bool = False
    """It lay in `box`, and cannot be seen in this frame."""


CountState = Literal["ready", "searching", "blind", "crowded"]
PEOPLE_CELLS = 40
"""The map of people has so many cells across the frame, and as many down."""


class Coverage(Message):
    """How far a view's tracks can be trusted to be all that is there."""

    state: CountState = "ready"
    lag: float = Field(0.0, ge=0)
    """What has changed within so many seconds has not been searched for small things yet."""
    people: bytes = Field(b"", max_length=PEOPLE_CELLS**2 // 8)
    """One bit for each cell, row by row and the highest bit first. Empty if nobody is in view."""


class View(Message):
    """All tracks of one frame."""

    header: FrameHeader
    tracks: list[Track] = []
    hint: str | None = None
    """A sentence for the user on what keeps the camera from seeing well."""
    coverage: Coverage = Coverage()

    @property
    def held(self) -> Track | None:
        return next((each for each in self.tracks if each.state == "held"), None)

    @property
    def detection(self) -> Detection | None:
        """That of the held thing, if this frame has one."""
        return held.detection if (held := self.held) else None


class Feedback(Message):
    """What memory needs of a station's next frames."""

    station: Station
    run: str | None = None
    """That of the view which it answers. It means nothing in any other."""
    steady: bool = False
    """Nothing is being learned or in doubt, so the held thing needs few detections."""
    learning: bool = False
    """A lesson is storing the held thing's views."""
    lacking: list[int] = []
    """The tracks of which memory has no detection, as after its restart, or only a doubtful one."""
    counting: bool = False
    """Memory keeps count of things, so each change is to be followed by a search for small ones."""


class DrawnBox(Message):
    """The user says that an object lies in this part of the frame."""

    station: Station
    box: Box


MAX_DETECTIONS = 300
"""With the largest feature space, this many fill most of a message."""
MIN_SHARE = 0.25
"""Footage shows nothing if a smaller share of its frames has an object..."""
ENOUGH_FRAMES = 45
"""...unless this many have: a long video may show it briefly."""


class Footage(Message):
    """One showing from files."""

    frames: int = Field(ge=0)
    """How many frames were looked at, the empty ones included."""
    detections: list[Detection] = Field(max_length=MAX_DETECTIONS)
    passed_over: int = Field(0, ge=0)
    """How many further frames had the object."""
    hint: str | None = None
    """What kept the camera from seeing well in most frames."""
    times: list[float] = []
    """For a video: the second of each detection. Pictures have none, and are never cut apart."""
    ends: list[float] = []
    """For a video: the second up to which each detection's thing was followed."""
    tracks: list[int] = []
    """For a video: the track of each detection."""

    @property
    def shows_object(self) -> bool:
        enough = min(MIN_SHARE * self.frames, ENOUGH_FRAMES)
        return bool(self.detections) and len(self.detections) + self.passed_over >= enough

    @model_validator(mode="after")
    def _has_all_times(self) -> Self:
        lengths = {len(each) for each in (self.times, self.ends, self.tracks)}
        if lengths not in ({0}, {len(self.detections)}):
            raise ValueError("there must be one time, end and track for each detection")
        return self
