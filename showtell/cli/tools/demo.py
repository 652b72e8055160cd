"""`demo`."""

from typing import Annotated

from typer import Exit, Option

from showtell.cli.options import NoBrowser, Port
from showtell.cli.running import keep_running, open_console, until_interrupted
from showtell_common.config.loading import load_settings
from showtell_common.config.settings import Settings
from showtell_common.files import scratch_folder

STYLES = {"teacher": "cyan", "showtell": "green", "": "dim"}


def demo(
    port: Port = None,
    no_browser: NoBrowser = False,
    stay: Annotated[bool, Option("--stay", help="Go on showing objects until Ctrl-C.")] = False,
) -> None:
    """Teach and test a few simulated objects. It needs no camera and stores nothing."""
    from rich.console import Console
    from rich.text import Text

    from showtell.runtime.demo import Teacher
    from showtell.runtime.launcher import launch
    from showtell_capture.cameras.sim import NAMES

    console = Console()

    def tell(speaker: str, text: str) -> None:
        console.print(Text(f"{speaker:>8}  {text}", STYLES[speaker]), soft_wrap=True)

    own = load_settings({"port": port, "browser": False if no_browser else None})
    *taught, stranger = NAMES[:3]
    right = []
    with scratch_folder() as scratch, until_interrupted():
        cue = scratch / "cue"
        settings = Settings.model_validate(
            own.model_dump(include={"models", "vision", "port", "browser", "token"})
            | {"data": scratch / "data", "camera": f"sim:cue={cue}"}
            | {"speech": {"enabled": False}, "log": {"level": "warning"}}
        )
        with launch(settings) as system:
            open_console(system)
            teacher = Teacher(system.client, cue, tell)
            for thing in taught:
                teacher.teach(thing)
            right += [teacher.test(thing, expected=thing) for thing in taught]
            right += [teacher.test(stranger, expected=None), teacher.test_empty_hand()]
            right.append(teacher.test_table(taught))
            print(f"{sum(right)} of {len(right)} answers were right.")
            if stay:
                cue.write_text(stranger)
                keep_running(system)
    if not all(right):
        raise Exit(1)
