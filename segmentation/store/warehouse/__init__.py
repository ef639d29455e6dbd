"""The stored model as SQL for other databases. It is written for DuckDB, and sqlglot translates."""
