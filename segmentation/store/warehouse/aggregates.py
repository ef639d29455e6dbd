"""A model's features as SQL that means the same in every database as in DuckDB."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from sqlglot import exp

from segmentry import sql
from segmentry.errors import InputError
from segmentry.measures.builtin import BUILT_IN, measure_of
from segmentry.measures.declared import value_share
from segmentry.measures.measure import Measure, Unit
from segmentry.model.scaling import FeatureScale
from segmentry.sql import Row
from segmentry.store.models import Scorer
from segmentry.store.warehouse.dialects import column, parsed, refuse_untranslatable

UNITS = 1_000_000
"""Money is in whole millionths, so that a refund cancels its sale exactly in SQLite too."""

_OF_A_LINE = {
    "customer_id": "customer_id",
    "order_id": "order_id",
    "date": "ordered_at",
    "as_of": "as_of",
    "amount": f"(cast(units as double) / {UNITS})",
}


@dataclass(frozen=True)
class FeatureSql:
    over: Literal["orders", "order_lines", "customers"]
    text: str


class Aggregates:
    """The SQL of each feature, and the source's columns that it reads."""

    def __init__(
        self, scorer: Scorer, roles: Mapping[str, str], mix: list[Row], dialect: str
    ) -> None:
        self._where, self._mix, self._dialect = scorer.settings.where, mix, dialect
        known = [*roles.values(), *(row["column_name"] for row in mix), *scorer.features]
        self._spellings = {name.lower(): name for name in reversed(known)}
        self.line_columns: dict[str, str] = {}
        """For each of the source's columns that a measure names, its name among the lines."""
        scales = next(iter(scorer.models.values())).scaling.scales
        self.features = [
            self._feature(scale)
            if scorer.source_kind == "orders"
            else FeatureSql("customers", column(scale.feature))
            for scale in scales
        ]

    def spelled(self, name: str) -> str:
        """DuckDB ignores the case of a name, and Postgres does not."""
        return str(self._spellings.get(name.lower(), name))

    def condition(self) -> str | None:
        """--where, over the source's columns."""
        if not self._where:
            return None
        condition = parsed(self._where, "--where")
        refuse_untranslatable(condition, self._dialect, "--where")
        for named in list(condition.find_all(exp.Column)):
            named.set("this", parsed(column(self.spelled(named.name)), "--where").this)
        return str(condition.sql("duckdb"))

    def _feature(self, scale: FeatureScale) -> FeatureSql:
        measure = measure_of(scale.meaning)
        what = f'The feature "{scale.feature}"'
        text = measure and not measure.needs and self._aggregate(measure)
        if not measure or not text:
            raise InputError(
                f"{what} rests on how Segmentry recognised the source's columns, so it has no SQL "
                f'for a warehouse. Declare it with --measure "{scale.feature}=AGGREGATE".'
            )
        aggregate = parsed(text, what)
        refuse_untranslatable(aggregate, self._dialect, what)
        # In brackets, so that the whole aggregate too can be replaced.
        tree = exp.Paren(this=aggregate)
        for node in reversed(list(tree.walk())):
            if (same := self._everywhere(node, measure)) is not None:
                node.replace(same)
        is_in_units = measure.over == "orders" and measure.unit is Unit.MONEY
        scaled = f"cast({tree.sql('duckdb')} as double)" + f" / {UNITS}" * is_in_units
        return FeatureSql(measure.over, scaled)

    def _aggregate(self, measure: Measure) -> str | None:
        """A share's own SQL cleans text as only DuckDB can, so this lists the run's values."""
        if measure.is_own or measure.name in BUILT_IN:
            return measure.sql
        rows = [
            r for r in self._mix if value_share(r["column_name"], r["value"]).name == measure.name
        ]
        if not rows:
            return None
        values = ", ".join(sorted({sql.literal(row["value"]) for row in rows}))
        return (
            f"sum(if({sql.ident(rows[0]['column_name'])} in ({values}), amount, 0)) / sum(amount)"
        )

    def _everywhere(self, node: exp.Expr, measure: Measure) -> exp.Expr | None:
        """What to write in a node's place, where databases differ. Its parts are done already."""
        if isinstance(node, exp.Column):
            return self._column(node.name, measure)
        if isinstance(node, exp.Div):  # Others divide whole numbers as such, or fail on zero.
            return _sql("cast({} as double) / nullif({}, 0)", node.this, node.expression)
        if isinstance(node, exp.Avg):  # MySQL would keep four decimals, and SQL Server none.
            node.set("this", _sql("cast({} as double)", node.this))
        if isinstance(node, exp.CountIf) and not isinstance(node.parent, exp.Filter):
            return _sql("count(case when {} then 1 end)", node.this)
        if isinstance(node, exp.Filter):
            return _without_filter(node)
        if isinstance(node, exp.Sum) and not isinstance(node.parent, exp.Filter):
            return _sql("coalesce({}, 0)", node)
        return None

    def _column(self, name: str, measure: Measure) -> exp.Expr | None:
        if measure.over == "orders":  # SQL Server has no columns of true and false.
            return _sql(f"({name} = 1)") if name.startswith("is_") else None
        if name.lower() in _OF_A_LINE:
            return _sql(_OF_A_LINE[name.lower()])
        stem = name.removesuffix("_source")
        source = column(self.spelled(stem if stem.lower() in _OF_A_LINE else name))
        return _sql(self.line_columns.setdefault(source, f"column_{len(self.line_columns)}"))


def _without_filter(filtered: exp.Filter) -> exp.Expr | None:
    """`sum(x) filter (c)` as `sum(case when c then x end)`, which every database has."""
    aggregate, condition = filtered.this.copy(), filtered.expression.this
    if isinstance(aggregate, exp.CountIf):
        return _sql("count(case when ({}) and ({}) then 1 end)", aggregate.this, condition)
    value = aggregate.this
    if isinstance(value, exp.Distinct):
        value = value.expressions[0]
    if value is None or isinstance(value, exp.Star):
        return _sql("count(case when {} then 1 end)", condition)
    value.replace(_sql("case when {} then {} end", condition, value))
    return _sql("coalesce({}, 0)", aggregate) if isinstance(aggregate, exp.Sum) else aggregate


def _sql(form: str, *parts: exp.Expr) -> exp.Expr:
    return parsed(form.format(*(part.sql("duckdb") for part in parts)), "A feature")
