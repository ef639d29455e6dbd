-- One row a column of the tables and views that the user may read. In Postgres's dialect.
select nspname::text, relname::text, attname::text
from pg_class
join pg_namespace on pg_namespace.oid = relnamespace
join pg_attribute on attrelid = pg_class.oid
where relkind in ('r', 'p', 'v', 'm', 'f') and not relispartition and attnum > 0 and not attisdropped
    and nspname !~ '^(pg_|information_schema$)' and has_table_privilege(pg_class.oid, 'select')
order by 1, 2, attnum
