-- For dates of three short numbers: how many values the first and the last number take, and the
-- share of rows that would lie in a future year if each were the year.
with spellings as (
    select try_cast(regexp_extract_all(day, '\d+') as integer[]) as field, rows
    from (
        select left(trim({{ column.ref }}::varchar), 8) as day, count(*) as rows
        from {{ source }} where _aside is null group by all
    )
    where regexp_matches(day, '^\d\d\D\d\d?\D\d')
)

select
    count(distinct field[1]),
    count(distinct field[3]),
    sum(if(field[1] > $this_year, rows, 0)) / sum(rows),
    sum(if(field[3] between $this_year + 1 and 31, rows, 0)) / sum(rows)
from spellings
