"""The record that declares a measure: one number for each customer."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal


class Unit(StrEnum):
    MONEY = "money"
    COUNT = "count"
    DAYS = "days"
    SHARE = "share"
    """From 0 to 1."""
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class RangeWords:
    """How a rule words a range of values, as format strings.

    They may use `name`, `low`, `high` and `below_low`, which is one less than `low`.
    """

    up_to: str
    upwards: str
    between: str
    exactly: str = ""


@dataclass(frozen=True)
class NameWords:
    """What a segment's name says of members above the median, below it, and at zero."""

    high: str
    low: str
    none: str = ""


@dataclass(frozen=True)
class Measure:
    """All that scaling, names, rules, column comments and the report know of a measure."""

    name: str
    """Its column, and what --features calls it."""
    label: str
    """Its heading in a report."""
    definition: str
    """A sentence, which becomes the column's SQL comment."""
    unit: Unit
    sql: str
    """An aggregate over one customer's rows of `over`. sql/marts/customers.sql and
    line_measures.sql show the columns that they add."""
    more: str
    """A higher value in words, such as `larger orders`."""
    less: str
    """A lower value in words. Empty if no customer's value can fall."""
    over: Literal["orders", "order_lines"] = "orders"
    needs: str | None = None
    """The column of LINE_FACTS that it reads, which only some sources give."""
    needs_dates: bool = False
    is_costly: bool = False
    """Unless it is a feature, it is taken for a sample of a large shop only, and is not stored."""
    is_own: bool = False
    """Whether the user declared it."""
    is_default: bool = False
    """Whether it is a feature when --features is not given."""
    must_be_positive: bool = False
    """Whether, as a feature, a value of zero or less puts a customer in segment 0."""
    accumulates: bool = False
    """Whether it is a lifetime total, which does not fall unless there is a --window-days."""
    range_words: RangeWords | None = None
    """Without them, a rule says `NAME is 3 or more`."""
    name_words: NameWords | None = None
    """Without them, a name says `high NAME`."""

    @property
    def meaning(self) -> str:
        """What is stored of it with a model. `measure_of` turns that into the record again."""
        return f"{self.name}={self.sql}" if self.is_own else self.name
