"""Orders to customer features, beside pandas: `python -m benchmarks.reading [CUSTOMERS]`."""

import multiprocessing
import resource
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import best_time, duration, print_table


def with_segmentry(path: Path) -> Callable[[], int]:
    from segmentry.settings.source import SourceSettings
    from segmentry.sources.reading import open_source

    def read() -> int:
        with open_source([path], SourceSettings()) as source:
            return source.customers().roster.num_rows

    return read


def with_pandas(path: Path) -> Callable[[], int]:
    import pandas as pd

    def read() -> int:
        if path.suffix == ".csv":
            orders = pd.read_csv(path, engine="pyarrow", parse_dates=["order_date"])
        else:
            orders = pd.read_parquet(path)
        features = orders.groupby("customer_id").agg(
            spending=("amount", "sum"),
            frequency=("order_id", "nunique"),
            last=("order_date", "max"),
        )
        return len(features)

    return read


def measure(reader: Callable[[Path], Callable[[], int]], path: Path) -> tuple[float, int, float]:
    """Seconds after the imports, customers, and the process's peak memory in GB."""
    seconds, customers = best_time(reader(path), repeats=1)
    return seconds, customers, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def write(path: Path, customers: int) -> None:
    from segmentry.flows.demo_shop import write_orders

    write_orders(path, customers=customers, seed=0)


def rows(customers: int) -> Iterator[list[str]]:
    # A new process for each task, so that its peak memory is its own.
    context = multiprocessing.get_context("spawn")
    with (
        TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool,
    ):
        for suffix in ("csv", "parquet"):
            path = Path(folder, f"orders.{suffix}")
            pool.submit(write, path, customers).result()
            readers = [with_segmentry, with_pandas] * 3
            results = [pool.submit(measure, reader, path).result() for reader in readers]
            ours, found, memory = min(results[::2])
            theirs, expected, their_memory = min(results[1::2])
            assert found == expected
            times = [duration(ours), duration(theirs), f"{theirs / ours:.2f}x"]
            yield [suffix, f"{found:,}", *times, f"{memory:.1f} GB", f"{their_memory:.1f} GB"]


if __name__ == "__main__":
    header = ["Format", "Customers", "Segmentry", "pandas", "Ratio", "Memory", "pandas' memory"]
    print_table(header, rows(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000))
