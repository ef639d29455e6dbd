"""Whole commands, start-up included.

python -m benchmarks.runs [notebook] [steps] [large] [history] [flow] [commands] [scoring] [excel]
`large` needs about 10 GB of temporary space.
"""

import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from benchmarks.timing import best_time, duration, print_table
from segmentry.flows.demo_shop import write_orders
from segmentry.store.folder import changing
from segmentry.store.schema import run_tables

MILLION = 1_050_000  # Customers of the demo shop who make ten million lines.
Rows = Iterator[list[object]]


def timed(*words: object, module: str = "segmentry", **options: Any) -> tuple[float, float]:
    """The seconds and the peak gigabytes of one process."""
    command = [sys.executable, "-m", module, *map(str, words)]
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    _, status, usage = os.wait4(subprocess.Popen(command, **quiet | options).pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9


def first_run(source: Path, repeats: int = 3, **options: Any) -> tuple[float, float]:
    """The best of several runs, each into a new folder."""
    return min(
        timed("run", source, "--out", tempfile.mkdtemp(dir=source.parent), **options)
        for _ in range(repeats)
    )


def shop(folder: Path, customers: int) -> Path:
    path = folder / f"{customers}.parquet"
    if not path.exists():
        # Elsewhere, because a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            pool.submit(write_orders, path, customers).result()
    return path


def notebook(folder: Path) -> Rows:
    ours, memory = first_run(shop(folder, MILLION))
    peer, peer_memory = timed(shop(folder, MILLION), module="benchmarks.notebook")
    about = f"{peer / ours:.1f}x faster, in {memory:.1f} GB against {peer_memory:.1f} GB"
    yield ["10M lines, 1M customers", duration(ours), f"the notebook, {duration(peer)}", about]


def steps(folder: Path) -> Rows:
    from segmentry.flows.destinations import in_folder
    from segmentry.flows.pipeline import run_job
    from segmentry.flows.runners import Runner
    from segmentry.settings.job import resolve_job

    rows: list[list[object]] = []

    class Timing(Runner):
        def run(self, call: partial[Any]) -> Any:
            seconds, result = best_time(call, repeats=1)
            rows.append([f"Step `{call.func.__name__}`, 10M lines", duration(seconds), "", ""])
            return result

    job = resolve_job(shop(folder, MILLION), folder / "steps", None, {})
    with in_folder(job) as destination:
        run_job(job, destination, Timing())
    yield from rows


def large(folder: Path) -> Rows:
    usual, _ = first_run(shop(folder, MILLION))
    ours, memory = first_run(shop(folder, 10 * MILLION), repeats=1)
    about = f"{ours / usual:.1f}x the time, in {memory:.1f} GB"
    yield ["100M lines, 10M customers", duration(ours), f"10M lines, {duration(usual)}", about]


def repeat_second_run(connection: duckdb.DuckDBPyConnection) -> dict[str, str]:
    """Stores runs 3 to 49 as copies of the second."""
    for table in run_tables():
        for run_id in range(3, 50):
            copy = f"select * replace ({run_id} as run_id) from {table} where run_id = 2"
            connection.execute(f"insert into {table} {copy}")
    connection.execute("update runs set is_current = run_id = 49")
    return {}


def history(folder: Path) -> Rows:
    source, short, long = shop(folder, MILLION), folder / "one run", folder / "49 runs"
    timed("run", source, "--out", short, "--as-of", "2025-12-28")
    timed("run", source, "--out", shutil.copytree(short, long), "--as-of", "2025-12-29")
    with changing(long) as draft:
        draft.change(repeat_second_run)

    def next_run(earlier: Path) -> float:
        with tempfile.TemporaryDirectory(dir=folder) as out:
            shutil.copytree(earlier, out, dirs_exist_ok=True)
            os.sync()
            return timed("run", source, "--out", out, "--as-of", "2025-12-30")[0]

    times = [next_run(earlier) for earlier in [short, long] * 3]
    second, last = min(times[::2]), min(times[1::2])
    database = long / "segments.duckdb"
    copy, _ = best_time(lambda: shutil.copyfile(database, folder / "copy"), repeats=1)
    peer = f"the second, {duration(second)}, and a copy, {duration(copy)}"
    size = database.stat().st_size / 1e9
    about = f"{last / (second + copy):.2f}x, with a file of {size:.1f} GB"
    yield ["The 50th run of 1M customers", duration(last), peer, about]

    with duckdb.connect(database, read_only=True) as connection:
        query = "select sum(segment_of(spending, frequency, recency)) from current_customers"
        seconds, _ = best_time(lambda: connection.execute(query).fetchall())
    yield ["`segment_of` on 1M customers", duration(seconds), "", ""]


def flow(folder: Path) -> Rows:
    os.environ["PREFECT_HOME"] = str(folder / "prefect")
    from segmentry.flows.orchestration.server import prefect_server

    source = shop(folder, 5000)
    plain, _ = first_run(source)
    with prefect_server() as address:
        ours, _ = first_run(source, env=os.environ | {"PREFECT_API_URL": f"{address}/api"})
    peer = f"a plain run, {duration(plain)}"
    yield ["A flow run, with a server running", duration(ours), peer, f"{ours - plain:.1f} s more"]


def commands(folder: Path) -> Rows:
    yield ["`--help`", duration(min(timed("--help")[0] for _ in range(3))), "", ""]
    sizes = [(shop(folder, size), folder / f"commands-{size}") for size in (5000, MILLION)]
    for source, out in sizes:
        timed("run", source, "--out", out)
    for words in (
        ["runs"],
        ["query", "select segment_name, avg(spending) from current_customers group by 1"],
        ["report"],
        ["rename", 1, "Best"],
        ["export", "--to", folder / "list.csv"],
        ["export", "--to", folder / "model.sql"],
        ["score", None],
    ):
        small, big = (
            min(timed(*(word or source for word in words), "--out", out)[0] for _ in range(2))
            for source, out in sizes
        )
        name = words[0] + (f" --to {words[2].name}" if words[0] == "export" else "")
        yield [f"`{name}`, 1M customers", duration(big), f"5,000 customers, {duration(small)}", ""]


def scoring(folder: Path) -> Rows:
    source, out = shop(folder, MILLION), folder / "scoring"
    run, _ = min(first_run(source, repeats=1), timed("run", source, "--out", out))
    for name in ("scores.csv", "scores.parquet"):
        score = min(
            timed("score", source, "--out", out, "--to", folder / name)[0] for _ in range(2)
        )
        about = f"{score / run:.2f} of a run"
        yield [
            f"`score --to {name}`, 1M customers",
            duration(score),
            f"a run, {duration(run)}",
            about,
        ]
    by_category = (
        "select segment_name, category, sum(amount) from orders "
        "join current_customers using (customer_id) group by all"
    )
    query = min(timed("query", by_category, "--orders", source, "--out", out)[0] for _ in range(2))
    about = f"{query / run:.2f} of a run"
    yield ["`query --orders`, 1M customers", duration(query), f"a run, {duration(run)}", about]


def excel(folder: Path) -> Rows:
    """Beside xlsxwriter alone, which writes a cell at a time."""
    from xlsxwriter import Workbook

    from segmentry import run
    from segmentry.store.file_export import export_file

    rows = duckdb.from_df(run(shop(folder, 100_000), out=folder / "excel").customers)

    def by_cell() -> None:
        with Workbook(folder / "peer.xlsx", {"constant_memory": True}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows.fetchall()):
                sheet.write_row(number, 0, row)

    ours, _ = best_time(lambda: export_file(rows, folder / "ours.xlsx"), repeats=2)
    peer, _ = best_time(by_cell, repeats=1)
    about = f"{ours / peer:.2f} of its time"
    yield ["An .xlsx of 100,000 customers", duration(ours), f"xlsxwriter, {duration(peer)}", about]


PARTS: dict[str, Callable[[Path], Rows]] = {
    part.__name__: part
    for part in (notebook, steps, large, history, flow, commands, scoring, excel)
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        first_run(shop(Path(scratch), 5000), repeats=1)  # Compiles.
        print_table(
            ["Work", "Time", "Beside", "Result"],
            (row for name in sys.argv[1:] or PARTS for row in PARTS[name](Path(scratch))),
        )
