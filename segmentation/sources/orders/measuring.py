"""From the relations `orders` and `order_lines` to one row a customer."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

import duckdb
import numpy as np
import pyarrow as pa

from segmentry import sql
from segmentry.errors import InputError
from segmentry.measures.aggregates import AggregateError, checked_aggregate
from segmentry.measures.builtin import BUILT_IN, CORE, LINE_FACTS
from segmentry.measures.declared import SHARE, own_measure, slug, value_share
from segmentry.measures.measure import Measure
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.carried import Carried
from segmentry.sources.columns.order_columns import OrderColumns
from segmentry.sources.engine import gist
from segmentry.sources.numbering import Numbers
from segmentry.sources.orders.history import OrderHistory
from segmentry.sources.orders.line_columns import LineColumns
from segmentry.sources.orders.line_facts import line_facts
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.words import match_name, name_key

DIGITS = 12
"""A sum of doubles varies in its last digits with the order of the lines, so those are dropped."""
SAMPLE = 50_000
"""The fewest customers who stand for a large shop on a costly measure."""
_ROSTER_WIDTH = 4


@dataclass(frozen=True)
class CustomerMeasures:
    table: pa.Table
    """The four columns of the roster, then the values."""
    names: list[str]
    """The names of the values: the measures, then the carried columns."""
    meanings: dict[str, str]
    numbers: Numbers
    """Each row's `customer_number`."""


class Measuring:
    """The measures that a source of orders gives, and which of them are the features."""

    def __init__(
        self, table: Table, settings: SourceSettings, columns: OrderColumns, carried: Carried
    ) -> None:
        self._table, self._carried, self._lines = table, carried, LineColumns(table, settings)
        self._is_dated = columns.date is not None
        if settings.window_days and not self._is_dated:
            raise self._undated("--window-days")
        self._facts = line_facts(table, self._lines, columns)
        own = {name: own_measure(name, text) for name, text in settings.measures.items()}
        carried.refuse_names([*CORE, *map(str.lower, own)])
        # The user's own measure, or a column of theirs, takes the place of a built-in one.
        taken = {name.lower() for name in (*own, *(column.name for column in carried.shown))}
        self._measures = {
            name: measure
            for name, measure in BUILT_IN.items()
            if name not in taken and not self._lack(measure)
        } | own
        self._aggregates = {name: self._checked(measure) for name, measure in own.items()}

        named = [self._feature(name) for name in settings.features]
        self._measures |= {measure.name: measure for measure in named}
        defaults = [measure for measure in self._measures.values() if measure.is_default]
        self.features = tuple(dict.fromkeys(measure.name for measure in named or defaults))

    def drop_further_measures(self) -> None:
        """Keep only the features, the core measures and the user's own."""
        self._measures = {
            name: measure
            for name, measure in self._measures.items()
            if name in self.features or name in CORE or measure.is_own
        }

    @property
    def columns(self) -> list[Column]:
        """The source's columns that the measures read, for the reader's first pass to keep."""
        of_lines = (own for own in self._measures.values() if own.over == "order_lines")
        texts = (f"{own.sql} {self._facts.get(own.needs or '', '')}" for own in of_lines)
        return list(self._lines.named_in(" ".join(texts)).values())

    def customers(self, history: OrderHistory) -> CustomerMeasures:
        shown = [column.name for column in self._carried.shown]
        of_orders = [own for own in self._measures.values() if own.over == "orders"]
        of_lines = [own for own in self._measures.values() if own.over == "order_lines"]
        table = history.query(
            "marts/customers",
            {"window_start": history.window_start or date.min, "as_of": history.as_of or date.min},
            measures=of_orders,
            has_carried=bool(shown),
        )
        numbers = table[0].to_numpy()
        ids = history.lines.customers.ids.take(numbers).cast(pa.string())
        table = table.set_column(0, "customer_id", ids)
        sampled = [own for own in of_lines if own.is_costly and own.name not in self.features]
        step = max(1, history.lines.in_all_shares(len(table)) // SAMPLE)
        sampled = sampled if step > 1 else []
        exact = [own for own in of_lines if own not in sampled]
        found = self._of_customers(numbers, history, exact)
        found |= self._of_customers(numbers, history, sampled, step)
        for i, measure in enumerate(of_lines, start=_ROSTER_WIDTH + len(of_orders)):
            table = table.add_column(i, measure.name, found[measure.name])
        meanings = {measure.meaning: measure.name for measure in (*of_orders, *of_lines)}
        return CustomerMeasures(table, [*meanings.values(), *shown], meanings, numbers)

    def _of_customers(
        self, numbers: Numbers, history: OrderHistory, measures: list[Measure], step: int = 1
    ) -> dict[str, pa.Array]:
        """Measures over lines, row for row with some customers, for one in `step` of them."""
        if not measures:
            return {}
        rows = self._over_lines(history, measures, step)
        found = history.lines.customers.places_among(rows[0].to_numpy())[numbers]
        places = pa.array(found, mask=found < 0)
        return {
            measure.name: _as_numbers(measure, values).take(places)
            for measure, values in zip(measures, rows.columns[1:], strict=True)
        }

    def _over_lines(self, history: OrderHistory, measures: list[Measure], step: int) -> pa.Table:
        """All in one pass over the lines. If that fails, each of the user's is tried alone."""

        def query(measures: list[Measure], is_trial: bool = False) -> pa.Table:
            needed = {measure.needs for measure in measures}
            derived = {name: text for name, text in self._facts.items() if name in needed}
            if history.is_dated and "as_of" not in map(str.lower, self._lines.by_name):
                derived["as_of"] = f"{sql.literal(history.as_of or date.min)}::date"
            return history.query(
                "marts/line_measures",
                aggregates=[self._aggregates.get(own.name, own.sql) for own in measures],
                derived=derived,
                window_start=history.window_start or date.min,
                step=step,
                is_trial=is_trial,
            )

        faults = (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError)
        try:
            return query(measures)
        except faults:
            for is_trial in (True, False):
                for measure in (own for own in measures if own.is_own):
                    try:
                        query([measure], is_trial)
                    except faults as error:
                        raise _refusal(measure, f"cannot be computed: {gist(error)}") from None
            raise

    def _checked(self, measure: Measure) -> str:
        columns = ["customer_id", "order_id", "amount", *self._lines.by_name]
        columns[2:2] = ["date", "as_of"] if self._is_dated else []
        try:
            return checked_aggregate(self._table.engine.db, measure.sql, columns)
        except AggregateError as error:
            raise _refusal(measure, str(error)) from None

    def _lack(self, measure: Measure) -> InputError | None:
        """What keeps a built-in measure from this source."""
        if measure.needs_dates and not self._is_dated:
            return self._undated(measure.name)
        if measure.needs and measure.needs not in self._facts:
            return InputError(
                f"{measure.name} needs {LINE_FACTS[measure.needs]}, and none was recognised in "
                f'{self._table.name}. Declare it with --measure "{measure.name}=AGGREGATE".'
            )
        return None

    def _undated(self, what: str) -> InputError:
        return InputError(
            f"{self._table.name} has no date column, which {what} needs. Pass --date if it has one."
        )

    def _feature(self, wanted: str) -> Measure:
        """The measure that --features means."""
        if name_key(wanted) not in map(name_key, self._measures):
            of_column, _, value = slug(wanted).partition(SHARE)
            for name, measure in BUILT_IN.items():
                if name_key(name) == name_key(wanted):
                    self._carried.refuse_names([name])
                    raise self._lack(measure) or InputError(f"--features: {name} is not available.")
            for column in self._lines.by_name:
                if slug(column) == of_column and value:
                    return value_share(column, value)
                if name_key(column) == name_key(wanted):
                    raise self._not_a_measure(column)
        name = match_name(wanted, list(self._measures), "--features", "a source of orders")
        return self._measures[name]

    def _not_a_measure(self, column: str) -> InputError:
        commonest = Counter(self._lines.first_values(column)).most_common(5)
        shares = ",".join(value_share(column, value).name for value, _ in commonest)
        return InputError(
            f'--features: "{column}" is a column of the lines, and a feature is one number a '
            f"customer. For shares of spending on its values, name them: {shares}. For a total, "
            f"pass --measure '{slug(column)}=sum({sql.ident(column)})' as well."
        )


def _refusal(measure: Measure, reason: str) -> InputError:
    return InputError(f'The measure "{measure.name}={measure.sql}" {reason}')


def _as_numbers(measure: Measure, values: pa.ChunkedArray) -> pa.Array:
    """As float64, with null for what is missing or infinite."""
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean)
    if not any(is_kind(values.type) for is_kind in kinds):
        advice = "For days, use date_diff('day', first, last). For text, count it or compare it."
        raise _refusal(measure, f"gives {values.type}, and must give a number. {advice}")
    numbers = values.cast(pa.float64(), safe=False).to_numpy()
    is_known = np.isfinite(numbers)
    if measure.is_own:
        sizes = np.log10(
            np.abs(numbers), where=is_known & (numbers != 0), out=np.zeros(len(numbers))
        )
        scale = 10.0 ** np.clip(DIGITS - 1 - np.floor(sizes), 0, 22)
        numbers = np.rint(numbers * scale) / scale
    return pa.array(numbers, mask=~is_known)
