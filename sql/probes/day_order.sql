-- The evidence that a column gives of whether its day or its month comes first.
with sample as (
    from {{ source }} where _aside is null
    {% if which == 'telling' %}
    -- A file in date order has no 13th for a while.
    and regexp_matches({{ column.ref }}::varchar, '^(\d\d?[-/. ])?(1[3-9]|[23]\d)[-/. ]') limit 2000
    {% endif %}
),

spellings as (
    select
        regexp_extract(written::varchar, '(?:^|[^\d:./-])(\d\d?[-/. ]+\d\d?[-/. ]+(?:\d{4}|\d\d))(?:$|[^\d:])', 1) as cell,
        sum(rows) as rows
    from (select {{ column.ref }} as written, count(*) as rows from sample group by all)
    group by all
),

fields as (
    select *, try_cast(regexp_extract_all(cell, '\d+') as integer[]) as field from spellings
)

select
    coalesce(sum(rows), 0),
    coalesce(sum(rows) filter (field[1] between 13 and 31 and field[2] between 1 and 12), 0),
    coalesce(sum(rows) filter (field[2] between 13 and 31 and field[1] between 1 and 12), 0),
    min(cell) filter (field[1] between 13 and 31 and field[2] between 1 and 12),
    min(cell) filter (field[2] between 13 and 31 and field[1] between 1 and 12),
    min(cell) filter (field[1] <> field[2] and field[1] between 1 and 12 and field[2] between 1 and 12)
from fields
