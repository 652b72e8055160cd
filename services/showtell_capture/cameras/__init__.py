"""Camera sources: one back end a file, behind `Camera`."""

from showtell_capture.cameras.camera import Camera
from showtell_capture.cameras.sources import check_source, check_station, open_camera

__all__ = ["Camera", "check_source", "check_station", "open_camera"]
