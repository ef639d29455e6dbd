"""The forecast's time against `lifetimes`, and what it adds to a run.

python -m benchmarks.forecast_speed [CUSTOMERS]

Ours starts from sorted orders, and includes its checks. The peer starts from one ready row a
customer, and fits and predicts once.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.forecast_peer import from_summary, summarize
from benchmarks.runs import MILLION, shop, timed
from benchmarks.timing import best_time, duration, print_table
from segmentry.forecast.backtest import judge
from segmentry.forecast.fitting import fit_forecast
from segmentry.forecast.purchases import Purchases

HORIZON = 90


def added_to_a_run(source: Path) -> list[object]:
    """The best of three first runs each, taken in turn."""
    times: dict[int, list[float]] = {0: [], HORIZON: []}
    for horizon in [0, HORIZON] * 3:
        with tempfile.TemporaryDirectory(dir=source.parent) as out:
            times[horizon].append(timed("run", source, "--out", out, "--horizon", horizon)[0])
    without, whole = min(times[0]), min(times[HORIZON])
    peer = f"--horizon 0, {duration(without)}"
    work = f"A run of {int(source.stem):,} customers"
    return [work, duration(whole), peer, f"{whole - without:.2f} s more"]


def against_lifetimes(source: Path) -> list[object]:
    lines = pd.read_parquet(source, columns=["customer_id", "order_id", "order_date", "amount"])
    orders = lines.groupby(["customer_id", "order_date", "order_id"], as_index=False).amount.sum()
    starts = np.r_[0, np.bincount(pd.factorize(orders.customer_id)[0]).cumsum()]
    days = orders.order_date.to_numpy().astype("datetime64[D]").astype(np.int32)
    cut = int(days.max())

    def forecast() -> Purchases:
        purchases = Purchases.from_sorted(starts, days, orders.amount)
        fitted = fit_forecast(purchases, cut, HORIZON)
        judge(fitted.backtests)
        fitted.forecaster.predict(purchases, cut)
        return purchases

    forecast()
    ours, purchases = best_time(forecast)
    rows = pd.DataFrame(
        {"customer": purchases.customer, "day": purchases.day, "amount": purchases.amount}
    )
    summary = summarize(rows[rows.amount > 0], cut)
    peer, _ = best_time(lambda: from_summary(summary, HORIZON))
    work = f"The forecast and its checks, {len(purchases):,} customers"
    return [work, duration(ours), f"`lifetimes`, {duration(peer)}", f"{peer / ours:.1f}x faster"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (shop(Path(scratch), n) for n in (5000, int([*sys.argv, MILLION][1])))
        measurements = (added_to_a_run, small), (added_to_a_run, large), (against_lifetimes, large)
        print_table(["Work", "Time", "Beside", "Result"], (row(path) for row, path in measurements))
