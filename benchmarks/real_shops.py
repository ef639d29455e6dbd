"""The public order histories, in the columns of the generated shops."""

from pathlib import Path

import duckdb
import pandas as pd

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "transactions"

_COLUMNS = "(customer_id, order_id, order_date, amount)"
_RETAIL_2010 = """
    select "Customer ID"::bigint, Invoice, InvoiceDate::timestamp, Quantity * Price
    from '{data}/online_retail_II_2009_2010.parquet'
"""
_RETAIL_2011 = """
    select CustomerID::bigint, InvoiceNo, InvoiceDate::timestamp, Quantity * UnitPrice
    from '{data}/online_retail.parquet'
"""
_YEARS = {"Online Retail 2010": _RETAIL_2010, "Online Retail 2011": _RETAIL_2011}
_QUERIES = {
    # The two files share nine days.
    "Online Retail": f"{_RETAIL_2010} where InvoiceDate < '2010-12-01' union all {_RETAIL_2011}",
    "Superstore": """
        select "Customer ID", "Order ID", strptime("Order Date", '%m/%d/%Y'), Sales::double
        from read_csv('{data}/superstore.csv', all_varchar = true)
    """,
    "Retail_Data_Transactions": """
        select customer_id, row_number() over (), strptime(trans_date, '%d-%b-%y'), tran_amount::int
        from read_csv('{data}/Retail_Data_Transactions.csv', all_varchar = true)
    """,
}
NAMES, YEARS = list(_QUERIES), list(_YEARS)


def orders(name: str) -> pd.DataFrame:
    """One row an order line that has a customer, by date."""
    lines = (_QUERIES | _YEARS)[name].format(data=DATA)
    return duckdb.sql(
        f"select * replace (customer_id::varchar as customer_id, round(amount, 2) as amount) "
        f"from ({lines}) as lines {_COLUMNS} where customer_id is not null "
        "order by order_date, order_id, amount"
    ).df()
