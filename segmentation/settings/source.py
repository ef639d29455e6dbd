"""The options that say what to read and how. A field's docstring is its help text."""

import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, PositiveInt


def _split_names(value: object) -> object:
    if isinstance(value, str):
        return [name.strip() for name in value.split(",") if name.strip()]
    return value


Names = Annotated[tuple[str, ...], BeforeValidator(_split_names)]


class SourceSettings(BaseModel):
    """How a source becomes one row a customer."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True
    )

    table: str | None = None
    """The table to read from a database that has several."""
    query: str | None = None
    """A SELECT to read from a database, in its own dialect."""
    sheet: str | None = None
    """The Excel sheet to read, or several separated by commas. Default: the one with the data."""
    encoding: str | None = None
    """The text encoding. Default: UTF-8, UTF-16 or Windows-1252, whichever fits."""
    rows: Literal["orders", "customers"] | None = None
    """Whether a row is an order line or a customer. Default: decided from the data."""
    where: str | None = None
    """A SQL condition on the source's columns. Other rows are left out and counted."""

    customer: str | None = None
    """The column that identifies the customer, or several separated by commas."""
    date: str | None = None
    """The column with the order date, or the three with its year, month and day."""
    amount: str | None = None
    """The column with the amount of money."""
    quantity: str | None = None
    """The quantity column, where the amount is quantity times price."""
    price: str | None = None
    """The unit price column."""
    order: str | None = None
    """The column that identifies the order."""
    status: str | None = None
    """The column with the order's status."""
    count_statuses: Names = ()
    """Statuses to count as paid that would not be, such as pending,on-hold."""
    date_format: str | None = None
    """How dates are written, such as %d/%m/%Y."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark of numbers written as text. Default: the one that the values prove."""
    amount_per: Literal["line", "order"] | None = None
    """Whether an amount is a line's own, or the order's total repeated on each line."""
    count_duplicates: bool = False
    """Count exact duplicate rows in over 2,000,000 rows that show no sign of any."""

    as_of: datetime.date | None = None
    """The day to segment as of, YYYY-MM-DD. Default: the latest in the data."""
    window_days: PositiveInt | None = None
    """Count spending and frequency over this many days only."""

    features: Names = ()
    """The features to cluster on, separated by commas. Default: spending, frequency and recency
    for orders, and the measurements of a customer table."""
    keep: Names = ()
    """Columns to carry through to current_customers, such as email,name."""
    describe_by: Names = ()
    """Columns to break the segments down by in the report. They never affect the clustering."""
    per: str | None = None
    """A column, such as country, each of whose values gets its own segments."""
    memory_limit: str | None = None
    """The memory that DuckDB may use before it spills to disk, such as 2GB. Default: 2.6GB,
    or 80% of a smaller machine."""
