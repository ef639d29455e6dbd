"""No command writes over what it or a run has read, or over the store."""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from segmentry import InputError, export, run

WRITERS = [["export"], ["query", "from runs"], ["score", "december.csv"]]


def refuses(cli, words, target, *more):
    before = Path(target).read_bytes()
    said = cli(*words, "--to", target, *more, status=2)
    return "overwrite the source" in said and Path(target).read_bytes() == before


def test_every_file_of_every_run_is_protected_wherever_it_is_seen_from(cli, released, monkeypatch):
    orders = pd.read_csv("november.csv")
    Path("shop/in").mkdir(parents=True)
    for part in range(5):
        orders[part::5].to_csv(f"shop/in/{part}.csv", index=False)
    monkeypatch.chdir("shop")
    run([f"in/{part}.csv" for part in range(5)], k=2, k_max=2)
    run("../december.csv", refit="always", keep_runs=1)
    assert cli("query", "select count(*) from runs", "--format", "csv").split()[1] == "1"
    monkeypatch.chdir("..")
    Path("link.csv").symlink_to("shop/in/1.csv")
    for words in WRITERS:
        for target in ("shop/in/4.csv", "link.csv"):
            assert refuses(cli, words, target, "--out", "shop/segments")

    Path("shop").rename("moved")
    with pytest.raises(InputError, match="overwrite the source"):
        export("moved/in/3.csv", out="moved/segments")
    for _ in range(2):
        assert export("moved/in/list.csv", out="moved/segments") > 100


def test_the_sources_of_an_old_folder_are_protected(cli, released, monkeypatch):
    shutil.move("monthly", Path("elsewhere/monthly"))
    monkeypatch.chdir("elsewhere")
    assert refuses(cli, ["export"], "../october.csv", "--out", "monthly")
    cli("run", "../december.csv", "--out", "monthly")
    assert refuses(cli, ["export"], "../september.csv", "--out", "monthly")
    cli("export", "--to", "../members.csv", "--out", "monthly")


def test_what_the_command_itself_reads_is_protected(cli, released):
    Path("new").mkdir()
    target = shutil.copy("december.csv", "new/jan.csv")
    for words in (
        ["score", "new"],
        ["score", "new/*.csv"],
        ["query", "from orders", "--orders", "new"],
        ["query", "from 'new/jan.csv'"],
    ):
        assert refuses(cli, words, target, "--out", "monthly")
    with Path(target).open() as piped:
        command = [
            sys.executable,
            "-m",
            "segmentry",
            "score",
            "-",
            "--to",
            target,
            "--out",
            "monthly",
        ]
        assert subprocess.run(command, stdin=piped, capture_output=True).returncode == 2


def test_text_in_a_query_is_not_taken_for_a_folder(cli, released):
    for _ in range(2):
        cli("query", "select '.', '*'", "--to", "marks.csv", "--out", "table")


def test_the_store_is_protected(cli, released):
    Path("list.csv").symlink_to("monthly/segments.duckdb")
    for words in WRITERS:
        assert "own files" in cli(*words, "--to", "list.csv", "--out", "monthly", status=2)
