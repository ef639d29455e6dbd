-- One row an object in the database, named with its schema if that is not the default one.
with objects as (
    select database_name, schema_name, table_name as name from duckdb_tables()
    union
    select database_name, schema_name, view_name from duckdb_views() where not internal
    union
    select database_name, schema_name, sequence_name from duckdb_sequences()
    union
    select database_name, schema_name, function_name from duckdb_functions() where not internal
)

select if(schema_name = 'main', name, schema_name || '.' || name) as name
from objects
where database_name = current_database()
order by name
