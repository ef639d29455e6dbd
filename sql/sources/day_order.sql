-- The evidence that a column gives of whether its day or its month comes first.
with spellings as (
    select
        regexp_extract(written::varchar, '(?:^|[^\d:./-])(\d\d?[-/. ]+\d\d?[-/. ]+(?:\d{4}|\d\d))(?:$|[^\d:])', 1) as cell,
        sum(rows) as rows
    from (select {{ column.ref }} as written, count(*) as rows from {{ source }} where _aside is null group by all)
    group by all
),

fields as (
    select *, try_cast(regexp_extract_all(cell, '\d+') as integer[]) as field from spellings
)

select
    sum(rows),
    coalesce(sum(rows) filter (field[1] between 13 and 31 and field[2] between 1 and 12), 0),
    coalesce(sum(rows) filter (field[2] between 13 and 31 and field[1] between 1 and 12), 0),
    min(cell) filter (field[1] between 13 and 31 and field[2] between 1 and 12),
    min(cell) filter (field[2] between 13 and 31 and field[1] between 1 and 12),
    min(cell) filter (field[1] <> field[2] and field[1] between 1 and 12 and field[2] between 1 and 12)
from fields
