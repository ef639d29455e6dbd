"""Describing segments beside pandas and a scikit-learn tree, and the report's time and size.

python -m benchmarks.report [CUSTOMERS ...]
python -m benchmarks.report rules SOURCE ...
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from benchmarks.timing import best_time, duration, print_table
from segmentry import segment
from segmentry.flows.cli import main
from segmentry.flows.demo_shop import write_orders
from segmentry.profiles.population import AssignedMarket
from segmentry.profiles.portrait import portray
from segmentry.stages import describing as outcome

# In a new process, as the first report there also pays for loading the templates.
RENDER = """
import sys, time, duckdb
from segmentry.reports.page import render_report
with duckdb.connect(sys.argv[1], read_only=True) as connection:
    connection.execute("select ?", [1])
    for _ in range(2):
        start = time.perf_counter()
        page = render_report(connection, 1)
        print(time.perf_counter() - start)
print(len(page.encode()))
"""


def by_hand(customers: pd.DataFrame, features: list[str], k: int) -> float:
    """What a notebook does: quantiles by segment and a small tree. Gives the tree's accuracy."""
    customers.groupby("segment").describe(percentiles=[0.1, 0.25, 0.5, 0.75, 0.9])
    tree = DecisionTreeClassifier(max_leaf_nodes=k + 1, random_state=0)
    tree.fit(customers[features], customers.segment)
    return float(tree.score(customers[features], customers.segment))


def run(folder: Path, customers: int) -> AssignedMarket:
    write_orders(folder / "orders.parquet", customers=customers, seed=3)
    with mock.patch.object(outcome, "portray", wraps=portray) as seen, mock.patch("sys.stdout"):
        main(["run", str(folder / "orders.parquet"), "--k", "5", "--out", str(folder / "out")])
    return seen.call_args.args[0]


def measure(customers: int) -> list[str]:
    with tempfile.TemporaryDirectory() as name:
        population = run(Path(name), customers)
        command = [sys.executable, "-c", RENDER, f"{name}/out/segments.duckdb"]
        first, later, size = map(float, subprocess.check_output(command).split())
    ours, tables = best_time(lambda: portray(population, {}).tables)
    segments = tables["segments"].to_pandas().query("segment_id > 0")
    frame = (
        population.values.to_pandas().assign(segment=population.segment_ids).query("segment > 0")
    )
    theirs, accuracy = best_time(lambda: by_hand(frame, list(population.features), 5))
    return [
        f"{customers:,}",
        duration(ours),
        f"{theirs / ours:.1f}x",
        f"{np.average(segments.rule_accuracy, weights=segments.customers):.1%}",
        f"{accuracy:.1%}",
        duration(first),
        duration(later),
        f"{size / 1000:.0f} kB",
    ]


def rules_on(source: Path, k: int | None) -> list[str]:
    segments = segment(source, k=k).segments.query("segment_id > 0")
    conditions = segments.rule.str.count(r", and |\bor (?!more|fewer|less)") + 1
    return [
        source.name,
        f"{len(segments)}{'' if k else ' (chosen)'}",
        f"{np.average(segments.rule_accuracy, weights=segments.customers):.1%}",
        ", ".join(map(str, conditions)),
    ]


if __name__ == "__main__" and sys.argv[1:2] == ["rules"]:
    cases = [(Path(name), k) for name in sys.argv[2:] for k in (None, 3, 5, 8)]
    print_table(["Source", "K", "Right", "Conditions"], (rules_on(*case) for case in cases))
elif __name__ == "__main__":
    header = ["Customers", "Describing", "Against pandas and CART", "Rules right", "CART right"]
    sizes = [int(word) for word in sys.argv[1:]] or [4000, 100_000, 1_000_000]
    print_table([*header, "First report", "Later reports", "Size"], map(measure, sizes))
