"""The account of every row and cent, in whole units, so that shares add up exactly."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa

from segmentry.sources.engine import Engine

DIGITS = 8
"""Money is summed in whole units of 1e-8, because a sum of doubles depends on their order."""
EXAMPLES = 3


class Entry(NamedTuple):
    """Rows and their money. With no reason, they are behind customers."""

    market: str | None
    reason: str | None
    rows: int
    units: int | None


class Example(NamedTuple):
    """A row that was left out. `position` orders it among all the source's rows."""

    position: int
    market: str | None
    reason: str
    file: str
    line: int
    detail: str | None


class StatusCount(NamedTuple):
    """The rows of one status."""

    market: str | None
    status: str
    treatment: str
    rows: int


@dataclass(frozen=True)
class Reconciliation:
    """The accounts of a source, or of a share of its customers. Keys may repeat."""

    entries: tuple[Entry, ...]
    examples: tuple[Example, ...]
    statuses: tuple[StatusCount, ...]
    digits: int
    """A unit is 10 ** -digits of the currency."""

    def tables(self, engine: Engine) -> dict[str, pa.Table]:
        """The four small tables of `Customers`, by name."""
        totals = self._summed(((e.market,), e) for e in self.entries)
        excluded = self._summed(((e.market, e.reason), e) for e in self.entries if e.reason)
        counts: dict[tuple[Any, ...], int] = defaultdict(int)
        for count in self.statuses:
            counts[count[:3]] += count.rows
        examples: dict[tuple[Any, ...], list[Any]] = defaultdict(list)
        for example in sorted(self.examples, key=lambda example: example.position):
            examples[example[1:3]].append(example[1:])
        firsts = [row for key in sorted(examples, key=str) for row in examples[key][:EXAMPLES]]
        statuses = [(*key, counts[key]) for key in sorted(counts, key=str)]
        return {
            "totals": _table(engine, totals, market="varchar", rows="bigint", amount="double"),
            "excluded": _table(
                engine, excluded, market="varchar", reason="varchar", rows="bigint", amount="double"
            ),
            "excluded_examples": _table(
                engine,
                firsts,
                market="varchar",
                reason="varchar",
                file="varchar",
                line="bigint",
                detail="varchar",
            ),
            "statuses": _table(
                engine,
                statuses,
                market="varchar",
                status="varchar",
                treatment="varchar",
                rows="bigint",
            ),
        }

    def _summed(self, keyed: Iterable[tuple[tuple[Any, ...], Entry]]) -> list[tuple[Any, ...]]:
        groups = defaultdict(list)
        for key, entry in keyed:
            groups[key].append(entry)
        rows = []
        for key in sorted(groups, key=str):
            units = [entry.units for entry in groups[key] if entry.units is not None]
            amount = sum(units) / 10**self.digits if units else None
            rows.append((*key, sum(entry.rows for entry in groups[key]), amount))
        return rows


def _table(engine: Engine, rows: list[Any], /, **types: str) -> pa.Table:
    """Built by DuckDB, because pyarrow imports pandas to convert a list."""
    values = {name: [row[position] for row in rows] for position, name in enumerate(types)}
    return engine.arrow("staging/small_table", values, types=types)
