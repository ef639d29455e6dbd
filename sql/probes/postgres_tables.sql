-- One row a table or view that the user may read. In Postgres's dialect.
select nspname::text, relname::text
from pg_class join pg_namespace on pg_namespace.oid = relnamespace
where relkind in ('r', 'p', 'v', 'm', 'f') and not relispartition
    and nspname !~ '^(pg_|information_schema$)' and has_table_privilege(pg_class.oid, 'select')
order by 1, 2
