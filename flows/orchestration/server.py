"""A real Prefect server on loopback, for as long as it is needed.

Prefect's own temporary server fires no schedules, and can lose task runs as it stops.
"""

import logging
import os
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from segmentry.errors import SegmentryError

HOST = "127.0.0.1"
_LONGEST_START = 180
_log = logging.getLogger(__name__)


@contextmanager
def prefect_server(port: int = 0) -> Iterator[str]:
    """Use the server that Prefect is set up with, or else start one. Gives the UI's address."""
    from prefect.settings import (
        PREFECT_API_URL,
        PREFECT_UI_URL,
        get_current_settings,
        temporary_settings,
    )

    settings = get_current_settings()
    if settings.api.url:
        _require_answer(settings.api.url)
        yield settings.ui_url or settings.api.url
        return
    _log.warning("Starting a Prefect server. Set PREFECT_API_URL to use one that is running.")
    with (
        _started(_free_port(port)) as address,
        temporary_settings({PREFECT_API_URL: f"{address}/api", PREFECT_UI_URL: address}),
    ):
        try:
            yield address
        finally:
            _deliver_records()


@contextmanager
def _started(port: int) -> Iterator[str]:
    address = f"http://{HOST}:{port}"
    command = [
        sys.executable,
        "-m",
        __name__,
        "server",
        "start",
        "--host",
        HOST,
        "--port",
        str(port),
    ]
    # Leaving the block closes the server's input, which stops it. Its own session keeps Ctrl-C
    # from stopping it before the flow has said goodbye.
    with (
        tempfile.TemporaryFile() as output,
        subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            env=os.environ | {"PREFECT_API_URL": f"{address}/api"},
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # Windows' way.
        ) as process,
    ):
        deadline = time.monotonic() + _LONGEST_START
        while not _listens(port):
            if process.poll() is not None or time.monotonic() > deadline:
                process.kill()
                output.seek(0)
                said = output.read()[-500:].decode(errors="replace")
                raise SegmentryError(f"The Prefect server did not start: {said}")
            time.sleep(0.1)
        yield address


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def _free_port(preferred: int) -> int:
    with socket.socket() as probe:
        # As the server will, or the last one's closed connections would move it for a minute.
        # On Windows the option would let the probe bind a port that is in use.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, sys.platform != "win32")
        try:
            probe.bind((HOST, preferred))
        except OSError:
            probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def _require_answer(url: str) -> None:
    from prefect import get_client

    from segmentry.sources.readers.postgres import redact

    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise SegmentryError(
                f"The Prefect server at {redact(url)} does not answer ({error}). "
                "Start it, or take PREFECT_API_URL out of the environment and the Prefect profile."
            )


def _deliver_records() -> None:
    """Task runs and logs travel in the background, and must arrive before the server stops."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    EventsWorker.drain_all(timeout=10)
    APILogWorker.drain_all(timeout=10)


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    signal.raise_signal(signal.SIGTERM)  # On Windows, os.kill would skip the server's handler.
    time.sleep(20)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    runpy.run_module("prefect", run_name="__main__")
