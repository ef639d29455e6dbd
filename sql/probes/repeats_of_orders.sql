-- The fields of `repeats._Repeats`, outside the days that are repeated in bulk.
select
    count(*) filter (times > 1 and kind = 'single'),
    count(*) filter (times = 2 and kind = 'single'),
    count(distinct total) filter (times > 1 and kind = 'single'),
    count(*) filter (times > 1 and kind in ('mixed', 'long')),
    count(*) filter (times > 1 and kind = 'long'),
    count(*) filter (times > 1 and kind = 'retimed'),
    count(distinct total) filter (times > 1 and kind = 'retimed'),
    count(*) filter (times = 1)
from copied_orders
where day not in (select unnest([{{ bulk | map('literal') | join(', ') }}]::date[]))
