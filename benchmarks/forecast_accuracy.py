"""The forecast's errors at 90 days, as ratios to those of `lifetimes`, at cuts every three months.

python -m benchmarks.forecast_accuracy [--seed N] [--cuts] [--cache FOLDER] [WORD...]

The design was chosen on the first group of shops. The other two were then tried to find its faults,
and those were fixed, so only another seed gives shops that it has never seen. Real shops other than
CDNOW are read from ../shared/data.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from joblib import Memory

from benchmarks import real_shops, shops
from benchmarks.forecast_peer import lifetimes_forecast
from benchmarks.timing import print_table
from segmentry.forecast.backtest import auc, judge, range_factor
from segmentry.forecast.fitting import fit_forecast
from segmentry.forecast.purchases import Purchases

HORIZON = 90
CUSTOMERS, DAYS = 4000, 1096  # Of a generated shop.


def real(name: str) -> pd.DataFrame:
    """One row an order."""
    by_order = real_shops.orders(name).groupby(["customer_id", "order_id"], as_index=False)
    return by_order.agg(order_date=("order_date", "min"), amount=("amount", "sum")).round(
        {"amount": 2}
    )


def with_quirk(kind: str, quirk: str, seed: int) -> pd.DataFrame:
    orders = shops.orders(kind, CUSTOMERS, DAYS, seed)
    years = (orders.order_date - orders.order_date.min()).dt.days / 365
    is_first = ~orders.customer_id.duplicated()
    luck = np.random.default_rng(seed).random(len(orders))
    fortnight = (years * 26).astype(int)
    match quirk:
        case "skips":
            return orders[is_first | (luck > 0.15)]
        case "trials":
            return orders.assign(amount=orders.amount.mask(is_first, 1.0))
        case "inflation":
            return orders.assign(amount=(orders.amount * 1.25**years).round(2))
        case "promotions":
            return orders[luck < np.random.default_rng(seed + 1).uniform(0.35, 1, 80)[fortnight]]
        case "holidays":
            is_away = (orders.customer_id * 7 + fortnight // 2) % 13 == 0
            return orders[~is_away]
        case _:  # "a closure" of six weeks.
            return orders[~years.between(1.55, 1.67)]


def groups_of_shops(seed: int) -> list[dict[str, Callable[[], pd.DataFrame]]]:
    def generated(*kinds: str) -> dict[str, Callable[[], pd.DataFrame]]:
        return {kind: partial(shops.orders, kind, CUSTOMERS, DAYS, seed) for kind in kinds}

    quirks = [
        ("subscriptions", "skips"),
        ("subscriptions", "trials"),
        ("retail", "inflation"),
        ("retail", "promotions"),
        ("grocer", "holidays"),
        ("no_dropout", "a closure"),
    ]
    return [
        {
            "online_retail": partial(real, "Online Retail"),
            "cdnow": shops.cdnow,
            **generated("seasonal", "subscriptions", "no_dropout"),
        },
        {
            "retail_transactions": partial(real, "Retail_Data_Transactions"),
            "superstore": partial(real, "Superstore"),
            **generated("retail", "one_off", "parts_and_machines", "mostly_left", "grocer"),
        },
        {f"{kind} with {own}": partial(with_quirk, kind, own, seed + 1) for kind, own in quirks},
    ]


@dataclass(frozen=True)
class Errors:
    """At one cut. `brier` and `rmse` are ratios to the peer's, and `auc` is less the peer's."""

    shop: str
    cut: str
    brier: float
    rmse: float
    total: float
    peer_total: float
    auc: float
    in_range: float
    trust: str


def errors_of(shop: str, orders: pd.DataFrame, memory: Memory) -> Iterator[Errors]:
    dates = orders.order_date.dt.normalize()
    days = dates.to_numpy().astype("datetime64[D]").astype(int)
    customers = pd.factorize(orders.customer_id, sort=True)[0]
    purchases = Purchases.from_orders(customers, days, orders.amount.to_numpy(float))
    rows = pd.DataFrame(
        {"customer": purchases.customer, "day": purchases.day, "amount": purchases.amount}
    )
    bought = rows[(purchases.orders > 0) & (purchases.amount > 0)]
    for date in pd.date_range(dates.min(), dates.max(), freq="ME")[5::3]:
        cut = (date - pd.Timestamp(0)).days
        if cut + HORIZON > days.max():
            break
        peer = memory.cache(lifetimes_forecast)(bought[bought.day <= cut], cut, HORIZON)
        known = peer.index.to_numpy()
        fitted = fit_forecast(purchases, cut, HORIZON)
        ours = fitted.forecaster.predict(purchases, cut)
        chance, spending = ours.buy_probability[known], ours.expected_spending[known]
        outcome = purchases.totals(known, cut, HORIZON)
        did_buy, total = outcome.days > 0, outcome.spending.sum()
        factor = range_factor(
            np.array([check.forecast.expected_spending.sum() for check in fitted.backtests]),
            np.array([check.outcome.spending.sum() for check in fitted.backtests]),
            bought.amount.mean(),
        )
        yield Errors(
            shop,
            str(date.date()),
            brier=np.mean((chance - did_buy) ** 2) / np.mean((peer.chance - did_buy) ** 2),
            rmse=np.linalg.norm(spending - outcome.spending)
            / np.linalg.norm(peer.spending - outcome.spending),
            total=spending.sum() / total - 1,
            peer_total=peer.spending.sum() / total - 1,
            auc=auc(chance, did_buy) - auc(peer.chance.to_numpy(), did_buy),
            in_range=float(1 / factor <= total / spending.sum() <= factor),
            trust=judge(fitted.backtests).trust,
        )


def summary(name: str, cuts: pd.DataFrame) -> list[object]:
    ours, peer = cuts.total.abs().mean(), cuts.peer_total.abs().mean()
    return [
        name,
        len(cuts),
        f"{cuts.brier.mean():.3f} ({cuts.brier.max():.2f})",
        f"{cuts.rmse.mean():.3f} ({cuts.rmse.max():.2f})",
        f"{ours / peer:.2f} ({ours:.1%} against {peer:.1%})",
        f"{cuts.auc.mean():+.3f}",
        f"{cuts.in_range.mean():.0%}",
        f"{(cuts.trust == 'ranked').mean():.0%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shops", nargs="*")
    parser.add_argument("--seed", type=int, default=0, help="of the generated shops")
    parser.add_argument("--cuts", action="store_true", help="also print every cut")
    parser.add_argument("--cache", help="a folder to keep the peer's forecasts in")
    options = parser.parse_args()
    memory = Memory(options.cache, verbose=0)
    header = ["Shop", "Cuts", "Brier (worst)", "Spending RMSE (worst)", "Error of the total"]
    header += ["AUC", "Total in range", "Ranked"]
    for group in groups_of_shops(options.seed):
        names = [name for name in group if any(word in name for word in options.shops or [""])]
        if not names:
            continue
        cuts = pd.DataFrame(cut for name in names for cut in errors_of(name, group[name](), memory))
        if options.cuts:
            print(cuts.round(3).to_string(index=False), end="\n\n")
        rows = [summary(name, cuts[cuts.shop == name]) for name in names]
        print_table(header, [*rows, summary("All", cuts)])


if __name__ == "__main__":
    main()
