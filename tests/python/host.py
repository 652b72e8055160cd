"""A program that uses all of the library, and prints the global settings that this has changed.

Its arguments are a folder to work in, a folder of pictures and a video.
"""

import ctypes
import gc
import locale
import logging
import os
import random
import signal
import socket
import sys
import threading
import warnings
from contextlib import closing, suppress
from pathlib import Path

# What these do as they load is their own business.
import av
import cv2
import numpy as np
import PIL.Image
import PIL.ImageFile
import pillow_heif
import rich.style  # noqa: F401

PIL.Image.init()


def loggers():
    named = logging.root.manager.loggerDict.values()
    return {
        each.name: (each.level, each.propagate, handlers)
        for each in (logging.root, *named)
        if isinstance(each, logging.Logger)
        if (handlers := [h for h in each.handlers if not isinstance(h, logging.NullHandler)])
        or each.level
    }


def tiff_error_handler():
    set_handler = ctypes.CDLL(PIL.Image.core.__file__).TIFFSetErrorHandler
    set_handler.restype, set_handler.argtypes = ctypes.c_void_p, [ctypes.c_void_p]
    set_handler(handler := set_handler(None))
    return handler


def settings():
    os.umask(mask := os.umask(0))
    return {
        "environment": dict(os.environ),
        "process": (mask, Path.cwd(), locale.setlocale(locale.LC_ALL), socket.getdefaulttimeout()),
        "signals": [signal.getsignal(number) for number in signal.Signals],
        "interpreter": (sys.getswitchinterval(), sys.getrecursionlimit(), gc.get_threshold()),
        "hooks": (
            sys.excepthook,
            threading.excepthook,
            warnings.showwarning,
            sys.stdout,
            sys.stderr,
        ),
        "warning filters": list(warnings.filters),
        "logging": loggers(),
        "random": (random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]),
        "NumPy": (np.geterr(), np.get_printoptions()),
        "OpenCV's threads": (cv2.getNumThreads(), cv2.useOptimized(), cv2.ocl.useOpenCL()),
        "OpenCV's log": cv2.utils.logging.getLogLevel() if hasattr(cv2.utils, "logging") else None,
        "FFmpeg": (av.logging.get_level(), av.logging.get_skip_repeated()),
        "PIL": (PIL.Image.MAX_IMAGE_PIXELS, PIL.ImageFile.LOAD_TRUNCATED_IMAGES),
        "PIL's formats": set(PIL.Image.OPEN),
        "HEIF": {key: repr(value) for key, value in vars(pillow_heif.options).items()},
        "libtiff": tiff_error_handler(),
    }


def use(folder, pictures, video):
    import showtell

    photo = next(Path(pictures).iterdir())
    with showtell.open(folder) as memory:
        memory.teach("cup", pictures, video)
        memory.recognize(PIL.Image.open(photo))[0].draw()
        memory.find(photo)
        list(memory.watch(video))
        with closing(memory.watch("sim")) as percepts:
            next(percepts)
        with suppress(showtell.ShowtellError):
            next(memory.watch(99))
    showtell.Client(token="unused").close()


if __name__ == "__main__":
    before = settings()
    use(*sys.argv[1:])
    for name, value in settings().items():
        if value != before[name]:
            print(f"{name}: {before[name]} became {value}")
