-- One row a day: its orders that could be there twice or three times, then the fields of
-- `repeats._Signs`.
select
    ordered_at::date,
    count(*) filter (is_alike or rows % 3 = 0),
    count(*),
    sum(rows)::bigint,
    count(*) filter (rows > 1),
    count(*) filter (is_alike),
    count(*) filter (has_times),
    count(*) filter (has_times and is_alike),
    count(*) filter (is_alike and not has_one_amount),
    coalesce(sum(rows) filter (is_alike and not has_one_amount), 0)::bigint
from (select *, rows > 1 and (has_one_amount or has_pairs) as is_alike from order_days)
group by all
