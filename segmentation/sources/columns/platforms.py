"""The exports of known platforms, each declared in a file of exports/.

A file lists its `exports`, with these keys. Wherever a column is named, `A|B` is the first of the
two that has values, and `*` stands for any text.

- `has`: the columns that give the export away.
- `columns`: the column for a role. `guest` identifies the buyers who have no customer id.
- `formulas`: SQL for the `amount` or what was `refunded` of it, used while the amount is the
  declared one. `{Type}` is a cell's text in lower case, and `{#Gross}` its number.
- `rows`: the `status` of the rows `when` a condition holds. The first that holds decides. `beside`
  gives a value that some row must have, as a second sign.
- `decimals`: for money in minor units, the currencies that do not have two.
- `note`, `without_customer`: what to tell the user always, and if no column has the customer.

A formula or rule is skipped if the export lacks one of its columns.
"""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files

from segmentry.sources.columns.computed import as_number, as_text, computed
from segmentry.sources.columns.ranks import rank
from segmentry.sources.parsing.table import Column, Table
from segmentry.sources.words import name_key

_CELL = re.compile(r"\{(#?)([^{}]+)\}")


@dataclass(frozen=True)
class RowRule:
    """The status of the rows that meet a condition."""

    when: str
    status: str
    beside: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ExportLayout:
    """One export of a platform, as its file declares it."""

    platform: str
    has: list[str]
    columns: Mapping[str, str] = field(default_factory=dict)
    formulas: Mapping[str, str] = field(default_factory=dict)
    rows: tuple[RowRule, ...] = ()
    decimals: Mapping[str, str] = field(default_factory=dict)
    note: str | None = None
    without_customer: str | None = None


class KnownExport:
    """What a platform's declaration says of a table. Of an unknown one, it says nothing."""

    def __init__(self, table: Table, decimal: str | None = None) -> None:
        self._table, self._decimal = table, decimal
        fitting = (layout for layout in _layouts() if all(map(self._named, layout.has)))
        self.layout = next(fitting, ExportLayout("", []))

    def column(self, role: str) -> Column | None:
        """The declared column for a role."""
        named = self._named(self.layout.columns.get(role, ""))
        found = next(filter(self._table.values, named), None)
        if found and role in ("customer", "order") and not rank(role, found.name):
            # Beside an order id, "id" is a line's. Beside a customer id, "Name" is only a name.
            least = 99 if role == "order" else 91
            rivals = (c for c in self._table.columns if rank(role, c.name) >= least)
            return None if any(map(self._table.values, rivals)) else found
        return found

    def money(self, role: str, amount: Column, otherwise: Column | None) -> Column | None:
        """The `amount` or what was `refunded` of it, by the formula if one applies."""
        formula = self.layout.formulas.get(role)
        if not formula or amount != self.column("amount") or not (sql := self._sql(formula)):
            return otherwise
        cells = self._cells(formula)
        name = amount.name if role == "amount" else cells[0].name
        return computed(name, sql, cells)

    def in_whole_units(self, money: Column, currency: Column | None) -> Column:
        """Money that is written in the minor units of each row's currency, divided."""
        if not self.layout.decimals or not currency:
            return money
        cases = " ".join(
            f"when {as_text(currency)} in {tuple(codes.split())} then 1e{decimals}"
            for decimals, codes in self.layout.decimals.items()
        )
        sql = f"{as_number(self._table, money, self._decimal)} / case {cases} else 100 end"
        return computed(money.name, sql, [money, currency])

    def row_statuses(self) -> tuple[Column, list[str]] | None:
        """A column that numbers the status of each row that has one, and those statuses."""
        conditions = {
            sql: rule
            for rule in self.layout.rows
            if self._is_borne_out(rule) and (sql := self._sql(rule.when))
        }
        if not conditions:
            return None
        statuses = list(dict.fromkeys(rule.status for rule in conditions.values()))
        cases = " ".join(
            f"when {sql} then {statuses.index(rule.status)}" for sql, rule in conditions.items()
        )
        cells = [cell for rule in conditions.values() for cell in self._cells(rule.when)]
        return computed(self.layout.platform, f"case {cases} end", cells, "integer"), statuses

    def _is_borne_out(self, rule: RowRule) -> bool:
        return all(
            any(
                re.fullmatch(pattern, value.lower())
                for column in self._named(name)[:1]
                for value in self._table.tally(column)
            )
            for name, pattern in rule.beside.items()
        )

    def _named(self, names: str) -> list[Column]:
        return [
            column
            for name in names.split("|")
            for column in self._table.columns
            if fnmatchcase(name_key(column.name), name_key(name))
        ]

    def _cells(self, formula: str) -> list[Column]:
        return [column for _, name in _CELL.findall(formula) for column in self._named(name)[:1]]

    def _sql(self, formula: str) -> str | None:
        if not all(self._named(name) for _, name in _CELL.findall(formula)):
            return None

        def cell(match: re.Match[str]) -> str:
            column = self._named(match[2])[0]
            return as_number(self._table, column, self._decimal) if match[1] else as_text(column)

        return _CELL.sub(cell, formula)


@cache
def _layouts() -> list[ExportLayout]:
    """Those with more telling columns come first."""
    layouts = []
    for file in sorted(files(__package__).joinpath("exports").iterdir(), key=str):
        declared = tomllib.loads(file.read_text(encoding="utf-8"))
        for export in declared["exports"]:
            export["rows"] = tuple(RowRule(**rule) for rule in export.get("rows", ()))
            layouts.append(ExportLayout(declared["platform"], **export))
    return sorted(layouts, key=lambda layout: -len(layout.has))
