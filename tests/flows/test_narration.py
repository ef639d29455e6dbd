"""What the terminal says of a run."""

import pandas as pd
import shops


def test_rows_are_counted_once_and_the_forecast_has_its_currency(cli):
    orders = shops.orders("retail", customers=150, days=300)
    orders["status"] = pd.Series("Completed", orders.index).mask(orders.index < 9, "Cancelled")
    orders["customer_id"] = orders.customer_id.astype(str).mask(orders.index < 2)
    orders.assign(amount=orders.amount.map("£{:.2f}".format)).to_csv("orders.csv", index=False)
    printed = cli("run", "orders.csv", "-k", 2)
    assert 'Status "Cancelled": left out: cancelled.' in printed
    assert "Left out: cancelled, 7 rows" in printed
    assert "expected to spend £" in printed
