"""From the relations `orders` and `order_lines` to one row a customer."""

from dataclasses import dataclass
from datetime import date

import pyarrow as pa

from segmentry.errors import InputError
from segmentry.measures.builtin import BUILT_IN
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.carried import Carried
from segmentry.sources.columns.order_columns import OrderColumns
from segmentry.sources.orders.history import OrderHistory
from segmentry.sources.parsing.table import Table
from segmentry.sources.words import listed, match_name


@dataclass(frozen=True)
class CustomerMeasures:
    table: pa.Table
    """The four columns of the roster, then the values."""
    names: list[str]
    """The names of the values: the measures, then the carried columns."""
    meanings: dict[str, str]
    notes: list[str]


class Measuring:
    """The measures that a source of orders gives, and which of them are the features."""

    def __init__(
        self, table: Table, settings: SourceSettings, columns: OrderColumns, carried: Carried
    ) -> None:
        self._carried = carried
        carried.refuse_names(BUILT_IN)
        is_dated = columns.date is not None
        self._measures = {n: m for n, m in BUILT_IN.items() if is_dated or not m.needs_dates}
        named = [
            match_name(name, list(BUILT_IN), "--features", "a source of orders")
            for name in settings.features
        ]
        if not is_dated and (settings.window_days or not set(named) <= set(self._measures)):
            needing = [name for name, measure in BUILT_IN.items() if measure.needs_dates]
            raise InputError(
                f"{table.name} has no date column, which "
                f"{listed([*needing, '--window-days'], quote='')} need. Pass --date if it has one."
            )
        defaults = (name for name, measure in self._measures.items() if measure.is_default)
        self.features = tuple(dict.fromkeys(named or defaults))

    def customers(self, history: OrderHistory) -> CustomerMeasures:
        shown = [column.name for column in self._carried.shown]
        table = history.query(
            "marts/customers",
            {"window_start": history.window_start or date.min, "as_of": history.as_of or date.min},
            measures=self._measures.values(),
            has_carried=bool(shown),
        )
        meanings = {name: name for name in self._measures}
        return CustomerMeasures(table, [*self._measures, *shown], meanings, [])
