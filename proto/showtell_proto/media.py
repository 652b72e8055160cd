"""Pictures and backups on their way from and to a browser or a recorder."""

from typing import Annotated, Literal

from pydantic import Field

from showtell_proto.base import Box, FloatMap, Image, Message, Station
from showtell_proto.outcomes import Refusal
from showtell_proto.requests import Id, Reply, Request
from showtell_proto.sight import Feedback, Instances, Roi, Ruler, View

Insight = Literal["depth", "attention", "mask"]
PIECE_BYTES = 2**17
"""Of a backup. Larger pieces would hold up the percepts that share their lane."""
IMPORT_PATIENCE = 120.0
"""Seconds. Memory takes a large import in one step, and answers nothing meanwhile."""
Seq = Annotated[int, Field(ge=0, lt=2**53)]
"""A frame's number, which JavaScript can hold too."""
_Focus = Annotated[float, Field(ge=1, le=1e6)]
_Centre = Annotated[float, Field(ge=-1e6, le=1e6)]
Intrinsics = tuple[_Focus, _Focus, _Centre, _Centre]
"""A camera's fx, fy, cx and cy, in pixels."""


class BrowserFrame(Message):
    """A frame from a browser or another program that is a station's camera."""

    station: Station
    sender: str
    """Changes with each connection of a browser, which starts a new run."""
    jpeg: bytes
    seq: Seq | None = None
    """The number that its percept is to have. It must rise within a run. Default: the next one."""
    depth: bytes | None = None
    """A 16-bit grey PNG of millimetres, with 0 for unknown. It shows the same view, at any size."""
    intrinsics: Intrinsics | None = None
    """They go with `depth`, and refer to the pixels of `jpeg`."""


class Simulate(Message):
    """While these keep coming, a station that waits for a browser's camera plays the simulator."""

    station: Station


class Watch(Message):
    """Someone is looking at this station. Capture sends previews while these keep coming."""

    station: Station


class Inspect(Message):
    """Like `Watch`, and the previews also carry insights."""

    station: Station


class Preview(Message):
    station: Station
    jpeg: bytes
    seq: int | None = None
    """The frame's number, as in its view and in the percept that comes of it."""
    insights: dict[Insight, bytes] = {}
    """JPEGs that show how the station sees. There is no `depth` from a camera without any."""


class Tap(Message):
    """While these keep coming, capture publishes each frame that it looks at."""

    station: Station
    id: Id
    """A new one begins a new run, since a replay cannot know what the loop has seen before."""


class Setup(Message):
    """What a station's loop knows of its equipment."""

    near: float
    far: float
    zone: tuple[float, float, float, float] | None = None
    calibration: dict[str, list[float] | list[list[float]]] = {}
    """A stereo pair's matrices, by OpenCV's names."""
    eye_size: tuple[int, int] | None = None


class HeadState(Message):
    """A pan-tilt head at one moment. All angles are radians, and a pose is a pan and a tilt."""

    pose: tuple[float, float]
    lowest: tuple[float, float]
    highest: tuple[float, float]
    field_of_view: float
    answers: bool


class Tapped(Message):
    """One frame, with all else that capture's loop was given for it."""

    station: Station
    run: str
    seq: int
    begins_run: bool
    time: float
    captured: float | None = None
    jpeg: bytes
    """With stereo, the left and the right eye side by side."""
    depth: FloatMap | None = None
    camera_matrix: FloatMap | None = None
    drawn: Box | None = None
    feedback: Feedback
    setup: Setup
    head: HeadState | None = None


class Transfer(Request):
    """One step in moving a backup's zip from or to memory, which has the data folder.

    A backup is `read` piece by piece. One to restore is sent with `write`, followed by `restore`.
    A step that is answered with `working` is asked again. `end` frees memory for the next transfer.
    """

    transfer: Id
    step: Literal["read", "write", "restore", "end"]
    offset: int = Field(0, ge=0, lt=2**63)
    piece: bytes = b""


class Transferred(Reply):
    refusal: Refusal | None = None
    working: bool = False
    piece: bytes = b""
    size: int = 0
    """Of the whole zip that is being read."""
    lessons: int = 0
    """Lessons, and below their views, that a restore has added."""
    views: int = 0
    faults: list[str] = []
    """A sentence for each damaged thing that was left out."""


class CalibrationFile(Message):
    name: str
    text: str


Mode = Literal["film", "pictures", "photo", "lesson photo", "search"]
"""What the loop is given: a camera or a video, picture files that follow each other, or one photo
in which it is to find the shown thing, the thing that someone teaches, or every thing."""


class Tracked(Message):
    """The loop's result for one frame. Its view lacks the detections that are still to be made."""

    view: View
    rois: list[Roi] = []
    """To be described."""
    tracks: list[int] = []
    """The track of each of those."""
    rulers: list[Ruler | None] = []
    """One for each of those too, or none at all. None stands for a size that cannot be known."""


class Look(Request):
    """A step of an upload through the files service's loop: a frame, or the detector's answer."""

    run: Id
    """The same for all steps of one showing, which are sent one after the other."""
    mode: Mode = "film"
    image: Image | None = None
    frame_size: tuple[int, int] | None = None
    """With it, `image` is a thumbnail of a frame of this size, and the sender cuts the ROIs."""
    time: float = 0.0
    """Seconds from the showing's start."""
    box: Box | None = None
    """Where the object is, if a data set's labels say so."""
    steady: bool = False
    """The held thing needs few detections."""
    calibration: CalibrationFile | None = None
    """With it, the frames are side-by-side stereo."""
    instances: list[Instances] = []
    """In place of `image`: one for each ROI of the last reply."""
    end: bool = False
    """The run is over, and can be forgotten. This is sent once, and gets no reply."""


class Looked(Reply):
    outcome: list[Roi] | Tracked | Refusal | None
    """ROIs go to the detector, whose answer is the next step. None asks for the frame again, since
    the service has restarted."""
