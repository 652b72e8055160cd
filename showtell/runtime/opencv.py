"""OpenCV's packages all install the module `cv2`, so the one that came last has overwritten it."""

import re
import shlex
import subprocess
import sys
from ctypes.util import find_library
from importlib.metadata import Distribution, distributions

from showtell_common.errors import ShowtellError

WITH_WINDOWS = ("opencv-contrib-python", "opencv-python")
HEADLESS = ("opencv-contrib-python-headless", "opencv-python-headless")


def check_opencv() -> str:
    """Raises, with the command that mends it, if the wrong package has won."""
    if sentence := explain_failed_import():
        raise ShowtellError(sentence, "unavailable")
    from cv2 import __version__, getBuildInformation

    desktop, headless = _installed(WITH_WINDOWS), _installed(HEADLESS)
    has_windows = not re.search(r"GUI:\s+NONE", getBuildInformation())
    could_have = sys.platform != "linux" or find_library("GL")
    if desktop and headless and could_have and not has_windows:
        raise ShowtellError(
            f"{headless.name} has overwritten {desktop.name}, so cv2.imshow does not work. "
            f"To mend it, run: {_reinstalling(desktop)}"
        )
    return f"OpenCV {__version__} loads, {'with' if has_windows else 'without'} cv2.imshow."


def explain_failed_import() -> str | None:
    """A sentence if OpenCV is installed and does not load, as `opencv-python` on a bare server."""
    try:
        from cv2 import getBuildInformation  # noqa: F401
    except ImportError as error:
        if package := _installed(HEADLESS + WITH_WINDOWS):
            return f"OpenCV cannot be loaded ({error}). To mend it, run: {_reinstalling(package)}"
    return None


def _installed(names: tuple[str, ...]) -> Distribution | None:
    return next((found for name in names for found in distributions(name=name)), None)


def _reinstalling(package: Distribution) -> str:
    if (package.read_text("INSTALLER") or "").strip() == "uv":
        command = ["uv", "pip", "install", "--python", sys.executable]
    else:
        command = [sys.executable, "-m", "pip", "install"]
    command += ["--force-reinstall", "--no-deps", f"{package.name}=={package.version}"]
    return subprocess.list2cmdline(command) if sys.platform == "win32" else shlex.join(command)
