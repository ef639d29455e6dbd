import pandas as pd
import pytest

from segmentry.forecast.purchases import Purchases


@pytest.fixture(scope="session")
def purchases_of():
    """Turns a frame from `shops` into Purchases, and gives its last day too."""

    def convert(orders):
        days = orders.order_date.to_numpy().astype("datetime64[D]").astype(int)
        customers = pd.factorize(orders.customer_id, sort=True)[0]
        return Purchases.from_orders(customers, days, orders.amount.to_numpy()), int(days.max())

    return convert
