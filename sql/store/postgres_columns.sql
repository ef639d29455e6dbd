-- For Postgres: one row a column of the table $1, in order.
select attname::text, format_type(atttypid, atttypmod)
from pg_attribute
where attrelid = to_regclass($1) and attnum > 0 and not attisdropped
order by attnum
