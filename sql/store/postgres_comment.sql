-- For Postgres: one row, with its comment, if the table $1 exists.
select obj_description(oid, 'pg_class') from pg_class where oid = to_regclass($1)
