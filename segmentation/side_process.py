"""A second process for one module that is slow to import.

Importing holds the GIL, so only another process can do it on another core. On a small source,
importing scikit-learn would otherwise be a third of the run.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

from segmentry.without_pandas import without_pandas

OTHER_METHODS = "segmentry.selection.other_methods"
"""The module that needs scikit-learn."""

_running: dict[str, subprocess.Popen[bytes]] = {}
_turn = threading.Lock()


@contextmanager
def importing_aside(module: str) -> Iterator[None]:
    """Within the block, `call` runs this module's functions in a process that starts now."""
    if module in sys.modules:
        yield
        return
    # It ends when its input closes, so it cannot outlive a parent that is killed.
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, module],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as process:
        _running[module] = process
        try:
            yield
        finally:
            del _running[module]
            process.kill()


def preload(module: str) -> None:
    """Import a module here, unless it is being imported aside."""
    if module not in _running:
        import_module(module)


def call(module: str, function: str, *arguments: Any) -> Any:
    """The function's result. If it fails aside, it runs again here and raises its own error."""
    if (process := _running.get(module)) and process.stdin and process.stdout:
        with _turn, suppress(EOFError, OSError, pickle.UnpicklingError):
            with open(process.stdin.fileno(), "wb", closefd=False) as requests:
                pickle.dump((function, arguments), requests)
            return pickle.load(process.stdout)
    return getattr(import_module(module), function)(*arguments)


def _serve(name: str) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library's print must not reach the replies.
    gc.disable()  # It would find nothing among the imports.
    with without_pandas():
        module = import_module(name)
    gc.enable()
    while True:
        function, arguments = pickle.load(sys.stdin.buffer)
        pickle.dump(getattr(module, function)(*arguments), replies)
        replies.flush()


if __name__ == "__main__":
    _serve(sys.argv[1])
