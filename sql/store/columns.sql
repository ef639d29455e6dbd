-- One row a column of a table in the database named $database.
select table_name, column_name, data_type, column_default
from duckdb_columns()
where database_name = $database
    and schema_name = 'main'
    and table_oid in (select table_oid from duckdb_tables())
order by table_name, column_index
