-- Whether a column of text has values that are not numbers, or have the leading zero of a code,
-- and whether its numbers are all whole and exact.
{% from 'staging/cells' import is_empty, parsed %}
select
    coalesce(bool_or(
        number is null or {{ column.ref }} >= '00' and {{ column.ref }} < '0:' or abs(number) > 9e15
        or regexp_matches({{ column.ref }}, '^\pL+\d+$|^\d+\pL+$')
    ), false),
    bool_and(number = trunc(number) and abs(number) <= 9e15)
from (
    select *, {{ parsed(column.ref, notation) }} as number
    from (select distinct {{ column.ref }} from wide_lines where reason is null)
    where not {{ is_empty(column) }}
)
