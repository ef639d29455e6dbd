"""Money that belongs to an order, but is written on each of its lines, counts once."""

from contextlib import suppress
from dataclasses import dataclass

from segmentry import sql
from segmentry.errors import InputError
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.concepts import concepts_of, words_of
from segmentry.sources.columns.order_columns import OrderColumns
from segmentry.sources.columns.roles import candidates
from segmentry.sources.orders.conflicts import Alternative, ConflictError
from segmentry.sources.orders.line_table import LineTable
from segmentry.sources.orders.status_rules import Statuses
from segmentry.sources.parsing.notations import notations_of
from segmentry.sources.parsing.numbers import Notation
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.reasons import Reason

_ENOUGH_FOR_A_TREND = 30
_SPLIT_ORDER_DAYS = 7
"""A total that returns under its id sooner is the same order's. Later, it is a plan's."""


@dataclass(frozen=True)
class LineValue:
    """Quantity times price, which the source may have beside its amount. Either may be missing."""

    factors: tuple[Column, ...]
    notations: dict[Column, Notation]
    has_price: bool


@dataclass(frozen=True)
class _Tally:
    """Counts of orders, by their sales of one day."""

    orders: int
    constant: int
    """Orders of several lines that all have one amount."""
    varied: int
    extra_rows: int
    """The rows of the constant orders, after the first of each."""
    of_lines: int
    """Constant orders whose amount is what one line is worth..."""
    of_orders: int
    """...and those where it is nearer to what all are worth, or where the lines differ in worth."""
    amounts: int
    """The number of distinct amounts."""
    growth: float | None
    """The slope of log amount on log lines: near 1 for totals, and near 0 for prices."""


def count_totals_once(lines: LineTable, statuses: Statuses, settings: SourceSettings) -> None:
    """Leave out an order's further lines if they repeat its total."""
    amount = lines.format.columns.amount
    if settings.amount_per == "line":
        return
    keeps_copies = settings.duplicates == "keep"
    if not settings.amount_per and not (
        amount and _is_total(lines, statuses, amount, keeps_copies)
    ):
        return
    days = None if settings.amount_per else _SPLIT_ORDER_DAYS
    payment = _payment_key(lines)
    if lines.change("staging/repeated_totals", statuses=statuses, payment=payment, days=days):
        name = lines.format.columns.money.name
        lines.notes.append(f'"{name}" is an order\'s total, and was counted once an order.')


def count_refunds_and_discounts_once(lines: LineTable, settings: SourceSettings) -> None:
    """A refund or discount is the order's where it is the same on lines of different worth."""
    columns, discount = lines.format.columns, lines.format.discount
    figures = {}
    if columns.refunded and not columns.side and not lines.has(Reason.REPEATED_TOTAL):
        figures["refunded"] = columns.refunded
    if discount and discount.kind == "amount":
        figures["discount"] = discount.column
    for figure, column in figures.items():
        concepts = concepts_of(column.name)
        if settings.amount_per == "line" and "order" not in concepts:
            continue
        if "line" in concepts or not (columns.order or columns.date):
            continue
        same, different = lines.row("probes/repeated_figures", figure=figure)
        is_of_order = "order" in concepts or same >= max(4 * different, 1)
        if same + ("order" in concepts) and lines.change(
            "staging/repeated_figures", figure=figure, is_of_order=is_of_order
        ):
            lines.notes.append(
                f'Where "{column.name}" is on each line of an order, it counts once.'
            )


def factor_columns(table: Table, columns: OrderColumns) -> dict[str, Column]:
    """The quantity and the price that a source has beside its amount."""
    found = {role: candidates(table, role, [columns.money]) for role in ("quantity", "price")}
    return {role: fitting[0] for role, fitting in found.items() if fitting}


def line_value(lines: LineTable) -> LineValue:
    """The columns that say what a line is worth, with their cells put into `wide_lines`."""
    found, notations = {}, {}
    for role, column in factor_columns(lines.table, lines.format.columns).items():
        with suppress(InputError):  # A column that can be read in two ways is no evidence.
            if column.kind == "text":
                mark = notations_of(lines.table, [column], None)[column].mark
                notations[column] = Notation(mark or ".", is_plain=False)
            found[role] = column
    lines.widen(found.values())
    return LineValue(tuple(found.values()), notations, "price" in found)


def _is_total(lines: LineTable, statuses: Statuses, amount: Column, keeps_copies: bool) -> bool:
    """Equal amounts in an order are one sign. Prices, the header or a trend are a second."""
    columns, concepts = lines.format.columns, concepts_of(amount.name)
    if concepts & {"line", "unit"}:
        return False
    lines.group()
    several, constant = lines.row("probes/constant_orders")
    if not constant or constant < 0.3 * several:
        return False
    context = {"statuses": statuses, "payment": _payment_key(lines), "value": line_value(lines)}
    tally = _Tally(*lines.row("probes/tally", **context))
    several, is_named = tally.constant + tally.varied, columns.names_order_total
    is_named_surely = is_named and bool(
        concepts & {"order", "invoice"} or "grand" in words_of(amount.name)
    )
    if not tally.constant or (tally.varied and (several < 5 or tally.constant < 0.8 * several)):
        return False
    if tally.of_lines >= 0.8 * tally.constant or (keeps_copies and _are_copies(lines, tally)):
        return False
    if tally.of_orders >= max(tally.constant / 2, 4 * tally.of_lines, 1 if is_named else 2):
        return True
    if tally.varied and not is_named and (several < 20 or tally.constant < 0.95 * several):
        return False
    if is_named_surely and not tally.varied:
        return bool(columns.order) or tally.constant > 1
    if tally.constant < (2 if columns.order else 5):
        return False  # Somebody bought a few things at one price.
    growth = tally.growth if tally.constant >= _ENOUGH_FOR_A_TREND else None
    is_price_list = growth is not None and growth < 0.25 and tally.amounts <= tally.orders / 5
    if not tally.varied and (is_named or (growth or 0) > 0.6) and not is_price_list:
        return True
    if is_price_list and not is_named:
        return False
    is_rare = tally.constant < tally.orders / 10 and not tally.varied
    if is_rare and _are_copies(lines, tally):
        return False  # One row an order, and a few duplicate rows, which a note counts.
    raise ConflictError(
        f'"{amount.name}" is the same on every line in {tally.constant:,} of the {several:,} '
        "orders with several lines.",
        Alternative("it is the order's total, repeated", {"amount_per": "order"}),
        Alternative("it is each line's own amount", {"amount_per": "line"}),
    )


def _are_copies(lines: LineTable, tally: _Tally) -> bool:
    """Whether exact duplicate rows are enough to explain the equal amounts."""
    return bool(lines.row("probes/duplicates")[0] >= tally.extra_rows)


def _payment_key(lines: LineTable) -> str:
    """SQL that tells an order's payments apart, where each was joined to all of its items."""
    columns = lines.format.columns
    if "payment" not in concepts_of(columns.money.name):
        return "0"
    others = [c for c in lines.table.columns if c not in columns.used]
    of_payment = [column for column in others if "payment" in concepts_of(column.name)]
    lines.widen([], {"payment": sql.render("staging/row_hash", columns=of_payment)})
    return "payment"
