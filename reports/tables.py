"""Reading a run's small tables into typed rows."""

from dataclasses import dataclass, fields
from typing import ClassVar, TypeVar

from duckdb import DuckDBPyConnection

from segmentry import sql
from segmentry.store import database


@dataclass(frozen=True)
class TableRow:
    """A row of a stored table. A subclass names the table, and the columns that it needs."""

    TABLE: ClassVar[str]


R = TypeVar("R", bound=TableRow)


@dataclass(frozen=True)
class Tables:
    """The rows that one market has in one run."""

    connection: DuckDBPyConnection
    run_id: int
    market: str | None

    def rows(self, kind: type[R]) -> list[R]:
        """A table's rows, in the order of its columns."""
        return self.query(kind, sql.render("reports/rows", table=kind.TABLE))

    def query(self, kind: type[R], text: str, **parameters: object) -> list[R]:
        """The rows of a query that takes $run_id and $market."""
        values = {"run_id": self.run_id, "market": self.market, **parameters}
        return typed_rows(kind, self.connection, text, **values)


def typed_rows(
    kind: type[R], connection: DuckDBPyConnection, text: str, **parameters: object
) -> list[R]:
    names = [field.name for field in fields(kind)]
    found = database.fetch(connection, text, parameters)
    return [kind(**{name: row[name] for name in names}) for row in found]
