"""Writes output folders with a released Segmentry, for the tests of every later one.

    python tests/released/write_folders.py PATH/TO/RELEASED/segmentry

The archive, format-N.tar.xz, holds three output folders and their invented sources.
"""

import shlex
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

SHOP = "--where \"channel <> 'staff'\" --keep email --describe-by country --out monthly"
COMMANDS = [
    f"run september.csv {SHOP} --k 3",
    f"run october.csv {SHOP} --k 4",
    "rename 1 'Best customers' --out monthly",
    f"run november.csv {SHOP}",
    "run october.csv --per country --k 3 --out markets",
    "run november.csv --per country --k 3 --out markets",
    "run members.csv --anonymous --weights visits=2 --out table",
]
MONTH_ENDS = {
    "september": "2024-09-30",
    "october": "2024-10-31",
    "november": "2024-11-30",
    "december": "2024-12-31",  # No run reads it: it is the tests' next export.
}


def write_sources(folder):
    random = np.random.default_rng(0)
    rates = random.gamma(1.2, 4, 160)
    buyer = np.repeat(np.arange(160), 1 + random.poisson(rates))
    orders = pd.DataFrame(
        {
            "customer_id": [f"C{i:03}" for i in buyer],
            "email": [f"c{i}@example.com" for i in buyer],
            "country": np.where(buyer < 90, "France", np.where(buyer < 152, "Spain", "Malta")),
            "channel": np.where(buyer % 20 == 7, "staff", "web"),
            "order_date": np.datetime64("2024-01-01") + random.integers(0, 366, len(buyer)),
            "amount": random.lognormal(3 + rates[buyer] / 10, 0.5).round(2),
        }
    ).sort_values("order_date", kind="stable")
    orders.insert(0, "order_id", range(1001, 1001 + len(orders)))
    for month, end in MONTH_ENDS.items():
        orders[orders["order_date"] <= end].to_csv(folder / f"{month}.csv", index=False)
    centers = np.repeat([[25, 4], [60, 20], [40, 45]], 30, axis=0)
    members = pd.DataFrame(random.normal(centers, 1.5).round(1), columns=["age", "visits"])
    members.insert(0, "customer_id", [f"M{i:02}" for i in range(90)])
    members.to_csv(folder / "members.csv", index=False)


def without_owner(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def main(segmentry):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_sources(folder)
        for command in COMMANDS:
            subprocess.run([segmentry, *shlex.split(command)], cwd=folder, check=True)
        with duckdb.connect(folder / "table/segments.duckdb", read_only=True) as connection:
            ((version,),) = connection.execute("select format_version from store").fetchall()
        with tarfile.open(Path(__file__).with_name(f"format-{version}.tar.xz"), "x:xz") as archive:
            for path in sorted(folder.iterdir()):
                archive.add(path, path.name, filter=without_owner)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
