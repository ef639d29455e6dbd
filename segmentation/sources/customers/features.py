"""Which columns of a customer table are its features, and which others are read with them."""

from dataclasses import dataclass

from segmentry.errors import InputError
from segmentry.settings.source import SourceSettings
from segmentry.sources.columns.carried import Carried
from segmentry.sources.customers.durations import MeasuredColumns
from segmentry.sources.customers.measurements import meanings, measurements
from segmentry.sources.customers.number_columns import NumberColumns, number_columns
from segmentry.sources.parsing.numbers import Notation
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.words import listed, match_name


@dataclass(frozen=True)
class CustomerColumns:
    """What is read of each row."""

    id: Column | None
    market: Column | None
    features: list[Column]
    meanings: dict[str, Column]
    """The column that is spending, frequency, recency, tenure or order value."""
    numbers: list[Column]
    """The features, then the other columns that have a meaning."""
    texts: list[Column]
    """The columns of --keep and --describe-by that are not among the numbers."""
    notations: dict[Column, Notation]
    passed_over: dict[Column, str]
    """Why each column that could have been a feature is none."""


def named_features(table: Table, measured: MeasuredColumns, names: tuple[str, ...]) -> list[Column]:
    """The columns that --features names."""
    columns = {column.name: column for column in measured.columns}
    found = (match_name(name, list(columns), "--features", table.name) for name in names)
    return [columns[name] for name in dict.fromkeys(found)]


def customer_columns(
    table: Table,
    settings: SourceSettings,
    measured: MeasuredColumns,
    id_column: Column | None,
    carried: Carried,
) -> CustomerColumns:
    """The features are those that were named, or else every column that measures something."""
    named = named_features(table, measured, settings.features)
    found = number_columns(table, measured.columns, named, id_column, settings.decimal)
    objections = {} if named else _objections(found, measured, carried)
    features = named or [column for column, why in objections.items() if not why]
    if not features:
        names = listed([column.name for column in table.columns], 30)
        raise InputError(
            f"{table.name} has no column of measurements. Name some with --features, or for "
            f"order lines pass --customer and --amount. The columns are {names}."
        )
    known = meanings(found.summaries) | measured.meanings
    if "order_value" in known:
        known.pop("spending", None)  # A summary's monetary_value is an average.
    numbers = list(dict.fromkeys([*features, *known.values()]))
    return CustomerColumns(
        id=id_column,
        market=carried.market,
        features=features,
        meanings=known,
        numbers=numbers,
        texts=[c for c in carried.shown if c.name not in {number.name for number in numbers}],
        notations=found.notations,
        passed_over={column: why for column, why in objections.items() if why},
    )


def _objections(
    found: NumberColumns, measured: MeasuredColumns, carried: Carried
) -> dict[Column, str | None]:
    """For each column of numbers or dates, what keeps it from being a feature, or None."""
    describing = (*carried.described_by, carried.market)
    summaries = {c: summary for c, summary in found.summaries.items() if c not in describing}
    objections = measurements(summaries, found.rows)
    for meaning, column in measured.meanings.items():
        if meaning == "order_value" and summaries[column].numbers < found.rows:
            objections[column] = "unknown without a repeat purchase"
        elif objections[column] not in ("empty", "constant"):
            objections[column] = None  # Days may look like codes, but these are known to be days.
    unused = (c for c in measured.other_dates if c not in (*describing, *carried.kept))
    return objections | dict.fromkeys(unused, "dates")
