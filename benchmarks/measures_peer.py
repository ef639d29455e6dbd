"""The peer of benchmarks.measures: the join, the measures, a mix and cohorts in plain pandas.

It fits nothing. Fifths by spending stand in for the segments.
"""

import sys
from pathlib import Path

import pandas as pd


def main(folder: Path) -> None:
    lines = pd.read_parquet(folder / "lines.parquet")
    lines = lines.merge(pd.read_parquet(folder / "products.parquet"), on="product_id", how="left")
    bought = lines.line_total.clip(lower=0)
    lines = lines.assign(
        bought=bought,
        on_toys=lines.line_total.where(lines.category == "Toys", 0),
        on_discount=bought.where(lines.discount > 0, 0),
        cost=lines.quantity * lines.unit_cost,
    )
    sums = ["line_total", "quantity", "bought", "on_toys", "on_discount", "cost"]
    customers = lines.groupby("customer_id")[sums].sum()
    sales = lines[lines.line_total > 0]
    customers = customers.join(
        sales.groupby("customer_id").agg(
            frequency=("order_id", "nunique"),
            distinct_products=("product_name", "nunique"),
            first=("order_date", "min"),
            last=("order_date", "max"),
        )
    )
    spending = customers.line_total
    customers = customers.assign(
        items=customers.quantity,
        toys=customers.on_toys / spending,
        recency=(lines.order_date.max() - customers["last"]).dt.days,
        return_rate=1 - spending / customers.bought,
        discount_share=customers.on_discount / customers.bought,
        margin=1 - customers.cost / spending,
        segment=pd.qcut(spending, 5, labels=False),
        cohort=customers["first"].dt.to_period("M"),
    )

    lines = lines.join(customers[["segment", "cohort"]], on="customer_id")
    totals = {"revenue": ("line_total", "sum"), "buyers": ("customer_id", "nunique")}
    mix = lines.groupby(["segment", "category"]).agg(**totals)
    cohorts = lines.groupby(["cohort", lines.order_date.dt.to_period("M")]).agg(**totals)
    customers[["items", "toys"]].to_parquet(folder / "peer.parquet")
    print(len(mix), len(cohorts))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
