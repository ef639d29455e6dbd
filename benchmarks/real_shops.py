"""The public order histories, in the columns of the generated shops."""

from pathlib import Path

import duckdb
import pandas as pd

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "transactions"

_COLUMNS = "(customer_id, order_id, order_date, amount)"
_QUERIES = {
    # The two files share nine days.
    "Online Retail": """
        select "Customer ID"::bigint, Invoice, InvoiceDate::timestamp, Quantity * Price
        from '{data}/online_retail_II_2009_2010.parquet' where InvoiceDate < '2010-12-01'
        union all
        select CustomerID, InvoiceNo, InvoiceDate::timestamp, Quantity * UnitPrice
        from '{data}/online_retail.parquet'
    """,
    "Superstore": """
        select "Customer ID", "Order ID", strptime("Order Date", '%m/%d/%Y'), Sales::double
        from read_csv('{data}/superstore.csv', all_varchar = true)
    """,
    "Retail_Data_Transactions": """
        select customer_id, row_number() over (), strptime(trans_date, '%d-%b-%y'), tran_amount::int
        from read_csv('{data}/Retail_Data_Transactions.csv', all_varchar = true)
    """,
}
NAMES = list(_QUERIES)


def orders(name: str) -> pd.DataFrame:
    """One row an order line that has a customer, by date."""
    lines = _QUERIES[name].format(data=DATA)
    return duckdb.sql(
        f"select * replace (customer_id::varchar as customer_id, round(amount, 2) as amount) "
        f"from ({lines}) as lines {_COLUMNS} where customer_id is not null "
        "order by order_date, order_id, amount"
    ).df()
