"""A year of monthly runs on five shops, and broken and sound exports at three points of it.

python -m benchmarks.schedule [year|exports] [SHOP ...]
"""

import logging
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import segmentry
from benchmarks import exports, real_shops, shops
from benchmarks.timing import print_table

SHOPS = [*real_shops.NAMES, "CDNOW", "seasonal"]
CHANGED_OPTIONS: list[dict[str, object]] = [
    {"window_days": 180},
    {"where": "amount > 30"},
    {"k": 3},
]

YEAR = """
with later as (
    select
        run_id,
        wcss / fresh_wcss - 1 as loss,
        model_change,
        run_id in (select run_id from notices where kind = 'alert') as has_alert,
        run_id in (select run_id from notices where kind = 'proposal') as has_proposal
    from runs where run_id > 1
)
select
    (select count(distinct (segment_id, name, colour)) from segments where segment_id > 0),
    count(*) filter (model_change = 'kept'),
    max(loss),
    count(*) filter (has_alert),
    count(*) filter (has_proposal)
from later
"""


def orders_of(shop: str) -> pd.DataFrame:
    if shop in real_shops.NAMES:
        return real_shops.orders(shop)
    lines = shops.cdnow() if shop == "CDNOW" else shops.orders(shop, customers=4000, days=1095)
    return lines.sort_values("order_date", kind="stable", ignore_index=True)


def month_ends(lines: pd.DataFrame) -> list[pd.Timestamp]:
    """The last day, and the ends of the 12 months before its own."""
    last = lines.order_date.max().normalize()
    return [*pd.date_range(end=last - pd.Timedelta(days=1), periods=12, freq="ME"), last]


def until(lines: pd.DataFrame, day: pd.Timestamp) -> pd.DataFrame:
    return lines[lines.order_date < day + pd.Timedelta(days=1)]


def is_held(lines: pd.DataFrame, out: Path, **options: object) -> bool:
    try:
        segmentry.run(lines, out=out, horizon=0, **options)
    except segmentry.HeldError:
        return True
    return False


def year(shop: str, out: Path) -> list[object]:
    """The model moves the customers whom the run before's would put in another segment today."""
    lines = orders_of(shop)
    first, *later = month_ends(lines)
    held, moved = int(is_held(until(lines, first), out)), []
    for day in later:
        before = segmentry.load(out)
        held += is_held(until(lines, day), out)
        today = segmentry.query("from current_customers where segment_id > 0", out=out)
        moved.append((before.predict(today) != today.segment_id).mean())
    labels, kept, loss, alerts, proposals = segmentry.query(YEAR, out=out).iloc[0]
    k = segmentry.query("select max(k) from runs", out=out).iloc[0, 0]
    shares = [f"{share:.1%}" for share in (max(moved), sum(moved) / len(moved), loss)]
    return [shop, k, int(labels), int(kept), *shares, int(alerts), int(proposals), held]


def verdicts(shop: str, folder: Path) -> Iterator[tuple[str, str, bool]]:
    """Each export's kind, its name and whether it was held."""
    lines = orders_of(shop)
    days = month_ends(lines)
    for seen, today in zip(days[2::4], days[3::4], strict=True):
        start, export = folder / str(seen.date()), until(lines, today)
        is_held(until(lines, seen), start)
        cases = [
            (kind, name, change(export, seen), {})
            for kind, changes in (exports.BROKEN | exports.SOUND).items()
            for name, change in changes.items()
        ]
        cases += [("A changed option", str(own), export, own) for own in CHANGED_OPTIONS]
        for kind, name, changed, options in cases:
            out = shutil.copytree(start, folder / "trial")
            yield kind, f"{name}, {today.date()}", is_held(changed, out, **options)
            shutil.rmtree(out)


def print_exports(names: list[str], folder: Path) -> None:
    found = {shop: list(verdicts(shop, folder / shop)) for shop in names}
    rows = []
    for kind in [*exports.BROKEN, *exports.SOUND, "A changed option"]:
        held = [[is_so for own, _, is_so in found[shop] if own == kind] for shop in names]
        rows.append([kind, *(f"{sum(own)} of {len(own)}" for own in held)])
    print_table(["Held", *names], rows)
    for shop in names:
        for kind, name, was_held in found[shop]:
            if was_held != (kind in exports.BROKEN):
                print(f"{'Held' if was_held else 'Published'}: {shop}, {kind}: {name}")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    parts = [word for word in sys.argv[1:] if word in ("year", "exports")]
    chosen = [word for word in sys.argv[1:] if word not in parts] or SHOPS
    with tempfile.TemporaryDirectory() as scratch:
        if parts != ["exports"]:
            header = ["Shop", "K", "Ids and names", "Runs that kept the model", "Most moved"]
            header += ["Mean moved", "Worst WCSS", "Alerts", "Proposals", "Held"]
            print_table(header, (year(shop, Path(scratch, "year", shop)) for shop in chosen))
        if parts != ["year"]:
            print_exports(chosen, Path(scratch))
