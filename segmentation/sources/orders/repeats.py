"""Rows that tell of one sale twice: in two files, under two statuses, or exported again."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from datetime import date
from itertools import pairwise

from segmentry import sql
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.concepts import concepts_of, words_of
from segmentry.sources.orders.line_table import LineTable
from segmentry.sources.orders.status_rules import Statuses
from segmentry.sources.parsing.table import Column

FEW_ROWS = 2_000_000
"""Up to this size, another scan of the source costs too little to avoid."""
_PAIRED_BY_CHANCE = 0.0002
_NEARLY_ALL = 0.8
_STRETCH_ORDERS = 10
_ROW_NUMBER = re.compile(r"(unnamed|row|index)(\b|_|id|num)|#$", re.IGNORECASE)
_MESSAGE_ID = re.compile(
    r"(?i)((event|message|msg|request|record|session|hit|webhook)[\W_]?)?(id|uuid)"
    r"|(attempt|retr(y|ies)).*"
)
_EXPORT_STAMP = re.compile(
    r"\b(file(name)?|batch|etl|snapshot|(export|import|extract|load|sync|ingest|receiv|updat)e?d?)\b"
)
_LINE_NUMBER = re.compile(r"(order item|(order |invoice )?line( item)?) (id|no|nr|num|number)")
_NOT_OF_THE_ITEM = {"other", "place", "status", "list", "discount", "first", "last", "foreign"}


@dataclass(frozen=True)
class _Signs:
    """What the amounts and times of orders show, without a look at their other cells."""

    may_be_copies: int
    """Orders whose rows could be there twice or three times."""
    orders: int
    rows: int
    several: int
    """Orders of several rows."""
    alike: int
    """Those of them with one amount throughout, or with every amount in pairs."""
    retimed: int
    """Orders whose rows differ in time."""
    retimed_alike: int
    paired: int
    """Those that are alike and have four rows or more..."""
    paired_rows: int
    """...and their rows."""


@dataclass(frozen=True)
class _Repeats:
    """Counts of orders in which every row is repeated, in the cells that tell rows apart."""

    single: int
    """Those that repeat one row, at one time..."""
    single_twice: int
    """...exactly twice..."""
    single_amounts: int
    """...and their distinct amounts."""
    mixed: int
    """Those that repeat several different rows, at one time."""
    long: int
    """Those of them with too many different rows for all to be repeated by chance."""
    retimed: int
    """Those whose copies have another time..."""
    retimed_amounts: int
    partial: int
    """Other orders, in which only some rows are repeated: lines that were rung up twice."""


def drop_overlap_of_files(lines: LineTable) -> None:
    """A line that is in two files counts once, as the later export has it."""
    columns = lines.format.columns
    if len(lines.table.parts) == 1 or not (columns.order or columns.date):
        return
    if not lines.row("probes/spans_files")[0]:
        return

    def tells(column: Column) -> bool:
        concepts = concepts_of(column.name)
        if columns.order:
            return "line" in concepts and not concepts & _NOT_OF_THE_ITEM
        return not concepts & {"status", "date", "time"}

    lines.widen([], {"item": _hash(filter(tells, _other_columns(lines)))})
    lines.rows("staging/file_ends")
    lines.change("staging/overlap", is_order_total=columns.names_order_total)


def drop_status_history(lines: LineTable, statuses: Statuses) -> None:
    """Where each change of an order's status is a row with its amount, the order counts once.

    Payments under one id, as of a monthly plan, repeat a status. A history never does.
    """
    if len(statuses.treatments) < 2 or not lines.format.columns.order:
        return
    repeated, histories = lines.row("probes/status_history", statuses=statuses)
    if histories and histories >= 0.9 * repeated:
        lines.change("staging/status_history", statuses=statuses)
        lines.notes.append("An order that has a row for each change of status was counted once.")


def drop_repeated_orders(lines: LineTable, statuses: Statuses, settings: SourceSettings) -> None:
    """Whole orders that were sent or exported again count once. Scattered duplicate lines stay."""
    lines.group()
    by_day = {day: _Signs(*counts) for day, *counts in lines.rows("probes/repeat_signs")}
    if not by_day:
        return
    signs = _Signs(*map(sum, zip(*map(astuple, by_day.values()), strict=True)))
    guesses = {
        day: Counter({2: own.may_be_copies, 1: own.orders - own.may_be_copies})
        for day, own in by_day.items()
    }
    is_suspect = _may_repeat(signs) or _bulk_days(guesses)
    if settings.duplicates == "drop" or (is_suspect and settings.duplicates is None):
        _find_copies(lines, statuses)
        if settings.duplicates == "drop":
            dropped = lines.change("staging/drop_copies", is_every_copy=True)
        else:
            dropped = _drop_copies(
                lines, signs, {d: own.orders for d, own in by_day.items()}, settings
            )
        if dropped:
            rows = f"{dropped:,} {'row repeats' if dropped == 1 else 'rows repeat'}"
            lines.notes.append(
                f"{rows} an order that the source already has, and did not count. "
                "To count such rows, pass --duplicates keep."
            )


def drop_repeated_lines(lines: LineTable, statuses: Statuses, settings: SourceSettings) -> None:
    """A line counts once where its number shows that a join, as to payments, has multiplied it."""
    table, columns = lines.table, lines.format.columns
    if settings.duplicates == "keep" or columns.order is None or columns.order not in table.head:
        return
    if "payment" in concepts_of(columns.money.name):
        return  # Two payments of one order share its items, and both count.
    for column in _other_columns(lines):
        if _LINE_NUMBER.fullmatch(" ".join(words_of(column.name))):
            pairs = list(zip(table.head[columns.order], table.head[column], strict=True))
            firsts = {order for order, number in pairs if number == "1"}
            is_count = len(firsts) > _NEARLY_ALL * len(set(table.head[columns.order]))
            if is_count and len(set(pairs)) < len(pairs):
                lines.widen([column])
                lines.change("staging/repeated_lines", statuses=statuses, number=column)
            return


def _may_repeat(signs: _Signs) -> bool:
    is_beyond_chance = signs.paired_rows > _PAIRED_BY_CHANCE * signs.rows
    is_common = signs.rows <= FEW_ROWS or (is_beyond_chance and signs.paired > signs.alike / 4)
    return (
        signs.alike >= max(_NEARLY_ALL * signs.several, 1)
        or signs.retimed_alike >= max(_NEARLY_ALL * signs.retimed, 1)
        or (signs.paired > 0 and is_common)
    )


def _find_copies(lines: LineTable, statuses: Statuses) -> None:
    """Make the table `copies`. A row's own id tells it from a neighbour, not from a later copy."""
    telling = [
        column
        for column in _other_columns(lines)
        if not concepts_of(column.name) & {"status", "date", "time", "created"}
        and not _EXPORT_STAMP.search(" ".join(words_of(column.name)))
    ]
    ids = [column for column in telling if _MESSAGE_ID.fullmatch(column.name)]
    times = [lines.format.columns.time] if lines.format.columns.time else []
    content = _hash(column for column in telling if column not in ids)
    lines.widen([], {"content": content, "message": _hash(ids), "clock": _hash(times)})
    lines.rows("staging/copies", statuses=statuses)


def _drop_copies(
    lines: LineTable, signs: _Signs, orders: Mapping[date, int], settings: SourceSettings
) -> int:
    times: dict[date, Counter[int]] = {day: Counter({1: count}) for day, count in orders.items()}
    for day, copies, count in lines.rows("probes/copies_by_day"):
        times[day].update({copies: count, 1: -count})
    bulk = _bulk_days(times)
    found = _Repeats(*lines.row("probes/repeats_of_orders", bulk=bulk))
    others = sum(count for day, count in orders.items() if day not in bulk)
    if found.single + found.mixed > 0.15 * others and others > _STRETCH_ORDERS:
        bulk = {}  # Repeats are so common that some stretches of them come by chance.
        found = _Repeats(*lines.row("probes/repeats_of_orders", bulk=bulk))

    def is_no_habit(count: int, amounts: int, usual_share: float) -> bool:
        """People do buy two of a thing, but it is then often, and at few prices."""
        is_rare = count <= usual_share * signs.orders
        return signs.orders >= _STRETCH_ORDERS and (is_rare or amounts > count / 2)

    mixed = found.mixed >= max(2, 3 * found.partial)
    # In a source with one row an order, an order id can only repeat by mistake.
    is_row_an_order = found.single >= max(2, _NEARLY_ALL * (signs.several - found.retimed))
    single = (mixed and found.single >= 3 * found.partial) or (
        is_row_an_order
        and bool(lines.format.columns.order)
        and settings.amount_per != "line"
        and found.single_twice >= _NEARLY_ALL * found.single
        and is_no_habit(found.single, found.single_amounts, 0.1)
    )
    retimed = found.retimed >= max(1, _NEARLY_ALL * signs.retimed) and is_no_habit(
        found.retimed, found.retimed_amounts, 1 / 3
    )
    kinds = {"mixed": mixed, "long": found.long > 0, "single": single, "retimed": retimed}
    chosen = [kind for kind, is_dropped in kinds.items() if is_dropped]
    if not bulk and not chosen:
        return 0
    return lines.change("staging/drop_copies", is_every_copy=False, bulk=bulk, kinds=chosen)


def _bulk_days(times: Mapping[date, Counter[int]]) -> dict[date, int]:
    """The days of an export that is there several times, and how many times.

    `times` counts each day's orders by how often all of their rows are repeated.
    """
    days = sorted(times)
    found: dict[date, int] = {}
    for start in range(len(days)):
        stretch: Counter[int] = Counter()
        end = start
        while end < len(days) and stretch.total() < _STRETCH_ORDERS:
            stretch += times[days[end]]
            end += 1
        if (copies := _common_copies(stretch)) > 1:
            found |= {day: max(copies, found.get(day, 1)) for day in days[start:end]}
    # A stretch goes on to the first day that is not all repeats: an export may end at noon.
    inner = set(found)
    for ordered in (days, days[::-1]):
        for day, following in pairwise(ordered):
            if day in found and (day in inner or not times[day][1]):
                found.setdefault(following, found[day])
    return found


def _common_copies(stretch: Counter[int]) -> int:
    """How many times nearly every order of a stretch is there."""
    orders = stretch.total()
    if orders < _STRETCH_ORDERS:
        return 1
    copies, count = stretch.most_common(1)[0]
    repeated = orders - stretch[1]
    return copies if repeated >= 0.9 * orders and count >= 0.7 * orders else 1


def _other_columns(lines: LineTable) -> Sequence[Column]:
    """The columns that a line's parsed values do not cover, less row numbers."""
    columns = lines.format.columns
    used = [column for column in columns.used if column != columns.sign or columns.quantity]
    return [c for c in lines.table.columns if c not in used and not _ROW_NUMBER.match(c.name)]


def _hash(columns: Iterable[Column]) -> str:
    return sql.render("staging/row_hash", columns=list(columns))
