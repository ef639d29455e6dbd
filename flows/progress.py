"""Saying on standard error what a long run is doing."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from segmentry.flows.runners import Result, Runner, step_title
from segmentry.flows.terminal import printable

_LONG_STEP = 1.5


class ProgressRunner(Runner):
    """A plain run that shows its steps."""

    def run(self, call: partial[Result]) -> Result:
        with progress(step_title(call)):
            return call()


@contextmanager
def progress(title: str) -> Iterator[None]:
    """A spinner on a terminal. In a log, one line once the step has turned out to be long."""
    title = printable(title)
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

        columns = (
            SpinnerColumn(),
            TextColumn("{task.description}", markup=False),
            TimeElapsedColumn(),
        )
        with Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
        ) as display:
            display.add_task(title, total=None)
            yield
        return
    timer = threading.Timer(_LONG_STEP, print, [f"{title}..."], {"file": sys.stderr})
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def mention_compiling() -> None:
    from segmentry.cluster.compiling import is_compiled

    if not is_compiled():
        print("Compiling the k-means kernels. This takes about 5 seconds, once.", file=sys.stderr)
