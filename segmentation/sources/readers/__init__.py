"""Each format's bytes, as parts that DuckDB can select from."""
