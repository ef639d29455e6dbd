-- The rows that come moments after their customer's last, and how many of them have its amount.
select count(*), count(*) filter (amount = last_amount)
from (
    select ordered_at, amount, lag(ordered_at) over earlier as last_at, lag(amount) over earlier as last_amount
    from sample_lines
    where ordered_at <> ordered_at::date
    window earlier as (partition by customer order by ordered_at, amount)
)
where epoch(ordered_at - last_at) between 1e-6 and {{ seconds }}
