"""segments.duckdb: publishing it and reading it."""
