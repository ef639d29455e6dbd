"""Whether a campaign's intervals hold their level on real spending, and how narrow they are.

Each shop is segmented as of a day, and then split many times. Nobody was contacted, so any lift is
one that is planted here.

    python -m benchmarks.campaigns [--splits 2000] [--days 90]
"""

import argparse
import tempfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

import segmentry
from benchmarks import real_shops, shops
from segmentry.campaigns.holdout import draw_holdout
from segmentry.campaigns.inference import estimates, holdout_sums
from segmentry.campaigns.lifts import COVARIATES


def members_of(orders: pd.DataFrame, day: date, days: int) -> tuple[pd.DataFrame, float]:
    """A campaign for all customers, with what each then spent, and its least detectable lift."""
    with tempfile.TemporaryDirectory() as folder:
        out, last = Path(folder, "out"), day + timedelta(days - 1)
        segmentry.segment(orders, as_of=day - timedelta(1), out=out)
        drawn = segmentry.campaign("test", Path(folder, "list.csv"), date=day, days=days, out=out)
        order = "segment_id, expected_spending, spending, customer_id"
        members = segmentry.query(f"from campaign_members order by {order}", out=out)
    during = orders[orders.order_date.dt.date.between(day, last)]
    spent = during.groupby(during.customer_id.astype(str)).amount.sum()
    members["spent"] = members.customer_id.astype(str).map(spent).fillna(0.0)
    return members, drawn.campaign.detectable_lift or np.nan


def split(members: pd.DataFrame, seed: int) -> dict[str, float]:
    random = np.random.default_rng(seed)
    sizes = members.groupby("segment_id").size().to_numpy()
    is_holdout = draw_holdout(sizes, 0.1, random)
    contacted, spent = ~is_holdout, members.spent.to_numpy()
    an_order = random.choice(np.sort(spent[spent > 0])[: (spent > 0).sum() // 2], len(spent))
    planted = {
        "no effect": spent,
        "a fixed amount": spent + contacted * 0.2 * spent.mean(),
        "10% more": spent * (1 + 0.1 * contacted),
        "5% order again": spent + contacted * (random.random(len(spent)) < 0.05) * an_order,
    }
    outcomes, known = np.column_stack([*planted.values()]), members[list(COVARIATES)].to_numpy()
    parts = np.split(np.arange(len(spent)), np.cumsum(sizes)[:-1])
    found = estimates([holdout_sums(outcomes[p], known[p], is_holdout[p], random) for p in parts])
    truths = (outcomes - spent[:, None])[contacted].mean(axis=0)
    weights = 1 / is_holdout.sum(), 1 / contacted.sum()
    welch = spent[is_holdout].var(ddof=1) * weights[0] + spent[contacted].var(ddof=1) * weights[1]
    return {
        **{
            f"covered: {name}": own.low <= truth <= own.high
            for name, own, truth in zip(planted, found, truths, strict=True)
        },
        "width": found[0].high - found[0].low,
        "pooled": 3.92 * spent.std(ddof=1) * np.sqrt(sum(weights)),
        "welch": 3.92 * np.sqrt(welch),
        "error": found[0].value ** 2,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=2000)
    parser.add_argument("--days", type=int, default=90)
    arguments = parser.parse_args()
    histories = {"Online Retail": real_shops.orders("Online Retail"), "CDNOW": shops.cdnow()}
    rows = {}
    for name, orders in histories.items():
        day = orders.order_date.max().date() - timedelta(89)
        members, promised = members_of(orders, day, arguments.days)
        mean = pd.DataFrame([split(members, seed) for seed in range(arguments.splits)]).mean()
        rows[name] = {
            **mean.filter(like="covered"),
            "width, to a plain difference's (pooled)": mean.width / mean.pooled,
            "width, to a plain difference's (Welch)": mean.width / mean.welch,
            "detectable lift, promised to real": promised / (2.8 * np.sqrt(mean.error)),
        }
    print(pd.DataFrame(rows).round(3))


if __name__ == "__main__":
    main()
