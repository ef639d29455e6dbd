"""A generated shop in four tables: customers, orders, order lines and products."""

import numpy as np
import pandas as pd

CATEGORIES = ["Kitchen", "Garden", "Home & Décor", "Toys", "Books", "Tools"]


def tables(orders: pd.DataFrame, products: int = 300, seed: int = 0) -> dict[str, pd.DataFrame]:
    """Spreads orders from `shops.orders` over lines. One order in 25 is a return."""
    rng = np.random.default_rng(seed)
    catalogue = pd.DataFrame({"product_id": np.arange(products) + 1})
    catalogue["product_name"] = "Article " + catalogue.product_id.astype(str)
    catalogue["category"] = np.resize(CATEGORIES, products)
    prices = rng.lognormal(2.5, 0.7, products).round(2)
    catalogue["unit_cost"] = (prices * rng.uniform(0.3, 0.8, products)).round(2)

    ids, buyer = np.unique(orders.customer_id, return_inverse=True)
    customers = pd.DataFrame({"customer_id": ids})
    customers["region"] = rng.choice(["North", "South", "West"], len(ids))
    favourite, is_thrifty = rng.integers(0, len(CATEGORIES), len(ids)), rng.random(len(ids)) < 0.25

    order = np.repeat(np.arange(len(orders)), 1 + rng.poisson(1.5, len(orders)))
    buyer, product = buyer[order], rng.integers(0, products, len(order))
    in_favourite = product - product % len(CATEGORIES) + favourite[buyer]
    product = np.where(rng.random(len(order)) < 0.5, in_favourite % products, product)
    is_discounted = rng.random(len(order)) < np.where(is_thrifty[buyer], 0.85, 0.05)
    sign = np.where(rng.random(len(orders)) < 0.04, -1, 1)[order]
    lines = pd.DataFrame({"order_id": orders.order_id.to_numpy()[order], "product_id": product + 1})
    lines["quantity"] = sign * (1 + rng.poisson(0.6, len(order)))
    lines["discount"] = is_discounted * 0.2
    lines["line_total"] = (lines.quantity * prices[product] * (1 - lines.discount)).round(2)
    return {
        "customers": customers,
        "orders": orders.drop(columns="amount"),
        "order_lines": lines.drop_duplicates(["order_id", "product_id"], ignore_index=True),
        "products": catalogue,
    }
