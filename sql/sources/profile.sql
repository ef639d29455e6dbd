-- The number of rows, then the fields of `measurements.Profile` for one column.
{% from 'sources/cells' import number %}
with cells as (
    select {{ column.ref }} as cell, {{ number(column, notations) }} as parsed from raw where _aside is null
),

numbers as (select cell, if(isfinite(parsed), parsed, null) as number from cells)

select
    count(*),
    count(number),
    count(case when number is null then nullif(regexp_full_match(cell::varchar, $missing), true) end),
    min(number),
    max(number),
    approx_count_distinct(number),
    coalesce(bool_and(number = trunc(number)), false),
    {{ "coalesce(bool_or((cell >= '00' and cell < '0:' or cell[1] = '+' and number > 1e8) and number = trunc(number) and number <> 0), false)" if column.kind == 'text' else 'false' }}
from numbers
