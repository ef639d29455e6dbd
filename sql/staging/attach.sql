-- One row a table or view of a DuckDB file: its schema, its name, whether rowid numbers it, and its
-- columns.
attach if not exists {{ path.absolute() | literal }} as {{ catalog }} (type duckdb, read_only);

select
    schema_name,
    table_name,
    table_oid in (select table_oid from duckdb_tables()) and not bool_or(lower(column_name) = 'rowid'),
    list(column_name order by column_index)
from duckdb_columns()
where database_name = {{ catalog | literal }} and not internal
group by schema_name, table_name, table_oid
order by all
