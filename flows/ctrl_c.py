"""Keeping Ctrl-C out of the code that cannot take it.

A KeyboardInterrupt raised in Python's import machinery can leave the import lock held, which hangs
every other thread that imports. One raised in a callback from LLVM crashes the process, and one
raised in a finaliser is lost.
"""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from traceback import walk_stack
from types import FrameType


@contextmanager
def safe_ctrl_c() -> Iterator[None]:
    """Within the block, a Ctrl-C waits for a safe moment. After it, the work is done."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
        sys.unraisablehook = _unraisable
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _interrupt(_number: int, frame: FrameType | None) -> None:
    modules = [caller.f_globals.get("__name__", "") for caller, _ in walk_stack(frame)]
    # This module counts too: the signal may come again before `_again` has returned.
    is_within = any(module.startswith(("llvmlite", __name__)) for module in modules)
    if is_within or modules[0].startswith("importlib._"):
        _again()
    else:
        raise KeyboardInterrupt


def _unraisable(lost: "sys.UnraisableHookArgs") -> None:
    if lost.exc_type is KeyboardInterrupt:
        _again()
    else:
        sys.__unraisablehook__(lost)


def _again() -> None:
    if sys.platform == "win32":  # There os.kill ends the process at once.
        threading.Timer(0.002, signal.raise_signal, (signal.SIGINT,)).start()
    else:  # Sent to the process, it also wakes a main thread that is waiting.
        threading.Timer(0.002, os.kill, (os.getpid(), signal.SIGINT)).start()
