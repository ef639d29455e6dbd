"""Every command works under Windows' rules for files, which a fixture imposes on Linux."""

# ruff: noqa: PTH112, PTH113, PTH116 (pathlib calls the functions that are replaced here)
import errno
import fcntl
import os
import stat
import sys
import tempfile
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import segmentry
from segmentry.store import files


def is_open(path):
    descriptors = Path("/proc/self/fd").iterdir()
    return any(os.path.realpath(link) == os.path.realpath(path) for link in descriptors)


@pytest.fixture
def windows(monkeypatch, released):
    real = {name: getattr(os, name) for name in ("fsync", "open", "replace", "unlink")}

    def refuse_if(is_refused, path):
        # filelock has code of its own for Windows.
        if is_refused and not sys._getframe(2).f_globals["__name__"].startswith("filelock"):
            raise PermissionError(errno.EACCES, "Access is denied", str(path))

    def is_kept(path):
        return os.path.isfile(path) and (is_open(path) or not os.stat(path).st_mode & stat.S_IWUSR)

    def fsync(descriptor):
        if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
            raise OSError(errno.EBADF, "Bad file descriptor")
        real["fsync"](descriptor)

    def open_(path, flags, *arguments, **keywords):
        is_rmtree = sys._getframe(1).f_globals["__name__"] == "shutil"
        refuse_if(os.path.isdir(path) and not is_rmtree, path)
        return real["open"](path, flags, *arguments, **keywords)

    def replace(new, old):
        refuse_if(is_open(new) or is_kept(old), old)
        real["replace"](new, old)

    def unlink(path, *, dir_fd=None):
        refuse_if(is_kept(path if dir_fd is None else f"/proc/self/fd/{dir_fd}/{path}"), path)
        real["unlink"](path, dir_fd=dir_fd)

    for name, ruled in zip(real, (fsync, open_, replace, unlink), strict=True):
        monkeypatch.setattr(os, name, ruled)
    monkeypatch.setattr(files, "OPEN_FILES_BLOCK", True)
    monkeypatch.setattr(files, "PATIENCE", 0.2)
    monkeypatch.setattr(tempfile, "tempdir", str(released / "temp"))
    (released / "temp").mkdir()


pytestmark = pytest.mark.usefixtures("windows")


def test_a_weeks_commands_work_and_leave_nothing_behind(cli, ask):
    pd.read_csv("december.csv").to_excel("december.xlsx", index=False)
    still_open = segmentry.run("december.csv", out="monthly", as_of="2024-12-20")
    for words in (
        ["run", "december.xlsx", "--keep-runs", 1],
        ["rename", 1, "Regulars"],
        ["report", "--anonymous"],
        ["export", "--to", "list.xlsx"],
        ["score", "december.csv", "--to", "list.xlsx"],
        ["query", "from orders", "--orders", "december.csv"],
    ):
        cli(*words, "--out", "monthly")
    assert ask("select max(run_id) from runs", "monthly") == [(5,)]
    assert still_open.query("select max(run_id) as id from runs").id.tolist() == [4]
    assert not Path("monthly/segments.duckdb").stat().st_mode & stat.S_IWUSR
    assert not Path("monthly/.draft").exists()
    assert not [path for path in Path("temp").iterdir() if "jinja" not in path.name]


def test_an_open_reader_is_named_and_nothing_is_lost(cli):
    path = Path("table/segments.duckdb")
    path.chmod(0o444)
    before = path.read_bytes(), path.stat().st_mode
    with duckdb.connect(path, read_only=True):
        assert "open in another program" in cli("rename", 1, "Ours", "--out", "table", status=1)
    assert (path.read_bytes(), path.stat().st_mode) == before
    assert not Path("table/.draft").exists()
    cli("rename", 1, "Ours", "--out", "table")

    with Path("list.csv").open("w"):
        assert "close it there" in cli("export", "--to", "list.csv", "--out", "table", status=2)
