"""The peer of a whole run: the notebook that analysts write.

python -m benchmarks.notebook FILE

It chooses K, forecasts 90 days with `lifetimes`, and tabulates monthly cohorts. It checks no
forecast, stores nothing and writes no report.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import StandardScaler

from benchmarks.forecast_peer import lifetimes_forecast


def main(path: str) -> None:
    orders = pd.read_parquet(path, columns=["customer_id", "order_id", "order_date", "amount"])
    print(best_k(orders), forecast(orders).spending.sum(), cohorts(orders).shape)


def best_k(orders: pd.DataFrame) -> int:
    customers = orders.groupby("customer_id").agg(
        spending=("amount", "sum"), frequency=("order_id", "nunique"), last=("order_date", "max")
    )
    customers["recency"] = (orders.order_date.max() - customers.pop("last")).dt.days
    X = StandardScaler().fit_transform(np.log1p(customers[customers.spending > 0]))
    fits = {k: KMeans(k, n_init=10, random_state=0).fit(X) for k in range(1, 11)}
    silhouettes = {
        k: silhouette_score(X, fits[k].labels_, sample_size=10_000, random_state=0)
        for k in range(2, 11)
    }
    return max(silhouettes, key=silhouettes.__getitem__)


def forecast(orders: pd.DataFrame) -> pd.DataFrame:
    day = (orders.order_date - pd.Timestamp(0)).dt.days.rename("day")
    days = orders.groupby([orders.customer_id.rename("customer"), day]).amount.sum().reset_index()
    return lifetimes_forecast(days[days.amount > 0], day.max(), 90)


def cohorts(orders: pd.DataFrame) -> pd.DataFrame:
    month = orders.order_date.dt.year * 12 + orders.order_date.dt.month
    cohort = month.groupby(orders.customer_id).transform("min")
    return orders.groupby([cohort.rename("cohort"), (month - cohort).rename("age")]).agg(
        buyers=("customer_id", "nunique"), revenue=("amount", "sum")
    )


if __name__ == "__main__":
    main(sys.argv[1])
