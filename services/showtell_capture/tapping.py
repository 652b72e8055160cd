"""The loop's input as a message, so that `showtell replay` can give a loop the very same."""

from dataclasses import astuple
from typing import Any

import numpy as np

from showtell_capture.gaze.pan_tilt import PanTiltHead, Pose
from showtell_capture.stereo.calibration import Calibration
from showtell_capture.stereo.formats import KEYS
from showtell_common.config.stations import StationSettings
from showtell_common.imaging.codecs import decode, encode_jpeg
from showtell_common.media.frame import Frame
from showtell_proto.media import HeadState, Setup, Tapped


class ReportedHead:
    """A head as it was at the start of the frame. In a replay there is no real one to turn."""

    def __init__(self, state: HeadState, real: PanTiltHead | None = None) -> None:
        self.state, self._real = state, real

    @property
    def limits(self) -> tuple[Pose, Pose]:
        return Pose(*self.state.lowest), Pose(*self.state.highest)

    @property
    def field_of_view(self) -> float:
        return self.state.field_of_view

    @property
    def problem(self) -> str | None:
        return None if self.state.answers else "The head does not answer."

    def pose(self) -> Pose:
        return Pose(*self.state.pose)

    def turn_to(self, pose: Pose) -> None:
        if self._real:
            self._real.turn_to(pose)

    def close(self) -> None:
        """The real head belongs to its feed."""


def state_of(head: PanTiltHead) -> HeadState:
    """It leaves out the head's problem, which may name an address."""
    lowest, highest = map(astuple, head.limits)
    return HeadState(
        pose=astuple(head.pose()),
        lowest=lowest,
        highest=highest,
        field_of_view=head.field_of_view,
        answers=not head.problem,
    )


def setup_of(station: StationSettings, calibration: Calibration | None) -> Setup:
    return Setup(
        near=station.near,
        far=station.far,
        zone=station.zone,
        calibration={key: getattr(calibration, key).tolist() for key in KEYS if calibration},
        eye_size=calibration.size if calibration else None,
    )


def equipment_of(tapped: Tapped) -> tuple[StationSettings, Calibration | None]:
    setup = tapped.setup
    station = StationSettings(name=tapped.station, near=setup.near, far=setup.far, zone=setup.zone)
    matrices = {key: np.array(rows) for key, rows in setup.calibration.items()}
    return station, Calibration(**matrices, size=setup.eye_size) if matrices else None


def packed(frame: Frame) -> dict[str, Any]:
    """The fields of a `Tapped` that hold the frame."""
    depth, matrix = (
        None if each is None else np.nan_to_num(each.astype(np.float32), posinf=0, neginf=0)
        for each in (frame.depth, frame.camera_matrix)
    )
    fields = {"time": frame.time, "captured": frame.captured, "drawn": frame.box}
    return fields | {"jpeg": encode_jpeg(frame.image), "depth": depth, "camera_matrix": matrix}


def unpacked(tapped: Tapped) -> Frame:
    return Frame(
        decode(tapped.jpeg),
        tapped.time,
        tapped.depth,
        tapped.camera_matrix,
        box=tapped.drawn,
        captured=tapped.captured,
    )
