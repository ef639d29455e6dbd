"""A source with one row a customer, taken as it is."""

from collections import defaultdict
from datetime import date

from segmentry.errors import InputError
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.carried import NO_MARKET, carried_columns
from segmentry.sources.columns.concepts import concepts_of
from segmentry.sources.columns.roles import ColumnRoles
from segmentry.sources.customers.durations import count_days_to, measured_columns
from segmentry.sources.customers.features import customer_columns, named_features
from segmentry.sources.customers.number_columns import is_numeric
from segmentry.sources.measured import Measured
from segmentry.sources.parsing import faults, ids
from segmentry.sources.parsing.condition import read_condition
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.reasons import Reason
from segmentry.sources.reconciliation import DIGITS, EXAMPLES, Entry, Example, Reconciliation
from segmentry.sources.words import listed


class CustomerTable:
    """A table of customers and their measurements."""

    def __init__(self, table: Table, settings: SourceSettings) -> None:
        if settings.window_days:
            raise InputError(
                f"--window-days needs order lines, and {table.name} has one row a customer."
            )
        table.load()
        table.describe_only([])  # Joined columns measure a customer as well as any.
        self._table = table
        self._measured = measured_columns(table, settings)
        named = named_features(table, self._measured, settings.features)
        id_column = _id_column(table, settings.customer, named)
        self.columns = {"customer": id_column.name} if id_column else {}
        self.carried = carried_columns(table, settings)
        self._condition = read_condition(table, settings)
        self._chosen = customer_columns(table, settings, self._measured, id_column, self.carried)
        self.features = tuple(column.name for column in self._chosen.features)

    def period(self) -> tuple[None, date | None]:
        """A customer table has no first date. Its last is that of the latest purchase, if given."""
        return None, self._measured.latest

    def measure(self, as_of: date | None) -> Measured:
        """The customers."""
        engine, chosen = self._table.engine, self._chosen
        as_of = as_of or self._measured.latest
        notes = [*count_days_to(self._table, self._measured, as_of), *self._read_rows()]
        context = {"chosen": chosen, "no_market": NO_MARKET, "digits": DIGITS}
        entries = [Entry(*row) for row in engine.rows("staging/customer_accounts", **context)]
        examples = [
            Example(line, market, reason, *self._table.place(line), None)
            for line, market, reason in engine.rows(
                "staging/customer_examples", **context, count=EXAMPLES
            )
        ]
        return Measured(
            engine.arrow("staging/customer_values", **context),
            [column.name for column in (*chosen.numbers, *chosen.texts)],
            {meaning: column.name for meaning, column in chosen.meanings.items()},
            Reconciliation(tuple(entries), tuple(examples), (), DIGITS),
            notes,
            None,
            as_of,
        )

    def _read_rows(self) -> list[str]:
        """Make the table `customer_rows` and check it. Gives the notes."""
        table, chosen = self._table, self._chosen
        form = ids.id_form(table, chosen.id) if chosen.id else None
        rows, unreadable, line, position, clash = table.engine.row(
            "staging/customer_rows", chosen=chosen, form=form, condition=self._condition
        )
        if clash is not None and chosen.id:
            file, number = table.place(clash)
            raise InputError(
                f'{file}: the "{chosen.id.name}" of line {number} is on an earlier row too, with '
                "other values. If rows are order lines, pass --amount. If they are customers, "
                "remove the repeats, or pass --customer with another column."
            )
        notes = list(self._measured.notes)
        if unreadable:
            faulty = None if position is None else chosen.numbers[position]
            cell = {line: next(iter(faulty.parts), faulty)} if faulty else {}
            fault = faults.describe_cells(table, cell, chosen.id).get(line, Reason.SLIPPED)
            advice = "Correct them, or pass --decimal, or --features without that column."
            faults.refuse_unreadable(table, unreadable, rows, [(line, fault)], advice)
            notes.append(
                f"{unreadable:,} of the rows could not be read in full (line "
                f"{table.place(line)[1]}: {fault})."
            )
        if not chosen.id:
            notes.append("There is no id column, so each customer's id is their row number.")
        groups = defaultdict(list)
        for column, why in chosen.passed_over.items():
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
