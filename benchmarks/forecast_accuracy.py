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
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory

from benchmarks import shops
from benchmarks.forecast_peer import lifetimes_forecast
from benchmarks.timing import print_table
from segmentry.forecast.backtest import auc, judge, range_factor
from segmentry.forecast.fitting import fit_forecast
from segmentry.forecast.purchases import Purchases

HORIZON = 90
CUSTOMERS, DAYS = 4000, 1096  # Of a generated shop.
DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "transactions"


def online_retail() -> pd.DataFrame:
    """Both years. The files share nine days, which are taken from the second."""
    names = {"Invoice": "InvoiceNo", "Price": "UnitPrice", "Customer ID": "CustomerID"}
    first = pd.read_parquet(DATA / "online_retail_II_2009_2010.parquet").rename(columns=names)
    second = pd.read_parquet(DATA / "online_retail.parquet")
    first["InvoiceDate"] = pd.to_datetime(first.InvoiceDate)
    first = first[first.InvoiceDate < second.InvoiceDate.min().normalize()]
    lines = pd.concat([first, second]).dropna(subset="CustomerID")
    return (
        lines.assign(
            customer_id=lines.CustomerID.astype(int),
            order_id=lines.InvoiceNo.astype(str),
            amount=lines.Quantity * lines.UnitPrice,
        )
        .groupby(["customer_id", "order_id"], as_index=False)
        .agg(order_date=("InvoiceDate", "min"), amount=("amount", "sum"))
        .round({"amount": 3})
    )


def from_csv(name: str, customer: str, date: str, amount: str, date_format: str) -> pd.DataFrame:
    rows = pd.read_csv(DATA / name)
    dates = pd.to_datetime(rows[date], format=date_format)
    return pd.DataFrame(
        {"customer_id": rows[customer], "order_date": dates, "amount": rows[amount]}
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

    transactions = "Retail_Data_Transactions.csv", "customer_id", "trans_date", "tran_amount"
    superstore = "superstore.csv", "Customer ID", "Order Date", "Sales"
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
            "online_retail": online_retail,
            "cdnow": shops.cdnow,
            **generated("seasonal", "subscriptions", "no_dropout"),
        },
        {
            "retail_transactions": partial(from_csv, *transactions, "%d-%b-%y"),
            "superstore": partial(from_csv, *superstore, "%m/%d/%Y"),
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
