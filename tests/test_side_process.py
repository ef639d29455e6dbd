import os
import sys

import pytest

from segmentry.side_process import call, importing_aside


@pytest.fixture
def module(tmp_path, monkeypatch):
    text = "from os import getpid\nprint('noise')\ndef half(x): return 1 / x\n"
    (tmp_path / "slow_module.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    yield "slow_module"
    sys.modules.pop("slow_module", None)


def test_calls_run_in_a_process_that_ends_with_the_block(module):
    with importing_aside(module):
        pid = call(module, "getpid")
        assert (pid != os.getpid(), call(module, "half", 4)) == (True, 0.25)
    assert module not in sys.modules
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_a_failure_aside_is_raised_here_and_later_calls_still_work(module):
    with importing_aside(module):
        with pytest.raises(ZeroDivisionError):
            call(module, "half", 0)
        assert call(module, "getpid") == os.getpid()
