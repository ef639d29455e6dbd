"""A run with a product join, two own measures, mix and cohorts, beside pandas doing only those.

python -m benchmarks.measures [CUSTOMERS]
The default makes about ten million lines.
"""

import multiprocessing
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from benchmarks import four_tables, shops
from benchmarks.runs import timed
from benchmarks.timing import duration, print_table

CUSTOMERS = 715_000
OWN = ["items=sum(quantity)", "toys=sum(amount) filter (category = 'Toys') / sum(amount)"]


def write_shop(folder: Path, customers: int, ids: str) -> int:
    tables = four_tables.tables(shops.orders("retail", customers))
    lines = tables["orders"].merge(tables["order_lines"])
    if ids == "text":  # As the demo shop spells them.
        lines["customer_id"] = "C" + lines.customer_id.astype(str)
        lines["order_id"] = "A" + lines.order_id.astype(str)
    lines.to_parquet(folder / "lines.parquet", index=False, row_group_size=122_880)
    tables["products"].to_parquet(folder / "products.parquet", index=False)
    return len(lines)


def check(folder: Path) -> None:
    """Both sides must have computed the same."""
    theirs = pd.read_parquet(folder / "peer.parquet")
    with duckdb.connect(folder / "out" / "segments.duckdb", read_only=True) as db:
        ours = db.sql("from current_customers where segment_id > 0").df()
    theirs = theirs.set_axis(theirs.index.astype(str)).loc[ours.customer_id]
    for name in ("items", "toys"):
        np.testing.assert_allclose(ours[name], theirs[name], atol=1e-6)


def compare(customers: int, ids: str) -> list[str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Elsewhere, because a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            lines = pool.submit(write_shop, folder, customers, ids).result()
        options = ["--join", folder / "products.parquet", *(f"--measure={own}" for own in OWN)]
        ours, memory = min(
            timed("run", folder / "lines.parquet", *options, "--out", folder / out)
            for out in ("out", "again")
        )
        peer, peer_memory = min(timed(folder, module="benchmarks.measures_peer") for _ in range(2))
        check(folder)
    figures = [duration(ours), f"{memory:.2f}", duration(peer), f"{peer_memory:.2f}"]
    return [f"{lines:,}", ids, *figures, f"{peer / ours:.1f}x"]


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else CUSTOMERS
    header = ["Lines", "Ids", "Whole run", "GB", "pandas", "GB", "Ratio"]
    print_table(header, (compare(size, ids) for ids in ("text", "integers")))
