"""Ctrl-C in each step of a run."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from segmentry.flows.progress import ProgressRunner

STEPS = "read_customers recall_history scale_features fit_model describe_segments record publish"


@pytest.mark.parametrize("name", STEPS.split())
def test_ctrl_c_gives_one_message_and_loses_nothing(cli, ask, demo_orders, monkeypatch, name):
    def run(_, call):
        if call.func.__name__ != name:
            return call()
        threading.Timer(0.003, os.kill, (os.getpid(), signal.SIGINT)).start()
        call()
        time.sleep(5)  # For a step that is quicker than the key.
        raise AssertionError("The signal was swallowed.")

    cli("run", demo_orders, "--as-of", "2025-12-24", "--k-max", 3, "--horizon", 0)
    first_report = Path("segments/report.html").read_text()
    with monkeypatch.context() as patch:
        patch.setattr(ProgressRunner, "run", run)
        assert cli("run", demo_orders, status=1) == "segmentry: Interrupted.\n"

    is_published = ask("select count(*) from runs") == [(2,)]
    assert name == "publish" or not is_published
    assert (Path("segments/report.html").read_text() != first_report) == is_published
    assert not Path("segments/.draft").exists()
    assert cli("run", demo_orders, "--json")["run_id"] == 2


@pytest.mark.parametrize(
    "delicate",
    [
        "exec('press(); print(1)', vars(importlib._bootstrap), {'press': press})",
        "exec('(lambda: press())(); print(1)', vars(llvmlite.binding.ffi) | {'press': press})",
        "print(1); type('Doomed', (), {'__del__': lambda _: press()})()",
    ],
)
def test_ctrl_c_waits_for_code_that_cannot_take_it(delicate):
    script = f"""
import functools, importlib._bootstrap, llvmlite.binding.ffi, signal, time
from segmentry.flows.ctrl_c import safe_ctrl_c

press = functools.partial(signal.raise_signal, signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
with safe_ctrl_c():
    try:
        {delicate}
        time.sleep(5)
    except KeyboardInterrupt:
        print("interrupted")
"""
    printed = subprocess.check_output([sys.executable, "-c", script], stderr=subprocess.STDOUT)
    assert printed == b"1\ninterrupted\n"
