"""Statuses drop or subtract rows only where the data give a second sign beside the word.

A column's name is that sign if it says "status", and so are its values if most are statuses.
Otherwise a refund needs an earlier sale, and a cancellation must be of one order, not of a
customer's subscription.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from segmentry import sql
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.concepts import concepts_of, words_of
from segmentry.sources.columns.ranks import rank
from segmentry.sources.columns.status_columns import Flag
from segmentry.sources.orders import status_signs
from segmentry.sources.orders import statuses as words
from segmentry.sources.orders.conflicts import Alternative, ConflictError, also_where
from segmentry.sources.orders.line_table import LineTable
from segmentry.sources.orders.statuses import SEPARATOR, Treatment
from segmentry.sources.parsing.table import Column
from segmentry.sources.words import listed

_COUNTED = (Treatment.COUNTED, Treatment.UNKNOWN)
_FEW_ROWS = 20


@dataclass(frozen=True)
class Statuses:
    """What is done with each value of the column `status` in `lines`, the commonest first."""

    treatments: dict[str, Treatment]
    reversing: tuple[str, ...] = ()
    """Statuses of cancellation whose rows below zero are documents that reverse a sale."""

    def having(self, *names: str) -> list[str]:
        """The statuses with one of some treatments, which SQL gives by name."""
        return [status for status, found in self.treatments.items() if found.name in names]


@dataclass(frozen=True)
class _StatusRows:
    status: str
    rows: int
    positive: int
    negative: int

    @property
    def values(self) -> list[str]:
        """One for each status column, then each flag. Empty where the cell is."""
        return self.status.split(SEPARATOR)


def judge_statuses(lines: LineTable, settings: SourceSettings) -> Statuses:
    """The treatment of each status. No line is changed yet."""
    if not lines.format.has_status:
        return Statuses({})
    found = [_StatusRows(*row) for row in lines.rows("probes/statuses")]
    columns = lines.format.columns
    sources: list[Column | Flag] = [*columns.statuses, *columns.flags]
    by_column = [
        _StatusColumn(lines, settings, found, place, source).treatments()
        for place, source in enumerate(sources)
    ]
    pieces = {
        row.status: [(v, own[v]) for v, own in zip(row.values, by_column, strict=False) if v]
        for row in found
    }
    treatments = {status: words.strongest(own) for status, own in pieces.items()}
    cancelled = [
        row
        for row in found
        if treatments[row.status] is Treatment.CANCELLED
        and all(own is not Treatment.REFUND for _, own in pieces[row.status])
    ]
    has_refunds = any(r.negative and treatments[r.status] in _COUNTED for r in found)
    if not _are_reversals(lines, cancelled, has_refunds):
        return Statuses(treatments)
    treatments |= {row.status: Treatment.REFUND for row in cancelled if not row.positive}
    return Statuses(treatments, tuple(row.status for row in cancelled))


def apply_statuses(lines: LineTable, statuses: Statuses) -> None:
    """Leave out or subtract what the statuses say, and see to it that no refund counts twice."""
    changes = any(treatment not in _COUNTED for treatment in statuses.treatments.values())
    if changes or lines.format.columns.refunded:
        has_plans = bool(statuses.having("REFUNDED")) and _has_plans(lines, statuses)
        lines.rows("staging/settle", statuses=statuses, has_plans=has_plans)
        lines.forget()


def _has_plans(lines: LineTable, statuses: Statuses) -> bool:
    """Whether order ids name plans, under each of which one sum is paid again and again."""
    repeated, histories = lines.row("probes/status_history", statuses=statuses)
    return bool(repeated >= 5 and histories < repeated / 2)


def _are_reversals(lines: LineTable, cancelled: list[_StatusRows], has_refunds: bool) -> bool:
    """Whether cancelled rows below zero undo earlier sales, and are not void themselves."""
    if not any(row.negative for row in cancelled):
        return False
    if has_refunds and any(row.positive for row in cancelled):
        return False  # Sales and refunds can both be cancelled, and these are such refunds.
    signs = status_signs.earlier_sales(lines, [row.status for row in cancelled], are_negative=True)
    return signs.are_refunds or signs.are_matched


class _StatusColumn:
    """One status column or flag, and the rows that have each of its values."""

    def __init__(
        self,
        lines: LineTable,
        settings: SourceSettings,
        found: list[_StatusRows],
        place: int,
        source: Column | Flag,
    ) -> None:
        self._lines, self._settings, self._place = lines, settings, place
        self._flag = source if isinstance(source, Flag) else None
        self._column = source.column if isinstance(source, Flag) else source
        self._found = [row for row in found if row.values[place]]
        self._rows: Counter[str] = Counter()
        for row in self._found:
            self._rows[row.values[place]] += row.rows

    def treatments(self) -> dict[str, Treatment]:
        """By the words, then by the options, and for the rest by the second signs."""
        settings, name = self._settings, self._column.name
        is_named = bool(self._flag or settings.status or rank("status", name))
        found = words.treat(self._rows, "type" in concepts_of(name), whole_words=not is_named)
        is_doubtful_type = not is_named and not words.are_statuses(self._rows)
        if is_doubtful_type:
            found = {v: t if t is Treatment.REFUND else Treatment.COUNTED for v, t in found.items()}
        told = dict.fromkeys(self._named_in(settings.refund_statuses), Treatment.REFUND)
        told |= dict.fromkeys(self._named_in(settings.count_statuses), Treatment.COUNTED)
        if self._column.parts or (self._flag and self._flag.values):
            return found | told  # A platform's own rule, or a column of debits and credits.

        def having(*treatments: Treatment) -> list[str]:
            return [v for v, t in found.items() if t in treatments and v not in told]

        counted = []
        if is_doubtful_type or self._flag:
            counted += [value for value in having(Treatment.REFUND) if not self._is_refund(value)]
        if self._flag:
            ended = [value for value in having(Treatment.CANCELLED) if value == "cancelled"]
        else:
            ended = having(Treatment.CANCELLED, Treatment.FAILED, Treatment.UNPAID)
            ended *= Treatment.COUNTED not in found.values()
        if ended and self._is_of_customers(ended):
            counted += ended
        self._refuse_mostly_returned(having(Treatment.REFUNDED))
        return found | dict.fromkeys(counted, Treatment.COUNTED) | told

    def _named_in(self, names: Collection[str]) -> list[str]:
        """The values that an option names, one by one or by their column."""
        keys = set(map(words.status_key, names))
        is_all = words.status_key(self._column.name) in keys
        return [value for value in self._rows if is_all or words.status_key(value) in keys]

    def _with(self, values: Collection[str]) -> list[_StatusRows]:
        return [row for row in self._found if row.values[self._place] in values]

    def _option(self, option: str, values: Collection[str]) -> dict[str, object]:
        names = [self._column.name] if self._flag else values
        return {option: (*getattr(self._settings, option), *names)}

    def _left_out(self, values: Collection[str]) -> dict[str, object]:
        """The --where that leaves out the rows with some values, or with the flag set."""
        name, test = sql.ident(self._column.name), "not in"
        if self._flag:
            is_unset = re.compile(self._flag.unset, re.IGNORECASE).fullmatch
            unset = sorted(filter(is_unset, self._lines.table.tally(self._column)))
            if not unset:
                return also_where(self._settings, f"{name} is null")
            if all(value.isdigit() for value in unset):
                return also_where(self._settings, f"coalesce({name}::integer, 0) = 0")
            values, test = ["", *unset], "in"
        listing = ", ".join(map(sql.literal, values))
        return also_where(self._settings, f"coalesce({name}::varchar, '') {test} ({listing})")

    def _subject(self, values: Collection[str]) -> str:
        name = self._column.name
        return f'"{name}"' if self._flag else f'{listed(list(values), last="or")} in "{name}"'

    def _is_refund(self, value: str) -> bool:
        """Whether the rows of a type such as "Return" are refunds, and not sales."""
        rows = self._with([value])
        if sum(row.negative for row in rows) >= sum(row.positive for row in rows):
            return True
        signs = status_signs.earlier_sales(self._lines, [row.status for row in rows])
        is_ambiguous = words.may_be_round_trip(value)
        if signs.are_sales and is_ambiguous and not signs.are_matched:
            self._lines.notes.append(
                f"{self._subject([value])} was counted as a sale, because such rows are often a "
                f"customer's first. If they are refunds, pass --refund-statuses {value}."
            )
            return False
        if is_ambiguous:
            is_sure = (signs.are_refunds or signs.are_matched) and not signs.are_simultaneous
        else:
            is_sure = signs.first_of_customer < 5 or signs.are_matched or not signs.are_sales
        if is_sure and not (is_ambiguous and signs.are_sales):
            return True
        raise ConflictError(
            f"{self._subject([value])} could mark refunds or sales: {signs.first_of_customer:,} of "
            f"{signs.orders:,} such orders have no earlier sale to their customer, and "
            f"{signs.matched:,} have one of their id or amount.",
            Alternative("they are refunds", self._option("refund_statuses", [value])),
            Alternative("they are sales", self._option("count_statuses", [value])),
        )

    def _is_of_customers(self, values: list[str]) -> bool:
        """Whether a cancellation ended a subscription, whose earlier payments were made."""
        rows = self._with(values)
        is_dated = self._flag is not None and self._flag == self._lines.format.cancellation
        signs = status_signs.cancellations(self._lines, [row.status for row in rows], is_dated)
        if not signs.span_orders and not signs.come_late:
            return False
        paid = sum(row.rows for row in rows if any(map(words.is_paid, row.values)))
        is_paid = paid > sum(row.rows for row in rows) / 2
        if is_paid or signs.share_dates or any(map(words.is_running, self._rows)):
            self._lines.notes.append(
                f"{self._subject(values)} was taken for the end of a subscription, whose earlier "
                "payments count."
            )
            return True
        finding = "marks nearly all of a customer's orders or none"
        raise ConflictError(
            f"{self._subject(values)} "
            f"{finding if signs.span_orders else 'is mostly months after the order'}.",
            Alternative("it is the end of a subscription", self._option("count_statuses", values)),
            Alternative("those orders were not paid", self._left_out(values)),
        )

    def _refuse_mostly_returned(self, refunded: list[str]) -> None:
        """Where things are hired out, "returned" is how a paid order ends."""
        is_in_name = self._flag and any(map(words.may_be_round_trip, words_of(self._column.name)))
        values = [value for value in refunded if is_in_name or words.may_be_round_trip(value)]
        rows = sum(row.positive for row in self._with(values))
        if rows >= _FEW_ROWS and rows > self._lines.counts.rows[None] / 2:
            raise ConflictError(
                f"{rows:,} of {self._lines.counts.rows[None]:,} rows have {self._subject(values)}.",
                Alternative("hired things came back", self._option("count_statuses", values)),
                Alternative("they were refunded", self._left_out(values)),
            )
