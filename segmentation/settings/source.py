"""The options that say what to read and how. A field's docstring is its help text."""

import datetime
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt

from segmentry.settings.joins import Joins
from segmentry.settings.own_measures import by_name
from segmentry.settings.scopes import (
    Definition,
    Execution,
    Layout,
    OneTime,
    Presentation,
    ScopedOptions,
)


def _split_names(value: object) -> object:
    if isinstance(value, str):
        return [name.strip() for name in value.split(",") if name.strip()]
    return value


Names = Annotated[tuple[str, ...], BeforeValidator(_split_names)]


class SourceSettings(ScopedOptions):
    """How a source becomes one row a customer."""

    table: Layout[str | None] = None
    """The table to read from a database that has several."""
    query: Layout[str | None] = None
    """A SELECT to read from a database, in its own dialect, or from files, each of which is a table
    named after it."""
    join: Definition[Joins] = ()
    """A file, or a table of the same database, whose columns are added to the orders: their lines,
    products or customers. May be repeated. Default KEY: the id column that they share."""
    sheet: Layout[str | None] = None
    """The Excel sheet to read, or several separated by commas. Default: the one with the data."""
    encoding: Layout[str | None] = None
    """The text encoding. Default: UTF-8, UTF-16 or Windows-1252, whichever fits."""
    rows: Layout[Literal["orders", "customers"] | None] = None
    """Whether a row is an order line or a customer. Default: decided from the data."""
    where: Definition[str | None] = None
    """A SQL condition on the source's columns. Other rows are left out and counted."""

    customer: Layout[str | None] = None
    """The column that identifies the customer, or several separated by commas."""
    date: Layout[str | None] = None
    """The column with the order date, or the three with its year, month and day."""
    amount: Layout[str | None] = None
    """The column with the amount of money."""
    quantity: Layout[str | None] = None
    """The quantity column, where the amount is quantity times price."""
    price: Layout[str | None] = None
    """The unit price column."""
    order: Layout[str | None] = None
    """The column that identifies the order."""
    status: Layout[str | None] = None
    """The column with the order's status."""
    count_statuses: Definition[Names] = ()
    """Statuses to count as paid that would not be, such as pending,on-hold, or their column."""
    refund_statuses: Definition[Names] = ()
    """Statuses whose rows are refunds to subtract, such as Return."""
    discount: Layout[str | None] = None
    """The column with a discount that the amounts do not yet allow for."""
    discount_as: Definition[
        Literal["amount", "unit-amount", "percent", "fraction", "none"] | None
    ] = None
    """What the discount is: money off the line or off each unit, a share, or none to subtract."""
    date_format: Layout[str | None] = None
    """How dates are written, such as %d/%m/%Y."""
    decimal: Layout[Literal[".", ","] | None] = None
    """The decimal mark of numbers written as text. Default: the one that the values prove."""
    amount_per: Definition[Literal["line", "order"] | None] = None
    """Whether an amount is a line's own, or the order's total repeated on each line."""
    duplicates: Definition[Literal["keep", "drop"] | None] = None
    """Count every repeated row, or none. Default: only whole orders that repeat count once."""
    largest_amount: Definition[PositiveFloat | None] = None
    """Leave out lines above this amount, and accept all others."""
    count_duplicates: Definition[bool] = False
    """Count exact duplicate rows in over 2,000,000 rows that show no sign of any."""

    as_of: OneTime[datetime.date | None] = None
    """The day to segment as of, YYYY-MM-DD. Default: the latest in the data."""
    window_days: Definition[PositiveInt | None] = None
    """Count spending and frequency over this many days only."""

    features: Definition[Names] = ()
    """The features to cluster on, separated by commas. Default: spending, frequency and recency
    for orders, and the measurements of a customer table."""
    measures: Definition[Annotated[dict[str, str], BeforeValidator(by_name)]] = Field(default={})
    """A measure of your own over the order lines, such as "items=sum(quantity)". May be repeated.
    Name it in --features to cluster on it."""
    keep: Presentation[Names] = ()
    """Columns to carry through to current_customers, such as email,name."""
    describe_by: Presentation[Names] = ()
    """Columns to break the segments down by in the report. They never affect the clustering."""
    per: Definition[str | None] = None
    """A column, such as country, each of whose values gets its own segments."""
    memory_limit: Execution[str | None] = None
    """The memory that DuckDB may use before it spills to disk, such as 2GB. Default: 2.6GB,
    or 80% of a smaller machine."""
    reset: Execution[Names] = ()
    """Options not to inherit from the current run, such as where,keep, or all."""
