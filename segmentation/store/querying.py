"""Users' own SQL on the outputs."""

import duckdb
from duckdb import DuckDBPyConnection as Connection
from duckdb import DuckDBPyRelation, StatementType

from segmentry.errors import InputError

# MULTI is how DuckDB parses a PIVOT.
_READS = (StatementType.SELECT, StatementType.MULTI)


def read_only_query(connection: Connection, text: str) -> DuckDBPyRelation:
    """The result of one statement that writes nothing, to the database or to any other file."""
    statements = duckdb.extract_statements(text, connection=connection)
    if len(statements) != 1 or statements[0].type not in _READS:
        raise InputError("The query must be one statement that only reads, such as a SELECT.")
    return connection.sql(text)
