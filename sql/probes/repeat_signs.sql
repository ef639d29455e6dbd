-- One row a day: the fields of `repeats._Signs`.
select
    ordered_at::date,
    count(*) filter (is_alike or rows % 3 = 0),
    count(*),
    sum(rows)::bigint,
    count(*) filter (rows > 1),
    count(*) filter (is_alike),
    count(*) filter (has_times),
    count(*) filter (has_times and is_alike),
    count(*) filter (is_alike and rows > 3),
    coalesce(sum(rows) filter (is_alike and rows > 3), 0)::bigint
from order_days
group by all
