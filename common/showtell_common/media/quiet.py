"""Silences Pillow in the whole process, which only the commands and services may do."""

import ctypes
import warnings
from contextlib import suppress


def quiet_pillow() -> None:
    """A damaged picture is reported in a sentence, and a damaged EXIF tag does not matter."""
    warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")
    with suppress(ImportError, OSError, AttributeError):
        from PIL import _imaging

        ctypes.CDLL(_imaging.__file__).TIFFSetErrorHandler(None)  # Pillow has no switch for it.
