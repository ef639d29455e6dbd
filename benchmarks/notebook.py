"""The peer of a whole run: the notebook that analysts write. python -m benchmarks.notebook FILE"""

import sys

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import StandardScaler


def main(path: str) -> None:
    orders = pd.read_parquet(path, columns=["customer_id", "order_id", "order_date", "amount"])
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
    print(max(silhouettes, key=silhouettes.__getitem__))


if __name__ == "__main__":
    main(sys.argv[1])
