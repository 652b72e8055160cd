"""The command line."""

import os
import sys

# NumPy and OpenCV read these once. Services scale by processes, and idle threads would spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
# By itself, OpenCV unpacks a small file that claims a gigapixel.
os.environ.setdefault("OPENCV_IO_MAX_IMAGE_PIXELS", str(2**26))
# No library reports to its maker.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

import ctypes
from collections.abc import Callable
from importlib.metadata import version
from io import TextIOWrapper
from typing import Annotated

from typer import Exit, Option, Typer

from showtell.cli import backup, files, objects, running
from showtell.cli.cluster import cluster
from showtell.cli.features import features
from showtell.cli.find import find
from showtell.cli.health import doctor, remove_station, status
from showtell.cli.keys import keys
from showtell.cli.models import models
from showtell.cli.tools import calibrate, evaluate
from showtell.cli.tools.bench import bench
from showtell.cli.tools.demo import demo
from showtell.cli.tools.label import label
from showtell.cli.tools.replay import record, replay
from showtell.cli.tools.speech import check_speech
from showtell.cli.tools.train import train
from showtell.runtime.roles import missing_package
from showtell_common.errors import ShowtellError
from showtell_common.files import exit_on_signals, sweep_scratch
from showtell_common.media.quiet import quiet_pillow

app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
PANELS: dict[str, list[Callable[..., None]]] = {
    "Running": [running.up, demo, running.run, running.token, status, doctor, remove_station],
    "Files": [files.teach, files.recognize, find, label, evaluate.evaluate],
    "Tools": [models, bench, calibrate.calibrate, check_speech, record, replay],
    "Objects": [
        objects.objects,
        objects.rename,
        objects.forget,
        objects.lessons,
        objects.undo,
        objects.move,
        objects.check,
        objects.history,
        objects.log,
        features,
        backup.export,
        backup.import_,
    ],
}
for panel, commands in PANELS.items():
    for command in commands:
        app.command(command.__name__.strip("_").replace("_", "-"), rich_help_panel=panel)(command)
app.add_typer(keys, name="keys", rich_help_panel="Several machines")
app.add_typer(cluster, name="cluster", rich_help_panel="Several machines")
app.add_typer(train, name="train", rich_help_panel="Tools")


@app.callback(invoke_without_command=True)
def showtell(
    show_version: Annotated[bool, Option("--version", help="Print the version.")] = False,
) -> None:
    """Hold an object up to a camera, say what it is, and it is known from then on."""
    if show_version:
        print(version("showtell"))
        raise Exit


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):  # a name may have letters that its encoding lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    exit_on_signals()
    sweep_scratch()
    quiet_pillow()
    try:
        _require_visual_cpp()
        app(prog_name="showtell")
    except ShowtellError as error:
        sys.exit(str(error))
    except ImportError as error:
        sys.exit(_explained(error))
    except OSError as error:
        if error.filename is None:
            raise
        sys.exit(f"{error.filename} cannot be used: {error.strerror}.")


def _explained(error: ImportError) -> str:
    from showtell.runtime.opencv import explain_failed_import

    if sentence := explain_failed_import():
        return sentence
    if isinstance(error, ModuleNotFoundError):
        return missing_package(error)
    raise error


def _require_visual_cpp() -> None:
    """ONNX Runtime and the speech engines need it, and a fresh Windows does not have it."""
    if sys.platform == "win32":
        try:
            ctypes.CDLL("msvcp140.dll")
        except OSError:
            raise ShowtellError(
                "showtell needs Microsoft's Visual C++ runtime (MSVCP140.dll); "
                "install it with `winget install Microsoft.VCRedist.2015+.x64`."
            ) from None
