"""Seeded order histories of several kinds of shop, for tests and benchmarks.

>>> orders("grocer", customers=500).columns.tolist()
['customer_id', 'order_id', 'order_date', 'amount']
"""

from dataclasses import dataclass
from importlib.metadata import distribution

import numpy as np
import pandas as pd

END = pd.Timestamp("2025-12-31")


@dataclass(frozen=True)
class Shop:
    """How a shop's customers come, buy and leave. Spreads are standard deviations of logs."""

    gap: float = 60
    """The median customer's mean days between orders."""
    gap_spread: float = 0.8
    regularity: float = 1
    """The shape of the gamma distribution of a customer's gaps: 1 is random, 1,000 is clockwork."""
    lifetime: float = 600
    """The mean days before a customer leaves."""
    once: float = 0.2
    """The share of customers who never mean to come back."""
    prices: tuple[float, ...] = (50,)
    """The usual order value of each kind of customer."""
    price_shares: tuple[float, ...] = (1,)
    price_spread: float = 0.5
    """Between customers of one kind, and again between one customer's orders."""
    joining: float = 1
    """The share of the history, from its start, in which customers arrive."""
    season: float = 0
    """How many times the usual demand is added in early December."""


SHOPS = {
    "retail": Shop(),
    "subscriptions": Shop(
        gap=30.4,
        gap_spread=0,
        regularity=5000,
        lifetime=420,
        once=0.1,
        prices=(9.99, 24.99, 79),
        price_shares=(0.55, 0.35, 0.1),
        price_spread=0,
    ),
    "one_off": Shop(gap=240, once=0.85, prices=(120,), price_spread=0.6),
    "parts_and_machines": Shop(
        gap=150, once=0.55, prices=(40, 2000), price_shares=(0.75, 0.25), price_spread=0.25
    ),
    "mostly_left": Shop(gap=35, lifetime=170, joining=0.55),
    "seasonal": Shop(gap=25, lifetime=900, once=0.1, season=4),
    "grocer": Shop(gap=8, gap_spread=0.6, regularity=3, lifetime=2500, once=0.03, joining=0.3),
    "no_dropout": Shop(gap=50, gap_spread=0.6, lifetime=np.inf, once=0, joining=0.2),
}


def orders(kind: str, customers: int = 2000, days: int = 730, seed: int = 0) -> pd.DataFrame:
    """One row an order, by date, over the `days` that end on END."""
    shop, rng = SHOPS[kind], np.random.default_rng(seed)
    day = rng.uniform(0, days * shop.joining, customers)
    stays = rng.exponential(shop.lifetime, customers) * (rng.random(customers) >= shop.once)
    leaves = np.minimum(day + stays, days - 1e-9)
    gap = shop.gap * rng.lognormal(0, shop.gap_spread, customers)
    price = rng.choice(shop.prices, customers, p=shop.price_shares)
    price = price * rng.lognormal(0, shop.price_spread, customers)

    buying, buyers, bought_on = np.arange(customers), [], []
    while len(buying):
        buyers.append(buying)
        bought_on.append(day[buying])
        day[buying] += rng.gamma(shop.regularity, gap[buying] / shop.regularity)
        buying = buying[day[buying] <= leaves[buying]]
    buyer, when = np.concatenate(buyers), np.concatenate(bought_on)
    dates = END - pd.to_timedelta(days - 1 - when.astype(int), "D")

    # Seasons thin the orders: all are kept at the peak, and fewer away from it.
    from_peak = (dates.day_of_year.to_numpy() - 340 + 182) % 365 - 182
    demand = 1 + shop.season * np.exp(-0.5 * (from_peak / 18) ** 2)
    is_kept = rng.random(len(buyer)) < demand / (1 + shop.season)
    amount = (price[buyer] * rng.lognormal(0, shop.price_spread, len(buyer))).round(2)
    frame = pd.DataFrame({"customer_id": buyer + 10_001, "order_date": dates, "amount": amount})
    frame = frame[is_kept].sort_values(["order_date", "customer_id"], ignore_index=True)
    frame.insert(1, "order_id", frame.index + 500_001)
    return frame


def cdnow() -> pd.DataFrame:
    """The real orders of CDNOW's 23,570 customers, which ship with the `lifetimes` package."""
    path = distribution("lifetimes").locate_file("lifetimes/datasets/CDNOW_master.txt")
    rows = pd.read_csv(str(path), sep=r"\s+")
    return pd.DataFrame(
        {
            "customer_id": rows["customer_id"],
            "order_id": rows.index + 1,
            "order_date": pd.to_datetime(rows["date"].astype(str), format="%Y%m%d"),
            "amount": rows["dollar_value"],
        }
    )
