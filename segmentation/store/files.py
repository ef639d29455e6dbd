"""Flushing, replacing and deleting files, in ways that Windows allows too.

Windows flushes only a file that is open for writing, cannot open a folder, and neither replaces nor
deletes a file that is read-only or open.
"""

import os
import shutil
import stat
import sys
import time
from contextlib import suppress
from pathlib import Path

from segmentry.errors import PassingError

OPEN_FILES_BLOCK = sys.platform == "win32"
"""Whether a reader that keeps a file open keeps it from being replaced."""
PATIENCE = 10.0
"""Seconds to wait for a file to be closed: a virus scanner or a query holds one only briefly."""


def flush_file(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def flush_folder(path: Path) -> None:
    """Make a rename in a folder outlast a power cut, where the system has a way to."""
    with suppress(PermissionError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def replace_file(new: Path, old: Path) -> None:
    """Rename `new` over `old` in one step, even if `old` is read-only."""
    try:
        new.replace(old)
        return
    except PermissionError:
        if not old.exists():
            raise
    mode, deadline = old.stat().st_mode, time.monotonic() + PATIENCE
    old.chmod(mode | stat.S_IWUSR)
    while True:
        with suppress(PermissionError):
            new.replace(old)
            return
        if time.monotonic() > deadline:
            old.chmod(mode)
            raise PassingError(
                f"{old} is open in another program, such as a SQL client or a notebook, and so "
                "cannot be replaced. Close it there, and try again."
            )
        time.sleep(0.1)


def remove_folder(path: Path) -> None:
    """Delete a folder as far as that is possible, with any read-only file at its top."""
    for file in path.glob("*"):
        with suppress(OSError):
            file.chmod(file.stat().st_mode | stat.S_IWUSR)
    shutil.rmtree(path, ignore_errors=True)
