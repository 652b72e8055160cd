"""What every back end offers. A module of this folder that defines `BACKEND` is found by itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from showtell_capture.gaze.pan_tilt import PanTiltHead
from showtell_common.config.stations import StationSettings
from showtell_common.errors import ShowtellError
from showtell_common.media.frame import Frame

PATIENCE = 5.0
"""Seconds without a frame after which a camera counts as hanging."""
LOGIN_PAUSE = 900.0
"""Seconds before a refused password is tried again. A few tries in a row lock some cameras."""


class Camera(Protocol):
    """An open camera. One thread opens, reads and closes it."""

    def read(self) -> Frame | None:
        """Wait for the next frame. None at a recording's end; ShowtellError if the camera fails."""

    def close(self) -> None: ...


@runtime_checkable
class Deferring(Protocol):
    """A camera whose frames are costly to convert, which is then done only for those in use."""

    def receive(self) -> Callable[[], Frame]:
        """Wait for the next frame, and give what converts it. Another thread may call that."""


@dataclass(frozen=True)
class Backend:
    takes: Callable[[StationSettings], bool]
    """Whether the station's source is of this kind."""
    open: Callable[[StationSettings, PanTiltHead | None], Camera]
    check: Callable[[StationSettings], object] = lambda station: None
    """Raises for a source that can never work. A device or a stream may still turn up."""
    measures_depth: bool = False
    """Its frames come with depth, and need no calibration for it."""
    is_fallback: bool = False
    """It is asked only after all others."""


class LoginRefusedError(ShowtellError):
    def __init__(self, who: str, advice: str = "") -> None:
        super().__init__(f"{who} refuses the user name or password.{advice}", "unavailable")
