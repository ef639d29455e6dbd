"""Joining orders to their lines, which makes several rows of one and must not multiply its money.

If the orders have a total, it stays the money and is divided among the lines. Otherwise the lines'
own amounts are the money.
"""

import re
from dataclasses import dataclass
from functools import partial

from segmentry.errors import InputError
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.computed import as_number
from segmentry.sources.columns.concepts import concepts_of, words_of
from segmentry.sources.columns.ranks import rank
from segmentry.sources.columns.roles import candidates, share_of
from segmentry.sources.columns.vocabulary import cell_words
from segmentry.sources.joins.keys import JoinKey, repeats_in
from segmentry.sources.joins.lookups import joined_names, no_partners, refuse_no_partners
from segmentry.sources.parsing import numbers
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.readers.part import ROW_BITS, Part
from segmentry.sources.words import name_key

_OF_MONEY = {"money", "total", "subtotal", "refund", "net", "gross", "price"}
_CHARGES = {"shipping", "freight", "tax", "taxes", "vat", "fee", "fees", "tip"}
_MOST_STRAYS = 0.2
"""With more lines than this that have no order, the orders are only a part of the lines' export."""


@dataclass(frozen=True)
class JoinedLines:
    """Orders with their lines."""

    table: Table
    staged: str
    """The table in DuckDB that holds the rows."""
    sums: list[Column]
    """The orders' columns of money, which are divided among the lines. Any total comes first."""
    has_total: bool
    line_columns_from: int
    """The position of the first column that came from the lines."""


def order_total(orders: Table, settings: SourceSettings) -> Column | None:
    """The orders' own total, unless the options name other columns for the money."""
    if settings.amount:
        told = name_key(settings.amount)
        return next((c for c in orders.columns if name_key(c.name) == told), None)
    if settings.quantity or settings.price:
        return None
    return next(iter(candidates(orders, "amount")), None)


def join_lines(orders: Table, lines: Table, key: JoinKey, settings: SourceSettings) -> JoinedLines:
    """One row a line. `share_totals` must follow, once the products' prices are joined too."""
    orders.load()
    repeats, place = repeats_in(orders, key.left_sql, within_files=True)
    if repeats:
        raise InputError(
            f'{lines.name} cannot be joined on "{key.left.name}", which repeats in both it and '
            f"{orders.name} ({place}). That would multiply the money. Join tables of which one has "
            "a row for each value, or name another key with --join FILE:KEY."
        )
    total = order_total(orders, settings)
    sums = _money_columns(orders, total)
    own = [*orders.all_columns, *_currency_of_symbols(orders, total)]
    added = [column for column in lines.all_columns if column != key.right]
    engine, staged = orders.engine, orders.engine.new_name()
    matched, without_lines, strays, unreadable = engine.row(
        "joins/lines",
        joined=staged,
        order_columns=own,
        line_columns=added,
        lines=lines,
        key=key,
        totals={column: as_number(orders, column, settings.decimal) for column in sums},
    )
    refuse_no_partners(orders, lines, key, matched)
    # Lines that are the money are accounted for even if they have no order.
    keeps_strays = not total and strays + unreadable > 0 and strays <= _MOST_STRAYS * matched
    header = [*(column.name for column in own), *joined_names(orders, lines, added)]
    with_decimal_point = frozenset(
        i for i, column in enumerate([*own, *added]) if column.has_decimal_point
    )

    def part(of: Table, position: int, line: str, condition: str) -> Part:
        rows = f"from {staged} where {condition} and {line} >> {ROW_BITS} = {position}"
        place = partial(_place, orders, None if total else lines, staged)
        relation, name = f"(select *, rowid as _row {rows})", of.parts[position].name
        return Part(
            name,
            relation,
            header,
            "_row",
            with_decimal_point=with_decimal_point,
            has_reasons=True,
            place=place,
        )

    parts = [part(orders, i, "order_line", "true") for i in range(len(orders.parts))]
    if keeps_strays:
        parts += [part(lines, i, "own_line", "order_line is null") for i in range(len(lines.parts))]
    table = Table(engine, orders.name, parts)
    # Beside a total, nothing of the lines may change the money. Else only who and when is settled.
    describing = [
        new
        for position, new in enumerate(table.all_columns)
        if (position < len(orders.all_columns) and own[position] not in orders.columns)
        or (position >= len(own) and (total or _is_of_the_order(new)))
    ]
    table.describe_only(describing)
    table.notes += orders.notes
    without = no_partners({"the orders": without_lines, "the lines": strays + unreadable})
    table.notes.append(
        f'{lines.name} was joined on "{key.left.name}", as {matched:,} order lines.{without}'
    )
    sums = [table.all_columns[own.index(column)] for column in sums]
    return JoinedLines(table, staged, sums, total is not None, len(own))


def share_totals(joined: JoinedLines, decimal: str | None) -> None:
    """Divide the orders' money among their lines, in proportion to what each line is worth."""
    table, total = joined.table, joined.sums[0]
    weights = _weights(table, table.all_columns[joined.line_columns_from :], decimal)
    context = {"joined": joined.staged, "total": total}
    fits = table.engine.row("joins/best_weight", **context, weights=weights)
    listed = [c for c in table.columns if concepts_of(c.name) >= {"refund", "items"}]
    table.engine.rows(
        "joins/share_totals",
        **context,
        weight=weights[fits.index(max(fits))],
        fields=[f"f{table.all_columns.index(column)}" for column in joined.sums],
        on_first_line=[f"f{table.all_columns.index(c)}" for c in listed if c not in joined.sums],
    )
    table.refresh()
    if joined.has_total:
        table.notes.append(f'Each order\'s "{total.name}" was divided among its lines.')


def _weights(table: Table, columns: list[Column], decimal: str | None) -> list[str]:
    """SQL for each way in which a line's value could be meant, the plainest first."""
    numeric = [c for c in columns if share_of(table.values(c), numbers.is_number) > 0.5]

    def best(role: str) -> list[str]:
        ranks = {column: rank(role, column.name.rpartition(".")[2]) for column in numeric}
        found = sorted(filter(ranks.get, numeric), key=lambda column: -ranks[column])
        return [as_number(table, column, decimal) for column in found[:1]]

    quantity = next(iter(best("quantity")), "1")
    gross = [*best("amount"), *(f"{quantity} * {price}" for price in best("price"))] or [quantity]
    discounts = [as_number(table, c, decimal) for c in numeric if "discount" in concepts_of(c.name)]
    return gross + [
        formula.format(value, f"coalesce(abs({discount}), 0)")
        for value in gross
        for discount in discounts[:2]
        for formula in ("{} - {}", "{} * (1 - {})", "{} * (1 - {} / 100)")
    ]


def _money_columns(orders: Table, total: Column | None) -> list[Column]:
    """The total, and the other sums of a whole order, such as its tax or what was refunded."""
    is_yes_or_no = re.compile(f"{cell_words('yes')}|0").fullmatch

    def is_money(column: Column) -> bool:
        concepts, values = concepts_of(column.name), orders.values(column)
        words = set(words_of(column.name))
        if concepts & {"id", "date", "phone"} or words & {"rate", "percent", "zip", "postcode"}:
            return False
        if concepts == {"refund"} and all(map(is_yes_or_no, orders.tally(column))):
            return False
        is_named = concepts & _OF_MONEY or words <= _CHARGES | {"cost"}
        return bool(is_named) and share_of(values, numbers.is_number) > 0.9

    others = [column for column in orders.columns if column != total and is_money(column)]
    return [total, *others] if total else others


def _currency_of_symbols(orders: Table, total: Column | None) -> list[Column]:
    """A total's symbols as a column, which would otherwise be lost when it becomes a number."""
    if not total or total.kind != "text" or candidates(orders, "currency"):
        return []
    if not any(re.search(numbers.CURRENCY, value) for value in orders.values(total)[:200]):
        return []
    return [Column("currency", f"regexp_extract({total.ref}, '{numbers.CURRENCY}')", "text")]


def _is_of_the_order(column: Column) -> bool:
    return any(rank(role, column.name) for role in ("customer", "date", "order"))


def _place(orders: Table, lines: Table | None, staged: str, row: int) -> tuple[str, int]:
    """Where a row came from. Given `lines`, a fault may be in either file, so both are named."""
    query = f"select order_line, own_line from {staged} where rowid = {row}"
    order_line, own_line = orders.engine.db.sql(query).fetchall()[0]
    if lines is None or own_line is None:
        return orders.place(order_line)
    file, line = lines.place(own_line)
    of_order = "" if order_line is None else "{} line {:,} and ".format(*orders.place(order_line))
    return of_order + file, line
