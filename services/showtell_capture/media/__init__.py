"""Pictures, videos and folders of them, as people have them."""

from showtell_capture.media.folders import find_showings, showings_of
from showtell_capture.media.pictures import decode_picture
from showtell_capture.media.showings import read_showing

__all__ = ["decode_picture", "find_showings", "read_showing", "showings_of"]
