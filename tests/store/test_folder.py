"""Publishing is all or nothing, and never fights a reader."""

import multiprocessing
import os
import random
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pytest

from segmentry import segment
from segmentry.errors import SegmentryError
from segmentry.store.folder import changing

TWO = {"a": (60, 60, 10), "b": (40, 20, 30)}
WHOLE_RUNS = """
    select max(run_id), count(*) = count(*) filter (customers = 100 and stored = 100),
        (select count(*) from current_customers)
    from runs left join (select run_id, count(*) as stored from customer_segments group by 1)
    using (run_id)
"""


@pytest.fixture
def source(cli, groups):
    """A source that has had its first run."""
    cli("run", groups(TWO))
    return groups(TWO)


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_twenty_kills_lose_nothing(cli, ask, source, tmp_path):
    out, chance = tmp_path / "segments", random.Random(0)
    processes = multiprocessing.get_context("fork")  # Children start with everything loaded.

    def start_until_drafting(seed):
        process = processes.Process(
            target=segment, args=[source], kwargs={"out": out, "seed": seed, "k_max": 2}
        )
        process.start()
        for has_draft in (False, True):  # The last one's draft goes before this one's comes.
            while (out / ".draft").exists() != has_draft and process.is_alive():
                time.sleep(0.005)
        return process

    process, started = start_until_drafting(1), time.monotonic()
    while (out / ".draft").exists():
        time.sleep(0.005)
    drafting = time.monotonic() - started
    process.join()
    latest, interrupted = 2, 0
    for seed in range(2, 22):
        process = start_until_drafting(seed)
        time.sleep(chance.uniform(0, 1.2 * drafting))
        process.kill()
        process.join()
        interrupted += (out / ".draft").exists()
        ((found, is_whole, current),) = ask(WHOLE_RUNS)
        assert (found in (latest, latest + 1), is_whole, current) == (True, True, 100)
        assert (out / "report.html").read_text().rstrip().endswith("</html>")
        latest = found
    assert interrupted
    cli("run", source, "--seed", 99)
    assert {path.name for path in out.iterdir()} == {
        ".lock",
        "report.html",
        "reports",
        "segments.duckdb",
    }
    assert len(list(out.glob("reports/run-*.html"))) == latest + 1


def test_pages_of_a_run_killed_just_after_its_commit_are_moved_by_the_next(source, tmp_path):
    draft = tmp_path / "segments/.draft"
    (draft / "pages").mkdir(parents=True)
    (draft / "pages/report.html").write_text("committed")
    (draft / "ready").touch()
    with changing(draft.parent):
        assert (draft.parent / "report.html").read_text() == "committed"
    assert not draft.exists()


@pytest.mark.parametrize("room", [0.5, 1.01])
def test_a_full_disk_loses_nothing(cli, source, tmp_path, room):
    before = contents("segments")
    size = (tmp_path / "segments/segments.duckdb").stat().st_size
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(room * size), limits[1]))
    try:
        with pytest.raises(SegmentryError, match="Could not write"):
            segment(source, out="segments", seed=1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents("segments") == before
    assert cli("run", source, "--seed", 1, "--json")["run_id"] == 2


AS_AN_ANALYST = """
import ctypes, os, sys
if os.geteuid() == 0:  # Root gives up overriding permissions, and can still read its own clone.
    libc, header = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(0x20080522, 0)
    capabilities, dac_override = (ctypes.c_uint32 * 6)(), 1 << 1
    assert libc.capget(header, capabilities) == 0
    for effective_or_permitted in (0, 1):
        capabilities[effective_or_permitted] &= ~dac_override
    assert libc.capset(header, capabilities) == 0
import duckdb, segmentry
source, path = sys.argv[1], "shared/segments.duckdb"
segmentry.segment(source, out="shared")
try:
    duckdb.connect(path)
except duckdb.IOException:
    print("not writable")
reader = duckdb.connect(path, read_only=True)
print(segmentry.segment(source, out="shared", seed=1).summary["run_id"])
print(reader.sql("select count(*) from customer_segments").fetchall())
os.mkdir("theirs", 0o555)
try:
    segmentry.segment(source, out="theirs/segments")
except ValueError as error:
    print(error)
"""


def test_an_open_reader_and_a_run_leave_each_other_alone_without_root(groups, tmp_path):
    command = [sys.executable, "-c", AS_AN_ANALYST, groups(TWO)]
    printed = subprocess.check_output(command, text=True, cwd=tmp_path).splitlines()
    assert printed[:3] == ["not writable", "2", "[(100,)]"]
    assert printed[3].startswith("Cannot write to theirs/segments")


def test_a_second_run_waits_for_the_first(ask, source, tmp_path):
    command = [sys.executable, "-m", "segmentry", "run", source, "--seed", "1"]
    with changing(tmp_path / "segments"):
        second = subprocess.Popen(
            command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
        )
        assert "Waiting for another run" in second.stderr.readline()
        assert ask("select count(*) from runs") == [(1,)]
    second.communicate()
    assert ask("select count(*) from runs") == [(2,)]


def edit(statement):
    def change(path):
        path.chmod(0o644)
        with duckdb.connect(path) as connection:
            connection.execute(statement)

    return change


def replace_with_their_database(path):
    path.unlink()
    duckdb.connect(path).execute("create table runs (mine integer)").close()


def replace_with_text(path):
    path.unlink()
    path.write_text("my notes")


def damage(path):
    path.chmod(0o644)
    content = path.read_bytes()
    path.write_bytes(content[:12_288] + content[12_288:][::-1])


def leave_only_their_report(path):
    shutil.rmtree(path.parent / "reports")
    path.unlink()
    (path.parent / "report.html").write_text("my report")


@pytest.mark.parametrize(
    ("meddle", "message"),
    [
        (edit("create table my_notes as select 1"), "my_notes"),
        (edit("create schema mine; create view mine.runs as select 1"), "mine.runs"),
        (edit("update store set format_version = 99"), "Upgrade"),
        (lambda path: path.with_suffix(".duckdb.wal").write_text("changes"), ".wal"),
        (replace_with_their_database, "not a Segmentry database"),
        (replace_with_text, "not a Segmentry database"),
        (damage, "is damaged"),
        (leave_only_their_report, "not a Segmentry report"),
    ],
)
def test_what_is_not_ours_is_refused_and_left_as_it_is(cli, source, tmp_path, meddle, message):
    meddle(tmp_path / "segments/segments.duckdb")
    before = contents("segments")
    assert message in cli("run", source, "--seed", 1, status=2)
    assert contents("segments") == before


@pytest.mark.usefixtures("source")
def test_every_table_and_column_has_a_comment(ask):
    assert not ask(
        "select table_name, column_name from duckdb_columns() "
        "where not internal and comment is null "
        "union all select table_name, null from duckdb_tables() where comment is null"
    )


IN_DUCKDB_1 = """
import duckdb
assert duckdb.__version__.startswith("1.")
for out in ("segments", "alike", "monthly"):
    db = duckdb.connect()
    db.execute(f"attach '{out}/segments.duckdb' as s (read_only)")
    if out == "segments":
        print(db.sql("from s.current_customers where segment_id = s.segment_of(x, y)").shape[0])
    db.execute("use s")
    for (table,) in db.sql("show tables").fetchall():
        try:
            db.sql(f"from {table}").fetchall()
        except duckdb.Error:
            print(out, table)
"""


@pytest.mark.usefixtures("released")
def test_the_file_opens_in_duckdb_1(cli, groups, require):
    """Version 1.0 cannot read a column of lists that are all empty, as plain inputs can leave."""
    old = Path(sys.prefix, "duckdb1")
    require(old.exists(), "make test installs DuckDB 1, if this Python has one")
    cli("run", groups({"a": (40, 60, 10), "b": (30, 20, 10), "c": (30, 40, 50)}))
    cli("rename", 1, "Renamed")
    Path("alike.csv").write_text("customer_id,spending\n" + "".join(f"c{i},5\n" for i in range(9)))
    cli("run", "alike.csv", "--out", "alike")
    cli("run", "december.csv", "--keep-runs", 1, "--out", "monthly")
    environment = os.environ | {"PYTHONPATH": str(old)}
    assert subprocess.check_output([sys.executable, "-c", IN_DUCKDB_1], env=environment) == b"100\n"
