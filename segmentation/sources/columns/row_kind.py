"""Whether a source holds order lines or one row a customer."""

from typing import Literal

from segmentry.errors import InputError
from segmentry.measures.builtin import BUILT_IN, CORE
from segmentry.measures.declared import SHARE
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.concepts import concepts_of, words_of
from segmentry.sources.columns.money_columns import ledger_sides
from segmentry.sources.columns.platforms import KnownExport
from segmentry.sources.columns.ranks import SURE, rank
from segmentry.sources.columns.roles import candidates, share_of
from segmentry.sources.parsing import numbers
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.words import name_key

_CUSTOMER_MONEY = {"spend", "spent", "spending", "monetary"}


def row_kind(table: Table, settings: SourceSettings) -> Literal["orders", "customers"]:
    """Orders if there is an order column, customers repeat, or each row is a dated amount."""
    if settings.rows:
        return settings.rows
    if settings.order or settings.amount or settings.price or settings.quantity or settings.date:
        return "orders"
    if len(KnownExport(table).layout.has) > 1:  # One telling column could be a customer table's.
        return "orders"
    told = settings.customer and [table.column(settings.customer, "--customer")]
    customer = next(iter(told or candidates(table, "customer")), None)
    money = candidates(table, "amount", [customer]) or candidates(table, "price", [customer])
    money = money or ledger_sides(table)
    is_dated = max((rank("date", c.name) + 1 for c in candidates(table, "date")), default=0) - 1
    if any(_names_orders(table, c, customer) for c in candidates(table, "order", [customer])):
        return "orders"
    is_lifetime = bool(money) and bool(_CUSTOMER_MONEY & set(words_of(money[0].name)))
    has_measures = any(_is_measure(table, c) for c in table.columns if c != customer)
    is_sale = bool(money) and not is_lifetime and not has_measures
    names_columns = any(_names_column(table, name, settings) for name in settings.features)
    if not names_columns and money and (is_dated >= 95 or (is_dated >= SURE and is_sale)):
        return "orders"
    if customer is None:
        # Orders whose customer column went unrecognised must not pass for a list of customers.
        has_id = any(_is_id(table, column) for column in table.columns)
        is_log = (is_sale and len(table.columns) > 1) or (is_dated >= 0 and not has_id)
        is_log |= is_dated >= 90 and bool(money) and not is_lifetime
        return "orders" if is_log and not names_columns else "customers"
    rows, customers, distinct_rows = _repeats(table, customer)
    is_log = is_dated >= SURE and distinct_rows > 1.05 * customers  # Whose amount is unrecognised.
    if rows == customers or not (money or is_log) or (customers == distinct_rows and not is_sale):
        return "customers"
    if has_measures and is_dated < SURE and rows < 1.05 * customers:
        raise InputError(
            f'{table.name}: a few values of "{customer.name}" are on more than one row. If rows '
            "are order lines, pass --rows orders. If they are customers, remove the repeats."
        )
    return "orders"


def _names_column(table: Table, feature: str, settings: SourceSettings) -> bool:
    """Whether a feature is meant as a column of the source, and not as a measure of orders."""
    key = name_key(feature)
    if key in map(name_key, [*CORE, *settings.measures]):
        return False
    is_measure = key in map(name_key, BUILT_IN) or SHARE in feature.lower()
    return not is_measure or any(name_key(column.name) == key for column in table.columns)


def _names_orders(table: Table, column: Column, customer: Column | None) -> bool:
    """Customers do not share order ids, as they do the values of "no_of_order" or "basket"."""
    customers = len(set(table.head[customer])) if customer else 0
    return rank("order", column.name) >= SURE and len(set(table.head[column])) >= 0.9 * customers


def _is_id(table: Table, column: Column) -> bool:
    if name_key(column.name) in ("name", "fullname", "company", "companyname"):
        return len(set(table.head[column])) == len(table.head[column])
    return concepts_of(column.name) == {"id"}


def _is_measure(table: Table, column: Column) -> bool:
    """Whether a column holds numbers that an order line would not have."""
    roles = ("amount", "price", "quantity", "date", "refunded", "status", "debit", "credit")
    if concepts_of(column.name) & {"id", "cancelled"} or any(
        rank(role, column.name) for role in roles
    ):
        return False
    is_named = not column.name.startswith("Unnamed: ")
    return is_named and share_of(table.head[column], numbers.is_number) > 0.5


def _repeats(table: Table, customer: Column) -> tuple[int, int, int]:
    """The numbers of rows, of customers and of distinct rows: in the first rows, if they tell."""
    for source in ("head", "raw"):
        counts = table.engine.row("probes/repeats", source=source, customer=customer)
        if table.is_all_in_head or counts[2] > 1.05 * counts[1]:
            break
    return counts[0], counts[1], counts[2]
