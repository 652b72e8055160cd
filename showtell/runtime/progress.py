"""Shows how far the computing of features is, which can take minutes."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from showtell_common.timing import Every

REPORT_SECONDS = 10.0
"""Where no bar can be drawn, as in a log or a notebook, a line is printed this often."""


@contextmanager
def features_progress() -> Iterator[Callable[[float], None]]:
    """Gives a function that takes the share that is done."""
    from rich.console import Console
    from rich.progress import Progress

    console, report = Console(stderr=True), Every(REPORT_SECONDS)
    report.due(time.monotonic())  # so that quick work prints nothing
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Computing features", total=1)

        def show(share: float) -> None:
            bar.update(task, completed=share)
            if bar.disable and report.due(time.monotonic()):
                console.print(f"Computing features: {share:.0%}")

        yield show
