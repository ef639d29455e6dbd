-- Whether any order has lines of one day in two files.
with days as (
    select ordered_at::date as day from lines group by all having min(line) >> {{ bits }} <> max(line) >> {{ bits }}
)

select exists (
    select 1 from lines where ordered_at::date in (from days)
    group by customer, order_key having min(line) >> {{ bits }} <> max(line) >> {{ bits }}
)
