"""A source with one row a customer, taken as it is."""

from collections import defaultdict
from datetime import date
from functools import cached_property

from segmentry.errors import InputError
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.carried import NO_MARKET, carried_columns
from segmentry.sources.columns.concepts import concepts_of
from segmentry.sources.columns.roles import ColumnRoles
from segmentry.sources.customers.durations import measured_columns
from segmentry.sources.customers.measurements import meanings, measurements
from segmentry.sources.customers.number_columns import is_numeric, number_columns
from segmentry.sources.ledger import DIGITS, EXAMPLES, Entry, Example, Ledger
from segmentry.sources.measured import Measured
from segmentry.sources.orders.parcels import Share
from segmentry.sources.parsing import faults, ids
from segmentry.sources.parsing.condition import read_condition
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.reasons import Reason
from segmentry.sources.words import listed, match_name

_NO_SPREAD = ("empty", "constant")


class CustomerTable:
    """A table of customers and their measurements."""

    def __init__(self, table: Table, settings: SourceSettings) -> None:
        if settings.window_days:
            raise InputError(
                f"--window-days needs order lines, and {table.name} has one row a customer."
            )
        table.load()
        table.describe_only([])  # Joined columns measure a customer as well as any.
        self._table, self._settings = table, settings
        self._measured = measured = measured_columns(table, settings)
        by_name = {column.name: column for column in measured.columns}
        names = [match_name(n, list(by_name), "--features", table.name) for n in settings.features]
        named = [by_name[name] for name in dict.fromkeys(names)]
        self._id = _id_column(table, settings.customer, named)
        self.columns = {"customer": self._id.name} if self._id else {}
        self.carried = carried_columns(table, settings)
        self._condition = read_condition(table, settings)
        found = number_columns(table, measured.columns, named, self._id, settings.decimal)
        self._notations = found.notations
        aside = (*self.carried.described_by, self.carried.market)
        kept = self.carried.kept
        judged = measurements(
            {c: p for c, p in found.summaries.items() if c not in aside}, found.rows
        )
        known = [column for column in measured.meanings.values() if column in judged]
        judged |= {column: None for column in known if judged[column] not in _NO_SPREAD}
        average = measured.meanings.get("order_value")
        if average and found.summaries[average].numbers < found.rows:
            judged[average] = "unknown without a repeat purchase"
        judged |= {c: "dates" for c in measured.other_dates if c not in (*aside, *kept)}
        self._passed_over = {} if named else {c: why for c, why in judged.items() if why}
        self._features = named or [column for column, why in judged.items() if not why]
        if not self._features:
            shown = listed([column.name for column in table.columns], 30)
            raise InputError(
                f"{table.name} has no column of measurements. Name some with --features, or for "
                f"order lines pass --customer and --amount. The columns are {shown}."
            )
        self.features = tuple(column.name for column in self._features)
        self._meanings = meanings(found.summaries)
        if "order_value" in measured.meanings:
            self._meanings.pop("spending", None)  # A summary's monetary_value is an average.
        self._meanings |= measured.meanings
        self._numbers = list(dict.fromkeys([*self._features, *self._meanings.values()]))

    def period(self) -> tuple[None, None]:
        """A customer table has no dates."""
        return None, None

    def measure(self, as_of: date | None, share: Share | None) -> Measured:
        """The customers, or those of one share."""
        engine, notes = self._table.engine, self._list
        context = {**self._context, "share": share}
        entries = [Entry(*row) for row in engine.rows("staging/customer_accounts", **context)]
        examples = [
            Example(line, market, reason, *self._table.place(line), None)
            for line, market, reason in engine.rows(
                "staging/customer_examples", **context, count=EXAMPLES
            )
        ]
        return Measured(
            engine.arrow("staging/customer_values", **context, features=self._features),
            [column.name for column in (*self._numbers, *self._texts)],
            {meaning: column.name for meaning, column in self._meanings.items()},
            Ledger(tuple(entries), tuple(examples), (), DIGITS, has_row_numbers=not self._id),
            notes,
            None,
            as_of or self._measured.as_of,
        )

    @property
    def _texts(self) -> list[Column]:
        return [c for c in self.carried.shown if c.name not in {n.name for n in self._numbers}]

    @property
    def _context(self) -> dict[str, object]:
        return {
            "numbers": self._numbers,
            "texts": self._texts,
            "meanings": self._meanings,
            "market": self.carried.market,
            "id_column": self._id,
            "no_market": NO_MARKET,
            "digits": DIGITS,
        }

    @cached_property
    def _list(self) -> list[str]:
        """Make the table `customer_rows` and check it. Gives the notes."""
        table = self._table
        form = ids.id_form(table, self._id) if self._id else None
        rows, unreadable, line, position, clash = table.engine.row(
            "staging/customer_rows", **self._context, form=form, notations=self._notations,
            condition=self._condition, features=self._features,
        )  # fmt: skip
        if clash is not None and self._id:
            file, number = table.place(clash)
            raise InputError(
                f'{file}: the "{self._id.name}" of line {number} is on an earlier row too, with '
                "other values. If rows are order lines, pass --amount. If they are customers, "
                "remove the repeats, or pass --customer with another column."
            )
        notes = list(self._measured.notes)
        if unreadable:
            faulty = None if position is None else self._numbers[position]
            cell = {line: next(iter(faulty.parts), faulty)} if faulty else {}
            fault = faults.describe_cells(table, cell, self._id).get(line, Reason.SLIPPED)
            advice = "Correct them, or pass --decimal, or --features without that column."
            faults.refuse_unreadable(table, unreadable, rows, [(line, fault)], advice)
            notes.append(
                f"{unreadable:,} of the rows could not be read in full (line "
                f"{table.place(line)[1]}: {fault})."
            )
        if not self._id:
            notes.append("There is no id column, so each customer's id is their row number.")
        groups = defaultdict(list)
        for column, why in self._passed_over.items():
            groups[why].append(column.name)
        if groups:
            shown = "; ".join(f"{listed(names)} ({why})" for why, names in groups.items())
            notes.append(f"Not used as features: {shown}. Name any with --features.")
        return notes


def _id_column(table: Table, told: str | None, features: list[Column]) -> Column | None:
    """A customer column, else one called id, else a first column of distinct words."""
    if told:
        return table.column(told, "--customer")
    free = [column for column in table.columns if column not in features]
    distinct = [
        c for c in free if len(set(table.head[c])) == len(table.head[c]) and all(table.head[c])
    ]
    plain = [
        c
        for c in free
        if concepts_of(c.name) == {"id"} and (c in distinct or c.name.lower() == "id")
    ]
    roles = ColumnRoles(table, {column.ref: column for column in features})
    found = roles.find("customer")
    roles.refuse_doubts()
    if found and (concepts_of(found.name) & {"id"} or not plain):
        return found
    coded = [
        c
        for c in distinct
        if concepts_of(c.name) == {"id", "unknown"} and c.name.lower().endswith("id")
    ]
    words = [
        c for c in distinct
        if c.kind == "text" and (c == table.columns[0] or concepts_of(c.name) == {"name"})
        and concepts_of(c.name) <= {"name", "unknown"} and not is_numeric(table, c)
    ]  # fmt: skip
    return next(iter(plain + coded + words), None)
