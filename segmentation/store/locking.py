"""One run at a time in an output folder."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from segmentry.errors import InputError, PassingError

LONGEST_WAIT = 3600

_log = logging.getLogger(__name__)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a folder, creating it if need be. One made here and left empty is removed again."""
    is_new = not path.exists()
    # The system releases this lock when its process dies.
    lock = FileLock(path / ".lock", timeout=LONGEST_WAIT)
    try:
        path.mkdir(parents=True, exist_ok=True)
        if not os.access(path, os.W_OK):
            raise PermissionError(0, "Permission denied")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            _log.warning("Waiting for another run to finish with %s.", path)
            lock.acquire()
    except Timeout:
        raise PassingError(f"Another run has held {path} for {LONGEST_WAIT} seconds.") from None
    except OSError as error:
        raise InputError(f"Cannot write to {path}: {error.strerror}. Pass another --out.") from None
    try:
        yield
    finally:
        is_unused = is_new and list(path.glob("*")) == [path / ".lock"]
        if is_unused:  # While it is held, or a waiter could lock a file that is then deleted.
            with suppress(OSError):  # Windows refuses, but there releasing the lock deletes it.
                (path / ".lock").unlink()
        lock.release()
        if is_unused:
            with suppress(OSError):
                path.rmdir()
